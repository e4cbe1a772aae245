package interpret

// This file computes an expression for one row.

import (
	"math"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Func computes an expression for a row.
type Func func(row []any) any

// Expr compiles an expression over the columns. It returns nil if it does not know all of its functions.
func Expr(e *plan.Expr, columns []plan.Column) Func {
	switch e.Op {
	case plan.OpColumn:
		i := plan.Index(columns, e.Column)
		if i < 0 {
			return nil
		}
		return func(row []any) any { return row[i] }
	case plan.OpLiteral:
		return func([]any) any { return e.Value }
	}
	args := make([]Func, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = Expr(arg, columns); args[i] == nil {
			return nil
		}
	}
	if f := logic(e.Op, args); f != nil {
		return f
	}
	if len(args) == 0 || unordered(e.Args[0].Type) {
		return nil
	}
	if f := comparison(e.Op, args); f != nil {
		return f
	}
	if e.Type.Kind != types.KindFloat || e.Type.Native == types.Single {
		return nil
	}
	return arithmetic(e, args)
}

// unordered reports whether only the engine can compare values of a type.
func unordered(t *types.Type) bool { return t.Nested() || t.Opaque() }

func logic(op plan.Op, args []Func) Func {
	switch op {
	case plan.OpAnd, plan.OpOr:
		decisive := op == plan.OpOr
		return func(row []any) any {
			var result any = !decisive
			for _, arg := range args {
				if v := arg(row); v == decisive {
					return decisive
				} else if v == nil {
					result = nil
				}
			}
			return result
		}
	case plan.OpNot:
		return unary(args[0], func(b bool) any { return !b })
	case plan.OpIsNull, plan.OpIsNotNull:
		return func(row []any) any { return (args[0](row) == nil) == (op == plan.OpIsNull) }
	case plan.OpCase:
		return func(row []any) any {
			for i := 0; i+1 < len(args); i += 2 {
				if args[i](row) == true {
					return args[i+1](row)
				}
			}
			return args[len(args)-1](row)
		}
	case plan.OpCoalesce:
		return func(row []any) any {
			for _, arg := range args {
				if v := arg(row); v != nil {
					return v
				}
			}
			return nil
		}
	default:
		return nil
	}
}

var orders = map[plan.Op]func(int) bool{
	plan.OpEq: func(c int) bool { return c == 0 }, plan.OpNe: func(c int) bool { return c != 0 },
	plan.OpLt: func(c int) bool { return c < 0 }, plan.OpLe: func(c int) bool { return c <= 0 },
	plan.OpGt: func(c int) bool { return c > 0 }, plan.OpGe: func(c int) bool { return c >= 0 },
}

func comparison(op plan.Op, args []Func) Func {
	if holds := orders[op]; holds != nil {
		return binary(args, func(a, b any) any { return holds(types.Compare(a, b)) })
	}
	switch op {
	case plan.OpSame, plan.OpDiffers:
		return func(row []any) any { return (types.Compare(args[0](row), args[1](row)) == 0) == (op == plan.OpSame) }
	case plan.OpBetween:
		return logic(plan.OpAnd, []Func{comparison(plan.OpGe, args[:2]), comparison(plan.OpLe, []Func{args[0], args[2]})})
	case plan.OpIn:
		equals := lists.Map(args[1:], func(member Func) Func { return comparison(plan.OpEq, []Func{args[0], member}) })
		return logic(plan.OpOr, equals)
	case "nullif":
		return logic(plan.OpCase, []Func{comparison(plan.OpEq, args), func([]any) any { return nil }, args[0]})
	case "greatest", "least":
		return func(row []any) any {
			var best any
			for _, arg := range args {
				if v := arg(row); v != nil && (best == nil || (types.Compare(v, best) > 0) == (op == "greatest") && types.Compare(v, best) != 0) {
					best = v
				}
			}
			return best
		}
	default:
		return nil
	}
}

func arithmetic(e *plan.Expr, args []Func) Func {
	if e.Op == plan.OpCast && e.Args[0].Type.Kind == types.KindInt {
		return unary(args[0], func(n int64) any { return float64(n) })
	}
	if e.Args[0].Type.Kind != types.KindFloat {
		return nil
	}
	switch e.Op {
	case plan.OpAdd:
		return binary(args, func(a, b float64) any { return a + b })
	case plan.OpSub:
		return binary(args, func(a, b float64) any { return a - b })
	case plan.OpMul:
		return binary(args, func(a, b float64) any { return a * b })
	case plan.OpDiv:
		return binary(args, func(a, b float64) any { return a / b })
	case plan.OpNegate:
		return unary(args[0], func(x float64) any { return -x })
	case "abs":
		return unary(args[0], func(x float64) any { return math.Abs(x) })
	case "round":
		digits, _ := e.Args[len(args)-1].Value.(int64)
		if digits < 0 || digits > 15 {
			return nil
		}
		unit := math.Pow10(int(digits))
		return unary(args[0], func(x float64) any {
			if rounded := math.Round(x*unit) / unit; !math.IsInf(rounded, 0) {
				return rounded
			}
			return x
		})
	default:
		return nil
	}
}

func unary[T any](arg Func, f func(T) any) Func {
	return func(row []any) any {
		if v, ok := arg(row).(T); ok {
			return f(v)
		}
		return nil
	}
}

func binary[T any](args []Func, f func(a, b T) any) Func {
	return func(row []any) any {
		a, hasA := args[0](row).(T)
		b, hasB := args[1](row).(T)
		if hasA && hasB {
			return f(a, b)
		}
		return nil
	}
}
