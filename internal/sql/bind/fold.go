package bind

// This file computes the constants that the shape of a plan depends on.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Fields is the value of a struct that is written out, in the order written.
type Fields struct {
	Names  []string
	Values []any
}

// Constant gives the value of an expression that reads no column.
func Constant(e *plan.Expr) (any, error) {
	if e.Op == plan.OpLiteral {
		return e.Value, nil
	}
	if e.Op == "list_value" && !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return arg.Op != plan.OpLiteral }) {
		return lists.TryMap(e.Args, Constant)
	}
	if e.Op == plan.OpStruct {
		values, err := lists.TryMap(e.Args, Constant)
		return Fields{Names: lists.Map(e.Type.Fields, func(f types.Field) string { return f.Name }), Values: values}, err
	}
	return builtin.Value(e)
}
