package plan

import "slices"

// Window adds to each row the aggregates of its whole partition, or its number there. Only rewrites make one.
type Window struct {
	node
	Input     Node
	Partition []*Expr
	Order     []SortKey // for OpRowNumber; without one the numbers are only distinct
	Calls     []Item
	InOrder   bool // OpRowNumber follows the order of the sources
}

// NewWindow returns a window, whose columns are the input's and then the calls.
func NewWindow(origin Origin, input Node, partition []*Expr, order []SortKey, calls ...Item) (*Window, error) {
	n := &Window{node: over(origin, input, calls), Input: input, Partition: partition, Order: order, Calls: calls}
	n.columns, n.exprs = slices.Concat(input.Columns(), n.columns), append(n.exprs, partition...)
	for _, key := range order {
		n.exprs = append(n.exprs, key.Expr)
	}
	return n, n.check(true)
}
