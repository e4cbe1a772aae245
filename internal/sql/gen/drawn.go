package gen

// This file draws random values once for all who read them: the uses of a CTE or a frame, or a subquery and its outer rows.

import (
	"errors"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var errDrawnTwice = errors.New("random values that are used twice are not supported in a correlated subquery or in the rounds of a recursion; " +
	"Write their rows to a file and Read that")

// holdDrawn gives one table to all the copies of a node with a random call, if there are several.
func (g *generator) holdDrawn(root plan.Node) {
	copies := map[plan.Draw][]plan.Node{}
	for node := range plan.Nodes(root) {
		for _, draw := range plan.Draws(node) {
			copies[draw] = append(copies[draw], node)
			g.draws = g.draws || len(copies[draw]) > 1
		}
	}
	if !g.draws {
		return
	}
	class := g.classes(root)
	for node := range plan.Nodes(root) {
		for _, draw := range plan.Draws(node) {
			if len(copies[draw]) == 1 || g.held[node] != nil {
				continue
			}
			h := g.newHeld(node, plan.Set{})
			h.drawn = true
			for _, twin := range copies[draw] {
				if g.held[twin] = h; class[twin] != class[node] || len(plan.Find[*plan.LastRound](twin)) > 0 && !plan.HasNode(twin, plan.Is[*plan.Recursion]) {
					g.err = errDrawnTwice
				}
			}
		}
	}
}

// readInOrder is read for a reader that depends on the order of the node's rows. The table keeps that in a column.
func (g *generator) readInOrder(h *held, node plan.Node, need plan.Set) relation {
	if h.place == nil {
		h.place = new(plan.NewColumn("place", types.Int))
	}
	own := plan.NewColumn("place", types.Int)
	r := g.read(h, node, need, alias(g.expr(h.place.Ref()), g.name(own.ID, own.Name)))
	r.order = []plan.SortKey{{Expr: own.Ref()}}
	if !plan.Sorted(node) {
		r = g.project(r, need.Items(plan.Keep(node.Columns()...)), nil, g.orderBy(r))
		r.order = nil
	}
	return r
}

// withPlace writes the rows of a table that keeps their order, and the select item for that. Rows that a sort leaves tied stay so.
func (g *generator) withPlace(h *held) (relation, string) {
	name := g.name(h.place.ID, h.place.Name)
	if !plan.Sorted(h.node) {
		return g.inSourceOrder(h.node, h.need), alias(g.dialect.Place(), name)
	}
	r := g.relation(h.node, h.need, true)
	return r, alias("rank() OVER ("+g.orderBy(r)+")", name)
}
