package effects

// This file lets the rows of two results cancel each other.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Carried is a value of the rows of each plan, in one type, and how those of a group make one: by count, sum, min or max.
type Carried struct {
	Of [2]*plan.Expr
	By plan.Op
}

// bag is some groups of rows. Its first two totals count the rows that a group has of each plan.
type bag struct {
	node   plan.Node
	keys   []*plan.Expr
	totals []*plan.Expr
	by     []plan.Op
}

// Bags groups the rows of both plans that are the same in all pairs. For each group it gives how many more rows the first plan has
// than the second, and as totals the carried values and then the first plan's number of rows.
//
// Groups in which the two have equally many may come as one, which has no minimum.
func (c Comparison) Bags(carried ...Carried) (groups plan.Node, net *plan.Expr, totals []*plan.Expr) {
	var keys [][2]*plan.Expr
	var floats []loose
	for _, p := range c.Pairs {
		keys, floats = append(keys, p.Exact...), append(floats, p.loose...)
		for _, list := range p.lists {
			keys = append(keys, [2]*plan.Expr{coarse(list[0]), coarse(list[1])})
		}
	}
	exact := len(keys)
	all := slices.Concat([]Carried{countOf(0), countOf(1)}, carried) // DuckDB counts much faster than it sums
	for _, f := range floats {
		keys, all = append(keys, f.value), append(all, Carried{Of: f.slack, By: plan.OpMax})
	}
	var sides [2]plan.Node
	for i, input := range c.Inputs {
		values := lists.Map(keys, func(key [2]*plan.Expr) *plan.Expr { return key[i] })
		sides[i] = compose.Select(input, append(values, lists.Map(all, func(v Carried) *plan.Expr { return v.Of[i] })...)...)
	}
	both := compose.Union(sides[:]...)
	columns := plan.Refs(both.Columns())
	b := bag{both, columns[:len(keys)], columns[len(keys):], lists.Map(all, func(v Carried) plan.Op { return v.By })}
	for i, v := range all {
		if key := slices.Index(keys[:exact], v.Of); key >= 0 && v.By == plan.OpMin {
			b.totals[i] = b.keys[key]
		}
	}
	if b = b.grouped(); len(floats) > 0 {
		b = b.collapsed().grouped().clustered(len(floats)).grouped()
	}
	return b.node, b.net(), append(b.totals[2:2+len(carried):2+len(carried)], b.totals[0])
}

// countOf counts the rows of one of the plans.
func countOf(side int) Carried {
	count := Carried{Of: [2]*plan.Expr{compose.Null(types.Bool), compose.Null(types.Bool)}, By: plan.OpCount}
	count.Of[side] = plan.Bool(true)
	return count
}

func (b bag) net() *plan.Expr { return plan.Must(plan.OpSub, b.totals[0], b.totals[1]) }

// grouped makes one row of those with the same keys. A total that is one of the keys needs no aggregate.
func (b bag) grouped() bag {
	var calls []*plan.Expr
	for i, total := range b.totals {
		if !slices.Contains(b.keys, total) {
			calls = append(calls, plan.Must(b.by[i], total))
		}
	}
	node, keys, results := compose.Group(b.node, b.keys, calls...)
	merges := lists.Map(b.by, func(op plan.Op) plan.Op { return plan.Lookup(string(op)).Merge })
	return bag{node, keys, regrouped(b.totals, b.keys, keys, results), merges}
}

// regrouped gives what some totals are after a grouping: a new key for each that was a key, and otherwise the next result.
func regrouped(totals, oldKeys, keys, results []*plan.Expr) []*plan.Expr {
	return lists.Map(totals, func(total *plan.Expr) (now *plan.Expr) {
		if key := slices.Index(oldKeys, total); key >= 0 {
			return keys[key]
		}
		now, results = results[0], results[1:]
		return now
	})
}

// collapsed gives the same keys to all groups that have cancelled, so that only the others need be sorted.
func (b bag) collapsed() bag {
	left := plan.Must(plan.OpNe, b.net(), plan.Int(0))
	keys := lists.Map(b.keys, func(key *plan.Expr) *plan.Expr { return compose.When(left, key) })
	totals := slices.Clone(b.totals)
	for i, total := range totals {
		if key := slices.Index(b.keys, total); key >= 0 {
			totals[i] = keys[key]
		} else if b.by[i] == plan.OpMin {
			totals[i] = compose.When(left, total)
		}
	}
	return bag{b.node, keys, totals, b.by}
}

// clustered takes a bag whose last n keys are floats, and whose last n totals are their slacks. A slack makes a float a range. Among the
// rows that agree on the other keys, floats whose ranges overlap make a cluster, and one key that lists a row's clusters takes the place
// of its floats. Rounding would not do, since two floats can lie either side of a border however close they are.
//
// Each float gets a row of its own, so that two windows serve for any number of them.
func (b bag) clustered(n int) bag {
	exact, totals := b.keys[:len(b.keys)-n], b.totals[:len(b.totals)-n]
	over := func(w plan.Window, call *plan.Expr) *plan.Expr {
		w.Input, w.Calls = b.node, []plan.Item{plan.Compute("over", call)}
		b.node = compose.Must(w.Complete(plan.Origin{}))
		return w.Calls[0].Ref()
	}
	ranges := make([]*plan.Expr, n)
	for i, value := range b.keys[len(exact):] {
		slack := b.totals[len(totals)+i]
		ranges[i] = plan.Tuple(plan.Int(int64(i)), plan.Must(plan.OpSub, value, slack), plus(value, slack))
	}
	row, member := plan.Int(0), ranges[0]
	if n > 1 {
		row = over(plan.Window{Order: compose.Ascending(b.totals[0])}, plan.Must(plan.OpRowNumber))
		b.node, member = compose.Explode(b.node, plan.Must("list_value", ranges...), false)
	}
	place, low, high := plan.Part(member, 0), plan.Part(member, 1), plan.Part(member, 2)
	greatest := func(of *plan.Expr, frame plan.Frame) *plan.Expr {
		partition := append(slices.Clone(exact), place)
		return over(plan.Window{Partition: partition, Order: compose.Ascending(low), Frame: frame}, plan.Must(plan.OpMax, of))
	}
	reach := greatest(high, plan.Frame{Unit: plan.ByRows, End: plan.Bound{Side: plan.Preceding, Offset: plan.Int(1)}})
	start := greatest(compose.When(plan.Must(plan.OpGt, low, reach), low), plan.Frame{Unit: plan.ByRange, End: plan.Bound{Side: plan.Current}})
	cluster := plan.Tuple(place, plan.Must(plan.OpIsNull, low), start)
	if n == 1 {
		return bag{b.node, append(slices.Clone(exact), cluster), totals, b.by}
	}

	var others []*plan.Expr
	for _, total := range totals {
		if !slices.Contains(exact, total) {
			others = append(others, plan.Must(plan.OpMin, total))
		}
	}
	clusters := plan.Must(plan.OpList, cluster).WithClauses(plan.Clauses{Order: compose.Ascending(place)})
	node, keys, results := compose.Group(b.node, append(slices.Clone(exact), row), append(others, clusters)...)
	return bag{node, append(keys[:len(exact):len(exact)], results[len(others)]), regrouped(totals, exact, keys, results), b.by}
}

// coarse replaces each float in a list by the number of the narrow range that it lies in, since lists cannot be sorted into
// clusters. The ranges are on a logarithmic scale, and shifted so that no round number lies on a border.
func coarse(e *plan.Expr) *plan.Expr {
	switch {
	case !hasFloats(e.Type):
		return e
	case e.Type.Kind == types.KindFloat:
		logarithm := plan.Must("ln", plan.Must("nullif", size(e), plan.Int(0)))
		return plan.Tuple(plan.Must("sign", e), plan.Must("floor", plus(times(logarithm, compose.Float(1/Rough)), compose.Float(0.382))), plan.Must("isnan", e))
	default:
		return eachPart(e, coarse)
	}
}
