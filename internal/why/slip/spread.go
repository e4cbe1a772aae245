package slip

// This file gives the rows that a condition would test, each with what it comes to in the result.

import (
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// spread is a query without its last grouping, DISTINCT and limit.
type spread struct {
	node plan.Node
	// outputs has for each column of the result its value in a row, or the aggregate that makes it, or nil if it is neither.
	outputs []*plan.Expr
	leeway  []float64 // for each of those, how far rounding may have moved it
	groups  bool      // several rows make one of the result
	hidden  bool      // a key of the grouping is not shown
	cuts    bool      // a limit or a HAVING takes some of the result's rows
	partial bool      // the rows are those of one side of a union
}

// spreadOf goes down to the operator that has some columns. It reports false if that lies below what it cannot see through.
func spreadOf(root plan.Node, columns plan.Set) (s spread, ok bool) {
	s.outputs = plan.Refs(plan.Visible(root.Columns()))
	s.leeway = make([]float64, len(s.outputs))
	substitute := func(items []plan.Item) {
		values := map[plan.ID]*plan.Expr{}
		for _, item := range items {
			values[item.ID] = item.Expr
		}
		for i, e := range s.outputs {
			if e != nil {
				s.outputs[i], _ = e.Substitute(values) // nil stands for what cannot be followed
			}
		}
	}
	aggregated := false
	for node := root; ; node = node.Inputs()[0] {
		below := len(node.Inputs()) == 1 && plan.HasNode(node.Inputs()[0], func(n plan.Node) bool { return has(n, columns) })
		if n, is := node.(*plan.Project); is && below && (!has(node, columns) || groupsBelow(node)) {
			substitute(n.Items)
		} else if n, is := node.(*plan.Aggregate); is && below && !aggregated {
			for _, key := range n.Keys {
				s.hidden = s.hidden || !slices.ContainsFunc(s.outputs, func(e *plan.Expr) bool { return e != nil && e.Column == key.ID })
			}
			calls := map[plan.ID]*plan.Expr{}
			for _, call := range n.Calls {
				calls[call.ID] = call.Expr
			}
			outputs := slices.Clone(s.outputs)
			substitute(n.Keys)
			for i, e := range outputs {
				if e != nil && slices.ContainsFunc(e.Reads(), func(id plan.ID) bool { return calls[id] != nil }) {
					e, s.leeway[i] = bare(e)
					s.outputs[i] = calls[e.Column]
				}
			}
			s.groups, aggregated = true, true
		} else if plan.Is[*plan.Limit](node) && below || plan.Is[*plan.Filter](node) && !has(node, columns) && !aggregated && groupsBelow(node) {
			s.cuts = true
		} else if plan.Is[*plan.Distinct](node) && below {
			s.groups = true
		} else if !plan.Is[*plan.Sort](node) {
			s.node = s.carry(node, columns)
			return s, s.node != nil
		}
	}
}

// bare takes off what only shapes a number for display, and says how far that can move it.
func bare(e *plan.Expr) (_ *plan.Expr, leeway float64) {
	for ; e.Op == plan.OpCast || e.Op == plan.OpCoalesce || e.Op == "round"; e = e.Args[0] {
		places := int64(e.Type.Scale)
		if e.Op == "round" && len(e.Args) > 1 {
			places, _ = e.Args[1].Uncast().Value.(int64)
		}
		if e.Op == "round" || e.Op == plan.OpCast && e.Type.Kind != types.KindFloat && e.Args[0].Type.Kind == types.KindFloat {
			leeway = max(leeway, 0.5*math.Pow10(-int(places)))
		}
	}
	return e, leeway
}

func groupsBelow(node plan.Node) bool {
	for plan.Is[*plan.Filter](node) || plan.Is[*plan.Project](node) {
		node = node.Inputs()[0]
	}
	return plan.Is[*plan.Aggregate](node)
}

func has(node plan.Node, columns plan.Set) bool {
	return len(columns.Columns(node.Columns())) == len(columns)
}

// carry returns the node with some columns of an operator below it, or nil.
func (s *spread) carry(node plan.Node, columns plan.Set) plan.Node {
	if has(node, columns) {
		return node
	}
	inputs := slices.Clone(node.Inputs())
	i := slices.IndexFunc(inputs, func(input plan.Node) bool {
		return plan.HasNode(input, func(n plan.Node) bool { return has(n, columns) })
	})
	if i < 0 {
		return nil
	}
	if inputs[i] = s.carry(inputs[i], columns); inputs[i] == nil {
		return nil
	}
	own := plan.SetOf(node.Columns()...)
	carried := plan.Keep(slices.DeleteFunc(columns.Columns(inputs[i].Columns()), func(c plan.Column) bool { return own[c.ID] })...)
	if n, is := node.(*plan.Project); is {
		return compose.Project(inputs[0], slices.Concat(n.Items, carried)...)
	} else if n, is := node.(*plan.Filter); is {
		return compose.Filter(inputs[0], n.Condition)
	} else if n, is := node.(*plan.Join); is && (i == 0 || !n.Type.Filters() && n.Type != plan.Scalar) {
		return compose.Join(n.Type, inputs[0], inputs[1], n.Conditions...)
	} else if n, is := node.(*plan.Flatten); is {
		return compose.Extend(inputs[0], n.Items()...)
	} else if plan.Is[*plan.Union](node) {
		s.partial = true
		items := plan.Keep(node.Columns()...)
		for j, c := range node.Inputs()[i].Columns() {
			items[j].Expr = compose.Cast(c.Ref(), items[j].Type)
		}
		return compose.Project(inputs[i], append(items, carried...)...)
	} else if plan.Is[*plan.Distinct](node) || plan.Is[*plan.Sort](node) {
		s.groups = s.groups || plan.Is[*plan.Distinct](node)
		return inputs[0]
	}
	return nil
}
