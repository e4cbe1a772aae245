package plan

// This file types arithmetic on numbers, dates and intervals.

import (
	"errors"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// narrowPrecision is the most digits that fit a machine word. Arithmetic on narrow decimals stays narrow, and so fast,
// and a result that does not fit fails the query.
const narrowPrecision = 18

// numbers converts two operands to one kind. Decimals keep their own scales, and the type returned is nil for them.
func numbers(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) != 2 {
		return nil, nil, errArity
	}
	for _, arg := range args {
		if !arg.Type.Numeric() && arg.Type.Kind != types.KindNull {
			return nil, nil, unfit(arg)
		}
	}
	unified, t, err := unify(args)
	if err != nil || t.Kind != types.KindDecimal {
		return unified, t, err
	}
	return []*Expr{coerce(args[0], narrow(args[0])), coerce(args[1], narrow(args[1]))}, nil, nil
}

func decimalResult(precision, scale int, a, b *types.Type) *types.Type {
	if max(a.Precision, b.Precision) <= narrowPrecision && scale < narrowPrecision {
		precision = min(precision, narrowPrecision)
	}
	return types.DecimalOf(min(precision, types.MaxPrecision), scale)
}

func sum(op Op) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) == 2 && (calendar(args[0].Type) || calendar(args[1].Type)) {
			return dateSum(op, args[0], args[1])
		}
		args, t, err := numbers(args)
		if err != nil || t != nil {
			return args, t, err
		}
		a, b := args[0].Type, args[1].Type
		scale := max(a.Scale, b.Scale)
		return args, decimalResult(scale+max(a.Precision-a.Scale, b.Precision-b.Scale)+1, scale, a, b), nil
	}
}

func calendar(t *types.Type) bool {
	return t.Temporal() || t.Clock() || t.Equal(types.TimeTZ)
}

// dateSum types a date moved by days, a moment or a time moved by an interval, a date at a time, and what lies between two moments.
func dateSum(op Op, a, b *Expr) ([]*Expr, *types.Type, error) {
	if op == OpAdd && (b.Type.Temporal() || !calendar(a.Type) || a.Type.Kind == types.KindInterval && calendar(b.Type)) {
		a, b = b, a
	}
	if b.Type.Native == types.Nanos {
		b = coerce(b, types.Interval)
	}
	args, first, second := []*Expr{a, b}, a.Type, b.Type
	_, constant := textLiteral(b)
	switch {
	case first.Kind == types.KindDate && (second.Kind == types.KindInt || second.Kind == types.KindNull):
		return fixed(types.Date, types.Date, types.Int)(args)
	case op == OpAdd && first.Kind == types.KindDate && second.Equal(types.Time):
		return args, types.Timestamp, nil
	case first.Spelt() && calendar(first):
		return fixed(first, first, types.Interval)(args)
	case second.Kind == types.KindInterval || second.Kind == types.KindNull || constant && op == OpAdd:
		return fixed(types.Timestamp, types.Timestamp, types.Interval)(args)
	case op == OpSub && first.Kind != types.KindTimestamp && second.Kind != types.KindTimestamp:
		return fixed(types.Int, types.Date, types.Date)(args)
	case op == OpSub && !second.Numeric():
		return fixed(types.Interval, types.Timestamp, types.Timestamp)(args)
	default:
		return nil, nil, errors.New("move a timestamp by an INTERVAL, as in t + INTERVAL 1 DAY")
	}
}

// factor is the type in which a number multiplies an interval.
func factor(number *Expr) *types.Type {
	if number.Type.Kind == types.KindInt && number.Type.Native != types.Int128 {
		return types.Int
	}
	return types.Float
}

func product(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 2 && args[0].Type.Kind == types.KindInterval {
		return fixed(types.Interval, types.Interval, factor(args[1]))(args)
	}
	if len(args) == 2 && args[1].Type.Kind == types.KindInterval {
		return fixed(types.Interval, factor(args[0]), types.Interval)(args)
	}
	args, t, err := numbers(args)
	if err != nil || t != nil {
		return args, t, err
	}
	a, b := args[0].Type, args[1].Type
	if a.Scale+b.Scale > types.MaxPrecision {
		return nil, nil, errors.New("the product has more than 38 digits after the point; cast a factor to DOUBLE")
	}
	return args, decimalResult(a.Precision+b.Precision, a.Scale+b.Scale, a, b), nil
}

// ratio divides in 32 bits if a FLOAT meets no DOUBLE.
func ratio(args []*Expr) ([]*Expr, *types.Type, error) {
	if len(args) == 2 && args[0].Type.Kind == types.KindInterval {
		return fixed(types.Interval, types.Interval, types.Float)(args)
	}
	t, err := commonType(args)
	if err != nil || t.Native != types.Single {
		t = types.Float
	}
	return fixed(t, t, t)(args)
}

func remainder(args []*Expr) ([]*Expr, *types.Type, error) {
	if _, _, err := numbers(args); err != nil {
		return nil, nil, err
	}
	return unify(args)
}

var sameNumber = unary(func(t *types.Type) *types.Type {
	if t.Numeric() || t.Kind == types.KindNull || t.Kind == types.KindInterval {
		return t
	}
	return nil
})

// rounding is the signature of functions that drop digits. With two arguments, the second counts the digits kept.
func rounding(most int) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) == 0 || len(args) > most {
			return nil, nil, errArity
		}
		t, digits := args[0].Type, int64(0)
		if !t.Numeric() && t.Kind != types.KindNull {
			return nil, nil, unfit(args[0])
		}
		if len(args) == 2 {
			var ok bool
			if digits, ok = args[1].Value.(int64); !ok {
				return nil, nil, errors.New("the count of digits must be an integer constant")
			}
		}
		if t.Kind == types.KindDecimal {
			t = types.DecimalOf(t.Precision, int(max(0, min(int64(t.Scale), digits))))
		}
		return args, t, nil
	}
}

func sumOf(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindDecimal:
		return types.DecimalOf(types.MaxPrecision, t.Scale)
	case types.KindInt:
		return types.Integer(types.Int128)
	case types.KindFloat:
		return types.Float
	case types.KindNull:
		return t
	default:
		return nil
	}
}

func meanOf(t *types.Type) *types.Type {
	if sumOf(t) == nil {
		return nil
	}
	return types.Float
}
