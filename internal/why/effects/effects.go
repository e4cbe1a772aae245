// Package effects counts the rows that a repair adds and removes. It compares the repaired query's result with the
// original's in the engine, and counts duplicates.
package effects

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Effects is what one run of a repair shows.
type Effects struct {
	Matches        int64 // rows of the repaired result that match the pattern
	Added, Removed int64
}

// Side is a plan to compare, with the pattern's condition on it. A row that matches never equals one that does not,
// however close their floats are.
type Side struct {
	Root  plan.Node
	Match *plan.Expr
	// Held, if set, gives the rows of Root without running it.
	Held plan.Node
}

// Measure finds the effects of a repair, by running it and the original in one query.
func Measure(ctx context.Context, session *lazy.Session, repaired, original Side) (e Effects, err error) {
	defer compose.Recover(&err)
	zero := plan.Int(0)
	groups, net, matched := difference(repaired, original, plan.Must(plan.OpCase, repaired.Match, plan.Int(1), zero), plan.OpSum)
	added, removed := plan.Must("greatest", net, zero), plan.Must("greatest", plan.Must(plan.OpNegate, net), zero)
	sums := compose.Named("total", plan.Must(plan.OpSum, matched), plan.Must(plan.OpSum, added), plan.Must(plan.OpSum, removed))
	totals := compose.Must(session.Totals(ctx, groups, sums...))
	for i, total := range []*int64{&e.Matches, &e.Added, &e.Removed} {
		*total, _ = totals[i].(int64) // the sum of no rows is NULL
	}
	return e, nil
}

// Minus returns the rows of a that are left when each row of b takes one equal row away.
func Minus(origin plan.Origin, a, b Side) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	columns := plan.Visible(a.Root.Columns())
	groups, net, row := difference(a, b, plan.Tuple(plan.Refs(columns)...), plan.OpMin)
	copies := compose.Must(plan.NewExplode(plan.Origin{}, groups, plan.Must(plan.OpRange, net), "", "copy", false))
	items := make([]plan.Item, len(columns))
	for i, c := range columns {
		items[i] = plan.Compute(c.Name, plan.Part(row, i))
	}
	return plan.NewProject(origin, copies, items)
}

// difference groups the rows of both plans by their values. For each group it gives how many more rows a has than b, and
// an aggregate of an expression over a's rows.
func difference(a, b Side, over *plan.Expr, aggregate plan.Op) (groups plan.Node, net, total *plan.Expr) {
	keys := alike(a.Root, b.Root)
	for i, match := range []*plan.Expr{a.Match, b.Match} {
		keys[i] = append(keys[i], plan.Must(plan.OpCoalesce, match, plan.Bool(false)))
	}
	sides := []plan.Node{cmp.Or(a.Held, a.Root), cmp.Or(b.Held, b.Root)}
	for i, extra := range [][]*plan.Expr{{plan.Int(1), over}, {plan.Int(-1), plan.Literal(nil, over.Type)}} {
		sides[i] = compose.Project(sides[i], compose.Named("value", append(extra, keys[i]...)...)...)
	}
	both := compose.Union(sides...)
	columns := both.Columns()
	calls := []plan.Item{plan.Compute("net", plan.Must(plan.OpSum, columns[0].Ref())), plan.Compute("total", plan.Must(aggregate, columns[1].Ref()))}
	return compose.Must(plan.NewAggregate(plan.Origin{}, both, plan.Keep(columns[2:]...), calls)), calls[0].Ref(), calls[1].Ref()
}

// alike gives, for each plan, the values by which rows are compared. If the two have different columns, then no row of
// one equals a row of the other.
func alike(a, b plan.Node) [2][]*plan.Expr {
	var keys [2][]*plan.Expr
	sides := [2][]plan.Column{plan.Visible(a.Columns()), plan.Visible(b.Columns())}
	for _, c := range sides[0] {
		i := slices.IndexFunc(sides[1], func(other plan.Column) bool { return strings.EqualFold(c.Name, other.Name) })
		if i < 0 {
			break
		}
		common, ok := types.Common(c.Type, sides[1][i].Type)
		if !ok {
			break
		}
		for side, column := range []plan.Column{c, sides[1][i]} {
			value, _ := plan.Cast(column.Ref(), common) // every type casts to a common one
			if sumsFloats(a) || sumsFloats(b) {
				value = coarse(value)
			}
			keys[side] = append(keys[side], value)
		}
	}
	if len(keys[0]) == len(sides[0]) && len(keys[1]) == len(sides[1]) {
		return keys
	}
	own := plan.Tuple(plan.Refs(sides[0])...)
	return [2][]*plan.Expr{{own}, {plan.Literal(nil, own.Type)}}
}

// sumsFloats reports whether a result can differ in its last digits from run to run.
func sumsFloats(root plan.Node) bool {
	return plan.HasExpr(root, func(e *plan.Expr) bool {
		return plan.IsAggregate(e) && e.Op != plan.OpMin && e.Op != plan.OpMax && e.Type.Kind == types.KindFloat && e.Args[0].Type.Kind == types.KindFloat
	})
}

// steps is how many ranges coarse divides each factor of e into. Floats in one range agree in about 11 digits.
const steps = 1e11

// coarse replaces each float in a value by the number of the narrow range that it lies in, so that sums which differ only by
// the order of addition compare equal. The ranges are on a logarithmic scale, and shifted so that no round number lies on a
// border.
func coarse(e *plan.Expr) *plan.Expr {
	switch e.Type.Kind {
	case types.KindFloat:
		logarithm := plan.Must("ln", plan.Must("nullif", plan.Must("abs", e), plan.Int(0)))
		scaled := plan.Must(plan.OpAdd, plan.Must(plan.OpMul, logarithm, plan.Literal(steps, types.Float)), plan.Literal(0.382, types.Float))
		return plan.Tuple(plan.Must("sign", e), plan.Must("floor", scaled))
	case types.KindList:
		return compose.Each("list_transform", e, coarse)
	case types.KindStruct:
		fields := []*plan.Expr{plan.Must(plan.OpIsNull, e)}
		for i := range e.Type.Fields {
			fields = append(fields, coarse(plan.Part(e, i)))
		}
		return plan.Tuple(fields...)
	default:
		return e
	}
}
