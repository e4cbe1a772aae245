package plan

// This file converts values: as the user asks, and as a function needs.

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Cast converts a value as the user asked. A value that does not convert fails the query.
func Cast(e *Expr, to *types.Type) (*Expr, error) { return cast(OpCast, e, to) }

// TryCast is Cast with NULL for a value that does not convert.
func TryCast(e *Expr, to *types.Type) (*Expr, error) { return cast(OpTryCast, e, to) }

func cast(op Op, e *Expr, to *types.Type) (*Expr, error) {
	if e.Type.Equal(to) {
		return e, nil
	}
	if !castable(e.Type, to) {
		return nil, fmt.Errorf("cannot cast %s from %s to %s", e.Describe(), e.Type.Brief(), to.Brief())
	}
	if text, ok := textLiteral(e); ok && (to.Temporal() || to.Kind == types.KindBool) {
		if value, err := ParseLiteral(text, to); err == nil && value.Type.Equal(to) {
			return value.At(e.Span), nil
		}
	}
	return &Expr{Op: op, Args: []*Expr{e}, Type: to}, nil
}

func castable(from, to *types.Type) bool {
	if _, ok := types.Common(from, to); ok {
		return true
	}
	number := func(t *types.Type) bool { return t.Numeric() || t.Kind == types.KindBool }
	switch {
	case from.Kind == types.KindList && to.Kind == types.KindList:
		return castable(from.Elem, to.Elem)
	case to.Kind == types.KindText:
		return from.Kind != types.KindInterval
	case from.Kind == types.KindText:
		return !to.Nested()
	default:
		return number(from) && number(to)
	}
}

// coerce converts a value to a type that types.Common gave for it.
func coerce(e *Expr, to *types.Type) *Expr {
	if e.Type.Equal(to) {
		return e
	}
	if e.Op == OpLiteral {
		if value, ok := widen(e.Value, to); ok {
			return Literal(value, to).At(e.Span)
		}
	}
	return &Expr{Op: OpCast, Args: []*Expr{e}, Type: to, Implicit: true}
}

// widen converts a constant, so that engines see a plain comparison that they can push into a scan.
func widen(value any, to *types.Type) (any, bool) {
	switch v := value.(type) {
	case nil, time.Time:
		return v, true
	case int64:
		if to.Kind == types.KindFloat {
			return float64(v), true
		}
		d, err := types.ParseDecimal(strconv.FormatInt(v, 10))
		return d, err == nil
	case types.Decimal:
		if to.Kind == types.KindFloat {
			return v.Float64(), true
		}
		return v, true
	default:
		return nil, false
	}
}

func textLiteral(e *Expr) (string, bool) {
	text, ok := e.Value.(string)
	return text, ok && e.Op == OpLiteral
}

var timestampLayouts = []string{
	"2006-1-2 15:04:05.999999999", "2006-1-2 15:04:05.999999999Z07:00", "2006-1-2 15:04:05.999999999Z07", "2006-1-2 15:04",
}

// ParseLiteral reads text that stands where a value like t is needed, such as '2024-01-31' beside a date. The result's
// own type can differ from t: '2.5' stays 2.5 beside an integer.
func ParseLiteral(text string, t *types.Type) (*Expr, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case t.Temporal():
		if day, err := time.Parse("2006-1-2", trimmed); err == nil {
			return Literal(day, t), nil
		}
		for _, layout := range timestampLayouts {
			if moment, err := time.Parse(layout, strings.Replace(trimmed, "T", " ", 1)); err == nil {
				return Literal(moment.UTC().Truncate(time.Microsecond), types.Timestamp), nil
			}
		}
		return nil, fmt.Errorf("'%s' is not a %s; write it as '2024-01-31' or '2024-01-31 13:45:00'", text, t)
	case t.Numeric():
		if n, err := strconv.ParseInt(trimmed, 10, 64); err == nil {
			return Int(n), nil
		}
		if d, err := types.ParseDecimal(trimmed); err == nil {
			return Literal(d, types.TypeOfDecimal(d)), nil
		}
		if f, err := strconv.ParseFloat(trimmed, 64); err == nil {
			return Literal(f, types.Float), nil
		}
		return nil, fmt.Errorf("'%s' is not a number", text)
	case t.Kind == types.KindBool:
		if b, err := strconv.ParseBool(strings.ToLower(trimmed)); err == nil {
			return Bool(b), nil
		}
		return nil, fmt.Errorf("'%s' is neither true nor false", text)
	default:
		return Text(text), nil
	}
}

// narrow gives a small integer constant the decimal type of its own digits, so that 1 - price stays a narrow decimal.
// A large one makes the arithmetic wide, where it would otherwise overflow.
func narrow(e *Expr) *types.Type {
	if n, ok := e.Value.(int64); ok && e.Op == OpLiteral && n == int64(int32(n)) {
		return types.DecimalOf(len(strings.TrimPrefix(strconv.FormatInt(n, 10), "-")), 0)
	}
	return types.AsDecimal(e.Type)
}

// unify converts the values to their common type. A text constant takes the type of the others, as in SQL.
func unify(values []*Expr) ([]*Expr, *types.Type, error) {
	model := types.Null
	for _, v := range values {
		if _, isText := textLiteral(v); !isText && model.Kind == types.KindNull {
			model = v.Type
		}
	}
	unified, anyDecimal := make([]*Expr, len(values)), false
	for i, v := range values {
		if text, ok := textLiteral(v); ok {
			parsed, err := ParseLiteral(text, model)
			if err != nil {
				return nil, nil, err
			}
			v = parsed.At(v.Span)
		}
		unified[i], anyDecimal = v, anyDecimal || v.Type.Kind == types.KindDecimal
	}
	common, first := types.Null, (*Expr)(nil)
	for _, v := range unified {
		t := v.Type
		if anyDecimal && t.Kind == types.KindInt {
			t = narrow(v)
		}
		merged, ok := types.Common(common, t)
		if !ok {
			return nil, nil, fmt.Errorf("%s is %s but %s is %s; cast one of them, or quote a constant that is text",
				first.Describe(), first.Type.Brief(), v.Describe(), v.Type.Brief())
		}
		if common.Kind == types.KindNull {
			first = v
		}
		common = merged
	}
	for i, v := range unified {
		unified[i] = coerce(v, common)
	}
	return unified, common, nil
}

// convert makes a value fit a parameter of type want, if it can do so without loss of meaning.
func convert(e *Expr, want *types.Type) (*Expr, error) {
	if text, ok := textLiteral(e); ok && want.Temporal() {
		parsed, err := ParseLiteral(text, want)
		if err != nil {
			return nil, err
		}
		e = parsed.At(e.Span)
	}
	if common, ok := types.Common(want, e.Type); !ok || !common.Equal(want) {
		return nil, fmt.Errorf("%s is %s, where %s is needed", e.Describe(), e.Type.Brief(), want)
	}
	return coerce(e, want), nil
}

// Condition checks that an expression is true, false or NULL.
func Condition(e *Expr) (*Expr, error) {
	if e.Type.Kind != types.KindBool && e.Type.Kind != types.KindNull {
		return nil, fmt.Errorf("%s is %s, where a condition is needed", e.Describe(), e.Type.Brief())
	}
	return Cast(e, types.Bool)
}
