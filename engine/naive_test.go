package engine_test

import (
	"cmp"
	"slices"
)

// This file is a naive evaluator of the algebra. It shares no code with the engine, and uses nested loops throughout.

// shape is a type: "int", "text", "bool", "list" with one part, or "struct" with named parts.
type shape struct {
	name  string // of the column or the field
	kind  string
	parts []shape
}

func (s shape) as(name string) shape {
	s.name = name
	return s
}

// record holds a row's values. A struct is a []any here, as a list is.
type record struct {
	values []any
	rank   int // its place in the table's order, which rows that tie share
}

type table struct {
	columns []shape
	rows    []record
	// shuffled is set once an operator has lost the order of the sources.
	shuffled bool
}

// compare puts NULL last, at any depth.
func compare(a, b any) int {
	switch x := a.(type) {
	case nil:
		return map[bool]int{true: 0, false: 1}[b == nil]
	default:
		if b == nil {
			return -1
		}
		switch x := x.(type) {
		case int64:
			return cmp.Compare(x, b.(int64))
		case string:
			return cmp.Compare(x, b.(string))
		case bool:
			number := map[bool]int{true: 1}
			return number[x] - number[b.(bool)]
		default:
			return slices.CompareFunc(x.([]any), b.([]any), compare)
		}
	}
}

// flatMap gives any number of rows for each row, and keeps the order.
func (t table) flatMap(columns []shape, f func([]any) [][]any) table {
	out := table{columns: columns, shuffled: t.shuffled}
	for _, row := range t.rows {
		for _, values := range f(row.values) {
			out.rows = append(out.rows, record{values, row.rank})
		}
	}
	return out
}

func (t table) project(terms []term) table {
	return t.flatMap(shapes(terms), func(row []any) [][]any { return [][]any{evaluate(terms, row)} })
}

func (t table) where(condition term) table {
	return t.flatMap(t.columns, func(row []any) [][]any {
		if condition.eval(row) == true {
			return [][]any{row}
		}
		return nil
	})
}

func (t table) explode(list term, name string, outer bool) table {
	return t.flatMap(append(slices.Clone(t.columns), list.parts[0].as(name)), func(row []any) (out [][]any) {
		members, _ := list.eval(row).([]any)
		if outer && len(members) == 0 {
			members = []any{nil}
		}
		for _, member := range members {
			out = append(out, append(slices.Clone(row), member))
		}
		return out
	})
}

func (t table) join(kind string, other table, on func([]any) any) table {
	out := table{columns: slices.Concat(t.columns, other.columns), shuffled: true}
	filters := kind == "SemiJoin" || kind == "AntiJoin"
	if filters {
		out.columns = t.columns
	}
	matched := make([]bool, len(other.rows))
	for _, left := range t.rows {
		found := false
		for i, right := range other.rows {
			if pair := slices.Concat(left.values, right.values); on(pair) == true {
				if found, matched[i] = true, true; !filters {
					out.rows = append(out.rows, record{values: pair})
				}
			}
		}
		switch {
		case filters && found == (kind == "SemiJoin"):
			out.rows = append(out.rows, record{values: left.values})
		case !found && (kind == "LeftJoin" || kind == "FullJoin"):
			out.rows = append(out.rows, record{values: slices.Concat(left.values, make([]any, len(other.columns)))})
		}
	}
	for i, right := range other.rows {
		if !matched[i] && (kind == "RightJoin" || kind == "FullJoin") {
			out.rows = append(out.rows, record{values: slices.Concat(make([]any, len(t.columns)), right.values)})
		}
	}
	return out
}

// fold is an aggregate: a function of the values that a term has in one group.
type fold struct {
	shape
	text   string
	of     term
	reduce func([]any) any
}

func (t table) group(keys []term, folds []fold) table {
	var distinct [][]any
	if len(keys) == 0 {
		distinct = [][]any{{}}
	}
	for _, row := range t.rows {
		key := evaluate(keys, row.values)
		if !slices.ContainsFunc(distinct, func(seen []any) bool { return compare(seen, key) == 0 }) {
			distinct = append(distinct, key)
		}
	}
	out := table{columns: shapes(keys), shuffled: true}
	for _, f := range folds {
		out.columns = append(out.columns, f.shape)
	}
	for _, key := range distinct {
		result := slices.Clone(key)
		for _, f := range folds {
			var values []any
			for _, row := range t.rows {
				if compare(evaluate(keys, row.values), key) == 0 {
					values = append(values, f.of.eval(row.values))
				}
			}
			slices.SortFunc(values, compare)
			result = append(result, f.reduce(values))
		}
		out.rows = append(out.rows, record{values: result})
	}
	return out
}

func (t table) union(other table) table {
	out := table{columns: t.columns, shuffled: t.shuffled || other.shuffled}
	for _, row := range slices.Concat(t.rows, other.rows) {
		out.rows = append(out.rows, record{values: row.values})
	}
	return out
}

// ranked sorts the rows and ranks them.
func (t table) ranked(order func(a, b record) int) table {
	sorted := slices.SortedStableFunc(slices.Values(t.rows), order)
	t.rows, t.shuffled = slices.Clone(sorted), true
	for i := range sorted {
		if t.rows[i].rank = i; i > 0 && order(sorted[i-1], sorted[i]) == 0 {
			t.rows[i].rank = t.rows[i-1].rank
		}
	}
	return t
}

// limit keeps the first rows in the order of the sources, or else by the table's order and then by each column in turn.
func (t table) limit(n int) table {
	if t.shuffled {
		t = t.ranked(func(a, b record) int { return cmp.Or(a.rank-b.rank, compare(a.values, b.values)) })
	}
	t.rows = t.rows[:min(n, len(t.rows))]
	return t
}

// collect gives what Collect should.
func (t table) collect() []map[string]any {
	if t.shuffled {
		t = t.limit(len(t.rows))
	}
	rows := make([]map[string]any, len(t.rows))
	for i, row := range t.rows {
		rows[i] = export(row.values, shape{kind: "struct", parts: t.columns}).(map[string]any)
	}
	return rows
}

func export(value any, s shape) any {
	parts, nested := value.([]any)
	if !nested {
		return value
	}
	list, fields := []any{}, map[string]any{}
	for i, part := range parts {
		if s.kind == "list" {
			list = append(list, export(part, s.parts[0]))
		} else {
			fields[s.parts[i].name] = export(part, s.parts[i])
		}
	}
	if s.kind == "list" {
		return list
	}
	return fields
}

// term is an expression: its text for the engine, and its meaning for the evaluator.
type term struct {
	shape
	text string
	eval func(row []any) any
}

func shapes(terms []term) []shape {
	out := make([]shape, len(terms))
	for i, t := range terms {
		out[i] = t.shape
	}
	return out
}

func evaluate(terms []term, row []any) []any {
	values := make([]any, len(terms))
	for i, t := range terms {
		values[i] = t.eval(row)
	}
	return values
}

func columnTerms(columns []shape) []term {
	terms := make([]term, len(columns))
	for i, c := range columns {
		terms[i] = term{c, c.name, func(row []any) any { return row[i] }}
	}
	return terms
}

// fields gives a struct's fields, which are NULL where it is.
func (t term) fields() []term {
	terms := make([]term, len(t.parts))
	for i, part := range t.parts {
		terms[i] = term{part, t.text + "." + part.name, func(row []any) any {
			if values, ok := t.eval(row).([]any); ok {
				return values[i]
			}
			return nil
		}}
	}
	return terms
}

func packed(name string, terms []term) term {
	return term{shape: shape{name, "struct", shapes(terms)}, eval: func(row []any) any { return evaluate(terms, row) }}
}
