package trace

// This file traces Union.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// union gives each side the other's marks as NULL, since its rows exist whatever is changed over there.
func (t *Tracer) union(n *plan.Union, d demand) *relation {
	var sides []*relation
	var marks [][]*plan.Expr
	r := &relation{env: map[plan.ID]*plan.Expr{}}
	for k, input := range n.Inputs() {
		defined := map[plan.ID][]*plan.Expr{}
		below, most := d.below(nil), live
		if kind := n.Origin().Kind; k > 0 && (kind == "Except" || kind == "Intersect") { // these rows only decide which of the first pass
			below.exact, most = d.exact || kind == "Except", tested
		}
		for i, c := range n.Columns() {
			if own := input.Columns()[i].Ref(); d.need[c.ID] != 0 {
				defined[c.ID] = []*plan.Expr{own}
				below.want(min(d.need[c.ID], most), own)
			}
		}
		below.goal, below.ordered = backtrace(d.goal, defined, nil), false
		side := t.trace(input, below)
		t.Rough = t.Rough || side.order != nil // the order of its limit is not carried on
		env := map[plan.ID]*plan.Expr{}
		for id, own := range defined {
			env[id], r.env[id] = side.env[own[0].Column], side.env[own[0].Column]
		}
		side.env = env
		sides, marks = append(sides, side), append(marks, side.columns()[len(env):])
		r.marks = append(r.marks, optional(side.marks)...)
	}
	nodes := make([]plan.Node, len(sides))
	for i, side := range sides {
		exprs := side.columns()[:len(side.env)]
		for j, columns := range marks {
			for _, e := range columns {
				if i != j {
					e = plan.Literal(nil, e.Type)
				}
				exprs = append(exprs, e)
			}
		}
		nodes[i] = side.selecting("column", append(exprs, plan.Int(0))...)
	}
	r.node = compose.Must(plan.NewUnion(plan.Origin{}, nodes...))
	next := 0
	r.remap(func(*plan.Expr) *plan.Expr {
		next++
		return r.node.Columns()[next-1].Ref()
	})
	return r
}
