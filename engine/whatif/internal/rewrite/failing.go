package rewrite

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/provenance/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// This file is about expressions that can fail, such as a cast or a logarithm. The query computes one only for the rows
// that are there and in the branch that they take. Capture computes coefficients, and evaluation tests guards, for all.

// partial reports whether an expression fails for some ordinary values of its variables.
func partial(e *plan.Expr) bool {
	return e.Has(func(part *plan.Expr) bool {
		switch part.Op {
		case "ln", "log10", "log2", "sqrt":
		case plan.OpCast:
			if part.Args[0].Type.Kind != types.KindFloat || !part.Type.Numeric() {
				return false
			}
		default:
			return false
		}
		return compose.Varies(part)
	})
}

// safe lists the operators that fail for no arguments.
var safe = []plan.Op{
	plan.OpColumn, plan.OpLiteral, plan.OpVariable, plan.OpField, plan.OpStruct, plan.OpCase, plan.OpCoalesce,
	plan.OpAnd, plan.OpOr, plan.OpNot, plan.OpIsNull, plan.OpIsNotNull, plan.OpSame, plan.OpDiffers,
	plan.OpEq, plan.OpNe, plan.OpLt, plan.OpLe, plan.OpGt, plan.OpGe, plan.OpBetween, plan.OpIn,
}

// fallible reports whether an expression may fail for some data.
func fallible(e *plan.Expr) bool {
	return e.Has(func(part *plan.Expr) bool {
		switch part.Op {
		case plan.OpAdd, plan.OpSub, plan.OpMul, plan.OpDiv, plan.OpNegate:
			return part.Type.Kind != types.KindFloat
		case plan.OpCast:
			return !part.Implicit && (part.Narrows() || part.Type.Kind != types.KindFloat || !part.Args[0].Type.Numeric())
		default:
			return !slices.Contains(safe, part.Op) && !plan.IsAggregate(part)
		}
	})
}

// Fallible reports whether Options.Cautious could change the rewrite of a plan.
func Fallible(root plan.Node) bool {
	for node := range plan.Nodes(root) {
		if slices.ContainsFunc(node.Exprs(), fallible) {
			return true
		}
	}
	return false
}

// shield cuts an input that varies, if the operator above it may fail. That operator then runs as the query runs it.
func (w *rewriter) shield(node plan.Node, in relation) (relation, error) {
	return w.cutUnless(in.fixed() || !slices.ContainsFunc(in.bindAll(node.Exprs()), fallible), node, in)
}
