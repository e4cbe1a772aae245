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
}

// Lift turns an expression over the aggregation's input into one over its output, and adds the calls in it to Calls.
// Outside those calls the expression may read only the keys and the columns that free allows, which may be nil.
func (g *Grouping) Lift(e *plan.Expr, free func(plan.ID) bool) (*plan.Expr, error) {
	reads := e.Reads()
	return e.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
		if plan.IsAggregate(part) {
			call := plan.Compute(string(part.Op), part)
			g.Calls = append(g.Calls, call)
			return StandIn(call.Column, part.Span), nil
		}
		if len(part.Reads()) == 0 {
			return nil, nil
		}
		for i, key := range g.Keys {
			if key.Expr.Op == part.Op && key.Expr.Key() == part.Key() {
				if part.Span.Known() && part.Span != key.Expr.Span {
					g.Keys[i].Echoes = append(g.Keys[i].Echoes, part)
				}
				return StandIn(key.Column, part.Span), nil
			}
		}
		if part.Op == plan.OpColumn && slices.Contains(reads, part.Column) && (free == nil || !free(part.Column)) {
			return nil, syntax.Errorf(e.Span, "%s is neither a grouping key nor inside an aggregate such as sum or min", part.Describe())
		}
		return nil, nil
	})
}

// StandIn returns a reference to a column that holds the value of the expression at a span, such as a key or an aggregate.
func StandIn(c plan.Column, span plan.Span) *plan.Expr {
	ref := c.Ref().At(span)
	ref.Lifted = true
	return ref
}
