package provenance

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// This file serves questions about one cell, which need only a little of each outcome.

func (p *Provenance) rowwise() bool {
	return p.FinishesInGo() && p.compiled.finish.programs[Clean].Rowwise
}

// Sources numbers the rows of the provenance from which the baseline's wanted rows come, for RowsNear.
func (p *Provenance) Sources(wanted func(row []any) bool) (sources []int32) {
	f := p.finishing(Clean)
	for i := int32(0); p.rowwise() && int64(i) < p.model.Parts[0].Rows.Count; i++ {
		rows, ok := p.compiled.finish.rowsFrom(Clean, p.baseline.result, i)
		if !ok || slices.ContainsFunc(f.Clean(rows), wanted) {
			sources = append(sources, i)
		}
	}
	return sources
}

// RowsNear gives at least those rows of the result that come from the sources or that differ from the baseline.
func (o *Outcome) RowsNear(ctx context.Context, sources []int32, digits Digits) ([][]any, error) {
	p := o.provenance
	f := p.finishing(digits)
	if !p.rowwise() || o.result.Dense || o.fromRows != nil {
		return o.rows(ctx, digits)
	}
	part, numbers := p.model.Parts[0], slices.Clone(sources)
	for _, polynomial := range o.result.Changed {
		numbers = append(numbers, polynomial/int32(part.Slots))
	}
	slices.Sort(numbers)
	if rows, ok := p.compiled.finish.rowsFrom(digits, o.result, slices.Compact(numbers)...); ok {
		return f.Clean(rows), nil
	}
	return o.rows(ctx, digits)
}

// Restrict gives n polynomials from the given one as polynomials in one unknown, which stands for count variables from
// first. The settings give those the value 1, and fix the others. Each result lists its coefficients from the constant
// up. It reports false if one of the polynomials has a guard that reads the unknown.
func (p *Provenance) Restrict(ctx context.Context, settings []Setting, first, count, polynomial int64, n int) ([][]float64, bool, error) {
	unknown := func(factor *plan.Expr) *plan.Expr {
		return plan.Must(plan.OpBetween, factor, plan.Int(first), plan.Int(first+count-1))
	}
	terms := p.model.Monomials.Scan()
	terms.Node = compose.Filter(terms.Node, plan.Must(plan.OpBetween, terms.Polynomial, plan.Int(polynomial), plan.Int(polynomial+int64(n)-1)))
	for _, g := range p.model.Guards {
		scan, inputs, guard := g.Scan()
		var reads []*plan.Expr
		for _, variable := range inputs[:g.Variables] {
			reads = append(reads, unknown(variable))
		}
		for _, factor := range terms.Factors {
			guarded := compose.Join(plan.Semi, terms.Node, compose.Filter(scan, plan.Or(reads...)), plan.Must(plan.OpEq, factor, guard))
			if found, err := p.session.Count(ctx, guarded); found > 0 || err != nil {
				return nil, false, err
			}
		}
	}
	values, err := p.valuation(ctx, settings)
	if err != nil {
		return nil, false, err
	}
	defer values.release()
	degree := plan.Int(0)
	for _, factor := range terms.Factors {
		degree = plan.Must(plan.OpAdd, degree, compose.If(unknown(factor), plan.Int(1), plan.Int(0)))
	}
	rows, product := values.times(terms)
	grouped, keys, sums := compose.Group(rows, []*plan.Expr{terms.Polynomial, degree}, plan.Must(plan.OpSum, product))
	restricted := make([][]float64, n)
	for i := range restricted {
		restricted[i] = []float64{0}
	}
	err = p.query(ctx, grouped, append(keys, sums...), 2, func(row []any) error {
		coefficients, power := &restricted[row[0].(int64)-polynomial], int(row[1].(int64))
		*coefficients = append(*coefficients, make([]float64, power+1-len(*coefficients))...)
		(*coefficients)[power] = row[2].(float64)
		return nil
	})
	return restricted, true, err
}
