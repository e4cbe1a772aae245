package builders

// This file plans the builders that open and make structs and lists.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Flatten plans Flatten(path).
func Flatten(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	from, err := c.expr(0)
	if err != nil {
		return nil, err
	}
	return plan.NewFlatten(c.origin("Flatten"), c.input, from)
}

// Explode plans Explode(path, as) and ExplodeOuter(path, as).
func Explode(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	list, err := c.expr(0)
	if err != nil {
		return nil, err
	}
	name, err := c.newName(1)
	if err != nil {
		return nil, err
	}
	return plan.NewExplode(c.Origin("Explode", c.Texts[0]+" AS "+c.Texts[1]), c.input, list, "", name, c.Name == "ExplodeOuter")
}

// Pack plans Pack(name, columns...).
func Pack(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	packed, others, err := c.pack()
	if err != nil {
		return nil, err
	}
	return plan.NewProject(c.packOrigin("Pack"), c.input, append(plan.Keep(others...), packed))
}

// Nest plans Nest(name, columns...).
func Nest(_ context.Context, step *lazy.Step) (plan.Node, error) {
	c := start(step)
	packed, others, err := c.pack()
	if err != nil {
		return nil, err
	}
	list := plan.Compute(packed.Name, plan.Must(plan.OpList, packed.Expr))
	return plan.NewAggregate(c.packOrigin("Nest"), c.input, plan.Keep(plan.Visible(others)...), []plan.Item{list})
}

func (c call) packOrigin(kind string) plan.Origin {
	return c.Origin(kind, strings.Join(c.Texts[1:], ", ")+" AS "+c.Texts[0])
}

// pack returns the struct of the call's columns, and the columns that did not go into it.
func (c call) pack() (plan.Item, []plan.Column, error) {
	name, err := c.newName(0)
	if err != nil {
		return plan.Item{}, nil, err
	}
	items, err := c.items(1, len(c.Texts))
	if err != nil {
		return plan.Item{}, nil, err
	}
	names, values, taken := make([]string, len(items)), make([]*plan.Expr, len(items)), map[plan.ID]bool{}
	for i, item := range items {
		names[i], values[i], taken[item.Expr.Column] = item.Name, item.Expr, true
	}
	packed, err := plan.Struct(names, values)
	if err != nil {
		return plan.Item{}, nil, err
	}
	others := slices.DeleteFunc(slices.Clone(c.input.Columns()), func(column plan.Column) bool { return taken[column.ID] })
	return plan.Compute(name, packed), others, nil
}
