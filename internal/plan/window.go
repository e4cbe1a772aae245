package plan

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Functions that rewrites use and users cannot write.
const (
	OpBitAnd      Op = "&"
	OpBitXor      Op = "xor"
	OpRange       Op = "range"                 // the list of integers from 0 up to, but not including, the argument
	OpBitOrAll    Op = "bit_or"                // an aggregate
	OpAboutUnique Op = "approx_count_distinct" // an aggregate: an estimate of count distinct, the same on each run
	OpRowNumber   Op = "row_number"            // only in a Window; from 1
)

var (
	rewriteFunctions = map[Op]signature{
		OpBitAnd: fixed(types.Int, types.Int, types.Int),
		OpBitXor: fixed(types.Int, types.Int, types.Int),
		OpRange:  fixed(types.ListOf(types.Int), types.Int),
	}
	rewriteAggregates = map[Op]signature{
		OpBitOrAll:    fixed(types.Int, types.Int),
		OpAboutUnique: unary(func(*types.Type) *types.Type { return types.Int }),
		OpRowNumber:   fixed(types.Int),
	}
)

// Window adds to each row the aggregates of its whole partition, or its number there. Only rewrites make one.
type Window struct {
	node
	Input     Node
	Partition []*Expr
	Order     []SortKey // for OpRowNumber; without one the numbers are only distinct
	Calls     []Item
}

// NewWindow returns a window, whose columns are the input's and then the calls.
func NewWindow(input Node, partition []*Expr, order []SortKey, calls ...Item) (*Window, error) {
	n := &Window{node: over(Origin{}, input, calls), Input: input, Partition: partition, Order: order, Calls: calls}
	n.columns, n.exprs = slices.Concat(input.Columns(), n.columns), append(n.exprs, partition...)
	for _, key := range order {
		n.exprs = append(n.exprs, key.Expr)
	}
	return n, n.check(true)
}

// CountMembers counts the members of a list for which a condition on member is true. It is NULL for a NULL list.
func CountMembers(list *Expr, member Column, condition *Expr) *Expr {
	return Must("length", Must("list_filter", list, Lambda(member, condition)))
}
