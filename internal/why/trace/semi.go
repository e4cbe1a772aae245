package trace

// This file traces the joins that only filter: semi, anti and NOT IN.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// semi traces a semi or an anti join.
func (t *Tracer) semi(j *joining, sides [2]*relation, keys [2][]*plan.Expr, d demand) *relation {
	conditions := j.equalities(keys)
	if len(sides[right].marks) == 0 && !j.guarded() {
		r, _ := t.match(j, j.Type, sides, conditions)
		return r
	}
	if j.Type == plan.Semi && !d.counted {
		r, _ := t.match(j, plan.Inner, sides, conditions) // a row's copies do no harm, and each brings a witness
		return r
	}
	own := sides[left]
	row, present := own.number(), sides[right].with("present", plan.Int(1))
	if j.Type == plan.NotIn {
		conditions = append(conditions[1:], nullAware(sides, keys[left][0], keys[right][0])...)
	}
	kind := plan.Left
	if j.Type == plan.Semi {
		kind = plan.Inner
	}
	late := lists.Map(sides[right].marks, sides[right].late)
	r, guards := t.match(j, kind, sides, conditions)
	partner := slices.Concat(late, guards)
	settings := t.fewSettings(j.Origin(), r, partner)
	matched := call(plan.OpCase, call(plan.OpIsNotNull, present), satisfied(partner, settings), plan.Int(0))
	r.env, r.marks = own.env, own.marks
	r.keepOnly(d.need)
	grouped, totals := r.group(append(r.columns(), row), []*plan.Expr{call(plan.OpBitOrAll, matched)})
	r.remap(grouped)
	kept := totals[0]
	if j.Type != plan.Semi {
		kept = r.with("alone", call(plan.OpBitXor, kept, plan.Int(1<<len(settings)-1)))
	}
	r.where(call(plan.OpNe, kept, plan.Int(0)))
	r.marks = append(r.marks, newMark(kept, settings, false).covering(partner))
	return r
}

// nullAware states NOT IN's match, which is also true when either value is NULL, as equalities. Each row is offered
// under the ways in which it can match: by its value, because the right value is NULL, or because the left one is.
func nullAware(sides [2]*relation, sought, listed *plan.Expr) []*plan.Expr {
	const byValue, rightNull, leftNull = int64(0), int64(1), int64(2)
	ways := func(r *relation, e *plan.Expr, ifNull, otherwise []any) (way, value *plan.Expr) {
		list := types.ListOf(types.Int)
		way = r.explode("way", call(plan.OpCase, call(plan.OpIsNull, e), plan.Literal(ifNull, list), plan.Literal(otherwise, list)), false)
		return way, r.with("value", plan.If(call(plan.OpEq, way, plan.Int(byValue)), e))
	}
	leftWay, leftValue := ways(sides[left], sought, []any{leftNull}, []any{byValue, rightNull})
	rightWay, rightValue := ways(sides[right], listed, []any{rightNull, leftNull}, []any{byValue, leftNull})
	return []*plan.Expr{call(plan.OpEq, leftWay, rightWay), call(plan.OpSame, leftValue, rightValue)}
}
