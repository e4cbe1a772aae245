package effects

// This file lets the rows of two results cancel each other.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Carried is a value of the rows of each plan, in one type, and how those of a group make one: by sum, min or max.
type Carried struct {
	Of [2]*plan.Expr
	By plan.Op
}

// bag is some groups of rows. The first of its totals is how many more rows of a group the first plan has than the second.
type bag struct {
	node   plan.Node
	keys   []*plan.Expr
	totals []*plan.Expr
	by     []plan.Op
}

// Bags groups the rows of both plans that are the same in all pairs. For each group it gives how many more rows the first plan has
// than the second, and the carried values. Groups in which the two have equally many may come as one, which has no minimum.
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
	all := append([]Carried{{Of: [2]*plan.Expr{plan.Int(1), plan.Int(-1)}, By: plan.OpSum}}, carried...)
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
		if key := slices.Index(keys[:exact], v.Of); key >= 0 && v.By != plan.OpSum {
			b.totals[i] = b.keys[key]
		}
	}
	if b = b.grouped(); len(floats) > 0 {
		b = b.collapsed().grouped()
		values := slices.Clone(b.keys[exact:])
		b.keys = b.keys[:exact:exact]
		for i, value := range values {
			b = b.clustered(value, b.totals[1+len(carried)+i])
		}
		b = b.grouped()
	}
	return b.node, b.totals[0], b.totals[1 : 1+len(carried)]
}

// grouped makes one row of those with the same keys. A total that is one of the keys needs no aggregate.
func (b bag) grouped() bag {
	var calls []*plan.Expr
	for i, total := range b.totals {
		if !slices.Contains(b.keys, total) {
			calls = append(calls, plan.Must(b.by[i], total))
		}
	}
	node, keys, results := compose.Group(b.node, b.keys, calls...)
	totals := make([]*plan.Expr, len(b.totals))
	for i, total := range b.totals {
		if key := slices.Index(b.keys, total); key >= 0 {
			totals[i] = keys[key]
		} else {
			totals[i], results = results[0], results[1:]
		}
	}
	return bag{node, keys, totals, b.by}
}

// collapsed gives the same keys to all groups that have cancelled, so that only the others need be sorted.
func (b bag) collapsed() bag {
	left := plan.Must(plan.OpNe, b.totals[0], plan.Int(0))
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

// clustered adds keys that stand for a float. Its slack makes it a range, and among the rows that agree on the keys so far, those
// whose ranges overlap get the same. Rounding would not do, since two floats can lie either side of a border however close they are.
func (b bag) clustered(value, slack *plan.Expr) bag {
	b.keys = append(b.keys, plan.Must(plan.OpIsNull, value))
	low, high := plan.Must(plan.OpSub, value, slack), plus(value, slack)
	greatest := func(of *plan.Expr, frame plan.Frame) *plan.Expr {
		call := plan.Compute("greatest", plan.Must(plan.OpMax, of))
		window := plan.Window{Input: b.node, Partition: slices.Clone(b.keys), Order: compose.Ascending(low), Frame: frame, Calls: []plan.Item{call}}
		b.node = compose.Must(window.Complete(plan.Origin{}))
		return call.Ref()
	}
	reach := greatest(high, plan.Frame{Unit: plan.ByRows, End: plan.Bound{Side: plan.Preceding, Offset: plan.Int(1)}})
	start := greatest(compose.When(plan.Must(plan.OpGt, low, reach), low), plan.Frame{Unit: plan.ByRange, End: plan.Bound{Side: plan.Current}})
	b.keys = append(b.keys, start)
	return b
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
