package trace

// This file bounds the join of two relations that each repeat their rows under many settings, as two aggregates do. All the pairs of
// those settings would be hundreds of millions.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

const (
	maxCrossed = 200_000 // pairs of rows that a join makes with both its sides changed
	fewCrossed = 2000    // pairs of settings for which small inputs are not even counted
)

// The ways in which two rows can meet.
const (
	rightAsWritten = iota
	leftAsWritten
	bothChanged
)

// crossing returns a further key for a join, or nil if all pairs of settings are affordable. With it, every setting of one side meets
// the other side as it is written, and the likeliest settings also meet each other. Each pair of rows meets in just one way.
func (t *Tracer) crossing(operator plan.Origin, sides [2]*relation) *plan.Expr {
	var marks [2][]*mark
	possible := 1.0
	for side, r := range sides {
		marks[side] = slices.DeleteFunc(slices.Clone(r.marks), func(m *mark) bool { return !m.settled })
		if len(marks[side]) == 0 {
			return nil
		}
		for _, m := range marks[side] {
			possible *= float64(len(m.settings))
		}
	}
	if possible <= fewCrossed && !hold.Worth(t.root) {
		return nil
	}
	var rows, settings [2]float64
	for side, r := range sides {
		distinct := call(plan.OpCount, plan.Tuple(columnsOf(marks[side])...))
		distinct.Distinct = true
		rows[side] = float64(t.keep(r, plan.Refs(r.plan().Columns())))
		_, counts := t.look(r, nil, []*plan.Expr{distinct})
		settings[side] = float64(max(1, counts[0]))
	}
	pairs := float64(t.Budget(maxCrossed)) / max(1, rows[left]/settings[left], rows[right]/settings[right])
	if settings[left]*settings[right] <= max(pairs, minSettings*minSettings) {
		return nil
	}
	remark(&t.Cuts, "Only the likeliest changes on one side of %s were tried together with changes on the other.", t.name(operator))
	var ways [2]*plan.Expr
	for side, r := range sides {
		indexes := lists.Map(marks[side], func(m *mark) *plan.Expr { return call(plan.OpCoalesce, m.column, plan.Int(0)) })
		changes := total(lists.Map(indexes, func(index *plan.Expr) *plan.Expr { return call("least", index, plan.Int(1)) }))
		changed := r.with("changed", call(plan.OpGt, changes, plan.Int(0)))
		var together *plan.Expr
		if len(marks[left]) == 1 && len(marks[right]) == 1 && sameChoices(marks[left], marks[right][0]) != nil {
			// A frame that is read on both sides has one setting in both.
			together = plan.If(changed, call(plan.OpAdd, marks[side][0].indexIn(marks[right][0]), plan.Int(bothChanged)))
		} else {
			rank := r.window(nil, compose.Ascending(append([]*plan.Expr{changes, total(indexes)}, indexes...)...), call("dense_rank"))[0]
			likeliest := integer(int(max(minSettings, math.Sqrt(pairs), pairs/settings[1-side])))
			together = plan.If(plan.And(changed, call(plan.OpLe, rank, likeliest)), plan.Int(bothChanged))
		}
		own := []*plan.Expr{together, plan.Int(rightAsWritten), plan.If(call(plan.OpNot, changed), plan.Int(leftAsWritten))}
		if side == right {
			own = []*plan.Expr{together, call(plan.OpCase, changed, plan.Int(leftAsWritten), plan.Int(rightAsWritten))}
		}
		ways[side] = r.explode("way", call("list_value", own...), false)
		r.where(call(plan.OpIsNotNull, ways[side]))
	}
	return call(plan.OpEq, ways[left], ways[right])
}
