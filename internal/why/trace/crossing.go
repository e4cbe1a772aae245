package trace

// This file bounds the join of two relations that each repeat their rows under many settings, as two aggregates do. All the pairs of
// those settings would be hundreds of millions.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

const (
	maxCrossed = 50_000 // pairs of rows that a join makes with both its sides changed
	fewCrossed = 2000   // pairs of settings for which small inputs are not even counted
)

// The ways in which two rows can meet.
const (
	rightAsWritten = iota
	leftAsWritten
	bothChanged
)

// crossing returns a further key for a join, or nil if all pairs of settings are affordable. With it, the settings of one side meet
// the other side as it is written, and only the likeliest also meet each other. Each pair of rows meets in just one way.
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
	if possible <= fewCrossed && !t.large {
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
	if further := len(marks[left]) + len(marks[right]) - 1; further > 1 { // each later join carries these pairs again
		pairs /= float64(further * further)
	}
	if settings[left]*settings[right] <= max(pairs, minSettings*minSettings) {
		return nil
	}
	remark(&t.Cuts, "Only the likeliest changes on one side of %s were tried together with changes on the other.", t.name(operator))
	var ways [2]*plan.Expr
	for side, r := range sides {
		indexes := lists.Map(marks[side], func(m *mark) *plan.Expr { return call(plan.OpCoalesce, m.column, plan.Int(0)) })
		changed := r.with("changed", call(plan.OpGt, total(indexes), plan.Int(0)))
		var together *plan.Expr
		if len(marks[left]) == 1 && len(marks[right]) == 1 && sameChoices(marks[left], marks[right][0]) != nil {
			// A frame that is read on both sides has one setting in both.
			together = plan.If(changed, call(plan.OpAdd, marks[side][0].indexIn(marks[right][0]), plan.Int(bothChanged)))
		} else {
			rank := r.rankSettings(indexes)
			r.where(plan.Or(call(plan.OpLe, rank, integer(int(pairs))), changedOnce(marks[side], indexes)))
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

// rankSettings numbers the combinations of some marks' indexes from 1, the likeliest first. A change on its own comes before its
// combinations with others.
func (r *relation) rankSettings(indexes []*plan.Expr) *plan.Expr {
	product := compose.Float(1)
	for _, index := range indexes {
		product = call(plan.OpMul, product, call(plan.OpAdd, index, plan.Int(1)))
	}
	return r.window(nil, compose.Ascending(append([]*plan.Expr{product}, indexes...)...), call("dense_rank"))[0]
}

// changedOnce is true for every row that needs at most one change, and for few others.
func changedOnce(marks []*mark, indexes []*plan.Expr) *plan.Expr {
	var ways []*plan.Expr
	for i, m := range marks {
		last := len(m.settings) - 1
		for len(m.settings[last]) > 1 {
			last--
		}
		ways = append(ways, plan.And(call(plan.OpLe, indexes[i], integer(last)), call(plan.OpEq, indexes[i], total(indexes))))
	}
	return plan.Or(ways...)
}
