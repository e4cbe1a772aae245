package sparksql

// This file puts nested values in the plan's order. Inside a list or a struct a NULL is the greatest value, and Spark
// takes it for the least.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// sortKey returns a value that Spark orders as the plan orders this one. It is NULL for NULL.
func (w sparkWriter) sortKey(value string, t *types.Type) string {
	switch t.Kind {
	case types.KindList, types.KindMap:
		member := w.fresh()
		return "transform(" + value + ", " + member + " -> struct(" + w.nullLast(member, t.Member()) + "))"
	case types.KindStruct:
		return w.once(value, func(value string) string {
			fields := lists.Map(t.Fields, func(f types.Field) string { return w.nullLast(sparkField(value, f.Name), f.Type) })
			return gen.Case(value+" IS NULL", "NULL", "struct("+strings.Join(fields, ", ")+")")
		})
	default:
		return value
	}
}

// nullLast gives two fields that order a value. They are wrapped so that Spark names them by position, not by column.
func (w sparkWriter) nullLast(value string, t *types.Type) string {
	return value + " IS NULL, coalesce(" + w.sortKey(value, t) + ")"
}

// once lets body repeat a value that may be long.
func (w sparkWriter) once(value string, body func(value string) string) string {
	if len(value) <= longestRepeat {
		return body(value)
	}
	name := w.fresh()
	return "transform(array(" + value + "), " + name + " -> " + body(name) + ")[0]"
}

// ranked returns a struct that Spark orders as the plan orders the value, and whose field v is the value.
func (w sparkWriter) ranked(value string, t *types.Type) string {
	return w.once(value, func(value string) string {
		if !t.Nested() {
			return "named_struct('n', " + value + " IS NULL, 'v', " + value + ")"
		}
		return "named_struct('n', " + value + " IS NULL, 'k', " + w.sortKey(value, t) + ", 'v', " + value + ")"
	})
}

func (w sparkWriter) eachRanked(list string, member *types.Type) string {
	name := w.fresh()
	return "transform(" + list + ", " + name + " -> " + w.ranked(name, member) + ")"
}

// extreme returns the greatest or least member of a list that is not NULL.
func (w sparkWriter) extreme(list string, member *types.Type, greatest bool) string {
	pick := "array_min("
	if greatest {
		pick = "array_max("
	}
	if !member.Nested() {
		return pick + list + ")"
	}
	return pick + w.eachRanked("array_compact("+list+")", member) + ")['v']"
}

// ordered spells the functions that depend on the order of values.
func (w sparkWriter) ordered(e *plan.Expr, args []string) (string, bool) {
	key := func(i int) string { return w.sortKey(args[i], e.Args[i].Type) }
	switch e.Op {
	case plan.OpLt, plan.OpLe, plan.OpGt, plan.OpGe:
		return "(" + key(0) + " " + string(e.Op) + " " + key(1) + ")", true
	case plan.OpBetween:
		return w.fill("(@1 >= @2 AND @1 <= @3)", key(0), key(1), key(2)), true
	case "list_min", "list_max":
		return w.extreme(args[0], e.Type, e.Op == "list_max"), true
	case "list_sort":
		return "sort_array(" + w.eachRanked(args[0], e.Type.Elem) + ")['v']", true
	case "list_distinct": // Spark's own tells 0 from -0
		sorted := "sort_array(" + w.eachRanked("array_compact("+args[0]+")", e.Type.Elem) + ")['v']"
		return w.fill("transform(array(@1), @x -> filter(@x, (@y, @2) -> @2 = 0 OR @y <> get(@x, @2 - 1)))[0]", sorted, w.fresh()), true
	default:
		return "", false
	}
}
