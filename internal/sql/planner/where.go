package planner

// This file turns the conjuncts of WHERE and HAVING into filters.

import (
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// conditions are the conjuncts of a WHERE or HAVING clause.
type conditions []*plan.Expr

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
	if len(conjuncts) > 2*lazy.MaxDepth {
		return c, lazy.ErrTooDeep
	}
	for _, e := range conjuncts {
		bound, err := scope.Every(e)
		if err == nil {
			bound, err = plan.Condition(bound)
		}
		if err != nil {
			return c, syntax.At(e.Span, err)
		}
		if !bound.Span.Known() {
			bound = bound.At(e.Span)
		}
		c = append(c, bound)
	}
	return c, nil
}

// exprs lists the places that hold the conditions.
func (c conditions) exprs() []**plan.Expr {
	var exprs []**plan.Expr
	for i := range c {
		exprs = append(exprs, &c[i])
	}
	return exprs
}

// where joins the parts of FROM and filters them.
func (b *block) where(f *from) error {
	c, err := b.conditions(b.q.Where, b.scope(names{aliases: len(b.q.Items)}))
	if err != nil {
		return err
	}
	for _, e := range c.exprs() {
		if (*e).Has(plan.IsAggregate) {
			return syntax.Errorf((*e).Span, "an aggregate cannot stand in WHERE; use HAVING")
		}
	}
	if b.node, c, err = f.connect(c); err != nil {
		return err
	}
	return b.filter(c)
}

// filter applies the conjuncts that need no subquery, then those with one, and last those that become semi and anti joins.
func (b *block) filter(c conditions) (err error) {
	var groups [3][]*plan.Expr
	for _, e := range c {
		i := 0
		if quantified, _ := plan.Quantified(e); quantified != nil {
			i = 2
		} else if e.Has(plan.IsSubquery) {
			i = 1
		}
		groups[i] = append(groups[i], e)
	}
	for _, group := range groups {
		if b.node, err = bind.Filters(b.step.Origin("Where", ""), b.text, b.node, group); err != nil {
			return err
		}
	}
	return nil
}
