package ducksql

// This file spells casts for DuckDB.

import (
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// castOf spells a cast. One that has a name is DuckDB's own, and its result is then brought into the type that holds it.
func castOf(e *plan.Expr, value string) string {
	keyword, from := strings.ToUpper(string(e.Op)), e.Args[0].Type
	switch {
	case e.Name == "":
		return duckCast(keyword, value, from, e.Type, 0)
	case e.Type.Kind == types.KindOther: // a BIT has as many bits as the number's own type
		value = Native(value, from)
	default:
		value = Rebuild{Unname: true}.DuckDB(Shown(value, from), from)
	}
	return "CAST(" + keyword + "(" + value + " AS " + quote.NativeType(e.Type) + ") AS " + quote.Type(e.Type) + ")"
}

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
			if old, ok := from.Counterpart(to, i); ok {
				fields[i] = duckCast(keyword, "("+value+")."+quote.Name(old.Name), old.Type, f.Type, depth+1)
			}
		}
		return "(CASE WHEN " + value + " IS NOT NULL THEN " + duckStruct(to, fields) + " END)"
	case from.Native == types.Nanos && to.Kind == types.KindInterval:
		return "to_microseconds(" + value + " // 1000)"
	case from.Kind == types.KindText && to.Kind == types.KindTimestamp:
		return keyword + "(" + value + " AS TIMESTAMPTZ)::TIMESTAMP" // a plain cast would drop the offset
	default:
		return keyword + "(" + Rebuild{Unname: true}.DuckDB(Shown(value, from), from) + " AS " + quote.Type(to) + ")"
	}
}

// Native gives a value the very type that DuckDB gives it. A cast to quote.Type is the way back.
func Native(value string, t *types.Type) string {
	return Rebuild{Unname: true}.DuckDB(retyped(value, t, quote.NativeType(t)), t)
}

// Shown gives the parts of a value those native types that have a text of their own. Unlike Native it cannot overflow.
func Shown(value string, t *types.Type) string { return retyped(value, t, quote.ShownType(t)) }

func retyped(value string, t *types.Type, name string) string {
	if name != quote.Type(t) {
		return "CAST(" + value + " AS " + name + ")"
	}
	return value
}
