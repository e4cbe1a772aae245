package declare

// This file plans Parameterize, Choice and Optional.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// MaxDomain is the most values that a choice ranges over.
const MaxDomain = 1000

// ErrDomain refuses a domain past MaxDomain.
var ErrDomain = fmt.Errorf("a choice ranges over at most %d values, since each adds a monomial for every variable; "+
	"list the values that matter, and merge variables with whatif.Coarsen", MaxDomain)

// Build is the Build of a lazy.Call.
type Build = func(context.Context, *lazy.Step) (plan.Node, error)

// Parameterize returns the plan of Parameterize(column, expr).
func Parameterize(defaults map[string]float64) Build {
	return func(_ context.Context, step *lazy.Step) (plan.Node, error) {
		input := step.Nodes[0]
		b := &binder{defaults: defaults, used: map[string]bool{}}
		b.scope = &bind.Scope{Columns: input.Columns(), Special: b.special}
		if err := b.checkDefaults(); err != nil {
			return nil, err
		}
		parsed, err := step.Parse(1)
		if err != nil {
			return nil, err
		}
		names := pathOf(b.scope, step.Texts[0])
		root, rest, err := rootOf(b.scope, names)
		if err != nil {
			return nil, err
		}
		value, err := b.replace(root, rest, parsed)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(defaults)) {
			if !b.used[name] {
				return nil, fmt.Errorf("%q has a default, but the expression does not use it", name)
			}
		}
		items, i := plan.Keep(input.Columns()...), indexOf(input, root)
		item := plan.Compute(items[i].Name, value)
		item.Table, item.Hidden = items[i].Table, items[i].Hidden
		items[i] = item
		return plan.NewProject(step.Origin("Parameterize", step.Texts[1]+" AS "+step.Texts[0]), input, items)
	}
}

// Choice returns the plan of Choice(column, variable, domain...).
func Choice(domain []any) Build {
	return func(_ context.Context, step *lazy.Step) (plan.Node, error) {
		d := &Declaration{Kind: provenance.Choice, Input: step.Nodes[0]}
		scope := &bind.Scope{Columns: d.Input.Columns()}
		var err error
		if d.Cell, err = scope.Path(pathOf(scope, step.Texts[0])); err != nil {
			return nil, err
		}
		if _, _, isPath := d.Cell.Path(); !isPath || d.Cell.Type.Nested() || d.Cell.Type.Kind == types.KindNull {
			return nil, fmt.Errorf("%s is %s, and a choice needs a column or a struct's field that holds plain values",
				step.Texts[0], d.Cell.Type.Brief())
		}
		if d.Expr, err = lone(step, 1, scope); err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, value := range domain {
			if value, err = provenance.Convert(value, d.Cell.Type); err != nil {
				return nil, fmt.Errorf("in the domain: %w", err)
			}
			if text := provenance.Spell(value, d.Cell.Type); !seen[text] {
				seen[text], d.Domain = true, append(d.Domain, value)
			}
			if len(d.Domain) > MaxDomain {
				return nil, ErrDomain
			}
		}
		return d.Filter(step.Origin("Choice", step.Texts[1]+" AS "+step.Texts[0]))
	}
}

// Optional plans Optional(variable).
func Optional(_ context.Context, step *lazy.Step) (plan.Node, error) {
	d := &Declaration{Kind: provenance.Row, Input: step.Nodes[0]}
	var err error
	if d.Expr, err = lone(step, 0, &bind.Scope{Columns: d.Input.Columns()}); err != nil {
		return nil, err
	}
	return d.Filter(step.Origin("Optional", step.Texts[0]))
}

// pathOf reads an argument as a column's name as it stands, or else as a dotted path.
func pathOf(scope *bind.Scope, argument string) []string {
	if text, err := syntax.Scan(argument, 0); err == nil && !scope.Has([]string{argument}) {
		if names, ok := text.Path(); ok {
			return names
		}
	}
	return []string{argument}
}

// rootOf resolves the column at which a path starts, and returns the names that follow it.
func rootOf(scope *bind.Scope, names []string) (*plan.Expr, []string, error) {
	whole, err := scope.Path(names)
	if err == nil {
		if root, fields, ok := whole.Path(); ok {
			return root, fields, nil
		}
		return nil, nil, errors.New("a map's entry cannot be parameterized; Explode the map first")
	}
	for n := 1; n <= 2 && n < len(names); n++ {
		if root, failure := scope.Path(names[:n]); failure == nil && root.Op == plan.OpColumn {
			return root, names[n:], nil // the path may pass through a list
		}
	}
	return nil, nil, err
}

// lone binds an argument that is one variable.
func lone(step *lazy.Step, i int, scope *bind.Scope) (*plan.Expr, error) {
	parsed, err := step.Parse(i)
	if err != nil {
		return nil, err
	}
	name, key, ok := split(parsed)
	if !ok {
		return nil, fmt.Errorf("%q is not a variable; write a new name and a key, as in t[Num] or t[(Zip, Plan)]", step.Texts[i])
	}
	if scope.Has([]string{name}) {
		return nil, errTaken(name)
	}
	bound, err := bindKey(scope, key)
	return marker(name, bound), err
}

func errTaken(name string) error {
	return fmt.Errorf("%q is a column, so it cannot be a variable too; give the variable another name", name)
}

// split reads an expression of the form p, p[a] or p[(a, b)].
func split(e *syntax.Expr) (name string, key []*syntax.Expr, ok bool) {
	if e.Type == "ARRAY_EXTRACT" && len(e.Children) == 2 {
		e, key = e.Children[0], e.Children[1:]
		if key[0].Function == "row" {
			key = key[0].Children
		}
	}
	if e.Class != "COLUMN_REF" || len(e.Names) != 1 {
		return "", nil, false
	}
	return e.Names[0], key, true
}

func bindKey(scope *bind.Scope, parts []*syntax.Expr) ([]*plan.Expr, error) {
	key, err := scope.Exprs(parts...)
	for _, part := range key {
		if part.Type.Opaque() {
			return nil, fmt.Errorf("%s is %s, which cannot be a key; cast it to VARCHAR", part.Describe(), part.Type.Brief())
		}
		if part.Type.Nested() {
			return nil, fmt.Errorf("%s is %s, and a key needs plain values, as in p[(a.x, a.y)]", part.Describe(), part.Type.Brief())
		}
		if compose.Varies(part) {
			return nil, errors.New("a variable cannot stand in a key")
		}
	}
	return key, err
}

// bind binds the text of another key for the use, such as "Zip" or "(Zip, Plan)". The name of a list that the use stands
// in means the member at hand.
func (u Use) bind(columns []plan.Column, key string) ([]*plan.Expr, error) {
	if strings.TrimSpace(key) == "" {
		return nil, nil
	}
	b := &binder{scope: &bind.Scope{Columns: columns}, members: map[string]*plan.Expr{}}
	scope := b.scope
	for _, call := range u.Within {
		list, function := call.Args[0], call.Args[1]
		b.members[list.Key()] = plan.Column{ID: function.Column, Name: function.Name, Type: plan.Member(list.Type)}.Ref()
		scope.Special = b.member
	}
	if scope.Has([]string{key}) {
		key = quote.Name(key)
	}
	text, err := syntax.Scan(key, 0)
	if err != nil {
		return nil, err
	}
	parts, err := text.Items()
	if err != nil {
		return nil, err
	}
	if len(parts) == 1 && parts[0].Function == "row" {
		parts = parts[0].Children
	}
	return bindKey(scope, parts)
}
