package compose

import (
	"maps"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Needs is a set of columns that something reads.
type Needs map[plan.ID]bool

// Add adds what the expressions read.
func (n Needs) Add(exprs ...*plan.Expr) Needs {
	for _, e := range exprs {
		for _, id := range e.Reads() {
			n[id] = true
		}
	}
	return n
}

// Below returns what a node's inputs must give for it to give these columns. An item that declares variables always
// counts as needed, since they exist whether or not the result depends on them.
func (n Needs) Below(node plan.Node) Needs {
	below := Needs{}
	items := func(items []plan.Item) {
		for _, item := range items {
			if n[item.ID] || Varies(item.Expr) {
				below.Add(item.Expr)
			}
		}
	}
	switch node := node.(type) {
	case *plan.Project:
		items(node.Items)
	case *plan.Aggregate:
		items(node.Calls)
		for _, key := range node.Keys {
			below.Add(key.Expr)
		}
	case *plan.Distinct, *plan.Limit:
		below.Add(Refs(node.Columns())...)
	case *plan.Union:
		for _, input := range node.Inputs() {
			for i, c := range node.Columns() {
				if n[c.ID] {
					below[input.Columns()[i].ID] = true
				}
			}
		}
	default:
		maps.Copy(below, n)
		below.Add(node.Exprs()...)
		if join, ok := node.(*plan.Join); ok && join.Type == plan.Scalar {
			below.Add(Refs(join.Right.Columns())...)
		}
	}
	return below
}
