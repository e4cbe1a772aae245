package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// dice draws data, expressions and queries from a seed.
type dice struct {
	*rand.Rand
	names int
}

func pick[T any](d *dice, from ...T) T { return from[d.IntN(len(from))] }

// some returns at least one of the things, in any order.
func some[T any](d *dice, from []T) []T {
	from = slices.Clone(from)
	d.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
	return from[:1+d.IntN(len(from))]
}

func (d *dice) name() string {
	d.names++
	return fmt.Sprintf("c%d", d.names)
}

// paths lists the columns and the fields within them that are of any of the kinds.
func paths(terms []term, kinds ...string) []term {
	var found []term
	for _, t := range terms {
		if slices.Contains(kinds, t.kind) {
			found = append(found, t)
		}
		if t.kind == "struct" {
			found = append(found, paths(t.fields(), kinds...)...)
		}
	}
	return found
}

// call applies a function that sees NULLs.
func call(kind, format string, f func(v []any) any, args ...term) term {
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i] = arg.text
	}
	return term{shape{kind: kind}, fmt.Sprintf(format, texts...), func(row []any) any { return f(evaluate(args, row)) }}
}

// strict applies a function that is NULL where any argument is.
func strict(kind, format string, f func(v []any) any, args ...term) term {
	return call(kind, format, func(v []any) any {
		if slices.ContainsFunc(v, isNull) {
			return nil
		}
		return f(v)
	}, args...)
}

func isNull(v any) bool { return v == nil }

// connective is OR if decisive is true, and AND if it is false.
func connective(decisive bool) func([]any) any {
	return func(v []any) any {
		switch {
		case slices.Contains(v, any(decisive)):
			return decisive
		case slices.ContainsFunc(v, isNull):
			return nil
		}
		return !decisive
	}
}

func (d *dice) scalar(columns []shape, depth int) term {
	return d.term(columns, pick(d, "int", "int", "text", "bool"), depth)
}

func (d *dice) term(columns []shape, kind string, depth int) term {
	sub := func(kind string) term { return d.term(columns, kind, depth-1) }
	if kind == "bool" && (depth >= 0 || len(paths(columnTerms(columns), kind)) == 0) {
		return d.condition(columns, depth)
	}
	lists := paths(columnTerms(columns), "list")
	switch n := d.IntN(8); {
	case depth <= 0:
	case n == 0:
		return call(kind, "coalesce(%s, %s)", func(v []any) any { return v[max(0, slices.IndexFunc(v, func(x any) bool { return x != nil }))] },
			sub(kind), sub(kind))
	case n == 1:
		return call(kind, "CASE WHEN %s THEN %s END", func(v []any) any { return map[any]any{true: v[1]}[v[0]] }, sub("bool"), sub(kind))
	case n == 2 && kind == "text":
		return strict(kind, "(%s || %s)", func(v []any) any { return v[0].(string) + v[1].(string) }, sub(kind), sub(kind))
	case n == 2:
		return strict(kind, "(%s - %s)", func(v []any) any { return v[0].(int64) - v[1].(int64) }, sub(kind), sub(kind))
	case n == 3 && kind == "int":
		return strict(kind, "(%s %% 2)", func(v []any) any { return v[0].(int64) % 2 }, sub(kind))
	case n == 4 && kind == "int" && len(lists) > 0:
		return strict(kind, "len(%s)", func(v []any) any { return int64(len(v[0].([]any))) }, pick(d, lists...))
	}
	if found := paths(columnTerms(columns), kind); len(found) > 0 && (d.IntN(5) > 0 || kind == "bool") {
		return pick(d, found...)
	}
	if kind == "text" {
		s := pick(d, "a", "b", "")
		return call(kind, "'"+s+"'", func([]any) any { return s })
	}
	n := d.Int64N(3)
	return call(kind, fmt.Sprint(n), func([]any) any { return n })
}

var comparisonResults = map[string][]int{"=": {0}, "<>": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

func compared(a term, op string, b term) term {
	return strict("bool", "%s "+op+" %s", func(v []any) any { return slices.Contains(comparisonResults[op], compare(v[0], v[1])) }, a, b)
}

func (d *dice) condition(columns []shape, depth int) term {
	sub := func(kind string) term { return d.term(columns, kind, depth-1) }
	kind := pick(d, "int", "int", "text")
	switch n := d.IntN(10); {
	case depth <= 0:
	case n == 0:
		return call("bool", "(%s AND %s)", connective(false), sub("bool"), sub("bool"))
	case n <= 2:
		return call("bool", "(%s OR %s)", connective(true), sub("bool"), sub("bool"))
	case n == 3:
		return strict("bool", "(NOT %s)", func(v []any) any { return v[0] == false }, sub("bool"))
	case n == 4:
		return call("bool", "(%s IS NOT NULL)", func(v []any) any { return v[0] != nil }, pick(d, columnTerms(columns)...))
	case n == 5:
		return call("bool", "(%s IS DISTINCT FROM %s)", func(v []any) any { return v[0] != v[1] }, sub(kind), sub(kind))
	case n == 6:
		x, a, b := sub(kind), sub(kind), sub(kind)
		in := call("bool", "%s%s", connective(false), compared(x, "<>", a), compared(x, "<>", b))
		in.text = fmt.Sprintf("(%s NOT IN (%s, %s))", x.text, a.text, b.text)
		return in
	}
	result := compared(sub(kind), pick(d, "=", "<>", "<>", "<", "<=", "<=", ">", ">=", ">="), sub(kind))
	result.text = "(" + result.text + ")"
	return result
}

// fold draws an aggregate. Its values come sorted, with NULLs last.
func (d *dice) fold(columns []shape) fold {
	known := func(v []any) []any { return slices.DeleteFunc(v, isNull) }
	orNull := func(f func([]any) any) func([]any) any {
		return func(v []any) any {
			if v = known(v); len(v) == 0 {
				return nil
			}
			return f(v)
		}
	}
	number, column, scalar := d.term(columns, "int", 1), pick(d, columnTerms(columns)...), d.scalar(columns, 1)
	whole := shape{kind: "int"}
	f := pick(d,
		fold{whole, "count(*)", column, func(v []any) any { return int64(len(v)) }},
		fold{whole, "count(" + column.text + ")", column, func(v []any) any { return int64(len(known(v))) }},
		fold{whole, "count(DISTINCT " + scalar.text + ")", scalar, func(v []any) any { return int64(len(slices.Compact(known(v)))) }},
		fold{whole, "sum(" + number.text + ")", number, orNull(func(v []any) any {
			var sum int64
			for _, n := range v {
				sum += n.(int64)
			}
			return sum
		})},
		fold{scalar.shape, "min(" + scalar.text + ")", scalar, orNull(func(v []any) any { return v[0] })},
		fold{scalar.shape, "max(" + scalar.text + ")", scalar, orNull(func(v []any) any { return v[len(v)-1] })},
		listOf(column),
	)
	f.name = d.name()
	f.text += " AS " + f.name
	return f
}

func listOf(t term) fold {
	return fold{shape{t.name, "list", []shape{t.shape}}, "list(" + t.text + ")", t, func(v []any) any {
		if len(v) == 0 {
			return nil
		}
		return v
	}}
}
