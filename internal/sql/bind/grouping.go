package bind

// This file splits an expression into the aggregate calls in it, and the rest, which is computed from their results.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Grouping gathers the keys and aggregate calls of one aggregation.
type Grouping struct {
	Keys  []plan.Item
	Calls []plan.Item
	// Sets lists the grouping sets, each as positions in Keys. It is nil where there is just the one that has all the keys.
	Sets [][]int
	// ListsAscend keeps a list without an order of its own from following its rows.
	ListsAscend bool
}

// KeyOf returns the position of the key that an expression equals, or -1.
func (g *Grouping) KeyOf(e *plan.Expr) int {
	return slices.IndexFunc(g.Keys, func(key plan.Item) bool { return key.Expr.Op == e.Op && key.Expr.Key() == e.Key() })
}

// Plan returns the aggregation of an input, which has the columns of the keys and the calls.
func (g *Grouping) Plan(origin plan.Origin, input plan.Node) (plan.Node, error) {
	input, err := g.followInput(input)
	if err != nil {
		return nil, err
	}
	sets := g.Sets
	if sets == nil && !slices.ContainsFunc(g.Calls, isGrouping) {
		return plan.NewAggregate(origin, input, g.Keys, g.Calls)
	}
	if _, err := plan.NewAggregate(origin, input, g.Keys, g.Calls); err != nil {
		return nil, err // no key or call is any more welcome beside grouping sets
	}
	if sets == nil {
		sets = [][]int{nil}
		for i := range g.Keys {
			sets[0] = append(sets[0], i)
		}
	}
	return g.rollup(origin, input, sets)
}

// followInput makes the calls follow the order of the input. A subquery in the input's last filters or in the aggregation will
// become a join, which loses that order. So the rows are then numbered below those, and the calls follow the numbers.
func (g *Grouping) followInput(input plan.Node) (plan.Node, error) {
	exprs, below := plan.Exprs(slices.Concat(g.Keys, g.Calls)), input
	var filters []*plan.Filter
	for filter, ok := below.(*plan.Filter); ok; filter, ok = below.(*plan.Filter) {
		filters, exprs, below = append(filters, filter), append(exprs, filter.Condition), filter.Input
	}
	g.Calls = plan.AsTheyCome(g.Calls, !g.ListsAscend)
	joins := slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return e.Has(plan.IsSubquery) })
	if !joins || !plan.Follows(g.Calls) || !plan.Sorted(below) && !plan.InSourceOrder(below) {
		return input, nil
	}
	node, place := plan.TieBreak(plan.Origin{}, below, plan.ReadBy(plan.Exprs(g.Calls)...).Columns(below.Columns()))
	for i, call := range g.Calls {
		g.Calls[i].Expr = call.Expr.Settled(place)
	}
	for _, filter := range slices.Backward(filters) {
		var err error
		if node, err = plan.NewFilter(filter.Origin(), node, filter.Condition); err != nil {
			return nil, err
		}
	}
	return node, nil
}

// Lift turns an expression over the aggregation's input into one over its output, and adds the calls in it to Calls.
// Outside those calls the expression may read only the keys and the columns that free allows, which may be nil.
func (g *Grouping) Lift(e *plan.Expr, free func(plan.ID) bool) (*plan.Expr, error) {
	reads := e.Reads()
	return e.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
		if plan.IsAggregate(part) {
			for _, arg := range part.Args {
				if i := g.KeyOf(arg); i >= 0 && part.Op == plan.OpGrouping {
					g.echo(i, arg)
				}
			}
			call := plan.Compute(string(part.Op), part)
			g.Calls = append(g.Calls, call)
			return StandIn(call.Column, part.Span), nil
		}
		if !plan.Varies(part) && (g.Sets == nil || !part.Span.Known()) { // a constant key too is NULL in a set that lacks it
			return nil, nil
		}
		if i := g.KeyOf(part); i >= 0 {
			g.echo(i, part)
			return StandIn(g.Keys[i].Column, part.Span), nil
		}
		if part.Op == plan.OpColumn && slices.Contains(reads, part.Column) && (free == nil || !free(part.Column)) {
			return nil, syntax.Errorf(e.Span, "%s is neither a grouping key nor inside an aggregate such as sum or min", part.Describe())
		}
		return nil, nil
	})
}

// echo notes another place that spells a key.
func (g *Grouping) echo(key int, e *plan.Expr) {
	if e.Span.Known() && e.Span != g.Keys[key].Expr.Span {
		g.Keys[key].Echoes = append(g.Keys[key].Echoes, e)
	}
}

// StandIn returns a reference to a column that holds the value of the expression at a span, such as a key or an aggregate.
func StandIn(c plan.Column, span plan.Span) *plan.Expr {
	ref := c.Ref().At(span)
	ref.Lifted = true
	return ref
}
