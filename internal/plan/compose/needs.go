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
	below, p := maps.Clone(n), node.Properties()
	for _, item := range p.Computes {
		if n[item.ID] || Varies(item.Expr) {
			below.Add(item.Expr)
		}
	}
	switch node := node.(type) {
	case *plan.Project:
		return below
	case *plan.Aggregate:
		return below.Add(node.Exprs()[:len(node.Keys)]...)
	case *plan.Union:
		for _, input := range node.Inputs() {
			for i, c := range node.Columns() {
				below[input.Columns()[i].ID] = n[c.ID]
			}
		}
	case *plan.Join:
		if node.Type == plan.Scalar {
			below.Add(Refs(node.Right.Columns())...)
		}
	case *plan.Scan, *plan.Filter, *plan.Flatten, *plan.Explode, *plan.Sort, *plan.Distinct, *plan.Limit, *plan.Window:
	}
	if !p.RowByRow && !plan.Is[*plan.Join](node) { // it may compare whole rows
		for _, input := range node.Inputs() {
			below.Add(Refs(input.Columns())...)
		}
	}
	return below.Add(node.Exprs()...)
}
