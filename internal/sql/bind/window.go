package bind

// This file binds window functions, and makes the operators that compute them.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Windows gathers the window functions of one SELECT or one builder. Each binds to a column, which Apply adds to the plan.
type Windows struct {
	pending []*window
}

// window is a window with one call, which lacks its input.
type window struct {
	plan.Window
	origin plan.Origin
	args   []*plan.Expr // those of the call, which an aggregation may replace
	key    string
}

// Bind binds a window function. The same one written twice is computed once.
func (ws *Windows) Bind(s *Scope, e *syntax.Expr, origin plan.Origin) (*plan.Expr, error) {
	w, err := s.window(e)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(w.exprs(), func(e **plan.Expr) bool { return ws.Feed(*e) }) {
		return nil, errors.New("a window function cannot stand inside another; compute the inner one in a subquery, or with With")
	}
	w.origin = origin
	w.key = fmt.Sprint(w.Calls[0].Expr.Key(), lists.Map(w.Keys(), func(e **plan.Expr) string { return (*e).Key() }), len(w.Partition),
		lists.Map(w.Order, func(k plan.SortKey) [2]bool { return [2]bool{k.Descending, k.NullsFirst} }), e.Start, e.End, e.Excludes, e.IgnoreNulls)
	i := slices.IndexFunc(ws.pending, func(other *window) bool { return other.key == w.key })
	if i < 0 {
		i, ws.pending = len(ws.pending), append(ws.pending, w)
	} else if first := ws.pending[i]; first.origin != origin {
		first.Echoes = append(first.Echoes, &w.Window)
	}
	return StandIn(ws.pending[i].Calls[0].Column, e.Span), nil
}

// Has reports whether a column is that of a window.
func (ws *Windows) Has(id plan.ID) bool {
	return slices.ContainsFunc(ws.pending, func(w *window) bool { return w.Calls[0].ID == id })
}

// Feed reports whether an expression reads any of the windows.
func (ws *Windows) Feed(e *plan.Expr) bool { return slices.ContainsFunc(e.Reads(), ws.Has) }

// Any reports whether there is a window.
func (ws *Windows) Any() bool { return len(ws.pending) > 0 }

// Exprs lists the places that hold what the windows read.
func (ws *Windows) Exprs() []**plan.Expr {
	return slices.Concat(lists.Map(ws.pending, (*window).exprs)...)
}

func (w *window) exprs() []**plan.Expr {
	places := w.Keys()
	for i := range w.args {
		places = append(places, &w.args[i])
	}
	return places
}

// Apply adds the windows to a plan, as hidden columns. Of the input's columns, those in used are read above.
//
// Rows that were sorted stay so. Others come in the order of the first window, as in DuckDB, unless any has partitions.
func (ws *Windows) Apply(input plan.Node, used plan.Set) (node plan.Node, err error) {
	if !ws.Any() {
		return input, nil
	}
	for _, e := range ws.Exprs() {
		used.AddReads(*e)
	}
	node, ties := plan.TieBreak(ws.pending[0].origin, input, used.Columns(input.Columns()))
	partitioned := false
	for _, w := range ws.pending {
		if w.Calls[0].Expr, err = w.Calls[0].Expr.WithArgs(w.args...); err != nil {
			return nil, syntax.At(w.origin.Span, err)
		}
		if w.Input, partitioned = node, partitioned || len(w.Partition) > 0; w.NeedsTies() {
			w.Ties = ties
		}
		if node, err = w.Complete(w.origin); err != nil {
			return nil, syntax.At(w.origin.Span, err)
		}
	}
	switch order := ws.pending[0].Order; {
	case plan.Sorted(input):
	case partitioned || len(order) == 0 && !plan.InSourceOrder(input):
		return node, nil
	default:
		ties = append(lists.Map(order, plan.SortKey.Unplaced), ties...)
	}
	return plan.NewSort(plan.Origin{}, node, ties)
}

// FirstOfEach keeps, of the rows that agree on some keys, the first in an order. Of the input's columns, those in used are read
// above.
func FirstOfEach(origin plan.Origin, input plan.Node, keys []*plan.Expr, order []plan.SortKey, used plan.Set) (plan.Node, error) {
	node, ties := plan.TieBreak(origin, input, used.Columns(input.Columns()))
	number := plan.Compute("number", plan.Must(plan.OpRowNumber))
	number.Hidden = true
	node, err := plan.Window{Input: node, Partition: keys, Order: order, Ties: ties, Calls: []plan.Item{number}}.Complete(origin)
	if err != nil {
		return nil, syntax.At(origin.Span, err)
	}
	if node, err = plan.NewFilter(origin, node, plan.Must(plan.OpEq, number.Ref(), plan.Int(1))); err != nil || !plan.Sorted(input) {
		return node, err
	}
	return plan.NewSort(plan.Origin{}, node, ties)
}

func (s *Scope) window(e *syntax.Expr) (*window, error) {
	if !IsAggregate(e.WithoutOver()) {
		if _, err := s.function(e.WithoutOver()); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s is neither an aggregate nor a window function, so it takes no OVER", e.Function)
	}
	call, err := s.Aggregate(e.WithoutOver())
	if err != nil {
		return nil, err
	}
	if !plan.IsAggregate(call) {
		return nil, fmt.Errorf("%s is computed from other aggregates, so it takes no OVER", e.Function)
	}
	if c := call.Clauses(); call.Distinct && call.FollowsRows() { // distinct values have no place among the rows
		c.Order = append(c.Order, plan.SortKey{Expr: call.Args[0].Unplaced()})
		call = call.WithClauses(c)
	}
	item := plan.Compute(string(call.Op), call.At(e.Span))
	item.Hidden = true
	w := &window{Window: plan.Window{Calls: []plan.Item{item}, IgnoreNulls: e.IgnoreNulls}, args: slices.Clone(call.Args)}
	if w.Partition, err = s.Exprs(e.Partitions...); err != nil {
		return nil, err
	}
	for _, order := range e.Orders {
		key, err := s.Expr(order.Expression)
		if err != nil {
			return nil, err
		}
		w.Order = append(w.Order, SortKey(order, key))
	}
	if call.Op == "fill" && len(w.Order) != 1 && !call.Ordered() {
		return nil, errors.New("fill needs an ORDER BY with one key")
	}
	if call.Framed() {
		w.Frame, err = s.frame(e, w.Order)
	}
	return w, err
}

func (s *Scope) frame(e *syntax.Expr, order []plan.SortKey) (f plan.Frame, err error) {
	switch both := e.Start + e.End; {
	case strings.Contains(both, "_RANGE"):
		f.Unit = plan.ByRange
	case strings.Contains(both, "_GROUPS"):
		f.Unit = plan.ByGroups
	}
	if e.Excludes != "NO_OTHER" {
		f.Exclude = strings.ReplaceAll(e.Excludes, "_", " ")
	}
	if f.Start, err = s.bound(e.Start, e.StartOffset, f.Unit, order); err != nil {
		return f, err
	}
	if f.End, err = s.bound(e.End, e.EndOffset, f.Unit, order); err != nil {
		return f, err
	}
	if len(order) == 0 && f.Unit != plan.ByRows && f.Start.Offset == nil && f.End.Offset == nil { // all the rows are peers
		return plan.Frame{Exclude: f.Exclude}, nil
	}
	return f, nil
}

func (s *Scope) bound(kind string, offset *syntax.Expr, unit plan.FrameUnit, order []plan.SortKey) (b plan.Bound, err error) {
	switch {
	case strings.HasPrefix(kind, "UNBOUNDED"):
		return b, nil
	case strings.HasPrefix(kind, "CURRENT"):
		return plan.Bound{Side: plan.Current}, nil
	case strings.Contains(kind, "PRECEDING"):
		b.Side = plan.Preceding
	default:
		b.Side = plan.Following
	}
	if b.Offset, err = s.Expr(offset); err != nil {
		return b, err
	}
	switch {
	case unit != plan.ByRange:
		b.Offset, err = plan.WrittenCast(plan.OpCast, b.Offset, types.Int)
	case len(order) != 1:
		err = errors.New("RANGE with an offset needs an ORDER BY with one key")
	default:
		_, err = plan.WrittenCall(plan.OpSub, order[0].Expr, b.Offset)
	}
	return b, syntax.At(offset.Span, err)
}
