package provenance

// This file evaluates in the engine.

import (
	"context"
	"maps"
	"math"
	"math/big"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
)

// pairs are the columns of a table of numbered values: factors or polynomials.
var pairs = []types.Field{{Name: "number", Type: types.Int}, {Name: "value", Type: types.Float}}

// evalInEngine keeps the value of each polynomial that has monomials.
func (p *Provenance) evalInEngine(ctx context.Context, settings []Setting) (*source.Kept, flat.Doubt, error) {
	values, err := p.factorValues(ctx, settings)
	if err != nil {
		return nil, 0, err
	}
	defer values.Release()
	kept, err := p.session.Backend().Keep(ctx, p.model.Monomials.evaluate(values), "")
	if err != nil {
		return nil, 0, err
	}
	scan, columns := compose.Scan(kept)
	polynomial, value, size := columns[0].Ref(), columns[1].Ref(), columns[2].Ref()
	overflows := plan.Or(plan.Must("isnan", value), plan.Must("isinf", value))
	cancels := plan.Must(plan.OpLt, plan.Must("abs", value), plan.Must(plan.OpMul, size, compose.Float(flat.LeastShare)))
	count := func(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpCount, compose.When(e, plan.Int(1))) }
	counts, _, _ := compose.Group(scan, nil, count(overflows), count(cancels))
	found, err := p.session.First(ctx, counts, 1)
	if err == nil && found[0][0] != int64(0) {
		err = errOverflow
	}
	if err == nil && found[0][1] == int64(0) {
		return kept, flat.Sure, nil
	}
	defer kept.Release()
	if err != nil {
		return nil, 0, err
	}
	recounted, doubt, err := p.recountInEngine(ctx, values, compose.Filter(scan, cancels), polynomial)
	if err != nil {
		return nil, 0, err
	}
	patches, patch := compose.Scan(recounted)
	patched := compose.Join(plan.Left, scan, patches, plan.Must(plan.OpEq, polynomial, patch[0].Ref()))
	result, err := p.session.Backend().Keep(ctx, compose.Select(patched, polynomial, plan.Must(plan.OpCoalesce, patch[1].Ref(), value)), "")
	return result, doubt, err
}

// recountInEngine streams the monomials of some polynomials through a recount, and lists their values.
func (p *Provenance) recountInEngine(ctx context.Context, values *source.Kept, wanted plan.Node, polynomial *plan.Expr) (*source.Rows, flat.Doubt, error) {
	defaults, err := p.factorValues(ctx, nil)
	if err != nil {
		return nil, 0, err
	}
	defer defaults.Release()
	terms := p.model.Monomials.Scan()
	n := compose.Join(plan.Semi, terms.Node, wanted, plan.Must(plan.OpEq, terms.Polynomial, polynomial))
	lookUp := func(table plan.Node, number *plan.Expr) *plan.Expr {
		pair := table.Columns()
		n = compose.Join(plan.Left, n, table, plan.Must(plan.OpEq, number, pair[0].Ref()))
		return pair[1].Ref()
	}
	exprs := []*plan.Expr{terms.Polynomial, terms.Coefficient, compose.Float(0)}
	if written := p.model.written(); written != nil {
		exprs[2] = lookUp(written, terms.Polynomial)
	}
	for _, factor := range terms.Factors {
		now, _ := compose.Scan(values)
		before, _ := compose.Scan(defaults)
		exprs = append(exprs, factor, lookUp(now, factor), lookUp(before, factor))
	}
	recounted, doubt, factors := &source.Rows{Columns: pairs}, flat.Sure, make([]flat.Factor, len(terms.Factors))
	var r recount
	var number any
	finish := func() {
		if number != nil {
			value, more := r.result()
			recounted.Values, doubt = append(recounted.Values, []any{number, value}), max(doubt, more)
		}
	}
	err = p.query(ctx, n, exprs, 1, func(row []any) error {
		if row[0] != number {
			finish()
			written, ok := row[2].(float64)
			if !ok {
				written = math.NaN()
			}
			number, r = row[0], p.model.recount(row[0].(int64), written)
		}
		for d := range factors {
			factors[d] = flat.Factor{Number: row[3+3*d].(int64), Value: row[4+3*d].(float64), Default: row[5+3*d].(float64)}
		}
		r.add(row[1].(float64), factors)
		return nil
	})
	finish()
	return recounted, doubt, err
}

// factorValues keeps the value of every factor.
func (p *Provenance) factorValues(ctx context.Context, settings []Setting) (*source.Kept, error) {
	b := p.session.Backend()
	variables, err := b.Keep(ctx, p.variableValues(settings), "")
	if err != nil || len(p.model.Guards) == 0 {
		return variables, err
	}
	defer variables.Release()
	all, _ := compose.Scan(variables)
	branches := []plan.Node{all}
	for _, g := range p.model.Guards {
		n, inputs, factor := g.Scan()
		bound := map[plan.ID]*plan.Expr{}
		for i, input := range inputs {
			if i < g.Variables {
				scan, pair := compose.Scan(variables)
				n, input = compose.Join(plan.Left, n, scan, plan.Must(plan.OpEq, input, pair[0].Ref())), pair[1].Ref()
			}
			bound[g.Inputs[i].ID] = input
		}
		holds := compose.If(compose.Substitute(g.Condition, bound), compose.Float(1), compose.Float(0))
		branches = append(branches, compose.Select(n, factor, holds))
	}
	return b.Keep(ctx, compose.Union(branches...), "")
}

// variableValues gives One and each variable with its value. One value for a whole family stays a constant of the plan.
func (p *Provenance) variableValues(settings []Setting) plan.Node {
	whole, single := map[*Family]float64{}, map[int64]float64{}
	for _, s := range settings {
		if s.Values == nil && s.Count > 1 {
			whole[p.model.familyOf(s.First)] = s.Value
			maps.DeleteFunc(single, func(factor int64, _ float64) bool { return s.First <= factor && factor < s.First+s.Count })
			continue
		}
		for i := range s.Count {
			if single[s.First+i] = s.Value; s.Values != nil {
				single[s.First+i] = s.Values[i]
			}
		}
	}
	one, _ := compose.Scan(&source.Rows{Columns: pairs, Values: [][]any{{int64(One), 1.0}}})
	branches := []plan.Node{one}
	for _, f := range p.model.Families {
		variables := f.Scan()
		if value, ok := whole[f]; ok {
			variables.Default = compose.Float(value)
		}
		branches = append(branches, compose.Select(variables.Node, variables.Factor, variables.Default))
	}
	all := compose.Union(branches...)
	set := &source.Rows{Columns: pairs}
	for factor, value := range single {
		set.Values = append(set.Values, []any{factor, value})
	}
	scan, pair := compose.Scan(set)
	factor, value := all.Columns()[0].Ref(), all.Columns()[1].Ref()
	joined := compose.Join(plan.Left, all, scan, plan.Must(plan.OpEq, factor, pair[0].Ref()))
	return compose.Select(joined, factor, plan.Must(plan.OpCoalesce, pair[1].Ref(), value))
}

// finishPlan gives the finish over the engine's tables, given a table of the polynomials' values.
func finishPlan(finish plan.Node, values source.Source) (plan.Node, error) {
	return plan.Replace(finish, func(n plan.Node) (plan.Node, error) {
		scan, ok := n.(*plan.Scan)
		if !ok {
			return n, nil
		}
		part := scan.Source.(*Part)
		rows, columns := compose.Scan(part.Rows)
		exprs, number := plan.Refs(columns[:part.Plain()]), columns[part.Plain()].Ref()
		for slot, c := range part.Columns[part.Plain():] {
			all, pair := compose.Scan(values)
			rows = compose.Join(plan.Left, rows, all, plan.Must(plan.OpEq, part.Polynomial(number, slot), pair[0].Ref()))
			exprs = append(exprs, slotExpr(plan.Must(plan.OpCoalesce, pair[1].Ref(), compose.Float(0)), c.Type))
		}
		return compose.Alias(rows, scan.Columns(), exprs), nil
	})
}

// slotExpr is SlotValue in the engine. A slot that has limbs may be too large for an integer, and nothing reads it.
func slotExpr(value *plan.Expr, t *types.Type) *plan.Expr {
	if t.Kind != types.KindFloat {
		value = compose.Must(plan.TryCast(value, types.Int))
	}
	if t.Kind != types.KindDecimal {
		return compose.Cast(value, t)
	}
	unit := types.NewDecimal(big.NewInt(1), t.Scale)
	units := compose.Cast(value, types.DecimalOf(types.MaxPrecision, 0))
	return compose.Cast(plan.Must(plan.OpMul, units, plan.Literal(unit, types.TypeOfDecimal(unit))), t)
}
