package bind

// This file has the values that a subquery reads of the query around it.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Parameters gathers those of one subquery, each with its argument: the expression over the outer query that it stands for.
type Parameters struct{ items []plan.Item }

// lent returns an expression over the scope's own columns as the query in hand must read it.
func (s *Scope) lent(e *plan.Expr, err error) (*plan.Expr, error) {
	if err != nil || s.Parameters == nil {
		return e, err
	}
	return s.Parameters.Add(e), nil
}

// Add returns the parameter for an argument.
func (p *Parameters) Add(argument *plan.Expr) *plan.Expr {
	key := argument.Key()
	i := slices.IndexFunc(p.items, func(item plan.Item) bool { return item.Expr.Key() == key })
	if i < 0 {
		if !plan.IsAggregate(argument) { // that is computed once, at its place; a path stands at each of its uses
			argument = argument.Unplaced()
		}
		i, p.items = len(p.items), append(p.items, plan.Item{Column: plan.NewParameter(argument.Name, argument.Type), Expr: argument})
	}
	return p.items[i].Ref()
}

// Argument returns a parameter's value outside the subquery. One of a query further out is still a parameter there.
func (p *Parameters) Argument(parameter plan.Column) *plan.Expr {
	if i := slices.IndexFunc(p.items, func(item plan.Item) bool { return item.ID == parameter.ID }); i >= 0 {
		return p.items[i].Expr
	}
	return parameter.Ref()
}

// Feed reports whether an expression reads any of the parameters.
func (p *Parameters) Feed(e *plan.Expr) bool {
	reads := plan.ReadBy(e)
	return slices.ContainsFunc(p.items, func(item plan.Item) bool { return reads[item.ID] })
}

// Outside returns an expression with each of the parameters replaced by its argument.
func (p *Parameters) Outside(e *plan.Expr) (*plan.Expr, error) {
	return e.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
		if !plan.IsParameter(part) || !p.Feed(part) {
			return nil, nil
		}
		return p.Argument(plan.Column{ID: part.Column}).At(part.Span), nil
	})
}
