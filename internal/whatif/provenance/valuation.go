package provenance

// This file gives the factors their values under a scenario, inside a plan.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// pageSize is how many neighbouring factors share a row of values. A row for each is slow to send, and one row for all would
// be copied for each monomial by some joins.
const pageSize = 16

// valuation is a scenario in the form that plans read. It costs the engine no query unless there are choices or guards.
type valuation struct {
	model *Model
	whole map[*Family]float64 // the families that are set to one value
	// pages has the values that are set singly: factor / pageSize, and a list with NULL for those that are not.
	pages  *source.Rows
	listed *source.Kept // the factor and value of each choice and guard, if there are any
}

// valuation makes the settings in order. The caller must release it.
func (p *Provenance) valuation(ctx context.Context, settings []Setting) (*valuation, error) {
	v := &valuation{model: p.model, whole: map[*Family]float64{}}
	v.pages = &source.Rows{Columns: []types.Field{pairs[0], {Name: "values", Type: types.ListOf(types.Float)}}}
	wholeFrom := map[*Family]int{} // the last setting that covers the family with one value
	for i, s := range settings {
		if p.model.IsWhole(s) {
			f := p.model.FamilyOf(s.First)
			v.whole[f], wholeFrom[f] = s.Value, i
		}
	}
	pages := map[int64][]any{}
	for i, s := range settings {
		if p.model.IsWhole(s) || i < wholeFrom[p.model.FamilyOf(s.First)] {
			continue
		}
		var page []any
		for factor := s.First; factor < s.First+s.Count; factor++ {
			if page == nil || factor%pageSize == 0 {
				if page = pages[factor/pageSize]; page == nil {
					page = make([]any, pageSize)
					pages[factor/pageSize], v.pages.Values = page, append(v.pages.Values, []any{factor / pageSize, page})
				}
			}
			if page[factor%pageSize] = s.Value; s.Values != nil {
				page[factor%pageSize] = s.Values[factor-s.First]
			}
		}
	}
	var branches []plan.Node
	for _, f := range p.model.Families {
		if f.Kind == Choice {
			variables := f.Scan()
			n, value := v.ofVariable(variables.Node, variables.Factor, true)
			branches = append(branches, compose.Select(n, variables.Factor, value))
		}
	}
	for _, g := range p.model.Guards {
		n, inputs, factor := g.Scan()
		bound := map[plan.ID]*plan.Expr{}
		for i, input := range inputs {
			if i < g.Variables {
				n, input = v.ofVariable(n, input, true)
			}
			bound[g.Inputs[i].ID] = input
		}
		branches = append(branches, compose.Select(n, factor, compose.If(compose.Substitute(g.Condition, bound), compose.Float(1), compose.Float(0))))
	}
	if len(branches) == 0 {
		return v, nil
	}
	var err error
	v.listed, err = p.session.Backend().Keep(ctx, compose.Union(branches...), "")
	return v, err
}

func (v *valuation) release() {
	if v.listed != nil {
		v.listed.Release()
	}
}

// of extends rows with the value of a monomial's factor.
func (v *valuation) of(n plan.Node, factor *plan.Expr) (plan.Node, *plan.Expr) {
	n, value := v.ofVariable(n, factor, false)
	if v.listed == nil {
		return n, value
	}
	scan, pair := compose.Scan(v.listed)
	return compose.Join(plan.Left, n, scan, plan.Must(plan.OpEq, factor, pair[0].Ref())), plan.Must(plan.OpCoalesce, pair[1].Ref(), value)
}

// ofVariable extends rows with the value of a variable or of One, which is NULL for any other factor. That of a choice
// takes a join, and is right only if choices is set.
func (v *valuation) ofVariable(n plan.Node, factor *plan.Expr, choices bool) (plan.Node, *plan.Expr) {
	value := compose.Null(types.Float)
	for _, f := range slices.Backward(v.model.Families) {
		start, isSet := v.whole[f]
		if !isSet {
			start = f.Default
		}
		own := compose.Float(start)
		if f.Kind == Choice && !isSet && choices {
			variables := f.Scan()
			n, own = compose.Join(plan.Left, n, variables.Node, plan.Must(plan.OpEq, factor, variables.Factor)), variables.Default
		}
		value = compose.If(plan.Must(plan.OpLt, factor, plan.Int(f.End())), own, value)
	}
	value = compose.If(plan.Must(plan.OpEq, factor, plan.Int(One)), compose.Float(1), value)
	if len(v.pages.Values) > 0 {
		scan, page := compose.Scan(v.pages)
		n = compose.Join(plan.Left, n, scan, plan.Must(plan.OpEq, plan.Must("//", factor, plan.Int(pageSize)), page[0].Ref()))
		place := offset(plan.Must(plan.OpBitAnd, factor, plan.Int(pageSize-1)), 1)
		value = plan.Must(plan.OpCoalesce, plan.Must("element", page[1].Ref(), place), value)
	}
	item := plan.Compute("value", value)
	return compose.Extend(n, item), item.Ref()
}

// times multiplies each coefficient by the values of its factors.
func (v *valuation) times(t Terms) (plan.Node, *plan.Expr) {
	n, product := t.Node, t.Coefficient
	for _, factor := range t.Factors {
		var value *plan.Expr
		n, value = v.of(n, factor)
		product = plan.Must(plan.OpMul, product, value)
	}
	return n, product
}
