package planner_test

// This file loosens the filters of the TPC-DS queries, most of which give no rows on the small data.

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// cutAt is the most rows that a table of the data has. The calendar was cut off there, 70 years before the first sale, so
// no sale has a date unless keys are compared modulo this number.
const cutAt = 10000

// needless has the steps of the loosening. Each says which further conditions are dropped: those on the year, then those on any
// one column, and then all but the joins.
var needless = []func(condition tree, columns []string) bool{
	func(c tree, columns []string) bool {
		return len(columns) == 1 && !has(c, "SUBQUERY") && slices.Contains([]string{"d_year", "d_date", "d_month_seq", "d_quarter_name"}, columns[0])
	},
	func(c tree, columns []string) bool { return len(columns) == 1 && !has(c, "SUBQUERY") },
	func(c tree, _ []string) bool {
		return c["class"] != "SUBQUERY" && c["type"] != "OPERATOR_NOT" && (c["type"] != "COMPARE_EQUAL" || has(c, "SUBQUERY"))
	},
}

// loosened returns the query after the fewest steps with which DuckDB finds something: an aggregate of no rows does not count. If
// there is no such step it only loosens the keys.
func (p pair) loosened(t *testing.T, text string) (loose string, finds bool) {
	telling := func(row string) bool { return strings.Trim(strings.ReplaceAll(row, "<nil>", ""), "[ 0]") != "" }
	for step := range needless {
		loose = p.loosen(t, text, step+1)
		// A step can make DuckDB fail, as when a scalar subquery comes to have several rows.
		if _, rows, err := p.bareRows(loose); err == nil && slices.ContainsFunc(rows, telling) {
			return loose, true
		}
	}
	return p.loosen(t, text, 0), false
}

// loosen compares keys modulo cutAt in each WHERE, HAVING and ON, and drops the conditions that the first steps find needless.
func (p pair) loosen(t *testing.T, text string, steps int) string {
	whole, root := p.parse(t, text)
	var loosen func(c tree)
	loosen = func(c tree) {
		columns := columnsIn(c)
		switch {
		case c == nil:
		case c["class"] == "CONJUNCTION":
			for _, part := range children(c, "children") {
				loosen(part)
			}
		case slices.ContainsFunc(needless[:steps], func(drops func(tree, []string) bool) bool { return drops(c, columns) }):
			clear(c)
			maps.Copy(c, constant("BOOLEAN", true))
		case c["type"] == "COMPARE_EQUAL" && len(columns) == 2 && strings.HasSuffix(columns[0], "_sk") && strings.HasSuffix(columns[1], "_sk"):
			for _, side := range []string{"left", "right"} {
				c[side] = tree{
					"class": "FUNCTION", "type": "FUNCTION", "function_name": "%", "is_operator": true,
					"children": []any{c[side], constant("INTEGER", cutAt)},
				}
			}
		}
	}
	walk(root, func(n tree) bool {
		for _, clause := range []string{"where_clause", "having", "condition"} {
			loosen(child(n, clause))
		}
		return true
	})
	return p.print(t, whole)
}

// columnsIn names the columns that a condition reads outside its subqueries.
func columnsIn(condition tree) (names []string) {
	walk(condition, func(n tree) bool {
		if path, ok := n["column_names"].([]any); ok {
			names = append(names, strings.ToLower(path[len(path)-1].(string)))
		}
		return n["class"] != "SUBQUERY"
	})
	return names
}
