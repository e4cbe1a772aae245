package plan

// This file rebuilds a plan over other inputs.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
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
	return n.Over(inputs)
}

func (n *Scan) Over([]Node) Node     { return n }
func (n *Union) Over(in []Node) Node { return changed(n, func(c *Union) { c.inputs = in }) }
func (n *Join) Over(in []Node) Node {
	return changed(n, func(c *Join) { c.inputs, c.Left, c.Right = in, in[0], in[1] })
}
func (n *Project) Over(in []Node) Node {
	return changed(n, func(c *Project) { c.reads(&c.Input, in); c.Opens = nil })
}
func (n *Filter) Over(in []Node) Node  { return changed(n, func(c *Filter) { c.reads(&c.Input, in) }) }
func (n *Flatten) Over(in []Node) Node { return changed(n, func(c *Flatten) { c.reads(&c.Input, in) }) }
func (n *Explode) Over(in []Node) Node { return changed(n, func(c *Explode) { c.reads(&c.Input, in) }) }
func (n *Aggregate) Over(in []Node) Node {
	return changed(n, func(c *Aggregate) { c.reads(&c.Input, in) })
}
func (n *Distinct) Over(in []Node) Node {
	return changed(n, func(c *Distinct) { c.reads(&c.Input, in) })
}
func (n *Sort) Over(in []Node) Node   { return changed(n, func(c *Sort) { c.reads(&c.Input, in) }) }
func (n *Limit) Over(in []Node) Node  { return changed(n, func(c *Limit) { c.reads(&c.Input, in) }) }
func (n *Window) Over(in []Node) Node { return changed(n, func(c *Window) { c.reads(&c.Input, in) }) }

func (n *node) reads(input *Node, in []Node) { n.inputs, *input = in, in[0] }

func changed[T any](original *T, change func(*T)) *T {
	c := *original
	change(&c)
	return &c
}

// Replace rebuilds a plan from its sources up. Replace is given each node over its rebuilt inputs, and returns that
// node or one with the same columns. A node that is read twice stays one node.
func Replace(root Node, replace func(Node) (Node, error)) (Node, error) {
	done := map[Node]Node{}
	var visit func(Node) (Node, error)
	visit = func(n Node) (Node, error) {
		if done[n] != nil {
			return done[n], nil
		}
		inputs, err := lists.TryMap(n.Inputs(), visit)
		if err == nil {
			done[n], err = replace(WithInputs(n, inputs...))
		}
		return done[n], err
	}
	return visit(root)
}
