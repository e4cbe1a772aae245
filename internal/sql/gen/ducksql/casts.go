package ducksql

// This file spells casts for DuckDB.

import (
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// duckCast converts nested values part by part, so that fields match by name and a missing one is NULL.
func duckCast(keyword, value string, from, to *types.Type, depth int) string {
	part := quote.Name("part " + strconv.Itoa(depth))
	each := func(list string, from, to *types.Type) string {
		return "list_transform(" + list + ", lambda " + part + ": " + duckCast(keyword, part, from, to, depth+1) + ")"
	}
	switch {
	case from.Kind == types.KindNull:
		return quote.Typed(nil, to)
	case to.Native == types.Single:
		return "CAST(" + keyword + "(" + value + " AS FLOAT) AS DOUBLE)"
	case from.Equal(to):
		return value
	case to.Kind == types.KindList:
		return each(value, from.Elem, to.Elem)
	case to.Kind == types.KindMap:
		return "map(" + each("map_keys("+value+")", from.Key, to.Key) + ", " + each("map_values("+value+")", from.Elem, to.Elem) + ")"
	case to.Kind == types.KindStruct:
		fields := make([]string, len(to.Fields))
		for i, f := range to.Fields {
			fields[i] = quote.Typed(nil, f.Type)
			if old, ok := from.Field(f.Name); ok {
				fields[i] = duckCast(keyword, "("+value+")."+quote.Name(old.Name), old.Type, f.Type, depth+1)
			}
		}
		return "(CASE WHEN " + value + " IS NOT NULL THEN " + duckStruct(to, fields) + " END)"
	case from.Kind == types.KindText && to.Kind == types.KindTimestamp:
		return keyword + "(" + value + " AS TIMESTAMPTZ)::TIMESTAMP" // a plain cast would drop the offset
	default:
		return keyword + "(" + Native(value, from) + " AS " + quote.Type(to) + ")"
	}
}

// Native gives the floats and timestamps in a value their native types.
func Native(value string, t *types.Type) string {
	if native := quote.NativeType(t); native != quote.Type(t) {
		return "CAST(" + value + " AS " + native + ")"
	}
	return value
}
