// Package witness finds where a query loses the rows that a repair needs. It serves the display of a why-not report.
//
// Read case.go first, then witness.go and backtrace.go. A row that an operator of the repaired query gives is compatible if it
// could be part of the missing answer: it fits the pattern as traced back to there, passes the later filters and has
// partners in the later joins. The operator as written is run over the same input, and its compatible rows are compared
// with those of the repaired one.
package witness

import (
	"cmp"
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Loss compares one operator as repaired and as written.
type Loss struct {
	Compatible int64 // rows that the repaired operator gives
	Lost       int64 // those of them that the written one does not give
	Extra      int64 // compatible rows that only the written one gives
}

// Losses measures the changed operators of several cases in one query, and gives for each case the losses by ID. An
// operator is left out if its change regroups the query, so that it has no counterpart to be compared with, or if the query is
// so large that it has stages.
func Losses(ctx context.Context, cases []*Case) ([]map[int]Loss, error) {
	type place struct{ index, operator int }
	var places []place
	var counts []plan.Node
	losses := make([]map[int]Loss, len(cases))
	for i, c := range cases {
		losses[i] = map[int]Loss{}
		for _, op := range plan.NewGraph(c.Root).Operators() {
			if count := c.count(ctx, op); count != nil {
				places, counts = append(places, place{i, op.ID}), append(counts, count)
			}
		}
	}
	if len(counts) == 0 {
		return losses, ctx.Err()
	}
	results, err := cases[0].Original.Session().Together(ctx, counts)
	if err != nil {
		return nil, err
	}
	for i, at := range places {
		var loss Loss
		for j, total := range []*int64{&loss.Compatible, &loss.Lost, &loss.Extra} {
			*total, _ = results[i][0][j].(int64) // the sum of no rows is NULL
		}
		losses[at.index][at.operator] = loss
	}
	return losses, nil
}

// count gives a plan of one row, the fields of a Loss, for a changed operator.
func (c *Case) count(ctx context.Context, op plan.Operator) plan.Node {
	if c.Goal != Missing || c.Pattern == nil || c.Without[op.ID] == nil || len(plan.Stages(c.Root)) > 0 {
		return nil
	}
	repaired, err := c.Repaired.Plan(ctx)
	if err != nil {
		return nil
	}
	written, err := c.Without[op.ID].Plan(ctx) // it can be ill typed without its own change
	if err != nil {
		return nil
	}
	sameKind := func(a, b plan.Operator) bool { return a.Kind == b.Kind }
	if c.Reshapes && !slices.EqualFunc(plan.NewGraph(repaired).Operators(), plan.NewGraph(written).Operators(), sameKind) {
		return nil
	}
	if op.Kind == "Distinct" || op.Kind == "Where" && len(c.counterparts(op, repaired)) == 0 {
		repaired = keepingAll(written, c.counterparts(op, written))
	}
	question, err := c.Pattern.Compile(repaired.Columns())
	if err != nil {
		return nil
	}
	after, before := c.counterparts(op, repaired), c.counterparts(op, written)
	if len(after) != len(before) || len(after) == 0 {
		return nil
	}
	needs := map[plan.Node]need{}
	backtrace(repaired, need{}.with(question.Condition), func(n plan.Node, wanted need) { needs[n] = wanted })
	return compare(after, before, needs)
}

// keepingAll lets every row through a filter. That stands in for a repair which takes the filter out, as that of a DISTINCT ON or
// of a whole QUALIFY does.
func keepingAll(root plan.Node, uses []plan.Node) plan.Node {
	return compose.Must(plan.Replace(root, func(n plan.Node) (plan.Node, error) {
		if len(uses) == 0 || n.Origin() != uses[0].Origin() || !plan.Is[*plan.Filter](n) {
			return n, nil
		}
		return plan.NewFilter(n.Origin(), n.Inputs()[0], plan.Bool(true))
	}))
}

// counterparts finds the top node of each use of an operator in an edited plan. Edits move text, so the operator is known
// by its rank among those of its kind in its call.
func (c *Case) counterparts(op plan.Operator, root plan.Node) []plan.Node {
	siblings := func(root plan.Node) []plan.Operator {
		all := slices.DeleteFunc(slices.Clone(plan.NewGraph(root).Operators()), func(other plan.Operator) bool {
			call, ok := other.Call.(*lazy.Frame)
			return !ok || other.Kind != op.Kind || !call.SameCall(op.Call.(*lazy.Frame))
		})
		slices.SortStableFunc(all, func(a, b plan.Operator) int { return cmp.Or(a.Span.Arg-b.Span.Arg, a.Span.Start-b.Span.Start) })
		return all
	}
	were, are := siblings(c.Root), siblings(root)
	if len(were) != len(are) {
		return nil
	}
	origin := are[slices.IndexFunc(were, func(other plan.Operator) bool { return other.ID == op.ID })].Origin
	var tops []plan.Node
	var visit func(plan.Node)
	visit = func(n plan.Node) {
		if n.Origin() == origin {
			tops = append(tops, n)
			return
		}
		for _, input := range n.Inputs() {
			visit(input)
		}
	}
	visit(root)
	return tops
}

// compare counts, as bags, the compatible rows of a repaired operator and of the same operator as written, given the node of
// each use. It gives nil if a need cannot be put to the latter.
//
// All uses give the same rows, and a row counts once however many of them need it. So rows are grouped by all that any use reads,
// and a group has as many as the use that needs the most of it.
func compare(repaired, written []plan.Node, needs map[plan.Node]need) plan.Node {
	var read need
	for _, use := range repaired {
		if len(use.Columns()) != len(repaired[0].Columns()) {
			return nil
		}
		for _, e := range slices.Concat(needs[use].values, deciding(use)) {
			if e = rewrite(e, byPosition(use.Columns(), repaired[0].Columns())); e != nil && holds(repaired[0], e) && !summed(use, e.Type) {
				read = read.reading(e)
			}
		}
	}
	var sides []plan.Node
	for i, use := range repaired {
		renamed := namesakes(use, written[i])
		other, whole := needs[use].restate(renamed, written[i])
		if !whole {
			return nil
		}
		var values [2][]*plan.Expr
		for side := range values { // each side of each use is counted in a column of its own
			values[side] = slices.Repeat([]*plan.Expr{plan.Int(0)}, 2*len(repaired))
			values[side][side*len(repaired)+i] = plan.Int(1)
		}
		for _, e := range read.values {
			e = compose.Substitute(e, byPosition(repaired[0].Columns(), use.Columns()))
			if twin := rewrite(e, renamed); twin != nil && holds(written[i], twin) {
				if common, ok := types.Common(e.Type, twin.Type); ok {
					values[0], values[1] = append(values[0], compose.Cast(e, common)), append(values[1], compose.Cast(twin, common))
				}
			}
		}
		sides = append(sides, compose.Select(needs[use].narrow(use), values[0]...), compose.Select(other.narrow(written[i]), values[1]...))
	}
	all := compose.Union(sides...)
	refs := plan.Refs(all.Columns())
	calls := lists.Map(refs[:len(sides)], func(count *plan.Expr) *plan.Expr { return plan.Must(plan.OpSum, count) })
	groups, _, sums := compose.Group(all, refs[len(sides):], calls...)
	after, before := plan.Must("greatest", sums[:len(repaired)]...), plan.Must("greatest", sums[len(repaired):]...)
	surplus := func(a, b *plan.Expr) *plan.Expr {
		return plan.Must(plan.OpSum, plan.Must("greatest", plan.Must(plan.OpSub, a, b), plan.Int(0)))
	}
	totals, _, _ := compose.Group(groups, nil, plan.Must(plan.OpSum, after), surplus(after, before), surplus(before, after))
	return totals
}

// namesakes pairs the columns of two nodes by alias and name, and then the rest by name, since a swap takes a column's alias away.
func namesakes(from, to plan.Node) map[plan.ID]*plan.Expr {
	pairs, free := map[plan.ID]*plan.Expr{}, slices.Clone(to.Columns())
	for _, anyAlias := range []bool{false, true} {
		for _, c := range from.Columns() {
			i := slices.IndexFunc(free, func(d plan.Column) bool { return c.Name == d.Name && (anyAlias || c.Table == d.Table) })
			if i >= 0 && pairs[c.ID] == nil {
				pairs[c.ID] = free[i].Ref()
				free = slices.Delete(free, i, i+1)
			}
		}
	}
	return pairs
}

// summed reports whether a value of a node may hold a sum of floats, whose last digits can differ from one run to the next.
func summed(n plan.Node, t *types.Type) bool {
	return (t.Kind == types.KindFloat || t.Nested()) &&
		plan.HasExpr(n, func(e *plan.Expr) bool { return plan.IsAggregate(e) && e.Type.Kind == types.KindFloat })
}
