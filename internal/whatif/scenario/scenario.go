// Package scenario turns the user's assignments into values for numbered variables. Read scenario.go first; a whole
// family's values are in family.go, and conditions in where.go. named.go and sheet.go are for named scenarios.
package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Assignment is what the user wrote.
type Assignment struct {
	Variable   string
	Value      any
	Key        []any // from At
	HasKey     bool
	Conditions []Condition // from Where, all of which must hold
	Named      bool        // Variable is the name of a scenario, all of which the assignment stands for
}

// Condition is the arguments of one Where.
type Condition struct {
	Text string
	Args []*plan.Expr
	Err  error
}

// Resolve appends the settings that an assignment stands for.
func Resolve(ctx context.Context, p *provenance.Provenance, settings []provenance.Setting, a Assignment) ([]provenance.Setting, error) {
	if a.Named {
		named, err := a.named(p)
		return append(settings, provenance.Settings(named.Steps)...), err
	}
	if factor, value := plain(p, &a); factor != provenance.Missing {
		return append(settings, provenance.Setting{First: factor, Count: 1, Value: value}), nil
	}
	r := resolver{p: p, settings: settings}
	if err := r.assign(ctx, a); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("Set(%s): %w", lazy.GoString(a.Variable), err)
	}
	return r.settings, nil
}

// plain is a shortcut for the assignment that comes by the million: a finite float for one value variable, spelt as Variables
// spells it. For any other it gives provenance.Missing.
func plain(p *provenance.Provenance, a *Assignment) (factor int64, value float64) {
	value, isFloat := a.Value.(float64)
	last := len(a.Variable) - 1
	if !isFloat || value-value != 0 || a.HasKey || len(a.Conditions) > 0 || last < 0 || a.Variable[last] != ']' {
		return provenance.Missing, 0
	}
	for _, f := range p.Model().Families {
		if n := len(f.Name); n < last && a.Variable[n] == '[' && a.Variable[:n] == f.Name && f.Kind == provenance.Value && len(f.Key) > 0 {
			return p.FindText(f, a.Variable[n+1:last]), value
		}
	}
	return provenance.Missing, 0
}

type resolver struct {
	p        *provenance.Provenance
	family   *provenance.Family
	settings []provenance.Setting
}

// Family finds a family by name.
func Family(p *provenance.Provenance, name string) (*provenance.Family, error) {
	for _, f := range p.Model().Families {
		if strings.EqualFold(f.Name, name) {
			return f, nil
		}
	}
	names := lists.Map(p.Model().Families, func(f *provenance.Family) string { return f.Name })
	return nil, fmt.Errorf("no variable %q%s", name, nearest.Hint(name, names))
}

// Named gives the run of variables that a name such as p or p[Plan1] stands for.
func Named(ctx context.Context, p *provenance.Provenance, variable string) (f *provenance.Family, first, count int64, err error) {
	r := resolver{p: p}
	factor, isOne, err := r.find(ctx, Assignment{Variable: variable})
	switch {
	case err != nil:
		return nil, 0, 0, err
	case isOne:
		return r.family, factor, 1, nil
	default:
		return r.family, r.family.First, r.family.Table.Count, nil
	}
}

// find settles the family, and the variable too if the assignment has a key.
func (r *resolver) find(ctx context.Context, a Assignment) (factor int64, isOne bool, err error) {
	name, text, hasText := strings.Cut(strings.TrimSpace(a.Variable), "[")
	if r.family, err = Family(r.p, strings.TrimSpace(name)); err != nil || !hasText && !a.HasKey {
		return 0, false, err
	}
	text, closed := strings.CutSuffix(text, "]")
	var key []any
	switch {
	case hasText && !closed:
		return 0, false, errors.New("the key has no closing bracket")
	case hasText && a.HasKey:
		return 0, false, errors.New("the key is given twice, in brackets and by At")
	case hasText && len(r.family.Key) == 0:
		return 0, false, fmt.Errorf("%s is one variable, and has no key", r.family.Name)
	case hasText:
		if factor = r.p.FindText(r.family, text); factor != provenance.Missing {
			return factor, true, nil
		}
		key, err = r.family.ParseKey(text)
	default:
		key, err = r.family.ConvertKey(a.Key)
	}
	if err != nil {
		return 0, false, err
	}
	factors, err := r.factors(ctx, [][]any{key})
	if err != nil {
		return 0, false, err
	}
	return factors[0], true, nil
}

func (r *resolver) assign(ctx context.Context, a Assignment) error {
	factor, isOne, err := r.find(ctx, a)
	switch {
	case err != nil:
		return err
	case isOne && len(a.Conditions) > 0:
		return errors.New("a key and a condition cannot both pick the variables; leave one out")
	case isOne:
		return r.set(ctx, factor, 1, a.Value)
	case len(a.Conditions) > 0:
		factors, err := r.matching(ctx, a.Conditions)
		if err == nil && len(factors) == 0 {
			_, err = r.number(a.Value) // a bad value is a mistake even where it is not used
		}
		for i := 0; err == nil && i < len(factors); i++ {
			err = r.set(ctx, factors[i], 1, a.Value)
		}
		return err
	default:
		return r.whole(ctx, a.Value)
	}
}

// factors finds the variables of keys, all of which must have one.
func (r *resolver) factors(ctx context.Context, keys [][]any) ([]int64, error) {
	factors, err := r.p.Find(ctx, r.family, keys)
	if err != nil {
		return nil, err
	}
	i := slices.Index(factors, provenance.Missing)
	if i < 0 {
		return factors, nil
	}
	var names []string
	if r.family.Table.Count <= mostHinted {
		err = r.p.Variables(ctx, r.family, nil, func(v provenance.Variable) error {
			names = append(names, v.Name())
			return nil
		})
	}
	name := r.family.VariableName(keys[i])
	hint := cmp.Or(nearest.Hint(name, names), "; Variables lists them")
	return nil, cmp.Or(err, fmt.Errorf("no variable %s%s", name, hint))
}

// mostHinted is the largest family that is searched for a near name.
const mostHinted = 1000

// set gives one value to a run of variables.
func (r *resolver) set(ctx context.Context, first, count int64, value any) error {
	number, err := r.numberFor(ctx, first, count, value)
	if err == nil && count > 0 {
		r.settings = append(r.settings, provenance.Setting{First: first, Count: count, Value: number})
	}
	return err
}

// numberFor is number, except that a choice may also be set to the value that it starts at.
func (r *resolver) numberFor(ctx context.Context, first, count int64, value any) (float64, error) {
	number, err := r.number(value)
	if err == nil || r.family.Kind != provenance.Choice || count != 1 {
		return number, err
	}
	return r.own(ctx, first, value, err)
}

// own returns err unless the value is the one that a choice starts at.
func (r *resolver) own(ctx context.Context, first int64, value any, err error) (float64, error) {
	cell, failure := provenance.Convert(value, r.family.Cell)
	if failure != nil {
		return 0, err
	}
	failure = r.p.Variables(ctx, r.family, []int64{first}, func(v provenance.Variable) error {
		if !v.Mixed && types.Compare(v.Own, cell) == 0 {
			err = nil
		}
		return nil
	})
	return provenance.Own, cmp.Or(failure, err)
}

// number gives the float that stands for a value of the family.
func (r *resolver) number(value any) (float64, error) {
	f := r.family
	if f.Kind == provenance.Choice {
		cell, err := provenance.Convert(value, f.Cell)
		if err != nil {
			return 0, err
		}
		if i := slices.IndexFunc(f.Domain, func(v any) bool { return types.Compare(v, cell) == 0 }); i >= 0 {
			return float64(i + 1), nil
		}
		names := lists.Map(f.Domain, func(v any) string { return provenance.Spell(v, f.Cell) })
		name := provenance.Spell(cell, f.Cell)
		return 0, fmt.Errorf("%s is outside the domain of %s, which Choice can widen%s", name, f.Name, nearest.Hint(name, names))
	}
	number, ok := value.(float64)
	if !ok {
		converted, _, _ := govalue.Of(value) // what it cannot convert is no number either
		number, ok = provenance.Number(converted)
		if present, isBool := converted.(bool); isBool && f.Kind == provenance.Row {
			if ok = true; present {
				number = 1
			}
		}
	}
	switch {
	case !ok:
		return 0, fmt.Errorf("%s takes a number, not %T", f.Name, value)
	case math.IsNaN(number) || math.IsInf(number, 0):
		return 0, fmt.Errorf("%s takes a finite number, not %v", f.Name, number)
	case f.Kind == provenance.Row && number != 0 && number != 1:
		return 0, fmt.Errorf("%s takes 1 for a row that is present and 0 for one that is deleted, not %v", f.Name, number)
	}
	return number, nil
}
