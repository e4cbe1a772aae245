// Package effects compares two results in the engine, and counts the rows that a repair adds and removes.
//
// Read effects.go first. pairs.go says when two values are the same, slack.go how far the order of a summation can move a
// float, and bags.go how rows cancel each other. together.go measures several repairs in one run, which merge.go plans.
package effects

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// Effects is what one run of a repair shows.
type Effects struct {
	Matches        int64 // rows of the repaired result that match the pattern
	Added, Removed int64
}

// Side is a plan to compare, with the pattern's condition on it. A row that matches never equals one that does not,
// however close their floats are.
type Side struct {
	Root  plan.Node
	Match *plan.Expr
	// Held, if set, gives the rows of Root without running it.
	Held plan.Node
}

// Measure finds the effects of a repair, by running it and the original in one query.
func Measure(ctx context.Context, session *lazy.Session, repaired, original Side) (e Effects, err error) {
	defer compose.Recover(&err)
	zero := plan.Int(0)
	groups, net, matched := difference(repaired, original, plan.Must(plan.OpCase, repaired.Match, plan.Int(1), zero), plan.OpSum)
	added, removed := plan.Must("greatest", net, zero), plan.Must("greatest", plan.Must(plan.OpNegate, net), zero)
	sums := compose.Named("total", plan.Must(plan.OpSum, matched), plan.Must(plan.OpSum, added), plan.Must(plan.OpSum, removed))
	totals := compose.Must(session.Totals(ctx, groups, sums...))
	for i, total := range []*int64{&e.Matches, &e.Added, &e.Removed} {
		*total, _ = totals[i].(int64) // the sum of no rows is NULL
	}
	return e, nil
}

// Minus returns the rows of a that are left when each row of b takes one equal row away.
func Minus(origin plan.Origin, a, b Side) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	columns := plan.Visible(a.Root.Columns())
	groups, net, row := difference(a, b, plan.Tuple(plan.Refs(columns)...), plan.OpMin)
	copies := compose.Must(plan.NewExplode(plan.Origin{}, groups, plan.Must(plan.OpRange, net), "", "copy", false))
	items := make([]plan.Item, len(columns))
	for i, c := range columns {
		items[i] = plan.Compute(c.Name, plan.Part(row, i))
	}
	return plan.NewProject(origin, copies, items)
}

// difference groups the rows of both plans by their values. For each group it gives how many more rows a has than b, and
// an aggregate of an expression over a's rows. If the two have different columns, then no row of one equals a row of the other.
func difference(a, b Side, over *plan.Expr, aggregate plan.Op) (groups plan.Node, net, total *plan.Expr) {
	c := Compare(a, b)
	if !c.sameColumns() {
		own := plan.Tuple(plan.Refs(plan.Visible(a.Root.Columns()))...)
		c.Pairs = []Pair{Exactly(own, compose.Null(own.Type))}
	}
	c.Pairs = append(c.Pairs, bothMatch(a, b))
	groups, net, totals := c.Bags(Carried{Of: [2]*plan.Expr{over, compose.Null(over.Type)}, By: aggregate})
	return groups, net, totals[0]
}

func (c Comparison) sameColumns() bool {
	return len(c.Only[0])+len(c.Only[1]) == 0 && !slices.ContainsFunc(c.Pairs, func(p Pair) bool { return p.AsText })
}

// bothMatch pairs whether the rows match the pattern.
func bothMatch(a, b Side) Pair {
	return Exactly(plan.Must(plan.OpCoalesce, a.Match, plan.Bool(false)), plan.Must(plan.OpCoalesce, b.Match, plan.Bool(false)))
}
