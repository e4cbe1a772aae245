package bind

// This file plans an aggregation with grouping sets, which is what ROLLUP and CUBE stand for.
//
// Each row is repeated with the code of each set, and then grouped by the code and by the keys, of which those outside the set
// are NULL. So the input is read once. A code has a bit for each key that its set lacks, and the set's number above those.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Limits on grouping sets, under which a code fits an integer.
const (
	MaxSets    = 1<<16 - 1
	maxSetKeys = 47
)

func isGrouping(call plan.Item) bool { return call.Expr.Op == plan.OpGrouping }

// rollup returns a node with the columns of the keys and the calls.
func (g *Grouping) rollup(origin plan.Origin, input plan.Node, sets [][]int) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	if len(g.Keys) > maxSetKeys {
		return nil, fmt.Errorf("grouping sets can have at most %d keys in all", maxSetKeys)
	}
	r := &rollup{origin: origin, node: input, keys: slices.Clone(g.Keys), calls: slices.DeleteFunc(slices.Clone(g.Calls), isGrouping)}
	columns := lists.Map(slices.Concat(r.keys, r.calls), func(item plan.Item) plan.Column { return item.Column })
	zeros := lists.Map(r.calls, func(call plan.Item) bool { return call.Expr.Function().Is.Any(plan.Counts) })
	var empty []any
	for i, set := range sets {
		code := int64(i+1)<<len(r.keys) - 1
		for _, key := range set {
			code &^= 1 << key
		}
		if r.codes = append(r.codes, code); len(set) == 0 {
			empty = append(empty, code)
		}
	}
	code, values := r.group(r.reduce())
	if len(empty) > 0 { // the empty set has its group even for no input
		totals, own := compose.Scan(&source.Rows{Columns: []types.Field{{Name: "set", Type: types.Int}}, Values: lists.Map(empty, func(code any) []any { return []any{code} })})
		r.node = compose.Join(plan.Full, r.node, totals, plan.Must(plan.OpEq, code, own[0].Ref()))
		code = plan.Must(plan.OpCoalesce, code, own[0].Ref())
		for i, zero := range zeros {
			if at := len(r.keys) + i; zero {
				values[at] = plan.Must(plan.OpCoalesce, values[at], plan.Int(0))
			}
		}
	}
	for _, call := range g.Calls {
		if isGrouping(call) {
			columns, values = append(columns, call.Column), append(values, compose.Must(g.absent(call.Expr, code)))
		}
	}
	return compose.Alias(r.node, columns, values), nil
}

// absent computes GROUPING, which has a bit for each of its arguments that the row's set lacks. The last has the lowest.
func (g *Grouping) absent(grouping, code *plan.Expr) (*plan.Expr, error) {
	bits := plan.Int(0)
	for i, arg := range grouping.Args {
		key := g.KeyOf(arg)
		if key < 0 {
			return nil, syntax.Errorf(arg.Span, "GROUPING takes only grouping keys, which %s is not", arg.Describe())
		}
		bits = plan.Must(plan.OpAdd, bits, compose.If(has(code, key), plan.Int(0), plan.Int(1<<(len(grouping.Args)-1-i))))
	}
	return bits, nil
}

// has tests whether the set with a code has a key.
func has(code *plan.Expr, key int) *plan.Expr {
	return plan.Must(plan.OpEq, plan.Must(plan.OpBitAnd, code, plan.Int(1<<key)), plan.Int(0))
}

// rollup is an aggregation with grouping sets while it is planned. Its keys and calls read the columns of its node.
type rollup struct {
	origin      plan.Origin
	node        plan.Node
	keys, calls []plan.Item
	codes       []any
}

// reduce first groups by all the keys, if every call has partial results, so that only those groups are repeated. It returns
// the value of each call, as an expression over aggregates.
//
// A mean of decimals is left whole, since a quotient of floats would be rounded twice.
func (r *rollup) reduce() []*plan.Expr {
	calls := plan.Exprs(r.calls)
	partials, merge := plan.Decompose(calls)
	if merge == nil || len(r.keys) == 0 || slices.ContainsFunc(calls, func(call *plan.Expr) bool {
		return call.Op == plan.OpAvg && call.Args[0].Type.Kind == types.KindDecimal
	}) {
		return calls
	}
	keys, parts := lists.Map(r.keys, fresh), compose.Named("partial", partials...)
	r.node = compose.Must(plan.NewAggregate(r.origin, r.node, keys, parts))
	for i, key := range keys {
		r.keys[i] = plan.Item{Column: key.Column, Expr: key.Ref()}
	}
	return merge(lists.Map(parts, plan.Item.Ref))
}

// group aggregates for each set. It returns the code, and the values of the keys and then the calls.
func (r *rollup) group(results []*plan.Expr) (code *plan.Expr, values []*plan.Expr) {
	exploded, member := compose.Explode(r.node, plan.Literal(r.codes, types.ListOf(types.Int)), false)
	keys := lists.Map(r.keys, fresh)
	for i, key := range keys {
		if slices.ContainsFunc(r.codes, func(code any) bool { return code.(int64)&(1<<i) != 0 }) {
			keys[i].Expr = plan.If(has(member, i), key.Expr).At(key.Expr.Span)
		}
		values = append(values, key.Ref())
	}
	var calls []plan.Item
	for _, result := range results {
		values = append(values, compose.Must(result.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
			if !plan.IsAggregate(part) {
				return nil, nil
			}
			calls = append(calls, plan.Compute(string(part.Op), part))
			return calls[len(calls)-1].Ref(), nil
		})))
	}
	set := plan.Compute("set", member)
	r.node = compose.Must(plan.NewAggregate(r.origin, exploded, append(keys, set), calls))
	return set.Ref(), values
}

// fresh returns an item that makes another column of the same name.
func fresh(item plan.Item) plan.Item {
	item.ID = plan.NewColumn(item.Name, item.Type).ID
	return item
}
