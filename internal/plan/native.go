package plan

// This file follows DuckDB's native types through expressions, where they change a value.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Constant returns a constant that has no cast. An integer is then 32 bits wide if it can be.
func Constant(value any, t *types.Type) *Expr {
	if n, ok := value.(int64); ok && types.Int32.Holds(n) && t.Native != types.Nanos {
		t = types.Integer(types.Int32)
	}
	return Literal(value, t)
}

// sameWidth lists the functions that give integers of their arguments' width, and can overflow it.
var sameWidth = []Op{OpAdd, OpSub, OpMul, "//", "%", OpNegate, "abs"}

// withNative gives a call's type its native one, where the function's signature does not pass that on.
func withNative(op Op, args []*Expr, t *types.Type) *types.Type {
	zoned := func(arg *Expr) bool {
		format, _ := textLiteral(arg)
		return arg.Type.Native == types.Zoned || strings.HasSuffix(string(op), "strptime") && strings.Contains(strings.ToLower(format), "%z")
	}
	switch {
	case t.Kind == types.KindTimestamp && (op == "to_timestamp" || slices.ContainsFunc(args, zoned)):
		return types.Instant
	case t.Kind == types.KindList && t.Native != "" && slices.Contains([]Op{"slice", "||", "list_filter", "list_distinct", "flatten"}, op):
		return types.ListOf(t.Elem) // an array's size is lost
	case op == "sign":
		return types.Integer(types.Int8)
	case t.Kind == types.KindDecimal && t.Scale == 0 && slices.Contains(keepsWhole, op) && wideNative(op, args) != "":
		return types.Wide(wideNative(op, args))
	case op == "//" || op == OpBitAnd || op == opBitOr || op == OpBitXor:
		t, _ = commonType(args)
		return t
	default:
		return t
	}
}

// keepsWhole lists the functions that give an integer for integers of any width.
var keepsWhole = append([]Op{"round", "trunc", OpSum, OpCase, OpCoalesce, "greatest", "least"}, sameWidth...)

// wideNative gives the native type of a result that is held as a decimal, which has none if a true decimal is among the arguments.
func wideNative(op Op, args []*Expr) types.Native {
	var natives []types.Native
	for _, arg := range args {
		switch t := arg.Uncast().Type; {
		case t.Kind == types.KindDecimal && t.Native != "":
			natives = append(natives, t.Native)
		case !t.Numeric() || arg.Op == OpLiteral: // a constant takes the type of the others
		case t.Kind == types.KindDecimal:
			return ""
		case !t.Native.Unsigned():
			natives = append(natives, "")
		}
	}
	switch natives = slices.Compact(natives); {
	case !slices.ContainsFunc(natives, func(n types.Native) bool { return n != "" }):
		return ""
	case len(natives) == 1 && op != OpSum:
		return natives[0]
	default:
		return types.Int128
	}
}

// Narrows reports whether an expression is a cast to a native type, which need not hold every value of its kind.
func (e *Expr) Narrows() bool {
	return (e.Op == OpCast || e.Op == OpTryCast) && (e.Name != "" || e.Type.Native == types.Single && !e.Implicit)
}

// RoundsToSingle reports whether an expression is arithmetic whose result is rounded to a 32-bit float.
func (e *Expr) RoundsToSingle() bool {
	return e.Type.Native == types.Single && slices.Contains([]Op{OpAdd, OpSub, OpMul, OpDiv, "round"}, e.Op)
}
