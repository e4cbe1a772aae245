package gen

// This file writes recursive queries.

import (
	"errors"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// recursion writes the rounds as a WITH clause of their own. If something above takes the rows as they come, each round is sorted.
func (g *generator) recursion(n *plan.Recursion) relation {
	inOrder := g.inOrder
	defer func(apart bool) { g.apart, g.inOrder = apart, inOrder }(g.apart)
	g.apart, g.inOrder = true, false // a table of the statement's own WITH clause is computed once, and cannot read a round
	name, clause := g.name(n.Rounds.ID, "rounds"), g.dialect.Recursive(n, inOrder)
	names := func(node plan.Node) []string { return lists.Map(plan.Refs(node.Columns()), g.expr) }
	columns := strings.Join(names(n), ", ")
	parts := lists.Map(n.Inputs(), func(input plan.Node) string {
		r := g.relation(input, plan.SetOf(input.Columns()...), false)
		if inOrder {
			r = g.project(r, plan.Keep(input.Columns()...), nil, "\nORDER BY ALL")
		}
		return r.selecting(names(input))
	})
	union := "\nUNION\n"
	if n.All {
		union = "\nUNION ALL\n"
	}
	r := g.subquery("WITH RECURSIVE " + name + "(" + columns + ")" + clause + " AS (" + strings.Join(parts, union) + ")\nSELECT * FROM " + name)
	r.has = plan.SetOf(n.Columns()...)
	return r
}

func (g *generator) lastRound(n *plan.LastRound, need plan.Set) relation {
	name, within := g.names[n.Rounds.ID]
	if !within {
		g.err = errors.New("the recursive part of a query cannot run by itself")
	}
	var items []string
	for i, c := range n.Columns() {
		if need[c.ID] {
			items = append(items, alias(g.expr(n.Rounds.Columns[i].Ref()), g.name(c.ID, c.Name)))
		}
	}
	r := g.subquery(relation{from: name}.selecting(items))
	r.has = neededOf(n, need)
	return r
}
