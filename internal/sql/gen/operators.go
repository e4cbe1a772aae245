package gen

// This file writes every operator but the join and the aggregation.

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// relation writes a node. If ordered is set, something above depends on the node's order.
func (g *generator) relation(node plan.Node, need plan.Set, ordered bool) relation {
	if h := g.held[node]; h != nil && (!g.apart || h.drawn) {
		if h.drawn && (ordered && plan.Sorted(node) || g.inOrder && plan.InSourceOrder(node)) {
			return g.readInOrder(h, node, need)
		}
		return g.read(h, node, need)
	}
	if g.inOrder && !node.Properties().KeepsOrder && !plan.Is[*plan.Recursion](node) && !plan.InSourceOrder(node) { // the order is lost here anyway
		g.inOrder = false
		defer func() { g.inOrder = true }()
	}
	switch n := node.(type) {
	case *plan.Scan:
		return g.scan(n, need)
	case *plan.Project:
		return g.compute(n, need.Items(n.Items), ordered)
	case *plan.Filter:
		read := maps.Clone(need).AddReads(n.Condition)
		r := g.input(n, read, ordered)
		if r.chain > 0 && !harmless(n.Condition) {
			r = g.endChain(r, n.Input, read)
		}
		r.where = append(r.where, g.expr(n.Condition))
		return g.unscrambled(n, r, need.Items(plan.Keep(n.Columns()...)))
	case *plan.Flatten:
		return g.compute(n, need.Items(append(plan.Keep(n.Input.Columns()...), n.Items()...)), ordered)
	case *plan.Explode:
		return g.explode(n, need, ordered)
	case *plan.Join:
		return g.join(n, need)
	case *plan.Aggregate:
		return g.aggregate(n, need.Items(n.Calls))
	case *plan.Distinct:
		return g.group(g.relation(n.Input, plan.SetOf(n.Columns()...), false), plan.Keep(n.Columns()...), nil)
	case *plan.Union:
		return g.union(n, need)
	case *plan.Sort:
		return g.sort(n, need, ordered)
	case *plan.Window:
		return g.window(n, need)
	case *plan.Limit:
		return g.limit(n, need, ordered)
	case *plan.Recursion:
		return g.recursion(n)
	case *plan.LastRound:
		return g.lastRound(n, need)
	default:
		g.err = fmt.Errorf("the operator %s cannot be written as SQL", node.Origin().Name())
		return g.subquery("")
	}
}

func (g *generator) scan(n *plan.Scan, need plan.Set) relation {
	var items []string
	var fields []types.Field
	for i, c := range n.Columns() {
		if field := n.Source.Fields()[i]; need[c.ID] {
			items, fields = append(items, alias(g.dialect.Name(field.Name), g.name(c.ID, c.Name))), append(fields, field)
		}
	}
	from := n.Source
	if file, ok := from.(*source.File); ok && len(fields) > 0 && g.dialect.Reshapes() {
		narrow := *file // the engine would bind the other columns only to drop them
		narrow.Columns, from = fields, &narrow
	}
	if table, ok := from.(*source.Attached); ok && g.dialect.Reshapes() {
		narrow := *table // only these columns are fetched
		narrow.Columns, from = fields, &narrow
	}
	r := g.subquery(relation{from: g.dialect.Table(from)}.selecting(items))
	r.has = neededOf(n, need)
	return r
}

func (g *generator) explode(n *plan.Explode, need plan.Set, ordered bool) relation {
	items, list := need.Items(plan.Keep(n.Input.Columns()...)), n.List
	r := g.input(n, inputs(items).AddReads(list), ordered)
	if g.inOrder && g.dialect.Scrambles(n) {
		once := plan.Compute("list", list)
		r, list = g.unscrambled(n, r, append(slices.Clone(items), once)), once.Ref()
	}
	if list.Type.Elem == nil {
		list = plan.Must("list_value")
	} else if _, _, path := list.Path(); n.Outer && !path && g.dialect.Reshapes() { // the list is spelt twice, and would be computed twice
		once := plan.Compute("list", list)
		r, list = g.project(r, append(slices.Clone(items), once), nil, ""), once.Ref()
	}
	members := alias(g.dialect.Members(g.expr(list), n.Outer), g.name(n.Member.ID, n.Member.Name))
	r = g.project(r, items, []string{members}, "")
	r.has.Add(n.Member)
	return r
}

// compute writes items over the input of a node.
func (g *generator) compute(node plan.Node, items []plan.Item, ordered bool) relation {
	r := g.input(node, inputs(items), ordered)
	if g.inOrder && g.dialect.Scrambles(node) {
		return g.unscrambled(node, r, items)
	}
	if !slices.ContainsFunc(items, computed) {
		return r
	}
	fenced := g.needFence(items)
	if r = g.project(r, items, nil, ""); fenced {
		return r.wrapped(g.dialect.Fenced)
	}
	return r
}

// neededOf returns those of the needed columns that a node has. The others are left out of its statement.
func neededOf(node plan.Node, need plan.Set) plan.Set {
	return plan.SetOf(need.Columns(node.Columns())...)
}

// inputs returns the columns that the items read.
func inputs(items []plan.Item) plan.Set { return plan.ReadBy(plan.Exprs(items)...) }

// selected spells an item of a select list.
func (g *generator) selected(item plan.Item) string {
	return alias(g.expr(item.Expr), g.name(item.ID, item.Name))
}

// computed reports whether an item does more than pass a column on.
func computed(item plan.Item) bool {
	return item.Expr.Op != plan.OpColumn || item.Expr.Column != item.ID
}

// maxInlined is the most parts that a column may have once the columns that it reads are written out.
const maxInlined = 5000

// needFence reports whether filters must be kept from being pushed through the items. An engine pushes a filter by
// writing each column's expression into it, so twenty steps that each read their column twice would make it a million
// parts long.
func (g *generator) needFence(items []plan.Item) bool {
	fenced := false
	for _, item := range items {
		parts, spelt := 0, sync.OnceValue(func() string { return g.expr(item.Expr) })
		for range item.Expr.All() {
			parts++
		}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(item.Expr.Reads()))) {
			if g.inlined[id] > 1 {
				parts += strings.Count(spelt(), g.names[id]) * (g.inlined[id] - 1) // a dialect may repeat an argument
			}
		}
		// An item that only passes a column on, or that is large by itself, multiplies nothing.
		repeats := slices.ContainsFunc(item.Expr.Reads(), func(id plan.ID) bool { return g.inlined[id] > 1 && g.inlined[id] < parts })
		g.inlined[item.ID], fenced = parts, fenced || parts > maxInlined && repeats
	}
	if !fenced {
		return false
	}
	for _, item := range items {
		delete(g.inlined, item.ID)
	}
	return true
}

// project selects the items, the extra SQL, and the columns that hold the relation's order.
func (g *generator) project(r relation, items []plan.Item, extra []string, tail string) relation {
	selected := make([]string, len(items))
	have := plan.Set{}
	for i, item := range items {
		selected[i], have[item.ID] = g.selected(item), true
	}
	for _, key := range r.order {
		if !have[key.Expr.Column] {
			selected, have[key.Expr.Column] = append(selected, g.expr(key.Expr)), true
		}
	}
	projected := g.subquery(r.selecting(append(selected, extra...)) + tail)
	projected.order, projected.has = r.order, have
	return projected
}

func (g *generator) union(n *plan.Union, need plan.Set) relation {
	var branches []string
	for _, input := range n.Inputs() {
		var items []plan.Item
		for i, c := range n.Columns() {
			if need[c.ID] {
				items = append(items, plan.Item{Column: c, Expr: input.Columns()[i].Ref()})
			}
		}
		r := g.relation(input, inputs(items), false)
		branches = append(branches, r.selecting(lists.Map(items, g.selected)))
	}
	r := g.subquery(strings.Join(branches, "\nUNION ALL\n"))
	r.has = neededOf(n, need)
	return r
}
