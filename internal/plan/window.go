package plan

// This file has the window, and the functions that only a window can call.

import (
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Window adds to each row some values that are computed from the rows of its partition. Each of its Calls is an aggregate or a
// window function. Rows that agree on the keys of Order are peers.
type Window struct {
	node
	Input     Node
	Partition []*Expr
	Order     []SortKey
	// Ties put peers in an order, for a call that depends on one. They stay peers. Without ties, their order is arbitrary.
	Ties        []SortKey
	Frame       Frame
	IgnoreNulls bool // a call that picks one row's value passes over the rows in which it is NULL
	Calls       []Item
	InOrder     bool // the order in which the rows come stands in place of Order
	// Echoes are other places in the text that spell the same window, and must change with it. Only their spans count.
	Echoes []*Window
}

// Frame says which rows of its partition a row's value is computed from. The zero Frame has them all.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    string // CURRENT ROW, GROUP or TIES, if anything
}

// FrameUnit says what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	ByRows   FrameUnit = iota
	ByRange            // the difference in the one key of the order
	ByGroups           // groups of peers
)

// Bound is one end of a frame.
type Bound struct {
	Side   Side
	Offset *Expr // of Preceding and Following
}

// Side says where a bound lies.
type Side uint8

// The sides.
const (
	Unbounded Side = iota // at that end of the partition
	Preceding
	Current // at the row itself if the unit is ByRows, and else at its first or last peer
	Following
)

// Whole reports whether the frame is the whole partition.
func (f Frame) Whole() bool {
	return f.Start.Side == Unbounded && f.End.Side == Unbounded && f.Exclude == ""
}

// NewWindow returns a window over whole partitions, whose columns are the input's and then the calls.
func NewWindow(origin Origin, input Node, partition []*Expr, order []SortKey, calls ...Item) (*Window, error) {
	return Window{Input: input, Partition: partition, Order: order, Calls: calls}.Complete(origin)
}

// Complete returns the window of which the exported fields are given.
func (n Window) Complete(origin Origin) (*Window, error) {
	n.node = over(origin, n.Input, n.Calls)
	n.columns = slices.Concat(n.Input.Columns(), n.columns)
	for _, e := range n.Keys() {
		if (*e).Has(IsAggregate) {
			return nil, errors.New("a window cannot be partitioned or ordered by an aggregate here; compute it with Agg first")
		}
		n.exprs = append(n.exprs, *e)
	}
	for _, call := range n.Calls {
		if slices.ContainsFunc(call.Expr.Args, func(arg *Expr) bool { return arg.Has(IsAggregate) }) {
			return nil, errors.New("an aggregate cannot stand inside a window function here; compute it with Agg first")
		}
	}
	return &n, n.check(true)
}

// Keys lists the places that hold the window's expressions, other than its calls.
func (n *Window) Keys() []**Expr {
	var places []**Expr
	for i := range n.Partition {
		places = append(places, &n.Partition[i])
	}
	for _, keys := range [][]SortKey{n.Order, n.Ties} {
		for i := range keys {
			places = append(places, &keys[i].Expr)
		}
	}
	for _, bound := range []*Bound{&n.Frame.Start, &n.Frame.End} {
		if bound.Offset != nil {
			places = append(places, &bound.Offset)
		}
	}
	return places
}

// Mapped returns a copy for Complete, in which each key and each argument of a call is replaced.
func (n Window) Mapped(replace func(*Expr) (*Expr, error)) (_ Window, err error) {
	n.Partition, n.Order, n.Ties, n.Calls = slices.Clone(n.Partition), slices.Clone(n.Order), slices.Clone(n.Ties), slices.Clone(n.Calls)
	for _, e := range n.Keys() {
		if *e, err = replace(*e); err != nil {
			return n, err
		}
	}
	for i, call := range n.Calls {
		args, err := lists.TryMap(call.Expr.Args, replace)
		if err != nil {
			return n, err
		}
		if n.Calls[i].Expr, err = call.Expr.WithArgs(args...); err != nil {
			return n, err
		}
		n.Calls[i].Type = n.Calls[i].Expr.Type
	}
	return n, nil
}

// NeedsTies reports whether a call's value can depend on the order of peers.
func (n *Window) NeedsTies() bool {
	counts := n.Frame.Unit == ByRows && (n.Frame.Start.Offset != nil || n.Frame.End.Offset != nil || n.Frame.Start.Side != n.Frame.End.Side)
	return counts || slices.ContainsFunc(n.Calls, func(call Item) bool { return call.Expr.FollowsRows() })
}

// NeedsPeers reports whether the ties must be kept out of the window's order, since peers have the same rank or the same frame.
func (n *Window) NeedsPeers() bool {
	f := n.Frame
	switch {
	case f.Exclude == "GROUP" || f.Exclude == "TIES" || slices.ContainsFunc(n.Calls, n.ranksPeers):
		return true
	case f.Unit == ByRows || f.Start.Side == Unbounded && f.End.Side == Unbounded:
		return false
	default: // the first row of a partition is in every frame that starts there and reaches the row itself
		first := len(n.Calls) == 1 && n.Calls[0].Expr.Op == "first_value" && !n.IgnoreNulls && !n.Calls[0].Expr.Ordered()
		return !first || f != Frame{Unit: f.Unit, End: Bound{Side: Current}}
	}
}

// ranksPeers reports whether a call ranks by the window's own order. DuckDB's does so too if its ORDER BY starts as the window's does.
func (n *Window) ranksPeers(call Item) bool {
	if !call.Expr.Function().Is.Any(Frameless) || call.Expr.FollowsRows() {
		return false
	}
	own := call.Expr.Clauses().Order
	return len(own) == 0 || len(n.Order) > 0 && own[0].Expr.Key() == n.Order[0].Expr.Key()
}

// Framed reports whether a window's frame has a bearing on the call. It has none on a rank, or on an offset from the row.
func (e *Expr) Framed() bool { return !e.Function().Is.Any(Frameless) || e.Ordered() }

// FollowsRows reports whether an aggregate or a window function depends on the order of its rows.
func (e *Expr) FollowsRows() bool { return !e.Function().Is.Any(AnyOrder) }

// Ordered reports whether an aggregate or a window function has an ORDER BY of its own.
func (e *Expr) Ordered() bool { return len(e.Clauses().Order) > 0 }

// The window functions that rewrites use.
const (
	OpRowNumber Op = "row_number" // from 1
	OpPlace     Op = "place"      // only InOrder: grows from row to row, by any steps
)

const (
	picking   = Aggregates | Windowed | Safe
	numbering = picking | Frameless
	ranking   = numbering | AnyOrder
)

var windowFunctions = []Function{
	{Name: OpRowNumber, takes: fixed(types.Int), Is: numbering, Spark: "row_number"},
	{Name: OpPlace, takes: fixed(types.Int), Is: numbering | Internal},
	{Name: "rank", takes: fixed(types.Int), Is: ranking, Spark: "rank"},
	{Name: "dense_rank", Synonyms: "rank_dense", takes: fixed(types.Int), Is: ranking, Spark: "dense_rank"},
	{Name: "percent_rank", takes: fixed(types.Float), Is: ranking, Spark: "percent_rank"},
	{Name: "cume_dist", takes: fixed(types.Float), Is: ranking, Spark: "cume_dist"},
	{Name: "ntile", takes: fixed(types.Int, types.Int), Is: numbering &^ Safe, Spark: "ntile"},
	{Name: "lag", takes: picked(1, 3), Is: numbering, Spark: "lag"},
	{Name: "lead", takes: picked(1, 3), Is: numbering, Spark: "lead"},
	{Name: "first_value", takes: picked(1, 1), Is: picking, Spark: "first_value"},
	{Name: "last_value", takes: picked(1, 1), Is: picking, Spark: "last_value"},
	{Name: "nth_value", takes: picked(2, 2), Is: picking, Spark: "nth_value"},
	{Name: "fill", takes: picked(1, 1), Is: ranking &^ Safe},
}

// picked takes a value, a number of rows, and a value for where there is no such row, of which there are from least to most.
func picked(least, most int) signature {
	return func(args []*Expr) (_ []*Expr, _ *types.Type, err error) {
		if len(args) < least || len(args) > most {
			return nil, nil, errArity
		}
		args = slices.Clone(args)
		for i, to := range []*types.Type{types.Int, args[0].Type}[:len(args)-1] {
			if args[i+1], err = WrittenCast(OpCast, args[i+1], to); err != nil {
				return nil, nil, err
			}
		}
		return args, args[0].Type, nil
	}
}
