// Package types defines the types of nested data and the Go values that stand for them. Read types.go first.
package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds, each with the Go type of its values. Every type also holds NULL, which is nil.
const (
	KindNull      Kind = iota // no value was ever seen, so the type is unknown and fits anywhere
	KindBool                  // bool
	KindInt                   // int64
	KindDecimal               // Decimal
	KindFloat                 // float64
	KindText                  // string
	KindBytes                 // []byte
	KindDate                  // time.Time at midnight UTC
	KindTimestamp             // time.Time in UTC, to the microsecond
	KindInterval              // string, as DuckDB writes it: "1 day 02:00:00"
	KindOther                 // string, as DuckDB writes a value of the type that Native names: a time of day, a UUID, an ENUM
	KindStruct                // map[string]any with every field present
	KindList                  // []any
	KindMap                   // map[string]any, keyed by the keys' text
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// Type describes a column or a part of one. Types are immutable; compare them with Equal.
type Type struct {
	Kind             Kind
	Precision, Scale int     // of a decimal
	Fields           []Field // of a struct, at least one
	Key              *Type   // of a map
	Elem             *Type   // a list's members or a map's values
	Native           Native
}

// Field is a named part of a struct or of a table.
type Field struct {
	Name string
	Type *Type
}

// The types that take no parameters.
var (
	Null      = &Type{Kind: KindNull}
	Bool      = &Type{Kind: KindBool}
	Int       = &Type{Kind: KindInt}
	Float     = &Type{Kind: KindFloat}
	Text      = &Type{Kind: KindText}
	Bytes     = &Type{Kind: KindBytes}
	Date      = &Type{Kind: KindDate}
	Timestamp = &Type{Kind: KindTimestamp}
	Interval  = &Type{Kind: KindInterval}
)

// DecimalOf is the type of exact numbers with precision digits, scale of them after the point.
func DecimalOf(precision, scale int) *Type {
	return &Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// StructOf is the type of structs with these fields, whose names must differ in more than letter case.
func StructOf(fields ...Field) *Type { return &Type{Kind: KindStruct, Fields: fields} }

// ListOf is the type of lists of elem.
func ListOf(elem *Type) *Type { return &Type{Kind: KindList, Elem: elem} }

// MapOf is the type of maps from key to elem.
func MapOf(key, elem *Type) *Type { return &Type{Kind: KindMap, Key: key, Elem: elem} }

// Numeric reports whether t is an integer, a decimal or a float.
func (t *Type) Numeric() bool { return t.Kind >= KindInt && t.Kind <= KindFloat }

// Temporal reports whether t is a date or a timestamp.
func (t *Type) Temporal() bool { return t.Kind == KindDate || t.Kind == KindTimestamp }

// Nested reports whether t is a struct, a list or a map.
func (t *Type) Nested() bool { return t.Kind >= KindStruct }

// Field finds a struct's field by name, in any letter case.
func (t *Type) Field(name string) (Field, bool) {
	for _, f := range t.Fields {
		if strings.EqualFold(f.Name, name) {
			return f, true
		}
	}
	return Field{}, false
}

// Equal reports whether two types are the same, down to the order and spelling of fields.
func (t *Type) Equal(u *Type) bool {
	if t == u || t == nil || u == nil {
		return t == u
	}
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale && (t.Kind != KindOther || t.Native == u.Native) &&
		t.Key.Equal(u.Key) && t.Elem.Equal(u.Elem) &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

var kindNames = [...]string{
	"null", "boolean", "integer", "decimal", "float", "text", "bytes", "date", "timestamp", "interval",
	"other", "struct", "list", "map",
}

func (k Kind) String() string { return kindNames[k] }

// String spells the type out, as in "list<struct<name text, price decimal(15,2)>>".
func (t *Type) String() string {
	switch t.Kind {
	case KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case KindOther:
		name, labels, _ := strings.Cut(string(t.Native), "(")
		return strings.TrimSuffix(strings.ToLower(name)+"("+labels, "(")
	case KindList:
		return fmt.Sprintf("list<%s>", t.Elem)
	case KindMap:
		return fmt.Sprintf("map<%s, %s>", t.Key, t.Elem)
	case KindStruct:
		fields := lists.Map(t.Fields, func(f Field) string { return f.Name + " " + f.Type.String() })
		return "struct<" + strings.Join(fields, ", ") + ">"
	default:
		return t.Kind.String()
	}
}

// Brief is String without a struct's fields, which can number hundreds.
func (t *Type) Brief() string {
	switch t.Kind {
	case KindStruct:
		return "struct"
	case KindList:
		return "list<" + t.Elem.Brief() + ">"
	case KindMap:
		return "map<" + t.Key.Brief() + ", " + t.Elem.Brief() + ">"
	default:
		return t.String()
	}
}
