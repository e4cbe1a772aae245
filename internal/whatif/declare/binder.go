package declare

// This file binds expressions that hold variables.

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// binder binds the expression of a Parameterize.
type binder struct {
	scope    *bind.Scope
	defaults map[string]float64
	used     map[string]bool
	// members maps each list on the path of the parameterized value, by its Key, to the member at hand.
	members map[string]*plan.Expr
}

func (b *binder) checkDefaults() error {
	if len(b.defaults) == 0 {
		return errors.New(`nothing varies; name each variable with its default, as in whatif.Defaults{"p": 1}`)
	}
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(b.defaults)) {
		switch value := b.defaults[name]; {
		case math.IsNaN(value) || math.IsInf(value, 0):
			return fmt.Errorf("the default of %q is %v, and must be a finite number", name, value)
		case b.scope.Has([]string{name}):
			return errTaken(name)
		case seen[strings.ToLower(name)]:
			return fmt.Errorf("%q has two defaults, since names match in any letter case", name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}

// replace returns a value with the expression in place of what a path reaches in it. The path passes through structs,
// and through lists to each of their members.
func (b *binder) replace(value *plan.Expr, path []string, parsed *syntax.Expr) (*plan.Expr, error) {
	switch {
	case value.Type.Kind == types.KindList:
		member := plan.NewColumn(value.Name, value.Type.Elem)
		if b.members == nil {
			b.members = map[string]*plan.Expr{}
		}
		b.members[value.Key()] = member.Ref()
		body, err := b.replace(member.Ref(), path, parsed)
		if err != nil {
			return nil, err
		}
		return plan.Call("list_transform", value, plan.Lambda(member, body))
	case value.Type.Kind == types.KindMap:
		return nil, fmt.Errorf("%s is a map; Explode it first", value.Describe())
	case len(path) > 0:
		if value.Type.Kind == types.KindNull {
			return nil, fmt.Errorf("%s is NULL in every row, so it has no fields", value.Describe())
		}
		field, err := plan.Field(value, path[0])
		if err != nil {
			return nil, err
		}
		if field, err = b.replace(field, path[1:], parsed); err != nil {
			return nil, err
		}
		return WithField(value, path[:1], field), nil
	}
	e, err := b.scope.Expr(parsed)
	if err != nil {
		return nil, err
	}
	if e.Has(func(part *plan.Expr) bool {
		return part.Op == plan.OpLambda && part.Args[0].Op == plan.OpLambda && compose.Varies(part)
	}) {
		return nil, errors.New("a variable cannot stand in a lambda of several parameters; Explode the list first")
	}
	if !e.Type.Numeric() {
		return nil, fmt.Errorf("the expression is %s, where a number is needed; for other values use Choice", e.Type.Brief())
	}
	return plan.Cast(e, types.Float)
}

func (b *binder) special(scope *bind.Scope, e *syntax.Expr) (*plan.Expr, error) {
	if name, key, ok := split(e); ok && !scope.Has([]string{name}) && !b.scope.Has([]string{name}) {
		for family, value := range b.defaults {
			if strings.EqualFold(family, name) {
				b.used[family] = true
				bound, err := bindKey(scope, key)
				return plan.Variable(family, bound, value, types.Float).At(e.Span), err
			}
		}
		if _, err := scope.Path([]string{name}); err != nil {
			return nil, fmt.Errorf("%q has no default, so it is not a variable, and there is %w", name, err)
		}
	}
	return b.member(scope, e)
}

// member binds a path in which the name of a list stands for the member at hand.
func (b *binder) member(scope *bind.Scope, e *syntax.Expr) (*plan.Expr, error) {
	if e.Class != "COLUMN_REF" || b.members == nil {
		return nil, nil
	}
	value, rest, err := rootOf(scope, e.Names)
	for err == nil {
		for b.members[value.Key()] != nil {
			value = b.members[value.Key()]
		}
		if len(rest) == 0 {
			return value, nil
		}
		value, err = plan.Field(value, rest[0])
		rest = rest[1:]
	}
	return nil, err
}
