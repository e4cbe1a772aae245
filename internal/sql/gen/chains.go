package gen

// This file writes a chain of joins as one FROM clause. DuckDB chooses the best order only among joins that no subquery
// separates.

import (
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// chains reports whether a join may run before or after those around it.
//
// That is sound for inner and semi joins, whose filters can also wait until all are done. It is not for an outer join,
// which would pad other rows. Nor is it for a condition that can fail, such as CAST(a.x AS INT) = c.y, since an earlier
// join may be what drops the rows on which it does.
func chains(n *plan.Join) bool {
	left, right := plan.SetOf(n.Left.Columns()...), plan.SetOf(n.Right.Columns()...)
	return (n.Type == plan.Inner || n.Type == plan.Semi) && !PairsAll(n) && len(n.Conditions) > 0 &&
		!slices.ContainsFunc(n.Conditions, func(c *plan.Expr) bool {
			return !harmless(c) || n.Type == plan.Semi && !equates(c, left, right)
		})
}

// equates reports whether a condition says that a column of one side equals one of the other. A semi join on anything
// else costs more than DuckDB reckons, and is best left until last.
func equates(c *plan.Expr, left, right plan.Set) bool {
	if c.Op != plan.OpEq && c.Op != plan.OpSame {
		return false
	}
	a, b := c.Args[0].Uncast().Column, c.Args[1].Uncast().Column
	return left[a] && right[b] || left[b] && right[a]
}

// harmless reports whether an expression fails either for no row or for all alike.
func harmless(e *plan.Expr) bool {
	return !e.Has(func(part *plan.Expr) bool {
		return part.Fails() != plan.Never && part.Has(func(read *plan.Expr) bool { return read.Op == plan.OpColumn })
	})
}

// chain writes a join for which chains holds. An input that is such a join stays open, unless that would give two
// columns one name, as when both sides read the same node.
func (g *generator) chain(n *plan.Join, need plan.Set) relation {
	left := g.relation(n.Left, neededOf(n.Left, need), false)
	if left.chain == 0 {
		left = g.table(left, n.Left, need)
	}
	right := g.relation(n.Right, neededOf(n.Right, need), false)
	if right.chain == 0 || n.Type == plan.Semi {
		right = g.table(right, n.Right, need)
	}
	for id := range right.has {
		if left.has[id] {
			left = g.project(left, need.Items(plan.Keep(n.Left.Columns()...)), nil, "")
			right = g.project(right, need.Items(plan.Keep(n.Right.Columns()...)), nil, "")
			break
		}
	}
	if right.chain > 0 {
		right.from = "(" + right.from + ")"
	}
	has := maps.Clone(left.has)
	maps.Copy(has, right.has)
	conditions := lists.Map(n.Conditions, g.expr)
	return relation{
		from:  left.from + "\n" + strings.ToUpper(n.Type.String()) + " JOIN " + right.from + "\nON " + strings.Join(conditions, " AND "),
		where: slices.Concat(left.where, right.where),
		has:   has,
		chain: left.chain + right.chain + 1,
	}
}

// endChain readies a chain for a filter that can fail. DuckDB moves no such filter into a subquery, so it does not meet
// the rows that the earlier joins drop.
func (g *generator) endChain(r relation, node plan.Node, need plan.Set) relation {
	if r.chain > 1 {
		return g.table(r, node, need)
	}
	r.chain = 0
	return r
}

// anchor keeps the conditions that can fail in the joins that a subquery selects its items from. DuckDB lifts a join's conditions
// out of a subquery that has all their columns, but moves none that can fail back in, which leaves a cross product. So one of those
// columns is selected as a call that changes nothing.
func anchor(input plan.Node, items []plan.Item) {
	join, joins := input.(*plan.Join)
	if joins && join.Type == plan.Inner && !harmless(plan.And(join.Conditions...)) {
		read := plan.ReadBy(join.Conditions...)
		if i := slices.IndexFunc(items, func(item plan.Item) bool { return read[item.ID] }); i >= 0 {
			items[i].Expr = plan.Must(plan.OpCoalesce, items[i].Ref(), plan.Literal(nil, items[i].Type))
		}
	} else if joins && chains(join) || plan.Is[*plan.Filter](input) {
		for _, below := range input.Inputs() {
			anchor(below, items)
		}
	}
}
