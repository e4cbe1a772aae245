package syntax

// This file has the types that casts and constants name.

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// LogicalType is a type as the parser serialises it.
type LogicalType struct {
	ID   string
	Info struct {
		Width, Scale, Size int
		Child              *LogicalType `json:"child_type"`
		Fields             []typeField  `json:"child_types"`
		Alias, Collation   string
		Name               string  // of a type that the parser leaves to the binder
		Modifiers          []Value `json:"user_type_modifiers"`
	} `json:"type_info"`
}

type typeField struct {
	Name string      `json:"first"`
	Type LogicalType `json:"second"`
}

// String writes the type as DuckDB's DESCRIBE would.
func (t LogicalType) String() string {
	switch info := t.Info; {
	case info.Alias != "":
		return info.Alias
	case t.ID == "DECIMAL":
		return fmt.Sprintf("DECIMAL(%d,%d)", info.Width, info.Scale)
	case t.ID == "LIST":
		return fmt.Sprint(info.Child, "[]")
	case t.ID == "ARRAY":
		return fmt.Sprintf("%s[%d]", info.Child, info.Size)
	case t.ID == "MAP" && info.Child != nil:
		return "MAP" + bracketed(info.Child.Info.Fields, func(f typeField) string { return f.Type.String() })
	case t.ID == "STRUCT":
		return "STRUCT" + bracketed(info.Fields, func(f typeField) string { return quote.Name(f.Name) + " " + f.Type.String() })
	case info.Collation != "":
		return t.ID + " COLLATE " + quote.Path(info.Collation)
	case info.Name != "":
		return strings.ToUpper(info.Name) + bracketed(info.Modifiers, func(v Value) string {
			var label string
			if json.Unmarshal(v.Value, &label) != nil {
				return string(v.Value)
			}
			return quote.Text(label)
		})
	default:
		return t.ID
	}
}

func bracketed[T any](items []T, spell func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	return "(" + strings.Join(lists.Map(items, spell), ", ") + ")"
}
