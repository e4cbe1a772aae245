package audit

// This file has what an outer join and an outer explode share.

import (
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// outer is an operator that keeps a row with no partner, and gives it NULLs. The partners of an explode are the members of a list.
type outer struct {
	node  plan.Node
	kept  plan.Node     // the input whose rows are kept
	nulls []plan.Column // the partner's
	join  *plan.Join    // nil for an explode
	side  int           // of the partners in the join
}

// outersOf lists the ways in which a node that the user wrote is outer. A full join has two.
func outersOf(node plan.Node) []outer {
	if n, ok := node.(*plan.Explode); ok && n.Outer && n.Origin().Known() {
		return []outer{{node: n, kept: n.Input, nulls: []plan.Column{n.Member}}}
	}
	n, ok := node.(*plan.Join)
	if !ok || n.Origin().Kind != "Join" {
		return nil
	}
	return lists.Map(optional(n), func(side int) outer {
		return outer{node: n, kept: n.Inputs()[1-side], nulls: n.Inputs()[side].Columns(), join: n, side: side}
	})
}

// optional lists the sides of a join that are NULL where the other has no partner.
func optional(n *plan.Join) []int {
	return map[plan.JoinType][]int{plan.Left: {1}, plan.Right: {0}, plan.Full: {1, 0}}[n.Type]
}

func (o outer) name() string {
	if o.join == nil {
		return named(o.node.Origin())
	}
	return joinNamed(o.join, o.join.Inputs()[o.side])
}

// alone returns those of the operator's rows that have no partner.
func (o outer) alone() plan.Node {
	nulls := lists.Map(o.nulls, func(c plan.Column) plan.Item { return plan.Item{Column: c, Expr: compose.Null(c.Type)} })
	if o.join == nil {
		return compose.Extend(compose.Filter(o.kept, equals(call(plan.OpCoalesce, call("length", o.node.Exprs()[0]), plan.Int(0)), 0)), nulls...)
	}
	return compose.Extend(compose.Join(plan.Anti, o.kept, o.join.Inputs()[o.side], o.join.Conditions...), nulls...)
}

// partner returns a mark that is NULL just where there is no partner.
func (o outer) partner(m *marks) *plan.Expr {
	if o.join == nil {
		return m.place(o.node.(*plan.Explode))
	}
	return m.add(o.join.Inputs()[o.side], plan.Bool(true))
}
