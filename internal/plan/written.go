package plan

// This file makes the calls that a user writes, where DuckDB means more by them than the plan's own do.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// WrittenCall is Call for a function that the user wrote.
func WrittenCall(op Op, args ...*Expr) (*Expr, error) {
	if slices.Contains([]Op{OpCase, OpCoalesce, "greatest", "least", "list_value"}, op) {
		args = Rounded(args)
	}
	call, err := Call(op, args...)
	if err != nil || len(args) == 0 {
		return call, err
	}
	first := args[0].Type
	switch {
	case op == "try":
		return overflowing(call)
	case op == "strftime" && first.Native == types.Zoned && args[1].Op == OpLiteral && args[1].Value != nil:
		return Call(op, args[0], Text(strings.NewReplacer("%%", "%%", "%Z", "UTC").Replace(args[1].Value.(string))).At(args[1].Span))
	case op == OpNegate && first.Native.Unsigned():
		return nil, fmt.Errorf("%s is unsigned, so DuckDB would wrap its negative round; cast it to BIGINT or HUGEINT", args[0].Describe())
	case op == "year" && first.Native == types.Zoned:
		return Call(opYearOfEra, args...)
	case op == "nullif" && (!call.Type.Equal(first) || call.Type.Native != first.Native && first.Kind != types.KindInt):
		return Call(OpCase, Must(OpEq, args...), Literal(nil, types.Null), args[0]) // the first keeps its own type
	case (op == "floor" || op == "ceil") && (first.Kind == types.KindInt || first.Kind == types.KindDecimal && first.Native != ""),
		op == "%" && call.Type.Kind == types.KindDecimal && slices.ContainsFunc(args, func(arg *Expr) bool { return wholeDigits(arg)+call.Type.Scale > types.MaxPrecision }):
		float, _ := Cast(args[0], types.Float) // DuckDB computes these in floats, to which every number casts
		return Call(op, append([]*Expr{float}, args[1:]...)...)
	default:
		return call, nil
	}
}

// wholeDigits counts the digits before the point in the type that DuckDB gives an exact number.
func wholeDigits(e *Expr) int {
	if e.Type.Native == types.Int128 {
		return types.MaxPrecision
	}
	return narrow(e).Precision - narrow(e).Scale
}

// Rounded rounds the decimals among values that are to share a column or a result, where no decimal type has room for all their
// digits. DuckDB then keeps the whole digits, so sum(price) beside sum(price * tax) leaves both with two places.
func Rounded(values []*Expr) []*Expr {
	whole := 0
	for _, v := range values {
		if v.Type.Kind == types.KindFloat {
			return values
		}
		if v.Type.Kind == types.KindDecimal && v.Type.Native == "" {
			whole = max(whole, wholeDigits(v))
		}
	}
	values = slices.Clone(values)
	for i, v := range values {
		if whole+v.Type.Scale > types.MaxPrecision {
			values[i] = &Expr{Op: OpCast, Args: []*Expr{v}, Type: types.DecimalOf(types.MaxPrecision, types.MaxPrecision-whole)}
		}
	}
	return values
}

// overflowing makes the arithmetic in an expression fail wherever DuckDB's does. Narrow integers are otherwise computed in 64
// bits, which gives the right number where DuckDB fails the query. That differs only under try, where DuckDB gives NULL.
func overflowing(e *Expr) (*Expr, error) {
	args := slices.Clone(e.Args)
	for i, arg := range args {
		var err error
		if args[i], err = overflowing(arg); err != nil {
			return nil, err
		}
		own := args[i].Uncast()
		unknown := own.Type.Native.Unsigned() || own.Type.Native == types.Int128 && own.Type.Kind == types.KindInt
		if unknown && slices.Contains(sameWidth, e.Op) && e.Type.Kind != types.KindFloat && e.Type.Scale == 0 {
			return nil, fmt.Errorf("try cannot tell where arithmetic on %s overflows, which is a sum or an unsigned integer; "+
				"cast it to BIGINT", own.Describe())
		}
	}
	if !slices.Equal(args, e.Args) {
		var err error
		if e, err = e.WithArgs(args...); err != nil {
			return nil, err
		}
	}
	if slices.Contains(sameWidth, e.Op) && e.Type.Native.Bits() > 0 {
		return WrittenCast(OpCast, e, e.Type)
	}
	return e, nil
}
