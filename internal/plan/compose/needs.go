package compose

import (
	"maps"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// NeededBelow returns the columns that a node's inputs must give for the node to give those in need. An item that declares
// variables always counts as needed, since they exist whether or not the result depends on them.
func NeededBelow(node plan.Node, need plan.Set) plan.Set {
	below, p := maps.Clone(need), node.Properties()
	for _, item := range p.Computes {
		if need[item.ID] || Varies(item.Expr) {
			below.AddReads(item.Expr)
		}
	}
	switch node := node.(type) {
	case *plan.Project:
		return below
	case *plan.Aggregate:
		for _, key := range node.Ties() {
			below.AddReads(key.Expr)
		}
		return below.AddReads(node.Exprs()[:len(node.Keys)]...)
	case *plan.Window:
		if len(need.Items(node.Calls)) > 0 {
			below.AddReads(node.Exprs()[len(node.Calls):]...)
		}
		return below
	case *plan.Union:
		for _, input := range node.Inputs() {
			for i, c := range node.Columns() {
				below[input.Columns()[i].ID] = need[c.ID]
			}
		}
	case *plan.Join:
		if node.Type == plan.Scalar {
			below.Add(node.Right.Columns()...)
		}
	case *plan.Scan, *plan.Filter, *plan.Flatten, *plan.Explode, *plan.Sort, *plan.Distinct, *plan.Limit, *plan.Recursion, *plan.LastRound:
	}
	if !p.RowByRow && !plan.Is[*plan.Join](node) { // it may compare whole rows
		for _, input := range node.Inputs() {
			below.Add(input.Columns()...)
		}
	}
	return below.AddReads(node.Exprs()...)
}
