package gen

// This file puts the rows that a statement reads twice into a WITH clause, so that the engine computes them once.

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// held is a table of the WITH clause. Its columns are those of its node that are in need.
type held struct {
	name string
	node plan.Node
	need plan.Set
	read bool

	drawn bool         // it has random values
	place *plan.Column // one more column, if a reader wants the order of the rows
}

func (g *generator) newHeld(node plan.Node, need plan.Set) *held {
	g.tables++
	return &held{name: g.dialect.Name("held " + strconv.Itoa(g.tables)), node: node, need: need}
}

// hold writes a node into the WITH clause. Until release is called, each use of the node reads that table, and must need
// no other columns.
func (g *generator) hold(node plan.Node, need plan.Set) (release func()) {
	if g.held[node] != nil {
		return func() {}
	}
	h := g.newHeld(node, neededOf(node, need))
	g.write(h)
	g.held[node] = h
	return func() { delete(g.held, node) }
}

// sideApart writes the rows of a correlated subquery without the WITH clause. DuckDB takes a table of that clause for
// one that depends on the outer row, and then fails on most joins above it.
func (g *generator) sideApart(input plan.Node, need plan.Set) relation {
	defer func(was bool) { g.apart = was }(g.apart)
	g.apart = true
	return g.side(input, need)
}

func (g *generator) write(h *held) {
	items := lists.Map(plan.Refs(h.need.Columns(h.node.Columns())), g.expr)
	var statement string
	if h.place == nil {
		statement = g.relation(h.node, h.need, false).selecting(items)
	} else {
		r, place := g.withPlace(h)
		statement = r.selecting(append(items, place))
	}
	g.with = append(g.with, h.name+" AS MATERIALIZED ("+statement+")")
}

// read gives a held table's columns the names of those of a node, which match them by position.
func (g *generator) read(h *held, node plan.Node, need plan.Set, items ...string) relation {
	for i, c := range node.Columns() {
		if from := h.node.Columns()[i]; need[c.ID] {
			h.need.Add(from)
			items = append(items, alias(g.name(from.ID, from.Name), g.name(c.ID, c.Name)))
		}
	}
	h.read = true
	r := g.subquery(relation{from: h.name}.selecting(items))
	r.has = neededOf(node, need)
	return r
}

// findTwins holds each grouping that the user wrote once and uses twice, as in rows compared with their own maximum.
//
// Two nodes that are written as the same statement give the same rows. No filter reaches into a held table, so one of
// the uses must be a total over all the groups, which needs them all anyway.
func (g *generator) findTwins(root plan.Node) {
	text := func(node plan.Node) string { return newGenerator(g.dialect).statement(node) }
	for node := range plan.Nodes(root) {
		whole := totalled(node)
		if whole == nil || !whole.Origin().Known() || g.held[whole] != nil {
			continue
		}
		for _, twin := range plan.Find[*plan.Aggregate](root) {
			if twin == whole || twin.Origin() != whole.Origin() || g.held[twin] != nil || text(twin) != text(whole) {
				continue
			}
			if g.held[whole] == nil {
				g.held[whole] = g.newHeld(whole, plan.Set{})
				g.twins = append(g.twins, g.held[whole])
			}
			g.held[twin] = g.held[whole]
		}
	}
}

// totalled returns the grouping of which a node aggregates every row into one, if there is such.
func totalled(node plan.Node) *plan.Aggregate {
	total, ok := node.(*plan.Aggregate)
	if !ok || len(total.Keys) > 0 {
		return nil
	}
	return aggregateUnder(total.Input)
}

// withClause must come last, since only then is it known which columns of the twins are read.
func (g *generator) withClause() string {
	readers := g.with
	g.with, g.inOrder = nil, false
	maps.DeleteFunc(g.held, func(_ plan.Node, h *held) bool { return !slices.Contains(g.drifting, h) })
	for _, h := range g.twins {
		if h.read {
			g.write(h)
		}
	}
	twins := g.with
	if tables := slices.Concat(g.writeDrifting(), twins, readers); len(tables) > 0 {
		return "WITH " + strings.Join(tables, ",\n") + "\n"
	}
	return ""
}
