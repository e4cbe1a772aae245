package audit

// This file makes changed copies of the plan.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// rewrite changes some nodes of the plan. Each function is given its node over the inputs as they have become, and returns one that has
// at least the same columns.
type rewrite map[plan.Node]func(plan.Node) plan.Node

// rewritten returns a part of the plan with rewrites made.
func rewritten(top plan.Node, rewrites ...rewrite) plan.Node {
	done := map[plan.Node]plan.Node{}
	var visit func(plan.Node) plan.Node
	visit = func(original plan.Node) plan.Node {
		if done[original] == nil {
			node := plan.WithInputs(original, lists.Map(original.Inputs(), visit)...)
			for _, r := range rewrites {
				if change := r[original]; change != nil {
					node = change(node)
				}
			}
			if columns := original.Columns(); !slices.Equal(node.Columns(), columns) {
				node = compose.Project(node, plan.Keep(columns...)...)
			}
			done[original] = node
		}
		return done[original]
	}
	return visit(top)
}

// becomes is the change that puts another plan in a node's place, whatever has become of its inputs.
func becomes(other plan.Node) func(plan.Node) plan.Node {
	return func(plan.Node) plan.Node { return other }
}

// swapping is the change that replaces some parts of a node's expressions. It leaves alone the operators that hold no conditions.
func swapping(parts map[*plan.Expr]*plan.Expr) func(plan.Node) plan.Node {
	swap := func(e *plan.Expr) *plan.Expr {
		if !e.Has(func(part *plan.Expr) bool { return parts[part] != nil }) {
			return e
		}
		return compose.Swap(e, func(part *plan.Expr) *plan.Expr { return parts[part] })
	}
	items := func(items []plan.Item) []plan.Item {
		return lists.Map(items, func(item plan.Item) plan.Item { return plan.Item{Column: item.Column, Expr: swap(item.Expr)} })
	}
	return func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Filter:
			return compose.Must(plan.NewFilter(n.Origin(), n.Input, swap(n.Condition)))
		case *plan.Join:
			return rejoined(n, n.Type, lists.Map(n.Conditions, swap))
		case *plan.Project:
			return compose.Must(plan.NewProject(n.Origin(), n.Input, items(n.Items)))
		case *plan.Aggregate:
			return compose.Must(plan.NewAggregate(n.Origin(), n.Input, items(n.Keys), items(n.Calls)))
		case *plan.Window:
			return compose.Must(compose.Must(n.Mapped(func(e *plan.Expr) (*plan.Expr, error) { return swap(e), nil })).Complete(n.Origin()))
		case *plan.Scan, *plan.Flatten, *plan.Explode, *plan.Union, *plan.Distinct, *plan.Sort, *plan.Limit, *plan.Recursion, *plan.LastRound:
		}
		return node
	}
}

// rejoined returns a join of the same inputs with another type or other conditions.
func rejoined(n *plan.Join, t plan.JoinType, conditions []*plan.Expr) plan.Node {
	join := *n
	join.Type, join.Conditions, join.Shared = t, conditions, false
	return compose.Must(plan.NewJoin(n.Origin(), join))
}

// marks are columns that are added to some nodes and carried up through the operators above them.
type marks struct {
	items  map[plan.Node][]plan.Item
	places map[*plan.Explode]plan.Column
}

// add marks a node's rows with a value, and returns the expression that reads it further up.
func (m *marks) add(node plan.Node, e *plan.Expr) *plan.Expr {
	item := plan.Compute("mark", e.Unplaced())
	item.Hidden = true
	if m.items == nil {
		m.items = map[plan.Node][]plan.Item{}
	}
	m.items[node] = append(m.items[node], item)
	return item.Ref()
}

// number marks each row of a node with a number of its own. The numbers differ from run to run, so a plan must read them only once.
func (m *marks) number(node plan.Node) *plan.Expr { return m.add(node, plan.Must(plan.OpRowNumber)) }

// place marks each row of an explode with the place of its member in the list.
func (m *marks) place(n *plan.Explode) *plan.Expr {
	if m.places == nil {
		m.places = map[*plan.Explode]plan.Column{}
	}
	if m.places[n].ID == 0 {
		m.places[n] = plan.NewColumn("place", types.Int)
	}
	return m.places[n].Ref()
}

// carry returns a node's rows with the marks of the nodes below it. No mark passes an operator that merges rows.
func (m *marks) carry(original plan.Node) plan.Node {
	node := m.through(original)
	for _, item := range m.items[original] {
		if item.Expr.Op == plan.OpRowNumber {
			node = compose.Must(plan.NewWindow(plan.Origin{}, node, nil, nil, item))
		} else {
			node = compose.Extend(node, item)
		}
	}
	return node
}

func (m *marks) through(original plan.Node) plan.Node {
	if merges(original) {
		return original
	}
	inputs := lists.Map(original.Inputs(), m.carry)
	if n, ok := original.(*plan.Explode); ok && m.places[n].ID != 0 {
		exploded, place := compose.Explode(inputs[0], call(plan.OpRange, call("length", n.List)), n.Outer)
		member := call("element", n.List, call(plan.OpAdd, place, plan.Int(1)))
		return compose.Extend(exploded, plan.Item{Column: n.Member, Expr: member}, plan.Item{Column: m.places[n], Expr: place})
	}
	if slices.Equal(inputs, original.Inputs()) {
		return original
	}
	switch n := original.(type) {
	case *plan.Project:
		return compose.Project(inputs[0], append(slices.Clip(n.Items), plan.Keep(gained(n.Input, inputs[0])...)...)...)
	case *plan.Filter:
		return compose.Filter(inputs[0], n.Condition)
	case *plan.Flatten:
		return compose.Extend(inputs[0], n.Items()...)
	case *plan.Explode:
		exploded, member := compose.Explode(inputs[0], n.List, n.Outer)
		return compose.Extend(exploded, plan.Item{Column: n.Member, Expr: member})
	case *plan.Sort:
		return compose.Sort(inputs[0], n.Keys...)
	case *plan.Limit:
		return compose.Must(plan.NewFirst(plan.Origin{}, inputs[0], n.Count, n.Offset))
	case *plan.Window:
		window := *n
		window.Input = inputs[0]
		return compose.Must(window.Complete(n.Origin()))
	case *plan.Join:
		join := *n
		join.Left, join.Right = inputs[0], inputs[1]
		return rejoined(&join, n.Type, n.Conditions)
	case *plan.Union:
		return united(n, inputs)
	case *plan.Scan, *plan.Aggregate, *plan.Distinct, *plan.Recursion, *plan.LastRound:
	}
	return original
}

// merges reports whether a row of the node can stand for several of its input.
func merges(node plan.Node) bool {
	return plan.Is[*plan.Aggregate](node) || plan.Is[*plan.Distinct](node) || plan.Is[*plan.Recursion](node)
}

// gained lists the columns that a node has gained.
func gained(was, now plan.Node) []plan.Column {
	had := plan.SetOf(was.Columns()...)
	return slices.DeleteFunc(slices.Clone(now.Columns()), func(c plan.Column) bool { return had[c.ID] })
}

// united carries marks through a union. Those of one input are NULL in the rows of the others.
func united(n *plan.Union, inputs []plan.Node) plan.Node {
	var added []plan.Column
	for i, input := range inputs {
		added = append(added, gained(n.Inputs()[i], input)...)
	}
	for i, input := range inputs {
		values, has := plan.Refs(n.Inputs()[i].Columns()), plan.SetOf(input.Columns()...)
		for _, c := range added {
			values = append(values, compose.If(plan.Bool(has[c.ID]), c.Ref(), compose.Null(c.Type)))
		}
		inputs[i] = compose.Select(input, values...)
	}
	union := compose.Union(inputs...)
	return compose.Alias(union, slices.Concat(n.Columns(), added), plan.Refs(union.Columns()))
}
