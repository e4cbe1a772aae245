package bind

// This file computes the constants that the shape of a plan depends on.

import (
	"errors"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Fields is the value of a struct that is written out, in the order written.
type Fields struct {
	Names  []string
	Values []any
}

// Constant gives the value of an expression that reads no column.
func Constant(e *plan.Expr) (any, error) {
	switch e.Op {
	case plan.OpLiteral:
		return e.Value, nil
	case "list_value":
		return lists.TryMap(e.Args, Constant)
	case plan.OpStruct:
		values, err := lists.TryMap(e.Args, Constant)
		return Fields{Names: lists.Map(e.Type.Fields, func(f types.Field) string { return f.Name }), Values: values}, err
	}
	return nil, errors.New("a constant is needed here")
}
