package builders

// This file plans the builders that choose, compute and name columns.

import (
	"context"
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Select plans Select(exprs...).
func Select(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c, windows := startWithWindows(step)
	items, err := c.items(0, len(c.Texts))
	if err != nil {
		return nil, err
	}
	return project(c.origin("Select"), c.input, windows, items)
}

// With plans With(name, expr). A column of that name is replaced in its place.
func With(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c, windows := startWithWindows(step)
	name, err := c.newName(0)
	if err != nil {
		return nil, err
	}
	e, err := c.expr(1)
	if err != nil {
		return nil, err
	}
	items, item := plan.Keep(c.input.Columns()...), plan.Compute(name, e)
	if !c.scope.Has([]string{name}) {
		items = append(items, item)
	} else {
		i, err := c.column(0)
		if err != nil {
			return nil, err
		}
		item.Table = items[i].Table
		items[i] = item
	}
	return project(c.Origin("With", c.Texts[1]+" AS "+c.Texts[0]), c.input, windows, items)
}

// Rename plans Rename(from, to).
func Rename(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	i, err := c.column(0)
	if err != nil {
		return nil, err
	}
	name, err := c.newName(1)
	if err != nil {
		return nil, err
	}
	items := plan.Keep(c.input.Columns()...)
	renamed := plan.Compute(name, items[i].Expr.At(c.whole(0)))
	renamed.Table = items[i].Table
	items[i] = renamed
	return plan.NewProject(c.Origin("Rename", c.Texts[0]+" AS "+c.Texts[1]), c.input, items)
}

// Drop plans Drop(columns...).
func Drop(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	dropped := map[plan.ID]bool{}
	for i := range c.Texts {
		index, err := c.column(i)
		if err != nil {
			return nil, err
		}
		dropped[c.input.Columns()[index].ID] = true
	}
	kept := slices.DeleteFunc(slices.Clone(c.input.Columns()), func(column plan.Column) bool { return dropped[column.ID] })
	if len(plan.Visible(kept)) == 0 {
		return nil, errors.New("no columns are left")
	}
	return plan.NewProject(c.origin("Drop"), c.input, plan.Keep(kept...))
}

// As plans As(alias).
func As(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	alias, err := c.newName(0)
	if err != nil {
		return nil, err
	}
	items := plan.Keep(plan.Visible(c.input.Columns())...)
	for i := range items {
		items[i].Table = alias
	}
	return plan.NewProject(c.origin("As"), c.input, items)
}
