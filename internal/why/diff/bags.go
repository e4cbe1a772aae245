package diff

// This file compares whole rows, and counts duplicates.

import (
	"context"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
)

// apart returns the comparison of two plans that share no column: each has NULL in those of the other, and no row is on both sides.
func (c comparison) apart() effects.Comparison {
	all := c.Comparison
	all.Pairs = []effects.Pair{effects.Exactly(plan.Int(before), plan.Int(after))}
	for side, only := range c.Only {
		for _, column := range only {
			values := [2]*plan.Expr{compose.Null(column.Type), compose.Null(column.Type)}
			values[side] = column.Ref()
			all.Pairs = append(all.Pairs, effects.Exactly(values[before], values[after]))
		}
	}
	return all
}

func (c comparison) countBags(ctx context.Context, session *lazy.Session, r *Result) error {
	defer progress.Step(ctx, "Comparing the rows")()
	var carried []effects.Carried
	for _, p := range c.Pairs {
		if p.Common[before].Type.Numeric() {
			carried = append(carried, effects.Carried{Of: p.Common, By: plan.OpMin})
		}
		if p.Slack() != nil {
			carried = append(carried, effects.Carried{Of: p.Slacks(), By: plan.OpMax})
		}
		if beyond, some := p.Beyond(); some {
			carried = append(carried, effects.Carried{Of: beyond, By: plan.OpMin})
		}
	}
	compared := c.Comparison
	if len(c.Pairs) == 0 {
		compared = c.apart()
	}
	groups, lost, totals := compared.Bags(carried...)
	next := func() *plan.Expr { total := totals[0]; totals = totals[1:]; return total }

	var t tally
	gained, differs := plan.Must(plan.OpNegate, lost), plan.Must(plan.OpNe, lost, plan.Int(0))
	t.add(&r.Counts[before], plan.OpSum, totals[len(carried)])
	t.add(&r.Added, plan.OpSum, plan.Must("greatest", gained, plan.Int(0)))
	t.add(&r.Removed, plan.OpSum, plan.Must("greatest", lost, plan.Int(0)))
	changes := make([]change, len(c.Pairs))
	for i, p := range c.Pairs {
		if !p.Common[before].Type.Numeric() {
			continue
		}
		value, slack := next(), (*plan.Expr)(nil)
		if p.Slack() != nil {
			slack = next()
			t.add(&changes[i].slack, plan.OpMax, slack)
		}
		changes[i].lone.tally(&t, differs, [2]*plan.Expr{compose.Null(value.Type), value}, gained, slack)
		if _, some := p.Beyond(); some {
			changes[i].loneBeyond.tally(&t, differs, [2]*plan.Expr{compose.Null(types.Float), next()}, gained, nil)
		}
	}
	if err := t.fetch(ctx, session, groups); err != nil {
		return err
	}
	r.Counts[after] = r.Counts[before] + r.Added - r.Removed
	r.Columns = lists.Map(c.Pairs, columnOf)
	for i, p := range c.Pairs {
		r.Columns[i].Total, r.Notes = changes[i].total(), append(r.Notes, slackNote(p, changes[i].slack)...)
	}
	return nil
}
