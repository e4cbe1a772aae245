// Package quote is the one place where users' names, text and types become DuckDB SQL, which is also the language of
// expressions. Read quote.go first, then value.go.
package quote

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Name quotes an identifier.
func Name(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Text quotes a string. A NUL byte would end the statement, so it is spelt as a call.
func Text(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, "\x00") {
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

// Texts quotes strings, with commas between them.
func Texts(texts []string) string {
	quoted := lists.Map(texts, Text)
	return strings.Join(quoted, ", ")
}

var scalarNames = map[types.Kind]string{
	types.KindNull:      "INTEGER", // holds only NULL, which casts to any other type
	types.KindBool:      "BOOLEAN",
	types.KindInt:       "BIGINT",
	types.KindFloat:     "DOUBLE",
	types.KindText:      "VARCHAR",
	types.KindBytes:     "BLOB",
	types.KindDate:      "DATE",
	types.KindTimestamp: "TIMESTAMP",
	types.KindInterval:  "INTERVAL",
}

// Type names the DuckDB type that holds the values of t.
func Type(t *types.Type) string { return typeName(t, false) }

// NativeType is Type with the native types of floats and timestamps, which have a text of their own.
func NativeType(t *types.Type) string { return typeName(t, true) }

func typeName(t *types.Type, native bool) string {
	switch {
	case t.Kind == types.KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Kind == types.KindList:
		return typeName(t.Elem, native) + "[]"
	case t.Kind == types.KindMap:
		return "MAP(" + typeName(t.Key, native) + ", " + typeName(t.Elem, native) + ")"
	case t.Kind == types.KindStruct:
		fields := lists.Map(t.Fields, func(f types.Field) string { return Name(f.Name) + " " + typeName(f.Type, native) })
		return "STRUCT(" + strings.Join(fields, ", ") + ")"
	case native && (t.Native == types.Single || t.Native == types.Zoned):
		return string(t.Native)
	default:
		return scalarNames[t.Kind]
	}
}
