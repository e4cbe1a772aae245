package lineage

// This file finds the rows that the values of a window come from.
//
// The rows of a partition are numbered, so a frame is a stretch of numbers. A mark at each end of each stretch, and a running total
// of the marks, give every row its uses. Pairing rows with their frames would cost the square of a partition.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// looksAround reports whether a window's values come from other rows. They do not if it only serves to choose rows, as for DISTINCT ON
// or for a LIMIT in a subquery. Of the windows of an ASOF join, one takes the partner.
func looksAround(n *plan.Window) bool {
	kind := n.Origin().Kind
	return !n.InOrder && (kind == "Window" || kind == "AsOfJoin" && n.Calls[0].Expr.Op == "first_value")
}

// numbering is the rows of some partitions, each with its number there.
type numbering struct {
	window plan.Window // as it was written, over the numbered rows
	number *plan.Expr
}

// add computes a call over the partitions, in an order and a frame.
func (b *numbering) add(call *plan.Expr, order []plan.SortKey, frame plan.Frame) *plan.Expr {
	item := plan.Compute("number", call)
	w := plan.Window{Input: b.window.Input, Partition: b.window.Partition, Order: order, Frame: frame, Calls: []plan.Item{item}}
	b.window.Input = compose.Must(w.Complete(plan.Origin{}))
	return item.Ref()
}

// ends gives the first and the last number in a frame, with nothing excluded.
func (b *numbering) ends(frame plan.Frame) [2]*plan.Expr {
	order := b.window.Order
	if frame.Exclude = ""; frame.Unit == plan.ByRows {
		order = compose.Ascending(b.number)
	}
	return [2]*plan.Expr{b.add(plan.Must(plan.OpMin, b.number), order, frame), b.add(plan.Must(plan.OpMax, b.number), order, frame)}
}

// picked gives the number of the row from which a call takes its value.
func (b *numbering) picked(call *plan.Expr, skipsNull bool) [2]*plan.Expr {
	args := slices.Clone(call.Operands()[:min(2, len(call.Operands()))])
	if args[0] = b.number; skipsNull {
		args[0] = plan.If(plan.Must(plan.OpIsNotNull, call.Args[0]), b.number)
	}
	w, item := b.window, plan.Compute("number", plan.Must(call.Op, args...).WithClauses(call.Clauses()))
	w.Calls, w.Ties = []plan.Item{item}, compose.Ascending(b.number)
	b.window.Input = compose.Must(w.Complete(plan.Origin{}))
	return [2]*plan.Expr{item.Ref(), item.Ref()}
}

// reach gives the stretches of other rows that a call's value comes from. One with a NULL for an end is empty.
func (t *tracer) reach(b *numbering, n *plan.Window, call plan.Item) [][2]*plan.Expr {
	var all [2]*plan.Expr
	excluded, soFar := [2]*plan.Expr{b.number, b.number}, plan.Bound{Side: plan.Current}
	switch op := call.Expr.Op; {
	case n.Origin().Kind == "AsOfJoin":
		all = b.picked(call.Expr, true)
		all[0] = compose.When(t.takesPartner(n), all[0])
	case op == "lag" || op == "lead":
		all = b.picked(call.Expr, n.IgnoreNulls)
	case call.Expr.Framed():
		if all = b.ends(n.Frame); n.Frame.Exclude == "GROUP" || n.Frame.Exclude == "TIES" {
			excluded = b.ends(plan.Frame{Unit: plan.ByRange, Start: soFar, End: soFar})
		}
	case op == plan.OpRowNumber:
		all = [2]*plan.Expr{plan.Int(1), b.number}
	case (op == "rank" || op == "dense_rank") && len(n.Order) > 0:
		all = b.ends(plan.Frame{Unit: plan.ByRange, End: soFar})
	default:
		all = b.ends(plan.Frame{})
	}
	before, after := plan.Must(plan.OpSub, excluded[0], plan.Int(1)), plan.Must(plan.OpAdd, excluded[1], plan.Int(1))
	return [][2]*plan.Expr{
		{all[0], plan.Must("least", all[1], before)},
		{compose.When(plan.Must(plan.OpIsNotNull, all[0]), plan.Must("greatest", all[0], after)), all[1]},
	}
}

// takesPartner gives the condition under which an ASOF join uses the row that its window has found.
func (t *tracer) takesPartner(n *plan.Window) *plan.Expr {
	for node := range plan.Throughout(t.result.root) {
		for _, e := range node.Exprs() {
			for part := range e.All() {
				if node.Origin() == n.Origin() && part.Op == plan.OpCase && part.Args[1].Uncast().Column == n.Calls[0].ID {
					return part.Args[0]
				}
			}
		}
	}
	return plan.Bool(true)
}

// frames gives the rows, other than its own, that the calls read for each row of a share.
func (t *tracer) frames(c *class, n *plan.Window, calls []plan.Item, s share) share {
	in := t.identify(n.Input)
	width, rows := len(in.ids), in.node
	if len(n.Partition) > 0 {
		partitions, keys, _ := compose.Group(s.rows, s.ids[width:])
		rows, _ = t.lookUp(rows, n.Partition, partitions, s.count, keys, nil)
	}
	b := &numbering{window: *n}
	b.window.Input = rows
	b.number = b.add(plan.Must(plan.OpRowNumber), slices.Concat(n.Order, n.Ties, compose.Ascending(in.refs()...)), plan.Frame{})
	var ends []*plan.Expr
	for _, call := range calls {
		for _, stretch := range t.reach(b, n, call) {
			ends = append(ends, stretch[:]...)
		}
	}
	numbered := t.kept(share{rows: b.window.Input, ids: in.refs(), times: compose.Float(0), extra: slices.Concat([]*plan.Expr{b.number}, n.Partition, ends)})
	number, partition, ends := numbered.extra[0], numbered.extra[1:1+len(n.Partition)], numbered.extra[1+len(n.Partition):]
	asking := compose.Join(plan.Inner, numbered.rows, s.rows, compose.Same(numbered.ids, s.ids[:width])...)

	// A mark has a number, what it adds to the frames and to the uses from there on, its partition, and a row's identity if it is one.
	mark := func(rows plan.Node, at *plan.Expr, frames int64, uses *plan.Expr, ids []*plan.Expr) plan.Node {
		return compose.Select(rows, slices.Concat([]*plan.Expr{at, plan.Int(frames), uses}, partition, ids)...)
	}
	marks, none := []plan.Node{mark(numbered.rows, number, 0, numbered.times, numbered.ids)}, lists.Map(in.ids, func(id plan.Column) *plan.Expr { return compose.Null(id.Type) })
	for stretch := range slices.Chunk(ends, 2) {
		some := compose.Filter(asking, plan.Must(plan.OpLe, stretch...))
		marks = append(marks, mark(some, stretch[0], 1, s.times, none),
			mark(some, plan.Must(plan.OpAdd, stretch[1], plan.Int(1)), -1, plan.Must(plan.OpNegate, s.times), none))
	}
	all := compose.Union(marks...)
	refs := plan.Refs(all.Columns())
	totals, ids := &numbering{window: plan.Window{Input: all, Partition: refs[3 : 3+len(partition)]}}, refs[3+len(partition):]
	running := plan.Frame{Unit: plan.ByRange, End: plan.Bound{Side: plan.Current}}
	frames := totals.add(plan.Must(plan.OpSum, refs[1]), compose.Ascending(refs[0]), running)
	uses := totals.add(plan.Must(plan.OpSum, refs[2]), compose.Ascending(refs[0]), running)
	used := compose.Filter(totals.window.Input, plan.Must(plan.OpIsNotNull, ids[0]), plan.Must(plan.OpGt, frames, plan.Int(0)))
	found := t.kept(share{rows: used, ids: ids, times: compose.Cast(uses, types.Float)})

	if c.linked = c.linked || s.count > fewRows || found.count > fewRows; !c.linked {
		others := compose.Select(numbered.rows, slices.Concat([]*plan.Expr{number}, partition, numbered.ids)...)
		refs := plan.Refs(others.Columns())
		var within []*plan.Expr
		for stretch := range slices.Chunk(ends, 2) {
			within = append(within, plan.Must(plan.OpBetween, refs[0], stretch[0], stretch[1]))
		}
		pairs := compose.Join(plan.Inner, asking, others, append(compose.Same(partition, refs[1:1+len(partition)]), plan.Or(within...))...)
		c.links = append(c.links, link{pairs, s.ids, refs[1+len(partition):]})
	}
	return found
}
