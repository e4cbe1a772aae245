package gen

// This file makes the two readings of a subquery's outer rows agree. A sum of floats depends on the order of its terms, so one that
// is computed again for the subquery's domain could differ in its last digit, and the outer row would then find no match.

import (
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

var errDrifts = errors.New("a subquery that reads a sum or a mean of floats from an outer query, other than in an equality, is not " +
	"supported on a cluster; cast the floats to DECIMAL first, or Write the outer rows to a file and Read that")

// holdDrifting holds each node with such sums that both sides of a join with a domain read. An engine that holds no tables refuses.
func (g *generator) holdDrifting(root plan.Node) {
	shared := map[plan.Node]bool{}
	for _, n := range plan.Find[*plan.Join](root) {
		if !n.Domain || !slices.ContainsFunc(n.Conditions, func(c *plan.Expr) bool { return c.Op == plan.OpSame && plan.HasFloats(c.Args[0]) }) {
			continue
		}
		for node := range plan.Nodes(n.Left) {
			if plan.Drifts(node) && plan.HasNode(n.Right, func(other plan.Node) bool { return other == node }) {
				shared[node] = true
			}
		}
	}
	if len(shared) > 0 && !g.dialect.Reshapes() {
		g.err = errDrifts
		return
	}
	for node := range plan.Nodes(root) {
		if shared[node] && g.held[node] == nil {
			g.held[node] = g.newHeld(node, plan.Set{})
		}
		if h := g.held[node]; h != nil && !slices.Contains(g.drifting, h) { // those of holdDrawn too
			g.drifting = append(g.drifting, h)
		}
	}
}

// writeDrifting returns the tables of holdDrifting. Each is written after those that read it, which say what columns it needs.
func (g *generator) writeDrifting() (tables []string) {
	for _, h := range slices.Backward(g.drifting) {
		delete(g.held, h.node)
		if g.with = nil; h.read {
			g.write(h)
		}
		tables = append(g.with, tables...)
	}
	return tables
}
