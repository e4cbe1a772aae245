package types

// This file has DuckDB's types that are held in a wider one of ours, or that Go sees only as text.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// Native names the type that DuckDB gives a value, where that is not the usual one of its kind. The value is held like any
// other of its kind, so Equal ignores it. It decides only what some expressions give: a FLOAT of 0.7 equals 0.7, where the
// DOUBLE of the same value does not. For KindOther it is the type itself, which Equal does not ignore.
type Native string

// The native types. The usual ones, which have no name here, are BIGINT, DOUBLE, VARCHAR and TIMESTAMP.
const (
	Int8    Native = "TINYINT"
	Int16   Native = "SMALLINT"
	Int32   Native = "INTEGER"
	Int128  Native = "HUGEINT" // an integer that is a sum, or a decimal
	Uint8   Native = "UTINYINT"
	Uint16  Native = "USMALLINT"
	Uint32  Native = "UINTEGER"
	Uint64  Native = "UBIGINT"  // a decimal
	Uint128 Native = "UHUGEINT" // a decimal
	Nanos   Native = "DURATION" // a Go time.Duration: an integer, except beside an interval, a time, a date or a timestamp
	Single  Native = "FLOAT"
	Digits  Native = "DIGITS" // a Go float32, which stands for its shortest digits: a FLOAT beside one, and otherwise a DOUBLE
	JSON    Native = "JSON"
	Zoned   Native = "TIMESTAMPTZ"
	Seconds Native = "TIMESTAMP_S"
	Millis  Native = "TIMESTAMP_MS"
	Uncast  Native = "VARCHAR" // the text of a database's value that has no type here, which a query can only cast
	Unnamed Native = "ROW"     // a struct whose fields go by their places
)

// The types that have a native one, other than most integers.
var (
	Duration      = Integer(Nanos)
	Float32       = &Type{Kind: KindFloat, Native: Single}
	Instant       = &Type{Kind: KindTimestamp, Native: Zoned}
	JSONText      = &Type{Kind: KindText, Native: JSON}
	UncastText    = &Type{Kind: KindText, Native: Uncast}
	Time          = Other("TIME")
	TimeTZ        = Other("TIMETZ")
	UUID          = Other("UUID")
	FineTimestamp = Other("TIMESTAMP_NS")
	Bit           = Other("BIT")
)

// Integer is the type of integers that DuckDB holds as native.
func Integer(native Native) *Type { return &Type{Kind: KindInt, Native: native} }

// Wide is the type of integers that can need more than 64 bits with a sign, and so are held as decimals.
func Wide(native Native) *Type {
	if native == Uint64 {
		return &Type{Kind: KindDecimal, Precision: 20, Native: native}
	}
	return &Type{Kind: KindDecimal, Precision: MaxPrecision, Native: native}
}

// Other is the type that DuckDB knows by a name, and that has no kind of its own here.
func Other(name Native) *Type { return &Type{Kind: KindOther, Native: name} }

// ArrayOf is the type of lists that all have so many members.
func ArrayOf(elem *Type, size int) *Type {
	return &Type{Kind: KindList, Elem: elem, Native: Native("[" + strconv.Itoa(size) + "]")}
}

// RowOf is the type of structs whose fields have no names in DuckDB. Here they have those that its unnest gives them.
func RowOf(members ...*Type) *Type {
	t := &Type{Kind: KindStruct, Native: Unnamed}
	for i, member := range members {
		t.Fields = append(t.Fields, Field{Name: "element" + strconv.Itoa(i+1), Type: member})
	}
	return t
}

// Counterpart finds the field of the struct t that becomes the i-th of another. Fields go by name, unless either has none.
func (t *Type) Counterpart(other *Type, i int) (Field, bool) {
	if (t.Native == Unnamed || other.Native == Unnamed) && i < len(t.Fields) {
		return t.Fields[i], true
	}
	return t.Field(other.Fields[i].Name)
}

// Spelt reports whether Go has the values of t only as their text, while the engine has the type itself.
func (t *Type) Spelt() bool { return t.Kind == KindInterval || t.Kind == KindOther }

// AsText returns t with text in place of each spelt type inside it.
func (t *Type) AsText() *Type {
	if !t.Has((*Type).Spelt) {
		return t
	}
	if t.Spelt() {
		return Text
	}
	changed := *t
	changed.Key, changed.Elem = t.Key.AsText(), t.Elem.AsText()
	changed.Fields = lists.Map(t.Fields, func(f Field) Field { return Field{Name: f.Name, Type: f.Type.AsText()} })
	return &changed
}

// Opaque reports whether t is spelt, in texts that do not compare as the values do. Only the engine can then compare them.
func (t *Type) Opaque() bool { return t.Spelt() && !t.Equal(Time) && !t.Equal(UUID) }

// Clock reports whether t is an interval or a time of day, which can be measured in microseconds.
func (t *Type) Clock() bool { return t.Kind == KindInterval || t.Equal(Time) }

// Enum reports whether t is an ENUM, whose native type lists the labels.
func (t *Type) Enum() bool { return strings.HasPrefix(string(t.Native), "ENUM(") }

// Has reports whether t or any type inside it passes the test.
func (t *Type) Has(test func(*Type) bool) bool {
	return t != nil && (test(t) || t.Key.Has(test) || t.Elem.Has(test) ||
		slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Has(test) }))
}

// Natives lists the native types in t, and so tells apart two types that are Equal but not Identical.
func (t *Type) Natives() string {
	var names []string
	t.Has(func(part *Type) bool {
		names = append(names, string(part.Native))
		return false
	})
	return strings.Join(names, " ")
}

// Bits gives the width of a signed integer that is narrower than 64 bits, and otherwise 0.
func (n Native) Bits() int { return map[Native]int{Int8: 8, Int16: 16, Int32: 32}[n] }

// Unsigned reports whether a native type is an integer without a sign.
func (n Native) Unsigned() bool {
	return n == Uint8 || n == Uint16 || n == Uint32 || n == Uint64 || n == Uint128
}

// Holds reports whether an integer lies within a native type's bits, if it has any.
func (n Native) Holds(value int64) bool {
	return n.Bits() == 0 || value>>(n.Bits()-1) == value>>63
}

// precedence lists the native types so that the later of two of one kind is the one that DuckDB converts both to.
var precedence = []Native{Int8, Int16, Int32, Uint8, Uint16, Uint32, Nanos, Digits, Single, Seconds, Millis, "", JSON, Int128, Zoned}

// Identical is Equal, down to the native types.
func Identical(a, b *Type) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Native == b.Native && a.Precision == b.Precision && a.Scale == b.Scale &&
		Identical(a.Key, b.Key) && Identical(a.Elem, b.Elem) &&
		slices.EqualFunc(a.Fields, b.Fields, func(f, g Field) bool { return f.Name == g.Name && Identical(f.Type, g.Type) })
}

// prevailing picks from two types of one kind the one whose native type DuckDB converts both to.
func prevailing(a, b *Type) *Type {
	if a.Native.Bits() > 0 && b.Native.Unsigned() {
		a, b = b, a
	}
	if a.Native.Unsigned() && b.Native.Bits() > 0 { // the signed integer that holds both
		return prevailing(Integer(map[Native]Native{Uint8: Int16, Uint16: Int32}[a.Native]), b)
	}
	if slices.Index(precedence, b.Native) > slices.Index(precedence, a.Native) {
		return b
	}
	return a
}
