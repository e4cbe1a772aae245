// Package effects compares two results in the engine, and counts the rows that a repair adds and removes.
//
// Read effects.go first. pairs.go says when two values are the same, slack.go how far the order of a summation can move a
// float, and bags.go how rows cancel each other. together.go measures several repairs in one run, which merge.go plans.
package effects

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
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
func Measure(ctx context.Context, session *lazy.Session, repaired, original Side) (Effects, error) {
	j, err := beside(ctx, session, repaired, original)
	return j.Repairs[0], err
}

// beside is Measure, which also says what it has seen of the original.
func beside(ctx context.Context, session *lazy.Session, repaired, original Side) (j Joint, err error) {
	defer compose.Recover(&err)
	j.Repairs = make([]Effects, 1)
	zero, none := plan.Int(0), compose.Null(types.Int)
	groups, net, carried := difference(repaired, original,
		Carried{Of: [2]*plan.Expr{plan.If(repaired.Match, zero), none}, By: plan.OpCount},
		Carried{Of: [2]*plan.Expr{none, plan.If(original.Match, zero)}, By: plan.OpCount})
	added, removed := plan.Must("greatest", net, zero), plan.Must("greatest", plan.Must(plan.OpNegate, net), zero)
	sums := lists.Map([]*plan.Expr{carried[0], added, removed, carried[1], plan.Must(plan.OpSub, carried[2], net)},
		func(count *plan.Expr) *plan.Expr { return plan.Must(plan.OpSum, count) })
	totals, e := compose.Must(session.Totals(ctx, groups, compose.Named("total", sums...)...)), &j.Repairs[0]
	for i, total := range []*int64{&e.Matches, &e.Added, &e.Removed, &j.Matches, &j.Rows} {
		*total, _ = totals[i].(int64) // the sum of no rows is NULL
	}
	return j, nil
}

// Minus returns the rows of a that are left when each row of b takes one equal row away.
func Minus(origin plan.Origin, a, b Side) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	columns := plan.Visible(a.Root.Columns())
	row := plan.Tuple(plan.Refs(columns)...)
	groups, net, least := difference(a, b, Carried{Of: [2]*plan.Expr{row, compose.Null(row.Type)}, By: plan.OpMin})
	copies := compose.Must(plan.NewExplode(plan.Origin{}, groups, plan.Must(plan.OpRange, net), "", "copy", false))
	items := make([]plan.Item, len(columns))
	for i, c := range columns {
		items[i] = plan.Compute(c.Name, plan.Part(least[0], i))
	}
	return plan.NewProject(origin, copies, items)
}

// difference groups the rows of both plans by their values. It gives what Bags does.
// If the two have different columns, then no row of one equals a row of the other.
func difference(a, b Side, carried ...Carried) (groups plan.Node, net *plan.Expr, totals []*plan.Expr) {
	c := Compare(a, b)
	if !c.sameColumns() {
		own := plan.Tuple(plan.Refs(plan.Visible(a.Root.Columns()))...)
		c.Pairs = []Pair{Exactly(own, compose.Null(own.Type))}
	}
	c.Pairs = append(c.Pairs, bothMatch(a, b))
	return c.Bags(carried...)
}

func (c Comparison) sameColumns() bool {
	return len(c.Only[0])+len(c.Only[1]) == 0 && !slices.ContainsFunc(c.Pairs, func(p Pair) bool { return p.AsText })
}

// bothMatch pairs whether the rows match the pattern.
func bothMatch(a, b Side) Pair {
	return Exactly(plan.Must(plan.OpCoalesce, a.Match, plan.Bool(false)), plan.Must(plan.OpCoalesce, b.Match, plan.Bool(false)))
}
