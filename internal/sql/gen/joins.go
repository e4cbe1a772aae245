package gen

// This file writes joins.

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// side writes an input of a join as one table, with its filters inside.
func (g *generator) side(input plan.Node, need plan.Set) relation {
	return g.table(g.relation(input, neededOf(input, need), false), input, need)
}

// table makes one table of an input's relation.
func (g *generator) table(r relation, input plan.Node, need plan.Set) relation {
	if len(r.where) == 0 && r.alias != "" {
		return r
	}
	items := need.Items(plan.Keep(input.Columns()...))
	if g.dialect.Reshapes() {
		anchor(input, items)
	}
	return g.project(r, items, nil, "")
}

func (g *generator) join(n *plan.Join, need plan.Set) relation {
	both := maps.Clone(need).AddReads(n.Conditions...)
	if n.Type == plan.Scalar {
		both.Add(n.Right.Columns()...)
	}
	if g.dialect.Reshapes() && !g.draws {
		if sunk := sinkSemi(n); sunk != nil {
			return g.relation(sunk, need, false)
		}
		if narrowed := narrowSubquery(n); narrowed != nil && !g.apart {
			defer g.hold(n.Left, both)()
			n = narrowed
		}
		if asksExists(n) {
			return g.exists(n, g.side(n.Left, both), g.sideApart(n.Right, both))
		}
		if chains(n) {
			return g.chain(n, both)
		}
	}
	if n.Type == plan.NotIn && len(n.Conditions) > 1 {
		return g.notIn(n, g.side(n.Left, both), g.sideApart(n.Right, both))
	}
	var watched []plan.Column // one of each side, if possible one that is read anyway
	if g.dialect.Watch() != "" && PairsAll(n) {
		for _, side := range n.Inputs() {
			watched = append(watched, side.Columns()[max(0, slices.IndexFunc(side.Columns(), func(c plan.Column) bool { return both[c.ID] }))])
		}
		both.Add(watched...)
	}
	left, right := g.side(n.Left, both), g.side(n.Right, both)
	switch n.Type {
	case plan.Scalar:
		c := n.Right.Columns()[0]
		value := "(" + right.selecting([]string{g.expr(c.Ref())}) + ") AS " + g.expr(c.Ref())
		r := g.project(left, need.Items(plan.Keep(n.Left.Columns()...)), []string{value}, "")
		r.has.Add(c)
		return r
	case plan.NotIn:
		return g.notIn(n, left, right)
	default:
		conditions := lists.Map(n.Conditions, g.expr)
		if watched != nil {
			// The hash is never computed. It only ties the check to each pair, or it would be moved below the join.
			conditions = append(conditions, "("+g.dialect.Watch()+" OR hash("+g.expr(watched[0].Ref())+", "+g.expr(watched[1].Ref())+") = 0)")
		}
		if len(conditions) == 0 {
			conditions = []string{"true"}
		}
		keyword := strings.ToUpper(n.Type.String())
		r := relation{from: left.from + "\n" + keyword + " JOIN " + right.from + "\nON " + strings.Join(conditions, " AND ")}
		if g.dialect.Reshapes() && n.Type == plan.Inner && !PairsAll(n) && len(n.Conditions) > 0 {
			// A condition can fail, so the earlier joins stay inside the two tables. A later one may go first, and only spares it rows.
			r.chain, r.has = 1, plan.Set{}
			maps.Copy(r.has, left.has)
			maps.Copy(r.has, right.has)
		}
		return r
	}
}

// qualifier spells expressions for a subquery, where a bare user or current_date would be taken for the function.
func (g *generator) qualifier(n *plan.Join, left, right relation) func(*plan.Expr) string {
	tables := map[plan.ID]string{}
	for i, side := range []relation{left, right} {
		for _, c := range n.Inputs()[i].Columns() {
			tables[c.ID] = side.alias + "."
		}
	}
	return func(e *plan.Expr) string {
		return g.dialect.Expr(e, func(id plan.ID, preferred string) string { return tables[id] + g.name(id, preferred) })
	}
}

func (g *generator) notIn(n *plan.Join, left, right relation) relation {
	qualified := g.qualifier(n, left, right)
	for _, c := range n.Conditions[1:] {
		right.where = append(right.where, qualified(c))
	}
	pair := slices.Clone(n.Conditions[0].Args)
	for i, e := range pair {
		if e.Type.Kind == types.KindFloat { // Spark would compare the bits, of which zero and NaN have several
			pair[i] = plan.Must(plan.OpCase, plan.Must("isnan", e), plan.Literal(math.NaN(), e.Type), plan.Must(plan.OpAdd, e, plan.Literal(0.0, e.Type)))
		}
	}
	left.where = []string{"(" + qualified(pair[0]) + " NOT IN (" + right.selecting([]string{qualified(pair[1])}) + "))"}
	return left
}

// PairsAll reports whether a join may look at every pair of two large inputs, since no equality ties them.
func PairsAll(node plan.Node) bool {
	n, ok := node.(*plan.Join)
	if !ok || n.Type == plan.Scalar || n.Type == plan.NotIn || slices.ContainsFunc(n.Inputs(), oneRow) {
		return false
	}
	left, right := plan.SetOf(n.Left.Columns()...), plan.SetOf(n.Right.Columns()...)
	spans := func(e *plan.Expr) bool { return left.Feeds(e) && right.Feeds(e) }
	return !slices.ContainsFunc(n.Conditions, func(c *plan.Expr) bool {
		return (c.Op == plan.OpEq || c.Op == plan.OpSame) && spans(c) && !slices.ContainsFunc(c.Args, spans)
	})
}

func oneRow(node plan.Node) bool {
	total := aggregateUnder(node)
	return total != nil && len(total.Keys) == 0
}

// aggregateUnder returns the aggregation that has a row for each of a node's, since only projections lie between, or nil.
func aggregateUnder(node plan.Node) *plan.Aggregate {
	if n, ok := node.(*plan.Project); ok {
		return aggregateUnder(n.Input)
	}
	aggregate, _ := node.(*plan.Aggregate)
	return aggregate
}
