package types

// This file has DuckDB's types that are held in a wider one of ours.

import "slices"

// Native names the type that DuckDB gives a value, where that is not the usual one of its kind. The value is held like any
// other of its kind, so Equal ignores it. It decides only what some expressions give: a FLOAT of 0.7 equals 0.7, where the
// DOUBLE of the same value does not.
type Native string

// The native types. The usual ones, which have no name here, are BIGINT, DOUBLE and TIMESTAMP.
const (
	Int8     Native = "TINYINT"
	Int16    Native = "SMALLINT"
	Int32    Native = "INTEGER"
	Int128   Native = "HUGEINT"  // an integer that is a sum, or a decimal
	Unsigned Native = "UNSIGNED" // of any width; a decimal if that is 64 bits
	Single   Native = "FLOAT"
	Digits   Native = "DIGITS" // a Go float32, which stands for its shortest digits: a FLOAT beside one, and otherwise a DOUBLE
	Zoned    Native = "TIMESTAMPTZ"

	// These are held as text.
	Time      Native = "TIME"
	UUID      Native = "UUID"
	Unordered Native = "INTERVAL" // or a time with a zone, whose texts do not compare as their values do
)

// The types that have a native one, other than the integers.
var (
	Float32 = &Type{Kind: KindFloat, Native: Single}
	Instant = &Type{Kind: KindTimestamp, Native: Zoned}
)

// Integer is the type of integers that DuckDB holds as native.
func Integer(native Native) *Type { return &Type{Kind: KindInt, Native: native} }

// TextOf is the type of texts that stand for values of a native type.
func TextOf(native Native) *Type { return &Type{Kind: KindText, Native: native} }

// Bits gives the width of a signed integer that is narrower than 64 bits, and otherwise 0.
func (n Native) Bits() int { return map[Native]int{Int8: 8, Int16: 16, Int32: 32}[n] }

// Holds reports whether an integer lies within a native type's bits, if it has any.
func (n Native) Holds(value int64) bool {
	return n.Bits() == 0 || value>>(n.Bits()-1) == value>>63
}

// precedence lists the native types so that the later of two of one kind is the one that DuckDB converts both to.
var precedence = []Native{Int8, Int16, Int32, Unsigned, Digits, Single, Time, UUID, "", Int128, Zoned, Unordered}

// identical is Equal, down to the native types.
func identical(a, b *Type) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Native == b.Native && a.Precision == b.Precision && a.Scale == b.Scale &&
		identical(a.Key, b.Key) && identical(a.Elem, b.Elem) &&
		slices.EqualFunc(a.Fields, b.Fields, func(f, g Field) bool { return f.Name == g.Name && identical(f.Type, g.Type) })
}

// prevailing picks from two types of one kind the one whose native type DuckDB converts both to.
func prevailing(a, b *Type) *Type {
	if a.Native == Unsigned && b.Native.Bits() > 0 || b.Native == Unsigned && a.Native.Bits() > 0 {
		return Int
	}
	if slices.Index(precedence, b.Native) > slices.Index(precedence, a.Native) {
		return b
	}
	return a
}

// Valid reports whether values of a kind can have the native type.
func (n Native) Valid(kind Kind) bool {
	switch n {
	case Single, Digits:
		return kind == KindFloat
	case Time, UUID, Unordered:
		return kind == KindText
	case Zoned:
		return kind == KindTimestamp
	case Int128, Unsigned:
		return kind == KindInt || kind == KindDecimal
	default:
		return n == "" || n.Bits() > 0 && kind == KindInt
	}
}
