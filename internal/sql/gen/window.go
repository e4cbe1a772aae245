package gen

// This file writes windows.

import (
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Window is a window with the SQL of its parts.
type Window struct {
	Node        *plan.Window
	Partition   []string
	Order, Ties []string
	Start, End  string   // the offsets of the frame
	Columns     []string // all that the rows carry on
}

// String spells the OVER clause. The ties are in its order where that changes nothing else.
func (w Window) String() string {
	var clauses []string
	if len(w.Partition) > 0 {
		clauses = append(clauses, "PARTITION BY "+strings.Join(w.Partition, ", "))
	}
	order := w.Order
	if !w.Node.NeedsPeers() {
		order = slices.Concat(order, w.Ties)
	}
	if len(order) > 0 {
		clauses = append(clauses, "ORDER BY "+strings.Join(order, ", "))
	}
	if f := w.Node.Frame; w.Node.Calls[0].Expr.Framed() && (len(order) > 0 || !f.Whole()) {
		unit := [...]string{plan.ByRows: "ROWS", plan.ByRange: "RANGE", plan.ByGroups: "GROUPS"}[f.Unit]
		clauses = append(clauses, unit+" BETWEEN "+bound(f.Start.Side, w.Start, "PRECEDING")+" AND "+bound(f.End.Side, w.End, "FOLLOWING"))
		if f.Exclude != "" {
			clauses = append(clauses, "EXCLUDE "+f.Exclude)
		}
	}
	return " OVER (" + strings.Join(clauses, " ") + ")"
}

func bound(side plan.Side, offset, end string) string {
	return [...]string{plan.Unbounded: "UNBOUNDED " + end, plan.Preceding: offset + " PRECEDING", plan.Current: "CURRENT ROW", plan.Following: offset + " FOLLOWING"}[side]
}

// window writes a window together with those directly below it that it does not read, so that the engine can share their sorts.
func (g *generator) window(n *plan.Window, need plan.Set) relation {
	if n.InOrder {
		return g.numbered(n, need)
	}
	var run []*plan.Window
	input, read := plan.Node(n), plan.Set{}
	for w, ok := n, true; ok && !w.InOrder && len(read.Items(w.Calls)) == 0 && (w == n || g.held[w] == nil); w, ok = input.(*plan.Window) {
		if input = w.Input; len(need.Items(w.Calls)) > 0 {
			run = append(run, w)
			read.AddReads(w.Exprs()...)
		}
	}
	items := need.Items(plan.Keep(input.Columns()...))
	maps.Copy(read, inputs(items))
	r := g.relation(input, read, false)
	if len(run) == 0 {
		return r
	}
	var calls []string
	for _, w := range slices.Backward(run) {
		calls = append(calls, g.windowCalls(w, g.sortKeys(relation{order: w.Order}), items, need)...)
	}
	r = g.project(r, items, calls, "")
	r.has = neededOf(n, need)
	return r
}

// numbered writes a window that numbers rows as they come. Rows that keep the order of their sources have no ties.
func (g *generator) numbered(n *plan.Window, need plan.Set) relation {
	items := need.Items(plan.Keep(n.Input.Columns()...))
	if len(need.Items(n.Calls)) == 0 {
		return g.relation(n.Input, inputs(items), false)
	}
	numbering, call := *n, n.Calls[0]
	if call.Expr.Op == plan.OpPlace && g.dialect.Reshapes() && !g.draws {
		if read := placed(n.Input, call.Column); read != nil {
			return g.relation(read, need, false)
		}
	}
	var r relation
	var calls []string
	switch inSourceOrder := len(n.Ties) == 0 || plan.InSourceOrder(n.Input); {
	case inSourceOrder && call.Expr.Op == plan.OpPlace: // an engine may have these without gathering the rows
		r, calls = g.inSourceOrder(n.Input, inputs(items)), []string{alias(g.dialect.Place(), g.name(call.ID, call.Name))}
	case inSourceOrder:
		r, numbering.Ties = g.asTheyCome(n, inputs(items).AddReads(n.Partition...)), nil
	default:
		r = g.relation(n.Input, inputs(items).AddReads(n.Exprs()...), true)
	}
	if calls == nil {
		numbering.Calls = []plan.Item{{Column: call.Column, Expr: plan.Must(plan.OpRowNumber)}}
		calls = g.windowCalls(&numbering, g.sortKeys(r), items, need)
	}
	r.order = nil
	r = g.project(r, items, calls, "")
	r.has = neededOf(n, need)
	return r
}

// windowCalls spells the select items of the calls that are needed. The rows carry the items on.
func (g *generator) windowCalls(n *plan.Window, order []string, items []plan.Item, need plan.Set) []string {
	return lists.Map(need.Items(n.Calls), func(call plan.Item) string {
		one := *n
		one.Calls = []plan.Item{call}
		over := Window{
			Node: &one, Partition: lists.Map(n.Partition, g.expr), Order: order, Ties: g.sortKeys(relation{order: n.Ties}),
			Columns: lists.Map(plan.Exprs(items), g.expr),
		}
		if offset := n.Frame.Start.Offset; offset != nil {
			over.Start = g.expr(offset)
		}
		if offset := n.Frame.End.Offset; offset != nil {
			over.End = g.expr(offset)
		}
		return g.dialect.Windowed(call.Expr, g.name, over) + " AS " + g.name(call.ID, call.Name)
	})
}
