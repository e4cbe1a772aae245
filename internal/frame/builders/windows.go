package builders

// This file lets a builder's expressions call window functions.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// startWithWindows is start for a builder that takes window functions. It must apply the windows to its input.
func startWithWindows(step *lazy.Step) (call, *bind.Windows) {
	c, windows := start(step), &bind.Windows{}
	c.scope.Special = func(s *bind.Scope, e *syntax.Expr) (*plan.Expr, error) {
		if e.Class != "WINDOW" {
			return nil, nil
		}
		origin := c.Origin("Window", c.Texts[e.Span.Arg][e.Span.Start:e.Span.End])
		origin.Span = e.Span
		return windows.Bind(s, e, origin)
	}
	return c, windows
}

// project computes items over an input and its windows.
func project(origin plan.Origin, input plan.Node, windows *bind.Windows, items []plan.Item) (plan.Node, error) {
	input, err := windows.Apply(input, plan.ReadBy(plan.Exprs(items)...))
	if err != nil {
		return nil, err
	}
	return plan.NewProject(origin, input, items)
}

// passing adds the windows, and then an operator that passes columns on. The result has only the columns of the call's input.
func (c call) passing(windows *bind.Windows, add func(plan.Node) (plan.Node, error)) (plan.Node, error) {
	columns := c.input.Columns()
	node, err := windows.Apply(c.input, plan.SetOf(columns...))
	if err == nil {
		node, err = add(node)
	}
	if err != nil || slices.Equal(node.Columns(), columns) {
		return node, err
	}
	return plan.NewProject(plan.Origin{}, node, plan.Keep(columns...))
}
