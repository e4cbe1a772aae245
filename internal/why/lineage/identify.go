package lineage

// This file rewrites a plan so that each row carries its identity.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// relation has the rows and the columns of a node, and any further columns of the rows' identities.
//
// No two rows have one identity, and a row has the same in each query. Its first value is never NULL, except where an outer join or
// a union pads it. Rows that keep the order of their sources have identities that ascend.
type relation struct {
	node plan.Node
	ids  []plan.Column
	// parts has, for each input of a join or a union, where its identity stands in the node's.
	parts [][]int
}

func (r relation) refs() []*plan.Expr { return plan.Refs(r.ids) }

// arrange gives the columns of the original, and then the others of the identity. Those are hidden, so a limit breaks its last ties
// by them.
func arrange(original, node plan.Node, ids []plan.Column) relation {
	columns, has := slices.Clone(original.Columns()), plan.SetOf(original.Columns()...)
	for _, c := range ids {
		if c.Hidden = true; !has[c.ID] {
			columns, has[c.ID] = append(columns, c), true
		}
	}
	if !slices.Equal(columns, node.Columns()) {
		node = compose.Project(node, plan.Keep(columns...)...)
	}
	return relation{node: node, ids: ids}
}

func columnsOf(items []plan.Item) []plan.Column {
	return lists.Map(items, func(item plan.Item) plan.Column { return item.Column })
}

func (t *tracer) identify(node plan.Node) relation {
	r, done := t.identified[node]
	if done {
		return r
	}
	if c := t.classes[node]; c.reread && plan.Drifts(node) {
		r = t.settleFloats(c, node)
	} else {
		r = t.rewrite(node)
	}
	t.identified[node] = r
	return r
}

func (t *tracer) rewrite(node plan.Node) relation {
	if t.classes[node].opaque { // equal rows are told apart by a number
		number, all := plan.Compute("copy", plan.Must(plan.OpRowNumber)), plan.Refs(node.Columns())
		numbered := compose.Must(plan.NewWindow(plan.Origin{}, node, all, compose.Ascending(all[0]), number))
		return arrange(node, numbered, append([]plan.Column{number.Column}, node.Columns()...))
	}
	switch n := node.(type) {
	case *plan.Scan:
		if stage := plan.StageOf(n); stage != nil {
			return t.reading(n, stage)
		}
		rows, place := placed(n.Source, plan.Origin{})
		return arrange(n, compose.Alias(rows, append(slices.Clip(n.Columns()), place), plan.Refs(rows.Columns())), []plan.Column{place})
	case *plan.Project:
		return t.computing(n, n.Items)
	case *plan.Flatten:
		return t.computing(n, append(plan.Keep(n.Input.Columns()...), n.Items()...))
	case *plan.Filter:
		in := t.identify(n.Input)
		return relation{node: compose.Filter(in.node, n.Condition), ids: in.ids}
	case *plan.Sort:
		in := t.identify(n.Input)
		return arrange(n, compose.Sort(in.node, n.Keys...), in.ids)
	case *plan.Limit:
		in := t.identify(n.Input)
		in = arrange(n, in.node, in.ids)
		if n.InOrder && t.classes[n.Input].plain && plan.InSourceOrder(n.Input) { // the rest of the table is not read
			limit := compose.Must(plan.NewLimit(plan.Origin{}, in.node, n.Count, n.Offset))
			limit.InOrder = true
			return arrange(n, limit, in.ids)
		}
		if n.InOrder {
			in.node = compose.Sort(in.node, compose.Ascending(in.refs()...)...)
		}
		return arrange(n, compose.Limit(in.node, n.Count, n.Offset), in.ids)
	case *plan.Explode:
		return t.exploding(n)
	case *plan.Aggregate:
		return t.grouping(n, n.Keys, n.Calls)
	case *plan.Distinct:
		return t.grouping(n, plan.Keep(n.Columns()...), nil)
	case *plan.Window:
		return t.windowing(n)
	case *plan.Join:
		return t.joining(n)
	case *plan.Union:
		return t.uniting(n)
	case *plan.Recursion, *plan.LastRound: // the one is opaque, and the other stands inside it
	}
	return relation{}
}

func (t *tracer) computing(n plan.Node, items []plan.Item) relation {
	in, has := t.identify(n.Inputs()[0]), plan.SetOf(columnsOf(items)...)
	items, ids := slices.Clone(items), slices.Clone(in.ids)
	for i, c := range ids {
		// An item may have the ID of an input's column and another value.
		if has[c.ID] && items[plan.Index(columnsOf(items), c.ID)].Expr.Column == c.ID {
			continue
		}
		copied := plan.Compute(c.Name, c.Ref())
		if !has[c.ID] {
			copied.Column = c
		}
		items, ids[i], has[copied.ID] = append(items, copied), copied.Column, true
	}
	return arrange(n, compose.Project(in.node, items...), ids)
}

// exploding adds a member's place in its list, since two members may be equal.
func (t *tracer) exploding(n *plan.Explode) relation {
	in, list := t.identify(n.Input), plan.Compute("list", n.List)
	length := plan.Int(0)
	if n.List.Type.Elem != nil {
		length = plan.Must("length", list.Ref())
	}
	node, at := compose.Explode(compose.Extend(in.node, list), plan.Must(plan.OpRange, length), n.Outer)
	member, place := plan.Item{Column: n.Member, Expr: compose.Null(n.Member.Type)}, plan.Compute("member", at)
	if n.List.Type.Elem != nil {
		member.Expr = plan.Must("element", list.Ref(), plan.Must(plan.OpAdd, at, plan.Int(1)))
	}
	return arrange(n, compose.Extend(node, member, place), append(slices.Clip(in.ids), place.Column))
}

// grouping identifies a group by its size and its keys. The rows below it need no identity.
func (t *tracer) grouping(n plan.Node, keys, calls []plan.Item) relation {
	size := plan.Compute("size", plan.Must(plan.OpCountRows))
	size.Hidden = true
	groups := compose.Must(plan.NewAggregate(plan.Origin{}, t.steadily(n.Inputs()[0]), keys, append(slices.Clip(calls), size)))
	return arrange(n, groups, append([]plan.Column{size.Column}, columnsOf(keys)...))
}

// windowing breaks the window's last ties by identity. If its values come from other rows, it adds the keys of the partition.
func (t *tracer) windowing(n *plan.Window) relation {
	in, w := t.identify(n.Input), *n
	w.Input = in.node
	switch call := n.Calls[0]; {
	case n.InOrder && plan.InSourceOrder(n.Input) && call.Expr.Op == plan.OpPlace && len(in.ids) == 1:
		return arrange(n, compose.Extend(in.node, plan.Item{Column: call.Column, Expr: in.ids[0].Ref()}), in.ids)
	case n.InOrder && plan.InSourceOrder(n.Input):
		w.InOrder, w.Order, w.Ties = false, compose.Ascending(in.refs()...), nil
		w.Calls = []plan.Item{{Column: call.Column, Expr: plan.Must(plan.OpRowNumber)}}
	case n.InOrder || n.NeedsTies():
		w.Ties = slices.Concat(n.Ties, compose.Ascending(in.refs()...))
	}
	var keys []plan.Item
	if looksAround(n) {
		keys = compose.Named("partition", n.Partition...)
	}
	return arrange(n, compose.Extend(compose.Must(w.Complete(plan.Origin{})), keys...), slices.Concat(in.ids, columnsOf(keys)))
}

// joining puts the identities of both sides together. That of a semi join has, in place of the right side's, the columns by which
// the left row finds its partners.
func (t *tracer) joining(n *plan.Join) relation {
	left, join := t.identify(n.Left), *n
	join.Left, join.Shared = left.node, false
	ids, parts := slices.Clip(left.ids), [][]int{stretch(0, len(left.ids))}
	var after []plan.Item
	switch n.Type {
	case plan.Semi:
		join.Right, ids = t.steadily(n.Right), append(ids, sought(n)...)
	case plan.Anti, plan.NotIn:
		join.Right = t.steadily(n.Right)
	case plan.Scalar: // it takes one column
		right, value := t.identify(n.Right), n.Right.Columns()[0]
		join.Right = compose.Select(right.node, plan.Tuple(append([]*plan.Expr{value.Ref()}, right.refs()...)...))
		packed := join.Right.Columns()[0].Ref()
		after = []plan.Item{{Column: value, Expr: plan.Part(packed, 0)}}
		for i := range right.ids {
			after = append(after, plan.Compute("id", plan.Part(packed, i+1)))
		}
		ids, parts = append(ids, columnsOf(after[1:])...), append(parts, stretch(len(ids), len(right.ids)))
	case plan.Inner, plan.Left:
		right := t.identify(n.Right)
		join.Right, ids, parts = right.node, append(ids, right.ids...), append(parts, stretch(len(ids), len(right.ids)))
	case plan.Right, plan.Full:
		right := t.identify(n.Right)
		join.Right, after = right.node, compose.Named("row", plan.Int(0))
		ids, parts = slices.Concat(columnsOf(after), ids, right.ids), [][]int{stretch(1, len(ids)), stretch(1+len(ids), len(right.ids))}
	}
	// The columns are not arranged, since a projection between two joins can keep the engine from ordering them.
	return relation{compose.Extend(compose.Must(plan.NewJoin(plan.Origin{}, join)), after...), ids, parts}
}

// sought lists the columns of a join's left side that its conditions read.
func sought(n *plan.Join) []plan.Column {
	return plan.ReadBy(n.Conditions...).Columns(n.Left.Columns())
}

func stretch(first, length int) []int {
	places := make([]int, length)
	for i := range places {
		places[i] = first + i
	}
	return places
}

// uniting identifies a row by the number of its input, and its identity there. The inputs share columns for that where their types
// allow it.
func (t *tracer) uniting(n *plan.Union) relation {
	inputs, slots := lists.Map(n.Inputs(), t.identify), []*types.Type{types.Int}
	parts := make([][]int, len(inputs))
	for i, in := range inputs {
		at := 0
		for _, id := range in.ids {
			for at++; at < len(slots) && (slots[at].String() != id.Type.String() || !slots[at].Equal(id.Type)); {
				at++
			}
			if parts[i] = append(parts[i], at); at == len(slots) {
				slots = append(slots, id.Type)
			}
		}
	}
	branches := make([]plan.Node, len(inputs))
	for i, in := range inputs {
		ids := lists.Map(slots, compose.Null)
		ids[0] = plan.Int(int64(i))
		for j, at := range parts[i] {
			ids[at] = in.ids[j].Ref()
		}
		branches[i] = compose.Select(in.node, append(plan.Refs(n.Inputs()[i].Columns()), ids...)...)
	}
	all := compose.Union(branches...)
	ids := all.Columns()[len(n.Columns()):]
	r := arrange(n, compose.Alias(all, slices.Concat(n.Columns(), ids), plan.Refs(all.Columns())), ids)
	r.parts = parts
	return r
}

// settleFloats computes a node with a sum of floats once and for all. Its last digits could otherwise differ between two queries, and
// a group that has it for a key would not be found again.
func (t *tracer) settleFloats(c *class, node plan.Node) relation {
	if c.settled == nil {
		r := t.rewrite(c.node)
		r.node, _ = t.keep(r.node, r.node.Columns())
		c.settled = &r
	}
	stored := c.settled.node.Columns()
	columns := slices.Clone(node.Columns())
	for _, extra := range stored[len(columns):] {
		columns = append(columns, plan.NewColumn(extra.Name, extra.Type))
	}
	items := make([]plan.Item, len(columns))
	for i := range items {
		items[i] = plan.Item{Column: columns[i], Expr: stored[i].Ref()}
	}
	// Grouping changes no row. It says that the rows have no order, whereas those of a table have one.
	rows := compose.Must(plan.NewAggregate(plan.Origin{}, c.settled.node, items, nil))
	return arrange(node, rows, lists.Map(c.settled.ids, func(id plan.Column) plan.Column { return columns[plan.Index(stored, id.ID)] }))
}

// steadily returns a node as it was written, but with its sums of floats settled.
func (t *tracer) steadily(node plan.Node) plan.Node {
	switch c := t.classes[node]; {
	case t.steady[node] != nil:
	case c.opaque:
		t.steady[node] = node
	case c.reread && plan.Drifts(node), plan.StageOf(node) != nil && !plan.StageOf(node).Light:
		t.steady[node] = compose.Project(t.identify(node).node, plan.Keep(node.Columns()...)...)
	default:
		t.steady[node] = plan.WithInputs(node, lists.Map(node.Inputs(), t.steadily)...)
	}
	return t.steady[node]
}
