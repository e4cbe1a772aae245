// Package compose builds the plans that nobody wrote: those that capture and evaluate provenance. Its callers know
// their arguments to fit, so it panics where package plan would return an error. Read compose.go first.
package compose

import (
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic("compose: " + err.Error())
	}
	return value
}

// Scan reads a source, and also returns its columns.
func Scan(from source.Source) (plan.Node, []plan.Column) {
	n := plan.NewScan(plan.Origin{}, from)
	return n, n.Columns()
}

// Project computes items. Where there are none it gives one constant column, since a node needs one.
func Project(input plan.Node, items ...plan.Item) plan.Node {
	if len(items) == 0 {
		items = []plan.Item{plan.Compute("row", plan.Bool(true))}
	}
	return must(plan.NewProject(plan.Origin{}, input, items))
}

// Select gives the expressions as columns named by their position, which is how kept results are named.
func Select(input plan.Node, exprs ...*plan.Expr) plan.Node {
	return Project(input, Items(exprs...)...)
}

// Name is the name of a kept result's i-th column.
func Name(i int) string { return "c" + strconv.Itoa(i) }

// Items makes a new column of each expression.
func Items(exprs ...*plan.Expr) []plan.Item {
	items := make([]plan.Item, len(exprs))
	for i, e := range exprs {
		items[i] = plan.Compute(Name(i), e)
	}
	return items
}

// Refs returns the expressions that read the columns.
func Refs(columns []plan.Column) []*plan.Expr {
	refs := make([]*plan.Expr, len(columns))
	for i, c := range columns {
		refs[i] = c.Ref()
	}
	return refs
}

// Extend adds columns to those of the input.
func Extend(input plan.Node, items ...plan.Item) plan.Node {
	if len(items) == 0 {
		return input
	}
	return Project(input, append(plan.Keep(input.Columns()...), items...)...)
}

// Filter keeps the rows that meet all the conditions.
func Filter(input plan.Node, conditions ...*plan.Expr) plan.Node {
	condition := plan.And(conditions...)
	if condition.Is(true) {
		return input
	}
	return must(plan.NewFilter(plan.Origin{}, input, condition))
}

// Join joins two inputs.
func Join(t plan.JoinType, left, right plan.Node, conditions ...*plan.Expr) plan.Node {
	return must(plan.NewJoin(plan.Origin{}, plan.Join{Type: t, Left: left, Right: right, Conditions: conditions}))
}

// Same gives the conditions under which two keys are the same, NULL being a value.
func Same(a, b []*plan.Expr) []*plan.Expr {
	conditions := make([]*plan.Expr, len(a))
	for i := range a {
		conditions[i] = plan.Must(plan.OpSame, a[i], b[i])
	}
	return conditions
}

// Group aggregates, and also returns the expressions that read its keys and its calls.
func Group(input plan.Node, keys []*plan.Expr, calls ...*plan.Expr) (n plan.Node, keyRefs, callRefs []*plan.Expr) {
	all := slices.Concat(keys, calls)
	if len(all) == 0 {
		all = append(all, plan.Must(plan.OpCountRows))
	}
	items := Items(all...)
	n = must(plan.NewAggregate(plan.Origin{}, input, items[:len(keys)], items[len(keys):]))
	refs := Refs(n.Columns())
	return n, slices.Clip(refs[:len(keys)]), refs[len(keys) : len(keys)+len(calls)]
}

// Union gives the rows of all the inputs.
func Union(inputs ...plan.Node) plan.Node {
	if len(inputs) == 1 {
		return inputs[0]
	}
	return must(plan.NewUnion(plan.Origin{}, inputs...))
}

// Explode repeats a row for each member of a list, and also returns the member.
func Explode(input plan.Node, list *plan.Expr, outer bool) (plan.Node, *plan.Expr) {
	n := must(plan.NewExplode(plan.Origin{}, input, list, "member", "member", outer))
	return n, n.Member.Ref()
}

// Sort orders the rows, if there are keys.
func Sort(input plan.Node, keys ...plan.SortKey) plan.Node {
	if len(keys) == 0 {
		return input
	}
	return must(plan.NewSort(plan.Origin{}, input, keys))
}

// Ascending gives the keys that sort by each expression in turn.
func Ascending(exprs ...*plan.Expr) []plan.SortKey {
	keys := make([]plan.SortKey, len(exprs))
	for i, e := range exprs {
		keys[i].Expr = e
	}
	return keys
}

// Limit cuts the rows.
func Limit(input plan.Node, count, offset int64) plan.Node {
	return must(plan.NewLimit(plan.Origin{}, input, count, offset))
}

// Alias gives the expressions as the given columns.
func Alias(input plan.Node, columns []plan.Column, exprs []*plan.Expr) plan.Node {
	items := make([]plan.Item, len(columns))
	for i, c := range columns {
		items[i] = plan.Item{Column: c, Expr: exprs[i]}
	}
	return Project(input, items...)
}
