package plan

// This file settles the order in which an aggregation's calls read their rows, where that changes their results. It is that of
// a call's ORDER BY, then that of the input if it was sorted or keeps the order of its sources, and then that of the values.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// orderless lists built-in aggregates without an entry, whose results do not depend on the order of their rows.
var orderless = []string{
	"bit_and", "bit_or", "bit_xor", "bitstring_agg", "favg", "fsum", "kahan_sum", "sumkahan", "histogram", "histogram_exact", "kurtosis",
	"kurtosis_pop", "skewness", "mad", "sem", "regr_avgx", "regr_avgy", "regr_intercept", "regr_r2", "regr_slope", "regr_sxx", "regr_sxy", "regr_syy",
}

// needsOrder reports whether a call must be told the order of its rows. A list without an order of its own ascends.
func (e *Expr) needsOrder() bool {
	if f := Lookup(e.Name); f != nil && f.Is.Any(AnyOrder) || slices.Contains(orderless, e.Name) {
		return false
	}
	open := func(arg *Expr) bool { // rows that the call's own keys leave tied can differ in it
		return len(arg.Reads()) > 0 && !slices.ContainsFunc(e.Clauses().Order, func(key SortKey) bool { return key.Expr.Key() == arg.Key() })
	}
	return e.FollowsRows() && (e.Op != OpList || e.Ordered()) && slices.ContainsFunc(e.Operands(), open)
}

// AsTheyCome makes the calls that a user wrote follow the order of their input. With lists set, so does a list without an order
// of its own.
func AsTheyCome(calls []Item, lists bool) []Item {
	calls = slices.Clone(calls)
	for i, call := range calls {
		if e := call.Expr; !e.Distinct && (e.needsOrder() || lists && e.Op == OpList && !e.Ordered()) {
			c := e.Clauses()
			c.AsTheyCome = true
			calls[i].Expr = e.WithClauses(c)
		}
	}
	return calls
}

// Follows reports whether any of the calls follows the order of its input.
func Follows(calls []Item) bool {
	return slices.ContainsFunc(calls, func(call Item) bool { return call.Expr.Clauses().AsTheyCome })
}

// FollowsSources reports whether some call follows the order of the sources.
func (n *Aggregate) FollowsSources() bool { return Follows(n.Calls) && InSourceOrder(n.Input) }

// Ties lists the keys for rows that the input's order does not tell apart. All the calls share them, so first(a) and first(b)
// come from one row.
func (n *Aggregate) Ties() (keys []SortKey) {
	if n.FollowsSources() {
		return nil
	}
	for _, call := range n.Calls {
		if call.Expr.Clauses().AsTheyCome {
			keys = append(keys, byOperands(call.Expr)...)
		}
	}
	return keys
}

func byOperands(call *Expr) []SortKey {
	return lists.Map(call.Operands(), func(arg *Expr) SortKey { return SortKey{Expr: arg} })
}

// Settled returns a call whose own keys leave nothing open, given those that stand for the order of its input. A call over
// distinct values has no such order, and takes them in ascending order.
func (e *Expr) Settled(input []SortKey) *Expr {
	c := e.Clauses()
	if e.Distinct && e.needsOrder() {
		input = byOperands(e)
	} else if !c.AsTheyCome {
		return e
	}
	seen := map[string]bool{}
	c.AsTheyCome, c.Order = false, slices.DeleteFunc(slices.Concat(c.Order, input), func(key SortKey) bool {
		repeated := seen[key.Expr.Key()]
		seen[key.Expr.Key()] = true
		return repeated || !Varies(key.Expr)
	})
	return e.WithClauses(c)
}
