package planner

// This file turns the conjuncts of WHERE and HAVING into filters and semi joins.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// conditions are the conjuncts of a WHERE or HAVING clause.
type conditions struct {
	plain []*plan.Expr
	semis []*semi
}

func (b *block) conditions(clause *syntax.Expr, scope *bind.Scope) (conditions, error) {
	var c conditions
	if clause == nil {
		return c, nil
	}
	var conjuncts []*syntax.Expr
	clause.Walk(func(e *syntax.Expr) bool {
		if e.Type != "CONJUNCTION_AND" {
			conjuncts = append(conjuncts, e)
		}
		return e.Type == "CONJUNCTION_AND"
	})
	if len(conjuncts) > 2*lazy.MaxOperators {
		return c, lazy.ErrTooLarge
	}
	for _, e := range conjuncts {
		s, err := b.semi(e, scope)
		if err != nil {
			return c, err
		}
		if s != nil {
			c.semis = append(c.semis, s)
			continue
		}
		bound, err := scope.Expr(e)
		if err == nil {
			bound, err = plan.Condition(bound)
		}
		if err != nil {
			return c, syntax.At(e.Span, err)
		}
		if !bound.Span.Known() {
			bound = bound.At(e.Span)
		}
		c.plain = append(c.plain, bound)
	}
	return c, nil
}

// exprs lists the places that hold the conditions.
func (c conditions) exprs() []**plan.Expr {
	var exprs []**plan.Expr
	for i := range c.plain {
		exprs = append(exprs, &c.plain[i])
	}
	for _, s := range c.semis {
		for i := range s.join.Conditions {
			exprs = append(exprs, &s.join.Conditions[i])
		}
	}
	return exprs
}

// where joins the parts of FROM and filters them.
func (b *block) where(f *from, correlate bool) error {
	c, err := b.conditions(b.q.Where, b.scope(names{aliases: len(b.q.Items)}))
	if err != nil {
		return err
	}
	for _, e := range c.exprs() {
		if (*e).Has(plan.IsAggregate) {
			return syntax.Errorf((*e).Span, "an aggregate cannot stand in WHERE; use HAVING")
		}
	}
	if correlate {
		outer := plan.SetOf(b.env.outer.Columns...)
		c.plain = slices.DeleteFunc(c.plain, func(e *plan.Expr) bool {
			if !outer.Feeds(e) {
				return false
			}
			b.correlated = append(b.correlated, e)
			return true
		})
	}
	if b.node, c.plain, err = f.connect(c.plain); err != nil {
		return err
	}
	if err := b.filter(c); err != nil {
		return err
	}
	for _, e := range b.correlated {
		if err := uncorrelated(e, b.env.outer.Outer); err != nil {
			return err
		}
	}
	return b.attach(b.correlated...)
}

// filter applies the conjuncts that need no subquery, then those with a scalar one, and then the semi and anti joins.
func (b *block) filter(c conditions) error {
	for _, e := range c.exprs() {
		if err := uncorrelated(*e, b.env.outer); err != nil {
			return err
		}
	}
	var groups [2][]*plan.Expr
	for _, e := range c.plain {
		if slices.ContainsFunc(e.Reads(), b.isScalar) {
			groups[1] = append(groups[1], e)
		} else {
			groups[0] = append(groups[0], e)
		}
	}
	for _, group := range groups {
		err := b.attach(group...)
		if err != nil {
			return err
		}
		if b.node, err = bind.Filters(b.step.Origin("Where", ""), b.text, b.node, group); err != nil {
			return err
		}
	}
	for _, s := range c.semis {
		if err := b.attach(s.join.Conditions...); err != nil {
			return err
		}
		s.join.Left = b.node
		joined, err := plan.NewJoin(b.origin("Join", joinLabels[s.join.Type], s.span), s.join)
		if err != nil {
			return syntax.At(s.span, err)
		}
		b.node = joined
	}
	return nil
}
