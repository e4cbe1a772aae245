package trace

// This file bounds the join of two relations that each repeat their rows under many settings, as two aggregates do. All the pairs of
// those settings would be hundreds of millions.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// maxCrossed is the most pairs that a join makes of rows under different settings.
const maxCrossed = 500_000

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
	for side, r := range sides {
		marks[side] = slices.DeleteFunc(slices.Clone(r.marks), func(m *mark) bool { return !m.single || len(m.settings) <= maxBits })
		if len(marks[side]) == 0 {
			return nil
		}
	}
	var index [2]*plan.Expr // the lower, the likelier; 0 as written
	var rows, settings [2]float64
	for side, r := range sides {
		index[side] = r.with("index", total(lists.Map(marks[side], func(m *mark) *plan.Expr { return call(plan.OpCoalesce, m.column, plan.Int(0)) })))
		t.keep(r, plan.Refs(r.plan().Columns()))
		distinct := call(plan.OpCount, plan.Tuple(columnsOf(marks[side])...))
		distinct.Distinct = true
		_, counts := t.look(r, nil, []*plan.Expr{call(plan.OpCountRows), distinct})
		rows[side], settings[side] = float64(counts[0]), float64(max(1, counts[1]))
	}
	each, budget := max(rows[left]/settings[left], rows[right]/settings[right]), float64(t.Budget(maxCrossed))
	if each*settings[left]*settings[right] <= budget || min(settings[left], settings[right]) <= minSettings {
		return nil
	}
	remark(&t.Cuts, "Only the likeliest changes on one side of %s were tried together with changes on the other.", t.name(operator))
	likeliest := integer(max(minSettings, int(math.Sqrt(budget/each))))
	var ways [2]*plan.Expr
	for side, r := range sides {
		changed := call(plan.OpGt, index[side], plan.Int(0))
		together := plan.If(plan.And(changed, call(plan.OpLt, index[side], likeliest)), plan.Int(bothChanged))
		if len(marks[left]) == 1 && len(marks[right]) == 1 && sameChoices(marks[left], marks[right][0]) != nil {
			// A frame that is read on both sides has one setting in both.
			together = plan.If(changed, call(plan.OpAdd, marks[side][0].indexIn(marks[right][0]), plan.Int(bothChanged)))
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
