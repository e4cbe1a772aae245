package attribute

// This file judges whether two attributes belong together as the sides of a join's key.

import (
	"context"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Affinity scores two values from 0 to 1. What counts most is that the values of one are among those of the other, as a foreign
// key's are; then the other way round, and then their names. A value that is no plain column of an input scores in the middle.
func (f *Finder) Affinity(ctx context.Context, session *lazy.Session, a, b *plan.Expr) (_ float64, err error) {
	defer compose.Recover(&err)
	const unknown = 0.5
	ours, theirs := f.origins(a), f.origins(b)
	if len(ours) != 1 || len(theirs) != 1 || len(ours[0].Path) > 1 || len(theirs[0].Path) > 1 {
		return unknown, nil
	}
	common, ok := types.Common(ours[0].Type, theirs[0].Type)
	if !ok {
		return unknown, nil
	}
	var sides []plan.Node
	for i, side := range []Attribute{ours[0], theirs[0]} {
		present := compose.Filter(side.Scan, plan.Must(plan.OpIsNotNull, side.column()))
		sides = append(sides, compose.Select(present, compose.Must(plan.TryCast(side.column(), common)), plan.Int(int64(1-i)), plan.Int(int64(i))))
	}
	both := compose.Union(sides...)
	columns := plan.Refs(both.Columns())
	values, _, in := compose.Group(both, columns[:1], plan.Must(plan.OpMax, columns[1]), plan.Must(plan.OpMax, columns[2]))
	sum := func(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpSum, e) }
	var counts [3]float64
	for i, total := range compose.Must(session.Totals(ctx, values, compose.Named("total", sum(in[0]), sum(in[1]), sum(plan.Must("least", in...)))...)) {
		n, _ := total.(int64) // the sum of no rows is NULL
		counts[i] = float64(n)
	}
	fewer, more, shared := max(1, min(counts[0], counts[1])), max(1, counts[0], counts[1]), counts[2]
	return 0.8*shared/fewer + 0.15*shared/more + 0.05*similarName(ours[0].Path[0], theirs[0].Path[0]), nil
}
