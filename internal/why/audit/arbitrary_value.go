package audit

// This file finds the ties that decide the value of a call such as arg_max or first_value.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// pick is a call that takes its value from the first row of each group in some order.
type pick struct {
	item  plan.Item
	rows  plan.Node // those that it may take
	keys  []*plan.Expr
	order []plan.SortKey
	// settle returns the node with the call's ties settled by one more key.
	settle func(by plan.SortKey) plan.Node
}

// tiedCalls looks at the calls of the check's node that pick a value by an order. One with no order asks for any value.
func (c *check) tiedCalls() {
	if !c.node.Origin().Known() {
		return
	}
	for _, item := range c.needed[c.node].Items(c.node.Properties().Computes) {
		var p pick
		if n, ok := c.node.(*plan.Aggregate); ok && plan.IsAggregate(item.Expr) {
			p = aggregatePick(n, item)
		} else if n, ok := c.node.(*plan.Window); ok {
			p = windowPick(n, item)
		}
		if len(p.order) > 0 && placed(c.node.Origin(), item.Expr) {
			c.tiedValues(p)
		}
	}
}

func aggregatePick(n *plan.Aggregate, item plan.Item) pick {
	e, clauses := item.Expr, item.Expr.Clauses()
	p := pick{item: item, keys: plan.Exprs(n.Keys), order: clauses.Order}
	var tests []*plan.Expr
	switch operands := e.Operands(); e.Op {
	case "arg_min", "arg_max":
		p.order = slices.Concat([]plan.SortKey{{Expr: operands[1], Descending: e.Op == "arg_max"}}, p.order)
		tests = lists.Map(operands, notNull)
	case "any_value":
		tests = lists.Map(operands, notNull)
	case "last":
		p.order = reversed(p.order)
	case "first":
	default:
		return pick{}
	}
	if clauses.Filter != nil {
		tests = append(tests, clauses.Filter)
	}
	p.rows = compose.Filter(n.Input, tests...)
	p.settle = func(by plan.SortKey) plan.Node {
		calls, settled := slices.Clone(n.Calls), plan.Clauses{Order: append(slices.Clip(p.order), by)}
		if len(tests) > 0 {
			settled.Filter = plan.And(tests...)
		}
		calls[slices.IndexFunc(calls, func(other plan.Item) bool { return other.ID == item.ID })].Expr = call("first", e.Args[0]).WithClauses(settled)
		return compose.Must(plan.NewAggregate(n.Origin(), n.Input, n.Keys, calls))
	}
	return p
}

// windowPick takes a call whose frame reaches the end of the partition from which it picks.
func windowPick(n *plan.Window, item plan.Item) pick {
	p := pick{item: item, rows: n.Input, keys: n.Partition}
	switch whole := (plan.Frame{}); {
	case n.Frame.Exclude != "" || item.Expr.HasClauses():
	case item.Expr.Op == "first_value" && n.Frame.Start == whole.Start:
		p.order = n.Order
	case item.Expr.Op == "last_value" && n.Frame.End == whole.End:
		p.order = reversed(n.Order)
	}
	if n.IgnoreNulls && len(p.order) > 0 {
		p.rows = compose.Filter(n.Input, notNull(item.Expr.Args[0]))
	}
	p.settle = func(by plan.SortKey) plan.Node {
		window := *n
		window.Ties = slices.Concat([]plan.SortKey{by}, n.Ties)
		return compose.Must(window.Complete(n.Origin()))
	}
	return p
}

func reversed(order []plan.SortKey) []plan.SortKey {
	return lists.Map(order, func(key plan.SortKey) plan.SortKey {
		key.Descending, key.NullsFirst = !key.Descending, !key.NullsFirst
		return key
	})
}

// tiedValues reports the groups whose first rows tie and differ in the value.
func (c *check) tiedValues(p pick) {
	operator, value, rank := c.node.Origin(), p.item.Expr.Args[0], plan.Compute("rank", plan.Must("rank"))
	firsts := compose.Filter(compose.Must(plan.NewWindow(plan.Origin{}, p.rows, p.keys, p.order, rank)), equals(rank.Ref(), 1))
	groups, keys, counts := compose.Group(firsts, p.keys, countRows(), countDistinct(plan.Tuple(value, isNull(value))))
	ties := compose.Filter(groups, above(counts[1], 1))
	totals := c.totals(ties, countRows(), call(plan.OpSum, counts[0]))
	if whole(totals[0]) == 0 {
		return
	}
	order := strings.Join(lists.Map(p.order, func(key plan.SortKey) string { return said(operator, key.Expr) }), ", ")
	f := &Finding{
		Message: fmt.Sprintf("%s picks among %s that tie on %s in %s, so the order does not say which value it gives.",
			said(operator, p.item.Expr), wording.Counted(whole(totals[1]), "row"), order, wording.Counted(whole(totals[0]), "group")),
		Evidence: shown(compose.Join(plan.Semi, firsts, ties, compose.Same(p.keys, keys)...), c.node.Inputs()[0]), subject: fmt.Sprint(p.item.Expr.Span),
	}
	for _, descending := range []bool{true, false} {
		f.without = append(f.without, rewrite{c.node: becomes(p.settle(plan.SortKey{Expr: value, Descending: descending, NullsFirst: descending}))})
	}
	c.report(c.node, f)
}
