package plan

// This file tells which results depend on the order in which floats are added.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// HasFloats reports whether an expression gives a float, or a value with one inside.
func HasFloats(e *Expr) bool {
	return e.Type.Has(func(t *types.Type) bool { return t.Kind == types.KindFloat })
}

// Drifts reports whether a node has an aggregate that adds or multiplies floats, whose last digits can differ from run to run.
func Drifts(node Node) bool {
	return slices.ContainsFunc(node.Exprs(), func(e *Expr) bool {
		picks := e.Op == OpMin || e.Op == OpMax || !e.Function().Is.Any(AnyOrder) && !IsBuiltin(e)
		return IsAggregate(e) && !picks && HasFloats(e) && (IsBuiltin(e) || slices.ContainsFunc(e.Operands(), HasFloats))
	})
}
