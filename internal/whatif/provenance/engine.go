package provenance

// This file evaluates in the engine.

import (
	"context"
	"math"
	"math/big"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
)

// pairs are the columns of a table of numbered values: factors or polynomials.
var pairs = []types.Field{{Name: "number", Type: types.Int}, {Name: "value", Type: types.Float}}

// mostFetched is the most polynomials whose values come to Go to be checked, which spares the engine a table and a query.
const mostFetched = 10_000

// evalInEngine keeps the value of each polynomial that has monomials.
func (p *Provenance) evalInEngine(ctx context.Context, settings []Setting) (*source.Kept, flat.Doubt, error) {
	values, err := p.valuation(ctx, settings)
	if err != nil {
		return nil, 0, err
	}
	defer values.release()
	terms := p.model.Monomials.Scan()
	rows, product := values.times(terms)
	sums, keys, calls := compose.Group(rows, []*plan.Expr{terms.Polynomial}, plan.Must(plan.OpSum, product), plan.Must(plan.OpSum, plan.Must("abs", product)))
	keep := p.keepSums
	if p.model.Polynomials() <= mostFetched {
		keep = p.fetchSums
	}
	kept, doubtful, err := keep(ctx, compose.Select(sums, append(keys, calls...)...))
	if err != nil || !doubtful {
		return kept, flat.Sure, err
	}
	defer kept.Release()
	scan, columns := compose.Scan(kept)
	polynomial, value := columns[0].Ref(), columns[1].Ref()
	recounted, doubt, err := p.recountInEngine(ctx, values, compose.Filter(scan, cancels(columns)), polynomial)
	if err != nil {
		return nil, 0, err
	}
	patches, patch := compose.Scan(recounted)
	patched := compose.Join(plan.Left, scan, patches, plan.Must(plan.OpEq, polynomial, patch[0].Ref()))
	result, err := p.session.Backend().Keep(ctx, compose.Select(patched, polynomial, plan.Must(plan.OpCoalesce, patch[1].Ref(), value)), "")
	return result, doubt, err
}

// cancels is flat.Cancels for rows of a polynomial, its value and the size of its terms.
func cancels(columns []plan.Column) *plan.Expr {
	return plan.Must(plan.OpLt, plan.Must("abs", columns[1].Ref()), plan.Must(plan.OpMul, columns[2].Ref(), compose.Float(flat.LeastShare)))
}

// keepSums keeps such rows unless a value overflows, and reports whether the terms of any cancel.
func (p *Provenance) keepSums(ctx context.Context, sums plan.Node) (_ *source.Kept, doubtful bool, _ error) {
	kept, err := p.session.Backend().Keep(ctx, sums, "")
	if err != nil {
		return nil, false, err
	}
	scan, columns := compose.Scan(kept)
	overflows := plan.Or(plan.Must("isnan", columns[1].Ref()), plan.Must("isinf", columns[1].Ref()))
	count := func(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpCount, compose.When(e, plan.Int(1))) }
	counts, _, _ := compose.Group(scan, nil, count(overflows), count(cancels(columns)))
	found, err := p.session.Fetch(ctx, counts)
	if err == nil && found[0][0] != int64(0) {
		err = errOverflow
	}
	if err != nil {
		kept.Release()
		return nil, false, err
	}
	return kept, found[0][1] != int64(0), nil
}

// fetchSums is keepSums for few polynomials.
func (p *Provenance) fetchSums(ctx context.Context, sums plan.Node) (_ *source.Kept, doubtful bool, _ error) {
	var polynomials []int64
	var values, sizes []float64
	err := backend.Numbers(ctx, p.session.Backend(), sums, func(batch backend.Batch) error {
		polynomials = append(polynomials, batch.Columns[0].Ints...)
		values, sizes = append(values, batch.Columns[1].Floats...), append(sizes, batch.Columns[2].Floats...)
		return nil
	})
	if err == nil && !flat.Finite(values) {
		err = errOverflow
	}
	if err != nil {
		return nil, false, err
	}
	for i, value := range values {
		doubtful = doubtful || flat.Cancels(value, sizes[i])
	}
	kept, err := p.session.Backend().Hold(ctx, append(pairs[:2:2], types.Field{Name: "size", Type: types.Float}), len(values), func() func(backend.Batch) {
		next := 0
		return func(batch backend.Batch) {
			copy(batch.Columns[0].Ints, polynomials[next:])
			copy(batch.Columns[1].Floats, values[next:])
			next += copy(batch.Columns[2].Floats, sizes[next:])
		}
	})
	return kept, doubtful, err
}

// recountInEngine streams the monomials of some polynomials through a recount, and lists their values.
func (p *Provenance) recountInEngine(ctx context.Context, values *valuation, wanted plan.Node, polynomial *plan.Expr) (*source.Rows, flat.Doubt, error) {
	defaults, err := p.valuation(ctx, nil)
	if err != nil {
		return nil, 0, err
	}
	defer defaults.release()
	terms := p.model.Monomials.Scan()
	n := compose.Join(plan.Semi, terms.Node, wanted, plan.Must(plan.OpEq, terms.Polynomial, polynomial))
	exprs := []*plan.Expr{terms.Polynomial, terms.Coefficient, compose.Float(0)}
	if written := p.model.written(); written != nil {
		pair := written.Columns()
		n, exprs[2] = compose.Join(plan.Left, n, written, plan.Must(plan.OpEq, terms.Polynomial, pair[0].Ref())), pair[1].Ref()
	}
	for _, factor := range terms.Factors {
		var now, before *plan.Expr
		n, now = values.of(n, factor)
		n, before = defaults.of(n, factor)
		exprs = append(exprs, factor, now, before)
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
