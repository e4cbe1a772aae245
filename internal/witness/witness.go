// Package witness finds where a query loses the rows that a repair needs. It serves the display of a why-not report.
//
// Read witness.go first, then backtrace.go. A row that an operator of the repaired query gives is compatible if it
// could be part of the missing answer: it fits the pattern as traced back to there, passes the later filters and has
// partners in the later joins. The operator as written is run over the same input, and its compatible rows are compared
// with those of the repaired one.
package witness

import (
	"cmp"
	"context"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lazy"
	"github.com/wherefore-kernel/wherefore/internal/pattern"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/provenance/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Case is what a repair was made from. That of a whole report has no Repaired and no Without.
type Case struct {
	Original, Repaired *lazy.Frame
	Root               plan.Node // of the original, when it was explained
	Missing            *pattern.Tree
	// Without has, by the ID of each changed operator, the repaired query with that one as it was written.
	Without map[int]*lazy.Frame
}

// File holds a Case. A public type embeds it through an unexported alias, which adds nothing to that type's API.
type File struct{ held *Case }

func (f File) witnessCase() *Case { return f.held }

// Hold files a case.
func Hold(c *Case) File { return File{c} }

// Of returns the case of a value that embeds a File, or nil.
func Of(v interface{ witnessCase() *Case }) *Case { return v.witnessCase() }

// Loss compares one operator as repaired and as written.
type Loss struct {
	Compatible int64 // rows that the repaired operator gives
	Lost       int64 // those of them that the written one does not give
	Extra      int64 // compatible rows that only the written one gives
}

// Losses measures the changed operators of several cases in one query, and gives for each case the losses by ID. An
// operator is left out if its change regroups the query, so that it has no counterpart to be compared with.
func Losses(ctx context.Context, cases []*Case) ([]map[int]Loss, error) {
	type place struct{ index, operator int }
	var places []place
	var counts []plan.Node
	losses := make([]map[int]Loss, len(cases))
	for i, c := range cases {
		losses[i] = map[int]Loss{}
		for _, op := range plan.NewGraph(c.Root).Operators() {
			for _, count := range c.counts(ctx, op) {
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
		loss := losses[at.index][at.operator]
		for j, total := range []*int64{&loss.Compatible, &loss.Lost, &loss.Extra} {
			n, _ := results[i][0][j].(int64) // the sum of no rows is NULL
			*total += n
		}
		losses[at.index][at.operator] = loss
	}
	return losses, nil
}

// counts gives a plan of one row, the fields of a Loss, for each use of a changed operator.
func (c *Case) counts(ctx context.Context, op plan.Operator) []plan.Node {
	if c.Without[op.ID] == nil {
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
	question, err := c.Missing.Compile(repaired.Columns())
	if err != nil {
		return nil
	}
	after, before := c.counterparts(op, repaired), c.counterparts(op, written)
	if len(after) != len(before) {
		return nil
	}
	needs := map[plan.Node]need{}
	backtrace(repaired, need{}.with(question.Condition), func(n plan.Node, wanted need) { needs[n] = wanted })
	var counts []plan.Node
	for i, n := range after {
		count := compare(n, before[i], needs[n])
		if count == nil {
			return nil
		}
		counts = append(counts, count)
	}
	return counts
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

// compare counts, as bags, the compatible rows of a repaired node and of the same node as written. It gives nil if the
// need cannot be put to the latter.
func compare(repaired, written plan.Node, wanted need) plan.Node {
	renamed := namesakes(repaired, written)
	other, whole := wanted.restate(renamed, written)
	if !whole {
		return nil
	}
	values := [2][]*plan.Expr{{plan.Int(1), plan.Int(1)}, {plan.Int(0), plan.Int(-1)}}
	for _, e := range slices.Concat(wanted.values, deciding(repaired)) {
		twin := rewrite(e, renamed)
		if !holds(repaired, e) || twin == nil || !holds(written, twin) || summed(repaired, e.Type) {
			continue
		}
		if common, ok := types.Common(e.Type, twin.Type); ok {
			values[0], values[1] = append(values[0], compose.Cast(e, common)), append(values[1], compose.Cast(twin, common))
		}
	}
	both := compose.Union(compose.Select(wanted.narrow(repaired), values[0]...), compose.Select(other.narrow(written), values[1]...))
	refs := compose.Refs(both.Columns())
	groups, _, sums := compose.Group(both, refs[2:], plan.Must(plan.OpSum, refs[0]), plan.Must(plan.OpSum, refs[1]))
	surplus := func(net *plan.Expr) *plan.Expr { return plan.Must(plan.OpSum, plan.Must("greatest", net, plan.Int(0))) }
	totals, _, _ := compose.Group(groups, nil, plan.Must(plan.OpSum, sums[0]), surplus(sums[1]), surplus(plan.Must(plan.OpNegate, sums[1])))
	return totals
}

// namesakes pairs the columns of two nodes by alias and name.
func namesakes(from, to plan.Node) map[plan.ID]*plan.Expr {
	pairs, free := map[plan.ID]*plan.Expr{}, slices.Clone(to.Columns())
	for _, c := range from.Columns() {
		if i := slices.IndexFunc(free, func(d plan.Column) bool { return c.Name == d.Name && c.Table == d.Table }); i >= 0 {
			pairs[c.ID] = free[i].Ref()
			free = slices.Delete(free, i, i+1)
		}
	}
	return pairs
}

// summed reports whether a value of a node may hold a sum of floats, whose last digits differ from one run to the next.
func summed(n plan.Node, t *types.Type) bool {
	if t.Kind != types.KindFloat && !t.Nested() {
		return false
	}
	for node := range plan.Nodes(n) {
		if slices.ContainsFunc(node.Exprs(), func(e *plan.Expr) bool { return plan.IsAggregate(e) && e.Type.Kind == types.KindFloat }) {
			return true
		}
	}
	return false
}
