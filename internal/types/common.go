package types

// This file finds the type that two types widen to.

import "slices"

// intDigits is the precision of the decimal that holds every integer.
const intDigits = 19

// Common returns the type that values of both types convert to without a cast, if there is one.
//
// Numbers widen from integer to decimal to float, and dates to timestamps. Structs merge by field name, and a field
// that one side lacks reads as NULL there. Text never mixes with a number, since '9' > '10' but 9 < 10. A value that
// Go sees as text widens to text.
func Common(a, b *Type) (*Type, bool) {
	switch {
	case b.Kind == KindNull || Identical(a, b):
		return a, true
	case a.Kind == KindNull:
		return b, true
	case a.Equal(b) && !a.Nested():
		return prevailing(a, b), true
	case a.Numeric() && b.Numeric():
		return commonNumber(a, b)
	case a.Kind == KindTimestamp && b.Kind == KindDate:
		return a, true
	case a.Kind == KindDate && b.Kind == KindTimestamp:
		return b, true
	case a.Kind == KindInterval && b.Native == Nanos, a.Equal(FineTimestamp) && b.Temporal():
		return a, true
	case b.Kind == KindInterval && a.Native == Nanos, b.Equal(FineTimestamp) && a.Temporal():
		return b, true
	case a.Kind == KindText && b.Spelt(), a.Spelt() && b.Kind == KindText, a.Enum() && b.Enum():
		return Text, true
	case a.Kind != b.Kind || a.Kind == KindOther:
		return nil, false
	case a.Kind == KindStruct:
		return commonStruct(a, b)
	}
	elem, ok := Common(a.Elem, b.Elem)
	if !ok {
		return nil, false
	}
	if a.Kind == KindList {
		return ListOf(elem), true
	}
	key, ok := Common(a.Key, b.Key)
	return MapOf(key, elem), ok
}

func commonNumber(a, b *Type) (*Type, bool) {
	if a.Kind == KindFloat {
		return a, true
	}
	if b.Kind == KindFloat {
		return b, true
	}
	a, b = AsDecimal(a), AsDecimal(b)
	scale := max(a.Scale, b.Scale)
	whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
	// The scale is kept at the cost of whole digits: too large a value is then an error, where rounding would be silent.
	return DecimalOf(min(whole+scale, MaxPrecision), scale), true
}

// AsDecimal returns the decimal type that holds an integer or decimal type.
func AsDecimal(t *Type) *Type {
	if t.Kind == KindDecimal {
		return t
	}
	return DecimalOf(intDigits, 0)
}

func commonStruct(a, b *Type) (*Type, bool) {
	if a.Native == Unnamed {
		a, b = b, a
	}
	if b.Native == Unnamed && len(a.Fields) != len(b.Fields) {
		return nil, false
	}
	fields := slices.Clone(a.Fields)
	for i, f := range fields {
		if other, both := b.Counterpart(a, i); both {
			t, ok := Common(f.Type, other.Type)
			if !ok {
				return nil, false
			}
			fields[i].Type = t
		}
	}
	for _, f := range b.Fields {
		if _, both := a.Field(f.Name); !both && b.Native != Unnamed {
			fields = append(fields, f)
		}
	}
	return &Type{Kind: KindStruct, Fields: fields, Native: a.Native}, true
}
