package gen

// This file writes aggregations, and tells their calls in what order to read the rows.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// aggregate writes an aggregation with those of its calls that are needed.
func (g *generator) aggregate(n *plan.Aggregate, calls []plan.Item) relation {
	read := inputs(slices.Concat(n.Keys, calls))
	var r relation
	switch {
	case !plan.Follows(calls):
		r = g.relation(n.Input, read, false)
	case n.FollowsSources():
		r = g.asTheyCome(n, read)
	default:
		r = g.relation(n.Input, read.AddReads(lists.Map(n.Ties(), func(key plan.SortKey) *plan.Expr { return key.Expr })...), true)
	}
	order := slices.Concat(r.order, n.Ties())
	return g.group(r, n.Keys, lists.Map(calls, func(call plan.Item) plan.Item {
		c := call.Expr.Clauses()
		call.Expr = call.Expr.Settled(order)
		if g.dialect.Reshapes() && c.AsTheyCome && len(c.Order) == 0 && len(n.Keys) > 0 && !slices.ContainsFunc(r.order, mayCollate) {
			c = call.Expr.Clauses()
			c.AsTheyCome = len(c.Order) > 0 // tells the dialect that the order is not the user's, and needs no collation
			call.Expr = call.Expr.WithClauses(c)
		}
		return call
	}))
}

// mayCollate reports whether a key can sort otherwise than its stored value does, as text with a collation and intervals do.
func mayCollate(key plan.SortKey) bool {
	t := key.Expr.Type
	return !t.Numeric() && t.Kind != types.KindDate && t.Kind != types.KindTimestamp && t.Kind != types.KindBool
}

func (g *generator) group(r relation, keys, calls []plan.Item) relation {
	items := slices.Concat(keys, calls)
	if len(items) == 0 {
		items = []plan.Item{plan.Compute("rows", plan.Must(plan.OpCountRows))} // keeps the one row that has no keys
	}
	selected, groups, has := make([]string, len(items)), make([]string, len(keys)), plan.Set{}
	for i, item := range items {
		value := g.expr(item.Expr)
		if i < len(keys) {
			groups[i] = strconv.Itoa(i + 1)
			if own := g.dialect.GroupKey(value, item.Type); own != value {
				groups[i], value = value, own
			}
		}
		selected[i], has[item.ID] = alias(value, g.name(item.ID, item.Name)), true
	}
	var tail string
	if len(keys) > 0 {
		tail = "\nGROUP BY " + strings.Join(groups, ", ")
	}
	r = g.subquery(r.selecting(selected) + tail)
	r.has = has
	return r
}

// AsFirst restates arg_min or arg_max as the first value in the order of its key, among the rows in which neither is NULL.
func AsFirst(e *plan.Expr) *plan.Expr {
	value, key, c := e.Args[0], e.Args[1], e.Clauses()
	present := []*plan.Expr{plan.Must(plan.OpIsNotNull, value), plan.Must(plan.OpIsNotNull, key)}
	if c.Filter != nil {
		present = append(present, c.Filter)
	}
	if c.Filter = plan.And(present...); plan.Varies(key) {
		c.Order = slices.Insert(c.Order, 0, plan.SortKey{Expr: key, Descending: e.Op == "arg_max"})
	}
	return plan.Must("first", value).WithClauses(c)
}

// Direction spells what follows a key of an ORDER BY.
func Direction(key plan.SortKey) string {
	direction := " NULLS LAST"
	if key.NullsFirst {
		direction = " NULLS FIRST"
	}
	if key.Descending {
		return " DESC" + direction
	}
	return direction
}
