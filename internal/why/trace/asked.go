package trace

// This file knows which aggregates' values the goal asks for. A constant below one of those can be tuned to give almost any value,
// and two can give nearly all. So a setting has at most one tuned constant for each number that is asked for.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// asked is what a goal asks of aggregates.
type asked struct {
	totals  plan.Set // the aggregates' own columns
	numbers int      // in the goal, that are computed from those
}

func (t *Tracer) askedBy(goal *plan.Expr) asked {
	a := asked{totals: plan.Set{}}
	for _, c := range plan.ReadBy(goal).Columns(t.root.Columns()) {
		totals := t.finder.Totals(c.ID)
		for _, id := range totals {
			a.totals[id] = true
		}
		if c.Type.Nested() { // each may be a part of its own
			a.numbers += len(totals)
		} else {
			a.numbers += min(1, len(totals))
		}
	}
	return a
}

// meet notes that the rows which are traced next feed some calls. It returns the function that ends this.
func (t *Tracer) meet(calls []plan.Item) (end func()) {
	was := t.meeting
	t.meeting = was || slices.ContainsFunc(calls, func(c plan.Item) bool { return t.asked.totals[c.ID] })
	return func() { t.meeting = was }
}
