package sparksql

// This file reads the tables of Spark's catalog.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// TableName spells the name of a table or a schema. A global temporary view is in no catalog.
func TableName(parts ...string) string {
	if len(parts) > 1 && parts[1] == "global_temp" {
		parts = parts[1:]
	}
	return strings.Join(lists.Map(parts, Name), ".")
}

// Catalogued returns a table expression for the rows of a table in the catalog, in the plan's types. If sorted is set, they come in
// the order of their values.
func Catalogued(table *source.Attached, sorted bool) string {
	reader := sparkPart{spark: &spark{}, parquet: true}
	columns := lists.Map(table.Columns, func(c types.Field) string {
		s := storedAs(c)
		value := "CAST(" + partAlias + "." + Name(table.Keys[c.Name]) + " AS " + readerType(source.Parquet, s) + ")"
		if c.Type.Kind == types.KindFloat { // as for a Parquet file, whose statistics leave NaN out
			value = "(" + value + " * 1D)"
		}
		return reader.convert(value, s, c.Type, 0) + " AS " + Name(c.Name)
	})
	statement := "SELECT " + strings.Join(columns, ", ") + " FROM " + TableName(table.Name.Parts()...) + " AS " + partAlias
	if sorted {
		statement += " ORDER BY ALL"
	}
	return "(" + statement + ")"
}

func storedAs(f types.Field) source.Stored {
	members := f.Type.Fields
	for _, t := range []*types.Type{f.Type.Key, f.Type.Elem} {
		if t != nil {
			members = append(members, types.Field{Type: t})
		}
	}
	return source.Stored{Name: f.Name, Key: f.Name, Type: f.Type, Members: lists.Map(members, storedAs)}
}
