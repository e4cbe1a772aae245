package trace

// This file traces the operators that only subqueries make. Package decorrelate says how.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// scalar traces a scalar subquery. Its value under each of a few settings comes as one list, which is then exploded.
func (t *Tracer) scalar(n *plan.Join, d demand) *relation {
	result := n.Right.Columns()[0]
	below := d.passing(backtrace(d.goal, nil, plan.SetOf(n.Left.Columns()...)))
	below.ordered = false
	r := t.trace(n.Left, below)
	if d.need[result.ID] == 0 {
		return r
	}
	sub := t.trace(n.Right, demand{need: map[plan.ID]interest{result.ID: d.need[result.ID].computed()}, exact: true})
	if len(sub.marks) == 0 {
		sub.node = sub.selecting("value", sub.env[result.ID])
		sub.env = map[plan.ID]*plan.Expr{result.ID: sub.node.Columns()[0].Ref()}
		return joined(plan.Scalar, r, sub, nil)
	}
	t.Rough = true // under some settings the subquery may give several rows, which is an error
	_, values := t.groupBySetting(n.Origin(), sub, nil, []*plan.Expr{call(plan.OpMin, sub.env[result.ID])}, maxBits, false)
	m := sub.marks[0]
	_, all := sub.group(nil, []*plan.Expr{call(plan.OpList, plan.Tuple(m.column, values[0]))})
	sub.env, sub.marks = nil, nil
	r = joined(plan.Scalar, r, sub, nil)
	one := r.explode("subquery", all[0], false)
	if few := t.fewSubqueries(r); few != nil {
		r.where(plan.Or(few, equals(plan.Part(one, 0), 0)))
	}
	m.subquery = true
	r.env[result.ID] = r.with("value", plan.Part(one, 1))
	r.marks = append(r.marks, m.remap(func(*plan.Expr) *plan.Expr { return r.with("setting", plan.Part(one, 0)) }))
	return r
}

// isDomain reports whether an aggregation lists the outer values for which a subquery is worked out.
func isDomain(n *plan.Aggregate) bool {
	return !n.Origin().Known() && len(n.Calls) == 0 && !slices.ContainsFunc(n.Keys, func(key plan.Item) bool { return !key.Hidden })
}

// domain lists the values that the outer rows have under any setting. It needs no marks, since a value that no row looks up does
// no harm.
func (t *Tracer) domain(n *plan.Aggregate, d demand) *relation {
	below := demand{need: map[plan.ID]interest{}, goal: d.goal}
	below.want(live, plan.Refs(n.Columns())...)
	r := t.aggregate(n.Origin(), n.Input, n.Keys, nil, nil, below)
	r.marks = nil
	grouped, _ := r.group(r.columns(), nil)
	r.remap(grouped)
	return r
}
