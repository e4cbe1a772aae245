package bind

// This file converts values of different kinds where DuckDB does so unasked, as in zip = 1 or a UNION of numbers and text.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var comparisons = []plan.Op{plan.OpEq, plan.OpNe, plan.OpLt, plan.OpLe, plan.OpGt, plan.OpGe, plan.OpSame, plan.OpDiffers, plan.OpBetween, plan.OpIn}

// compared turns a built-in comparison of mixed kinds into the catalogue's, which the analyses see into and Spark runs. DuckDB
// casts text to the type of the other values, and a boolean to that of a number. Any other call stays as it is.
func compared(call *plan.Expr) *plan.Expr {
	op := plan.Op(call.Name)
	odd := func(e *plan.Expr) bool {
		return e.Type.Nested() || e.Type.Kind == types.KindText && e.Type.Native != ""
	}
	if !slices.Contains(comparisons, op) || slices.ContainsFunc(call.Args, odd) {
		return call
	}
	numeric := slices.ContainsFunc(call.Args, func(e *plan.Expr) bool { return e.Type.Numeric() })
	yields := func(e *plan.Expr) bool {
		return e.Type.Kind == types.KindText || numeric && e.Type.Kind == types.KindBool
	}
	model, err := builtin.Call(string(plan.OpCoalesce), slices.DeleteFunc(slices.Clone(call.Args), yields)...)
	if err != nil || !model.Type.Numeric() && !model.Type.Temporal() && model.Type.Kind != types.KindBool {
		return call
	}
	args, err := lists.TryMap(call.Args, func(arg *plan.Expr) (*plan.Expr, error) {
		if !yields(arg) {
			return arg, nil
		}
		cast, err := plan.WrittenCast(plan.OpCast, arg, model.Type)
		if err != nil {
			return nil, err
		}
		return cast.At(arg.Span), nil
	})
	if err != nil {
		return call
	}
	if own, err := plan.WrittenCall(op, args...); err == nil {
		return own
	}
	return call
}

// Beside converts the values that the sides of a set operation give one column, as DuckDB does. Kinds that have no common
// type here meet in the one that it picks, which is text if either is.
func Beside(values []*plan.Expr) []*plan.Expr {
	kinds := lists.Map(values, func(e *plan.Expr) *types.Type { return e.Type })
	common, ok := types.Null, true
	for i := 0; i < len(kinds) && ok; i++ {
		common, ok = types.Common(common, kinds[i])
	}
	if ok && common.Kind == types.KindText && slices.ContainsFunc(kinds, types.UUID.Equal) {
		return lists.Map(values, asUUID)
	}
	if ok {
		return plan.Rounded(values)
	}
	t, err := builtin.United(kinds...)
	if err != nil {
		return values // the operator says what is wrong
	}
	converted, err := lists.TryMap(values, func(e *plan.Expr) (*plan.Expr, error) { return plan.WrittenCast(plan.OpCast, e, t) })
	if err != nil {
		return values
	}
	return converted
}

// asUUID writes text that spells a UUID in the usual way, since DuckDB would convert it. Other text, on which it would fail, stays.
func asUUID(e *plan.Expr) *plan.Expr {
	id, err := plan.WrittenCast(plan.OpTryCast, e, types.UUID)
	if err != nil || e.Type.Kind != types.KindText {
		return e
	}
	return plan.Must(plan.OpCoalesce, id, plan.Must(plan.OpCoalesce, e, plan.Literal(nil, types.Text))) // a bare constant would be read as a UUID
}

// arithmetic has DuckDB's names for the functions that can overflow the type of their integers.
var arithmetic = map[plan.Op]string{plan.OpAdd: "+", plan.OpSub: "-", plan.OpMul: "*", "//": "//", "%": "%", plan.OpNegate: "-", "abs": "abs"}

// tryExactly binds try around arithmetic on unsigned integers or sums. Only DuckDB's own types tell where that overflows.
func tryExactly(e *plan.Expr) (*plan.Expr, error) {
	var own func(*plan.Expr) (*plan.Expr, error)
	own = func(part *plan.Expr) (*plan.Expr, error) {
		if arithmetic[part.Op] == "" || !part.Type.Numeric() {
			return nil, nil
		}
		args, err := lists.TryMap(part.Args, func(arg *plan.Expr) (*plan.Expr, error) { return arg.Rewrite(own) })
		if err != nil {
			return nil, err
		}
		call, err := builtin.Call(arithmetic[part.Op], args...)
		if err != nil {
			return nil, err
		}
		return call.At(part.Span), nil
	}
	e, err := e.Rewrite(own)
	if err != nil {
		return nil, err
	}
	return plan.Call("try", e)
}
