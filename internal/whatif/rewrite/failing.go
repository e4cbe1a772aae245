package rewrite

// This file finds the expressions that can fail, such as a cast or a logarithm. The query computes one only for the rows
// that are present, and only in the branch that they take. Capturing coefficients and testing guards would compute it for
// all rows.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// partial reports whether an expression fails for some ordinary values of its variables.
func partial(e *plan.Expr) bool {
	return e.Has(func(part *plan.Expr) bool { return part.Fails() == plan.OnSome && compose.Varies(part) })
}

// fallible reports whether an expression may fail for some data, other than in a total or in a cast that nobody wrote.
func fallible(e *plan.Expr) bool {
	return e.Has(func(part *plan.Expr) bool {
		return part.Fails() != plan.Never && !part.Implicit && !plan.IsAggregate(part)
	})
}

// Fallible reports whether Options.Cautious could change the rewrite of a plan.
func Fallible(root plan.Node) bool {
	return plan.HasExpr(root, fallible)
}

// shield cuts an input that varies, if the operator above it may fail. That operator then runs as the query runs it.
func (w *rewriter) shield(node plan.Node, in relation) (relation, error) {
	return w.cutUnless(in.fixed() || !slices.ContainsFunc(lists.Map(node.Exprs(), in.bind), fallible), node, in,
		"it may fail for a row that a scenario leaves out")
}
