package diff

// This file compares rows that have the same key.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/effects"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// joined is the full join of the two sides on their keys.
type joined struct {
	node    plan.Node
	has     [2]*plan.Expr // whether the row has each side
	differs []*plan.Expr  // whether it has both, and they differ in each pair
}

func (c comparison) join() joined {
	var j joined
	var sides [2]plan.Node
	for side, input := range c.Inputs {
		mark := plan.Compute(sideNames[side], plan.Bool(true))
		sides[side], j.has[side] = compose.Extend(input, mark), plan.Must(plan.OpIsNotNull, mark.Ref())
	}
	flags := lists.Map(c.Pairs, func(p effects.Pair) plan.Item {
		return plan.Compute("differs", plan.And(j.has[before], j.has[after], not(p.Same())))
	})
	j.node = compose.Extend(compose.Join(plan.Full, sides[before], sides[after], compose.Same(c.key(before), c.key(after))...), flags...)
	j.differs = lists.Map(flags, func(flag plan.Item) *plan.Expr { return flag.Ref() })
	return j
}

// key gives the values that a side is joined on.
func (c comparison) key(side int) (parts []*plan.Expr) {
	for _, key := range c.keys {
		for _, part := range key.Strict().Exact {
			parts = append(parts, part[side])
		}
	}
	return parts
}

func not(e *plan.Expr) *plan.Expr { return plan.Must(plan.OpNot, e) }

// countByKey checks the keys of the side before by themselves, since a join of two sides that both repeat a key could take for ever.
// The join then shows a key that the side after repeats: it repeats a row of the side before, or is added twice.
func (c comparison) countByKey(ctx context.Context, session *lazy.Session, r *Result) error {
	defer progress.Step(ctx, "Comparing the rows")()
	var check, t tally
	var distinct, rowsBefore, addedKeys int64
	groups, _, counts := compose.Group(c.roots[before], c.key(before), plan.Must(plan.OpCountRows))
	check.add(&distinct, plan.OpCountRows)
	check.add(&r.Counts[before], plan.OpSum, counts[0])
	if err := check.fetch(ctx, session, groups); err != nil {
		return err
	}
	if distinct < r.Counts[before] {
		return c.repeated(ctx, session, before)
	}

	j := c.join()
	t.count(&rowsBefore, j.has[before])
	t.count(&r.Counts[after], j.has[after])
	t.count(&r.Added, not(j.has[before]))
	t.count(&r.Removed, not(j.has[after]))
	t.count(&r.Changed, plan.Or(j.differs...))
	t.add(&addedKeys, plan.OpCount, compose.When(not(j.has[before]), plan.Tuple(c.key(after)...)))
	t.calls[len(t.calls)-1].Distinct = true
	changes := make([]change, len(c.Pairs))
	for i, p := range c.Pairs {
		changes[i].tally(&t, p, j.differs[i], not(plan.And(j.has[:]...)))
	}
	if err := t.fetch(ctx, session, j.node); err != nil {
		return err
	}
	if rowsBefore != r.Counts[before] || addedKeys != r.Added {
		return c.repeated(ctx, session, after)
	}

	for _, key := range c.keys {
		if key.Own[before].Op == plan.OpColumn {
			r.Columns = append(r.Columns, columnOf(key))
		}
		if key.Noisy() {
			r.Notes = append(r.Notes, fmt.Sprintf("The order of a summation can move %s, but a key must match exactly; round it.", label(key)))
		}
	}
	for i, p := range c.Pairs {
		column, found := columnOf(p), changes[i]
		column.Changed, column.By, column.Total = found.count, sum(found.changed, found.changedBeyond), found.total()
		r.Columns, r.Notes = append(r.Columns, column), append(r.Notes, slackNote(p, found.slack)...)
		if found.slight > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("%s of %s changed only after the 11th digit. Neither query sums it, so it is compared exactly; round it to allow for that.",
				wording.Counted(found.slight, "value"), label(p)))
		}
	}
	return nil
}

// change is what differs in one pair.
type change struct {
	count, slight             int64
	changed, lone             amount // in the rows that both sides have, and in the others
	changedBeyond, loneBeyond amount // of the numbers that the common type cannot hold
	slack                     float64
}

func (c *change) total() float64 { return sum(c.changed, c.lone, c.changedBeyond, c.loneBeyond) }

func (c *change) tally(t *tally, p effects.Pair, differs, lone *plan.Expr) {
	t.count(&c.count, differs)
	if !p.Common[before].Type.Numeric() {
		return
	}
	c.changed.tally(t, differs, p.Common, plan.Int(1), p.Slack())
	c.lone.tally(t, lone, p.Common, plan.Int(1), p.Slack())
	if beyond, some := p.Beyond(); some {
		c.changedBeyond.tally(t, differs, beyond, plan.Int(1), nil)
		c.loneBeyond.tally(t, lone, beyond, plan.Int(1), nil)
	}
	switch {
	case p.Slack() != nil:
		t.add(&c.slack, plan.OpMax, p.Slack())
	case p.Own[before].Type.Kind != types.KindInt && p.Own[after].Type.Kind != types.KindInt && p.Common[before].Type.Kind == types.KindFloat:
		gap := plan.Must("abs", plan.Must(plan.OpSub, p.Common[after], p.Common[before]))
		t.count(&c.slight, compose.When(differs, plan.Must(plan.OpLt, gap, plan.Must(plan.OpMul, size(p.Common[before]), compose.Float(effects.Rough)))))
	}
}

// shownKeys is how many repeated keys an error shows.
const shownKeys = 3

// repeated returns the error that shows the keys which a side has most often.
func (c comparison) repeated(ctx context.Context, session *lazy.Session, side int) error {
	shown := lists.Map(c.keys, func(key effects.Pair) *plan.Expr { return plan.Must(plan.OpMin, key.Own[side]) })
	groups, _, calls := compose.Group(c.roots[side], c.key(side), append(shown, plan.Must(plan.OpCountRows))...)
	count := calls[len(shown)]
	repeats := compose.Filter(groups, plan.Must(plan.OpGt, count, plan.Int(1)))
	all := plan.Compute("keys", plan.Must(plan.OpCountRows))
	counted := compose.Must(plan.NewWindow(plan.Origin{}, repeats, nil, nil, all))
	rows, err := session.First(ctx, compose.Select(compose.Sort(counted, plan.SortKey{Expr: count, Descending: true}), append(slices.Clone(calls), all.Ref())...), shownKeys)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return errors.New("the rows changed while they were compared")
	}
	examples := lists.Map(rows, func(row []any) string {
		var parts []string
		for i, key := range c.keys {
			value := quote.Value(row[i], key.Own[side].Type)
			if short := fmt.Sprintf("%.60s", value); short != value {
				value = short + "…"
			}
			if row[i] == nil {
				parts = append(parts, label(key)+" IS NULL")
			} else {
				parts = append(parts, label(key)+" = "+value)
			}
		}
		return wording.Counted(row[len(shown)].(int64), "row") + " have " + strings.Join(parts, " AND ")
	})
	if more := rows[0][len(shown)+1].(int64) - int64(len(rows)); more > 0 {
		examples = append(examples, "and so on for "+wording.Counted(more, "more key"))
	}
	return fmt.Errorf("the key (%s) is not unique in the frame %s: %s; add a column to the key, or give none to compare whole rows",
		strings.Join(lists.Map(c.keys, label), ", "), sideNames[side], strings.Join(examples, ", "))
}
