package plan

// This file converts values: as the user asks, and as a function needs.

import (
	"cmp"
	"fmt"
	"slices"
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
	if e.Type.Equal(to) && (e.Type.Native == to.Native || to.Kind == types.KindInt || to.Kind == types.KindDecimal || e.Type.Native == types.Digits && to.Native == "") {
		return e, nil
	}
	if !castable(e.Type, to) {
		return nil, fmt.Errorf("cannot cast %s from %s to %s", e.Describe(), e.Type.Brief(), to.Brief())
	}
	if text, ok := textLiteral(e); ok && to.Kind == types.KindBool {
		if value, err := ParseLiteral(text, to); err == nil {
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
		return true
	case from.Kind == types.KindText:
		return !to.Nested()
	default:
		return number(from) && number(to)
	}
}

// WrittenCast is a cast or a try_cast as the user wrote it, which goes through the very type that they named. So 700 does not fit a
// TINYINT, and text loses its offset on its way to a TIMESTAMP. Such a cast is DuckDB's own, and has a Name.
func WrittenCast(op Op, e *Expr, to *types.Type) (*Expr, error) {
	from := e.Type
	own := &Expr{Op: op, Args: []*Expr{e}, Type: to, Name: cmp.Or(to.Natives(), strings.ToUpper(to.Kind.String()))}
	text, constant := textLiteral(e)
	if constant && to.Spelt() {
		if value, ok := spelling(text, to); ok {
			return Literal(value, to), nil
		}
	}
	if length, err := time.ParseDuration(text); constant && to.Native == types.Nanos && err == nil {
		return Literal(int64(length), to), nil
	}
	n, whole := e.Value.(int64)
	switch {
	case from.Kind == types.KindNull, from.Native == types.Nanos && to.Kind == types.KindInterval:
		return cast(op, e, to)
	case from.Kind == types.KindList && to.Kind == types.KindList && from.Native == "" && to.Native == "":
		member := NewColumn("member", from.Elem)
		each, err := WrittenCast(op, member.Ref(), to.Elem)
		if err != nil || each.Op == OpColumn && each.Type == member.Type {
			return e, err
		}
		return Call("list_transform", e, Lambda(member, each))
	case types.Identical(from, to) && to.Kind != types.KindInt && to.Kind != types.KindDecimal:
		return e, nil
	case to.Kind == types.KindText && to.Native == "":
		return cast(op, e, to)
	case to.Nested() && from.Kind != to.Kind && from.Kind != types.KindText && from.Elem == nil && from.Fields == nil && op == OpCast:
		return cast(op, e, to) // which says that it cannot
	case special(from) || special(to) || to.Native.Unsigned() || to.Native == types.Seconds || to.Native == types.Millis,
		!castable(from, to) && (op == OpTryCast || from.Kind == types.KindBytes):
		return own, nil
	case constant && to.Temporal():
		moment, err := parseMoment(text, to)
		if err != nil && (op == OpTryCast || oddMoment(text)) {
			return own, nil
		}
		return momentAs(moment, to), err
	case !castable(from, to):
		return cast(op, e, to) // which says so
	case from.Kind == types.KindText && to.Kind == types.KindTimestamp && to.Native == "",
		to.Native == types.Int128 && (from.Kind == types.KindFloat || from.Kind == types.KindText), // which round otherwise than to a decimal
		to.Native.Bits() > 0 && (!whole || e.Op != OpLiteral || !to.Native.Holds(n)):
		return own, nil
	case from.Kind == types.KindInt && to.Kind == types.KindInt && from.Native != to.Native:
		retyped := *e
		retyped.Type = to
		return &retyped, nil
	default:
		return cast(op, e, to)
	}
}

// special reports whether the plan knows too little of a type to convert it, and leaves that to DuckDB's own cast.
func special(t *types.Type) bool {
	return t.Spelt() || t.Nested() || t.Native == types.JSON
}

// coerce converts a value to a type that types.Common gave for it.
func coerce(e *Expr, to *types.Type) *Expr {
	if f, ok := e.Value.(float64); ok && e.Op == OpLiteral && e.Type.Native == types.Digits && to.Native == types.Single {
		return Literal(float64(float32(f)), to).At(e.Span)
	}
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

// narrow gives a small integer constant the decimal type of its own digits, so that 1 - price stays a narrow decimal.
// A large one makes the arithmetic wide, where it would otherwise overflow. Any other integer has the digits of its width.
func narrow(e *Expr) *types.Type {
	if n, ok := e.Value.(int64); ok && e.Op == OpLiteral && n == int64(int32(n)) {
		return types.DecimalOf(len(strings.TrimPrefix(strconv.FormatInt(n, 10), "-")), 0)
	}
	if bits := e.Type.Native.Bits(); bits > 0 && e.Op != OpLiteral {
		return types.DecimalOf(len(strconv.Itoa(1<<(bits-1))), 0)
	}
	return types.AsDecimal(e.Type)
}

// unify converts the values to their common type. A text constant takes the type of the others, as in SQL.
func unify(values []*Expr) ([]*Expr, *types.Type, error) {
	isText := func(v *Expr) bool { _, ok := textLiteral(v); return ok }
	model, err := commonType(slices.DeleteFunc(slices.Clone(values), isText))
	if err != nil {
		return nil, nil, err
	}
	unified := slices.Clone(values)
	for i, v := range values {
		if text, ok := textLiteral(v); ok {
			parsed, err := textAs(text, model)
			if err != nil {
				return nil, nil, err
			}
			unified[i] = parsed.At(v.Span)
		}
	}
	common, err := commonType(unified)
	if err != nil {
		return nil, nil, err
	}
	for i, v := range unified {
		unified[i] = coerce(v, common)
	}
	return unified, common, nil
}

func commonType(values []*Expr) (*types.Type, error) {
	anyDecimal := slices.ContainsFunc(values, func(v *Expr) bool { return v.Type.Kind == types.KindDecimal })
	computed := slices.DeleteFunc(slices.Clone(values), func(v *Expr) bool { return v.Op == OpLiteral || v.Type.Kind != types.KindInt })
	common, first := types.Null, (*Expr)(nil)
	for _, v := range values {
		t := v.Type
		if anyDecimal && t.Kind == types.KindInt {
			t = narrow(v)
		} else if n, ok := v.Value.(int64); ok && t.Native == types.Int32 { // a constant takes the width of another value if it fits
			for _, other := range computed {
				if other.Type.Native.Holds(n) {
					t = other.Type
				}
			}
		}
		merged, ok := types.Common(common, t)
		if !ok {
			return nil, fmt.Errorf("%s is %s but %s is %s; cast one of them, or quote a constant that is text",
				first.Describe(), first.Type.Brief(), v.Describe(), v.Type.Brief())
		}
		if common.Kind == types.KindNull {
			first = v
		}
		common = merged
	}
	return common, nil
}

// convert makes a value fit a parameter of type want, if it can do so without loss of meaning.
func convert(e *Expr, want *types.Type) (*Expr, error) {
	if text, ok := textLiteral(e); ok && (want.Temporal() || want.Spelt()) {
		parsed, err := textAs(text, want)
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

// Condition makes an expression true, false or NULL. A number is true unless it is 0, and text must spell one or the other.
func Condition(e *Expr) (*Expr, error) {
	if !castable(e.Type, types.Bool) {
		return nil, fmt.Errorf("%s is %s, where a condition is needed", e.Describe(), e.Type.Brief())
	}
	return Cast(e, types.Bool)
}

func castFails(e *Expr) Failure {
	from, to := e.Args[0].Type, e.Type
	common, widens := types.Common(from, to)
	switch {
	case to.Native == types.JSON || to.Native.Unsigned() || to.Has((*types.Type).Spelt):
		return OnSome
	case to.Kind == types.KindText:
		return Never
	case !e.Implicit && (e.Narrows() || !widens || !common.Equal(to)) && !holdsDigits(to, e.Args[0]):
		return OnSome
	case to.Innermost().Kind == types.KindDecimal && !holdsDigits(to, e.Args[0]):
		return OnOverflow
	default:
		return Never
	}
}

// holdsDigits reports whether a type is a decimal with room for every value of an exact number.
func holdsDigits(t *types.Type, e *Expr) bool {
	exact := e.Type.Kind == types.KindDecimal || e.Type.Kind == types.KindInt
	if !exact || t.Kind != types.KindDecimal {
		return false
	}
	from := types.AsDecimal(e.Type)
	return t.Scale >= from.Scale && t.Precision-t.Scale >= from.Precision-from.Scale
}
