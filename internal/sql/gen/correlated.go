package gen

// This file makes correlated subqueries faster, by leaving out the rows that no outer row looks up.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// narrowSubquery returns the join with its right input aggregating only the groups that the left rows look up, or nil if
// that would drop none or is not known to be sound. The result reads the left input twice.
//
// It is sound because a left join ignores a group that matches no row, and a condition on a key drops whole groups. A
// condition on an aggregate could not be tested before the grouping, and a join would lose an order that a call follows.
func narrowSubquery(n *plan.Join) *plan.Join {
	groups, ok := n.Right.(*plan.Aggregate)
	if !ok || !n.Correlated || n.Domain || n.Type != plan.Left || len(n.Conditions) == 0 || !filtered(n.Left) || plan.Follows(groups.Calls) {
		return nil
	}
	var wanted []plan.Item
	var conditions []*plan.Expr
	for _, c := range n.Conditions {
		if c.Op != plan.OpEq && c.Op != plan.OpSame {
			return nil
		}
		for i, arg := range c.Args {
			if at := slices.IndexFunc(groups.Keys, func(key plan.Item) bool { return arg.Op == plan.OpColumn && arg.Column == key.ID }); at >= 0 {
				value := plan.Compute("wanted", c.Args[1-i])
				wanted, conditions = append(wanted, value), append(conditions, plan.Must(c.Op, groups.Keys[at].Expr, value.Ref()))
			}
		}
	}
	keys, err := plan.NewProject(plan.Origin{}, n.Left, wanted)
	if err != nil || len(conditions) != len(n.Conditions) {
		return nil
	}
	semi, err := plan.NewJoin(plan.Origin{}, plan.Join{Type: plan.Semi, Left: groups.Input, Right: keys, Conditions: conditions})
	if err != nil {
		return nil
	}
	return plan.WithInputs(n, n.Left, plan.WithInputs(groups, semi)).(*plan.Join)
}

// filtered reports whether a plan has an operator that is there to drop rows.
func filtered(root plan.Node) bool {
	return plan.HasNode(root, func(node plan.Node) bool {
		join, ok := node.(*plan.Join)
		return ok && join.Type.Filters() || plan.Is[*plan.Filter](node) || plan.Is[*plan.Limit](node)
	})
}

// sinkSemi moves a semi join below the correlated subquery under it, which then has fewer rows to look up. It returns nil
// if there is none.
//
// It is sound if the semi join reads only columns that come up unchanged from the subquery's outer rows, and cannot fail
// on those that the filters between would have dropped. One that reads the subquery's value must stay.
func sinkSemi(semi *plan.Join) plan.Node {
	if semi.Type != plan.Semi || !chains(semi) {
		return nil
	}
	reads := plan.ReadBy(semi.Conditions...)
	var sink func(node plan.Node) plan.Node
	sink = func(node plan.Node) plan.Node {
		if n, ok := node.(*plan.Join); ok && n.Correlated && n.Type == plan.Left {
			moved, err := plan.NewJoin(plan.Origin{}, plan.Join{Type: plan.Semi, Left: n.Left, Right: semi.Right, Conditions: semi.Conditions})
			if err != nil {
				return nil
			}
			return plan.WithInputs(n, moved, n.Right)
		}
		if !plan.Is[*plan.Filter](node) && !plan.Is[*plan.Project](node) || slices.ContainsFunc(reads.Items(node.Properties().Computes), computed) {
			return nil
		}
		if below := sink(node.Inputs()[0]); below != nil {
			return plan.WithInputs(node, below)
		}
		return nil
	}
	return sink(semi.Left)
}

// asksExists reports whether a semi join is best written as the EXISTS that it was. DuckDB then hands the outer rows' keys
// to the subquery's scan, as it does not for a SEMI JOIN with the smaller input on the left.
//
// It is sound for any semi join. An inner join would also repeat rows, and NOT IN has another rule for NULL.
func asksExists(n *plan.Join) bool {
	return n.Type == plan.Semi && n.Correlated && chains(n) && filtered(n.Left) && !n.Domain && !plan.HasDomain(n.Right)
}

func (g *generator) exists(n *plan.Join, left, right relation) relation {
	qualified := g.qualifier(n, left, right)
	for _, c := range n.Conditions {
		right.where = append(right.where, qualified(c))
	}
	left.where = []string{"EXISTS (" + right.selecting(nil) + ")"}
	return left
}
