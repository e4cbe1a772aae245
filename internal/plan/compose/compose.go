// Package compose builds the plans that no user wrote, which are those of the analyses. Its callers expect their arguments
// to fit, so it panics where package plan would return an error; Recover turns that panic back into the error. Read compose.go first.
package compose

import (
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// failure carries an error up through a rewrite, which is long and has nothing to undo.
type failure struct{ error }

// Check panics with an error, unless it is nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must returns the value, after a Check of the error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Recover, when deferred, stores the error of a failed Check. Any other panic goes on.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		panic(r)
	}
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
	return Must(plan.NewProject(plan.Origin{}, input, items))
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

// Named makes a new column of each expression, and gives them all one name.
func Named(name string, exprs ...*plan.Expr) []plan.Item {
	return lists.Map(exprs, func(e *plan.Expr) plan.Item { return plan.Compute(name, e) })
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
	return Must(plan.NewFilter(plan.Origin{}, input, condition))
}

// Join joins two inputs.
func Join(t plan.JoinType, left, right plan.Node, conditions ...*plan.Expr) plan.Node {
	return Must(plan.NewJoin(plan.Origin{}, plan.Join{Type: t, Left: left, Right: right, Conditions: conditions}))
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
	n = Must(plan.NewAggregate(plan.Origin{}, input, items[:len(keys)], items[len(keys):]))
	refs := plan.Refs(n.Columns())
	return n, slices.Clip(refs[:len(keys)]), refs[len(keys) : len(keys)+len(calls)]
}

// Union gives the rows of all the inputs.
func Union(inputs ...plan.Node) plan.Node {
	if len(inputs) == 1 {
		return inputs[0]
	}
	return Must(plan.NewUnion(plan.Origin{}, inputs...))
}

// Explode repeats a row for each member of a list, and also returns the member.
func Explode(input plan.Node, list *plan.Expr, outer bool) (plan.Node, *plan.Expr) {
	n := Must(plan.NewExplode(plan.Origin{}, input, list, "member", "member", outer))
	return n, n.Member.Ref()
}

// Sort orders the rows, if there are keys.
func Sort(input plan.Node, keys ...plan.SortKey) plan.Node {
	if len(keys) == 0 {
		return input
	}
	return Must(plan.NewSort(plan.Origin{}, input, keys))
}

// Ascending gives the keys that sort by each expression in turn.
func Ascending(exprs ...*plan.Expr) []plan.SortKey {
	return lists.Map(exprs, func(e *plan.Expr) plan.SortKey { return plan.SortKey{Expr: e} })
}

// Limit cuts the rows.
func Limit(input plan.Node, count, offset int64) plan.Node {
	return Must(plan.NewLimit(plan.Origin{}, input, count, offset))
}

// Alias gives the expressions as the given columns.
func Alias(input plan.Node, columns []plan.Column, exprs []*plan.Expr) plan.Node {
	items := make([]plan.Item, len(columns))
	for i, c := range columns {
		items[i] = plan.Item{Column: c, Expr: exprs[i]}
	}
	return Project(input, items...)
}
