package lineage

// This file finds a sum in the result, and its largest terms.

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Sum is a sum that the matching rows are computed from.
type Sum struct {
	Column  string // of the result
	Text    string // of the call, as the user wrote it
	Type    *types.Type
	Terms   int64 // the rows that it adds up
	Largest []Contributor
}

// Contributor is one of the rows that a sum adds up.
type Contributor struct {
	Row   *Term
	Value any
}

// summed is a call of sum, and the rows that it adds up for the matching rows. The last extra value of each is its term.
type summed struct {
	column string
	node   *plan.Aggregate
	call   int
	terms  []share
	way    []edge // from it up to the result
}

// edge leads from a node to one of the nodes that feed it.
type edge struct {
	reader plan.Node
	input  int
}

// through adds an edge to the way of some sums.
func through(sums []*summed, reader plan.Node, input int) []*summed {
	for _, s := range sums {
		s.way = append(s.way, edge{reader, input})
	}
	return sums
}

// mingled reports whether a sum's terms include those of groups that another use of its CTE or model reads, for another column.
func (t *tracer) mingled(sum *summed) bool {
	own := func(u use) bool {
		return slices.ContainsFunc(t.sums, func(s *summed) bool {
			return slices.ContainsFunc(s.way, func(e edge) bool {
				return t.classes[e.reader] == u.reader && (e.input == u.input || u.input == inFrames)
			})
		})
	}
	return slices.ContainsFunc(sum.way, func(e edge) bool {
		c := t.classes[plan.Feeds(e.reader)[e.input]]
		return slices.ContainsFunc(c.received, func(u use) bool { return !own(u) }) &&
			!slices.ContainsFunc(c.received, func(u use) bool { return own(u) && u.count == c.total.count })
	})
}

// value gives the term that a row adds, over the input of the class's own node.
func (s *summed) value(c *class) *plan.Expr {
	call := c.node.(*plan.Aggregate).Calls[s.call].Expr
	if filter := call.Clauses().Filter; filter != nil {
		return plan.If(filter, call.Args[0])
	}
	return call.Args[0]
}

// findSums takes the first column with a sum that the pattern asks about, or else the first of the result. Each branch of a union can
// have its own.
func (t *tracer) findSums(match *plan.Expr) []*summed {
	columns := plan.Visible(t.result.root.Columns())
	for _, c := range slices.Concat(plan.ReadBy(match).Columns(columns), columns) {
		if sums := sumsBehind(t.result.root, plan.SetOf(c), plan.Set{}); len(sums) > 0 {
			for _, s := range sums {
				s.column = c.Name
			}
			return sums
		}
	}
	return nil
}

// computedFrom gives some columns of a node, with those that it computes replaced by what they read. For a union, that is in one input.
func computedFrom(node plan.Node, input int, columns plan.Set) plan.Set {
	if plan.StageOf(node) != nil {
		return inRoot(node, columns)
	}
	if plan.Is[*plan.Union](node) {
		below := plan.Set{}
		for i, c := range node.Columns() {
			if columns[c.ID] {
				below[node.Inputs()[input].Columns()[i].ID] = true
			}
		}
		return below
	}
	below := plan.SetOf(columns.Columns(node.Columns())...)
	computed := below.Items(node.Properties().Computes)
	for _, item := range computed {
		delete(below, item.ID)
	}
	return below.AddReads(plan.Exprs(computed)...)
}

// sumsBehind finds the nearest sums that some columns of a node are computed from. A rollup adds up partial sums, and it takes those.
// Seen has the columns of stages that have been followed.
func sumsBehind(node plan.Node, columns, seen plan.Set) (sums []*summed) {
	if stage := plan.StageOf(node); stage != nil {
		fresh := slices.DeleteFunc(inRoot(node, columns).Columns(stage.Root.Columns()), func(c plan.Column) bool { return seen[c.ID] })
		return through(sumsBehind(stage.Root, plan.SetOf(fresh...), seen.Add(fresh...)), node, 0)
	}
	if len(columns.Columns(node.Columns())) == 0 || plan.Is[*plan.Recursion](node) {
		return nil
	}
	if n, ok := node.(*plan.Aggregate); ok {
		i := slices.IndexFunc(n.Calls, func(call plan.Item) bool {
			return columns[call.ID] && call.Expr.Op == plan.OpSum && !call.Expr.Distinct && call.Expr.Args[0].Type.Numeric()
		})
		if i < 0 {
			return nil
		}
		for _, partial := range plan.Find[*plan.Aggregate](n.Input) {
			if partial.Origin() == n.Origin() {
				return through(sumsBehind(n.Input, plan.ReadBy(n.Calls[i].Expr), seen), n, 0)
			}
		}
		return []*summed{{node: n, call: i}}
	}
	for i, input := range node.Inputs() {
		if sums = append(sums, through(sumsBehind(input, computedFrom(node, i, columns), seen), node, i)...); len(sums) > 0 && !plan.Is[*plan.Union](node) {
			break
		}
	}
	return sums
}

// largest fetches the terms furthest from zero, of the first sum that the matching rows come from.
func (t *tracer) largest() *Sum {
	i := slices.IndexFunc(t.sums, func(sum *summed) bool { return len(sum.terms) == 1 && sum.terms[0].count > 1 && !t.mingled(sum) })
	if i < 0 {
		return nil
	}
	sum := t.sums[i]
	c, s := t.classes[sum.node], sum.terms[0]
	term := s.extra[len(s.extra)-1]
	size := plan.Must(plan.OpNegate, plan.Must("abs", plan.Measure(term)))
	rows := compose.Select(s.rows, slices.Concat([]*plan.Expr{size}, s.ids, []*plan.Expr{term})...)
	found := &Sum{Column: sum.column, Text: cmp.Or(written(sum.node, sum.node.Calls[sum.call].Expr), "the sum"), Type: term.Type, Terms: s.count}
	for _, row := range compose.Must(t.session.First(t.ctx, rows, firstRows)) {
		x := &expansion{tracer: t}
		if value := row[len(row)-1]; value != nil {
			found.Largest = append(found.Largest, Contributor{x.term(c.inputs[0], identityOf(row[1:], s.ids)), value})
		}
		if x.factors > mostFactors {
			return nil
		}
	}
	if len(found.Largest) == 0 {
		return nil
	}
	return found
}

// written gives a call of a node as the user wrote it, or nothing.
func written(node plan.Node, call *plan.Expr) string {
	origin := node.Origin()
	if f, ok := origin.Call.(*lazy.Frame); ok && call.Span.Known() && call.Span.Arg < len(f.Call().Texts) {
		if text := f.Call().Texts[call.Span.Arg]; call.Span.End <= len(text) {
			return wording.Line(text[call.Span.Start:call.Span.End])
		}
	}
	return ""
}
