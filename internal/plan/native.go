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
	case t.Kind == types.KindDecimal && (slices.Contains(sameWidth, op) || op == "round" || op == "trunc") && wideInteger(args) != "":
		return types.Wide(wideInteger(args))
	case op == "//" || op == OpBitAnd || op == opBitOr || op == OpBitXor:
		t, _ = commonType(args)
		return t
	default:
		return t
	}
}

// wideInteger returns the native type of arithmetic on integers of which some are held as decimals, and otherwise nothing.
func wideInteger(args []*Expr) (wide types.Native) {
	for _, arg := range args {
		own := arg.Uncast()
		switch {
		case own.Op == OpLiteral && own.Type.Scale == 0 && own.Type.Native == "":
			// An integer constant has lost its type on its way to a decimal.
		case own.Type.Kind == types.KindInt:
			if wide != "" {
				wide = types.Int128
			}
		case own.Type.Native == "":
			return ""
		case wide == "" && arg == args[0] || wide == own.Type.Native:
			wide = own.Type.Native
		default:
			wide = types.Int128
		}
	}
	return wide
}

// Narrows reports whether an expression is a cast to a native type, which need not hold every value of its kind.
func (e *Expr) Narrows() bool {
	return (e.Op == OpCast || e.Op == OpTryCast) && (e.Name != "" || e.Type.Native == types.Single && !e.Implicit)
}

// RoundsToSingle reports whether an expression is arithmetic whose result is rounded to a 32-bit float.
func (e *Expr) RoundsToSingle() bool {
	return e.Type.Native == types.Single && slices.Contains([]Op{OpAdd, OpSub, OpMul, OpDiv, "round"}, e.Op)
}
