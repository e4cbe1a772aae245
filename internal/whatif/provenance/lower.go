package provenance

// This file follows values down the finish.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// mostLowered is the size past which an expression is followed no further, since each step could double it.
const mostLowered = 4000

// Lower gives expressions over a node of the finish in terms of the plain columns of a part, whose rows have every value that they
// can take in any scenario. It gives nil if they depend on polynomials, or on no part or several.
//
// With apart, it passes only operators in which rows that differ in those values have no bearing on each other.
func Lower(node plan.Node, exprs []*plan.Expr, apart bool) (*Part, []*plan.Expr) {
	reads := plan.ReadBy(exprs...)
	within := func(columns []plan.Column) bool { return len(reads.Columns(columns)) == len(reads) }
	if len(reads) == 0 || !within(node.Columns()) || slices.ContainsFunc(exprs, func(e *plan.Expr) bool { return compose.Longer(e, mostLowered) }) {
		return nil, nil
	}
	switch n := node.(type) {
	case *plan.Scan:
		if part, ok := n.Source.(*Part); ok && within(n.Columns()[:part.Plain()]) {
			return part, Substituted(exprs, n.Columns()[:part.Plain()], plan.Refs(part.Columns))
		}
	case *plan.Project:
		return Lower(n.Input, Substituted(exprs, n.Columns(), n.Exprs()), apart)
	case *plan.Aggregate:
		if keys := n.Columns()[:len(n.Keys)]; within(keys) {
			return Lower(n.Input, Substituted(exprs, keys, n.Exprs()), apart)
		}
	case *plan.Join:
		if n.Type == plan.Inner && within(n.Right.Columns()) {
			return Lower(n.Right, exprs, apart)
		}
		if n.Type != plan.Full && n.Type != plan.Right {
			return Lower(n.Left, exprs, apart)
		}
	case *plan.Limit, *plan.Window:
		if !apart {
			return Lower(n.Inputs()[0], exprs, apart)
		}
	case *plan.Filter, *plan.Sort, *plan.Explode:
		return Lower(n.Inputs()[0], exprs, apart)
	case *plan.Flatten, *plan.Union, *plan.Distinct, *plan.Recursion, *plan.LastRound:
	}
	return nil, nil
}

// Substituted gives expressions with values in place of columns.
func Substituted(exprs []*plan.Expr, columns []plan.Column, values []*plan.Expr) []*plan.Expr {
	below := plan.Bind(columns, values)
	return lists.Map(exprs, func(e *plan.Expr) *plan.Expr { return compose.Substitute(e, below) })
}
