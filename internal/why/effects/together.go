package effects

// This file measures several repairs of a query that groups, in one run with the original.

import (
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// Joint is what one run of a query and some repairs shows.
type Joint struct {
	Rows, Matches int64 // of the original
	Repairs       []Effects
}

// Joins reports whether a repair can share the original's scans, joins and groups.
func Joins(repaired, original Side) bool {
	_, _, err := jointly([]Side{repaired}, original)
	return err == nil
}

// Together gives what Measure would for each repair. If there are several, each must join the original. It may fail although none of
// them does, since it computes the values of each for the rows of all.
func Together(ctx context.Context, session *lazy.Session, repairs []Side, original Side) (Joint, error) {
	rows, calls, err := jointly(repairs, original)
	if err != nil && len(repairs) == 1 {
		return beside(ctx, session, repairs[0], original)
	} else if err != nil {
		return Joint{}, err
	}
	totals, err := session.Totals(ctx, rows, compose.Items(calls...)...)
	if err != nil {
		return Joint{}, err
	}
	next := func() (n int64) {
		n, totals = totals[0].(int64), totals[1:]
		return n
	}
	j := Joint{Rows: next(), Matches: next()}
	for range repairs {
		own, matches, same := next(), next(), next()
		j.Repairs = append(j.Repairs, Effects{Matches: matches, Added: own - same, Removed: j.Rows - same})
	}
	return j, nil
}

// jointly gives the groups of all the plans, and the calls that count each one's rows and matches, and the rows that a repair leaves as
// they were. It needs each result to show the keys, so that a row can be the same only as that of its own group.
func jointly(repairs []Side, original Side) (rows plan.Node, calls []*plan.Expr, err error) {
	defer compose.Recover(&err)
	sides := append([]Side{original}, repairs...)
	plans := lists.Map(sides, func(s Side) slackened { return withSlack(s.Root) })
	m := merge(lists.Map(plans, func(s slackened) plan.Node { return s.node }))
	need(m.grouped)
	var values []*plan.Expr
	for i, s := range sides {
		calls = append(calls, countIf(m.has[i]), countIf(m.has[i], m.read(i, s.Match)))
		for _, c := range plan.Visible(s.Root.Columns()) { // each is read, so that the run fails where the query would
			values = append(values, plan.Must(plan.OpCount, compose.When(m.has[i], m.read(i, c.Ref()))))
		}
		if i == 0 {
			continue
		}
		c := Comparison{slacks: [2]slacks{plans[i].slacks, plans[0].slacks}}.paired(s, original)
		for _, key := range m.keys {
			need(!key.Type.Nested() && slices.ContainsFunc(c.Pairs, func(p Pair) bool {
				return !p.Noisy() && m.read(i, p.Own[0]).Column == key.Column && m.read(0, p.Own[1]).Column == key.Column
			}))
		}
		same := []*plan.Expr{plan.Bool(c.sameColumns()), m.has[0], m.has[i]}
		for _, p := range append(c.Pairs, bothMatch(s, original)) {
			same = append(same, m.read(0, m.read(i, p.Same())))
		}
		calls = append(calls, countIf(same...))
	}
	return m.node, append(calls, values...), nil
}
