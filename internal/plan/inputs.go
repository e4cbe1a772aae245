package plan

// This file rebuilds a plan over other inputs.

import (
	"fmt"
	"slices"
)

// WithInputs returns the node over other inputs, and with the same columns. Each new input must have exactly the
// columns of the one that it replaces.
func WithInputs(n Node, inputs ...Node) Node {
	if slices.Equal(n.Inputs(), inputs) {
		return n
	}
	for i, old := range n.Inputs() {
		if !slices.Equal(old.Columns(), inputs[i].Columns()) {
			panic("plan: a new input has other columns than the old one")
		}
	}
	switch n := n.(type) {
	case *Project:
		return changed(n, func(c *Project) { c.inputs, c.Input = inputs, inputs[0] })
	case *Filter:
		return changed(n, func(c *Filter) { c.inputs, c.Input = inputs, inputs[0] })
	case *Flatten:
		return changed(n, func(c *Flatten) { c.inputs, c.Input = inputs, inputs[0] })
	case *Explode:
		return changed(n, func(c *Explode) { c.inputs, c.Input = inputs, inputs[0] })
	case *Aggregate:
		return changed(n, func(c *Aggregate) { c.inputs, c.Input = inputs, inputs[0] })
	case *Distinct:
		return changed(n, func(c *Distinct) { c.inputs, c.Input = inputs, inputs[0] })
	case *Sort:
		return changed(n, func(c *Sort) { c.inputs, c.Input = inputs, inputs[0] })
	case *Limit:
		return changed(n, func(c *Limit) { c.inputs, c.Input = inputs, inputs[0] })
	case *Window:
		return changed(n, func(c *Window) { c.inputs, c.Input = inputs, inputs[0] })
	case *Join:
		return changed(n, func(c *Join) { c.inputs, c.Left, c.Right = inputs, inputs[0], inputs[1] })
	case *Union:
		return changed(n, func(c *Union) { c.inputs = inputs })
	default:
		panic(fmt.Sprintf("plan: unknown node %T", n))
	}
}

func changed[T any](original *T, change func(*T)) *T {
	c := *original
	change(&c)
	return &c
}

// Replace rebuilds a plan from its sources up. Replace is given each node over its rebuilt inputs, and returns that
// node or one with the same columns.
func Replace(root Node, replace func(Node) (Node, error)) (Node, error) {
	inputs := make([]Node, len(root.Inputs()))
	for i, input := range root.Inputs() {
		var err error
		if inputs[i], err = Replace(input, replace); err != nil {
			return nil, err
		}
	}
	return replace(WithInputs(root, inputs...))
}
