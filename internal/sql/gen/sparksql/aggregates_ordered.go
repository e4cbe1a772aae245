package sparksql

// This file spells the aggregates that depend on the order of their rows. Each row becomes a struct that Spark sorts in that
// order, and whose field v is the value.

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func (w sparkWriter) orderedAggregate(e *plan.Expr) (string, bool) {
	switch e.Op {
	case "arg_min", "arg_max":
		return w.orderedAggregate(gen.AsFirst(e))
	case "first", "any_value", "last":
		extreme, place := "min", "1"
		if e.Op == "last" {
			extreme, place = "max", "-1"
		}
		if w.over != "" {
			return "try_element_at(" + w.values(e, e.Args[0]) + ", " + place + ")", true
		}
		return extreme + "(" + w.row(e, e.Args[0]) + ")['v']", true
	case plan.OpList:
		if !e.HasClauses() && w.over == "" { // wrapped, a NULL is collected too
			ranked := w.ranked(w.expr(e.Args[0]), e.Args[0].Type)
			return gen.Case("count(*) = 0", "NULL", "sort_array("+w.called(e, "collect_list", ranked)+")['v']"), true
		}
		return w.let(w.values(e, e.Args[0]), "(CASE WHEN size(@1) > 0 THEN @1 END)"), true
	case "string_agg":
		text, err := plan.Cast(e.Args[0], types.Text)
		if err != nil {
			return w.refuse("in string_agg, %v", err), true
		}
		separator := "','"
		if operands := e.Operands(); len(operands) > 1 {
			separator = w.expr(operands[1])
		}
		return w.let(w.values(e, text), "(CASE WHEN size(@1) > 0 THEN array_join(@1, @2) END)", separator), true
	case "mode":
		return w.mode(w.values(e, e.Args[0])), true
	default:
		return "", false
	}
}

// mode finds the most frequent member of a list, and of several the one that comes first. It sorts the members with their
// places, finds where each run of equal ones starts, and takes the longest run.
func (w sparkWriter) mode(values string) string {
	sorted := w.fill("sort_array(transform(@1, (@x, @y) -> named_struct('v', @x, 'place', @y)))", values)
	starts := "filter(transform(@1, (@x, @y) -> named_struct('row', @x, 'start', @y, 'end', size(@1))), " +
		"(@x, @y) -> @y = 0 OR @x['row']['v'] <> get(@1, @y - 1)['v'])"
	return w.let(w.let(sorted, starts), "array_min(transform(@1, (@x, @y) -> named_struct("+
		"'n', @x['start'] - coalesce(get(@1, @y + 1)['start'], @x['end']), 'place', @x['row']['place'], 'v', @x['row']['v'])))['v']")
}

// values lists a value for each row that a call reads, in the call's order. In a window, tied rows stay in the window's order.
func (w sparkWriter) values(e, value *plan.Expr) string {
	rows := w.called(e, "collect_list", w.row(e, value))
	if w.over != "" {
		rows = w.fill("transform(@1, (@x, @y) -> named_struct('k', @x['k'], 'place', @y, 'v', @x['v']))", rows)
	}
	return "sort_array(" + rows + ")['v']"
}

// row spells the struct for one row. It is NULL if the call passes over that row.
func (w sparkWriter) row(e, value *plan.Expr) string {
	c := e.Clauses()
	keys := []string{"'k', 0"}
	for i, key := range c.Order {
		spelt, test := w.expr(key.Expr), " IS NULL"
		if key.NullsFirst {
			test = " IS NOT NULL"
		}
		keys = append(keys, fmt.Sprintf("'n%d', %s%s, 'k%[1]d', %[4]s", i, spelt, test, w.ascending(spelt, key)))
	}
	row := "named_struct('k', named_struct(" + strings.Join(keys, ", ") + "), 'v', " + w.expr(value) + ")"
	if e.Function().Is.Any(plan.SkipsNull) {
		row = gen.Case(w.expr(e.Args[0])+" IS NULL", "NULL", row)
	}
	if c.Filter != nil {
		row = gen.Case(w.expr(c.Filter), row, "NULL")
	}
	return row
}

// ascending returns a value that ascends in the key's order.
func (w sparkWriter) ascending(value string, key plan.SortKey) string {
	switch kind := key.Expr.Type.Kind; {
	case !key.Descending || kind == types.KindNull:
		return w.sortKey(value, key.Expr.Type)
	case kind == types.KindInt:
		return "(~ " + value + ")"
	case kind == types.KindBool:
		return "(NOT " + value + ")"
	case kind == types.KindDecimal:
		return "(0 - " + value + ")"
	case kind == types.KindFloat: // NaN is the greatest
		return w.fill("named_struct('n', NOT isnan(@1), 'k', - @1)", value)
	case kind == types.KindDate:
		return "(~ unix_date(" + value + "))"
	case kind == types.KindTimestamp:
		return "(~ unix_micros(" + value + "))"
	case kind == types.KindText || kind == types.KindBytes: // the last letter puts a text after those that it starts
		return "concat(translate(hex(" + value + "), '0123456789ABCDEF', 'FEDCBA9876543210'), 'G')"
	default:
		return w.refuse("an aggregate cannot read its rows in descending order of %s, which is %s", key.Expr.Describe(), key.Expr.Type.Brief())
	}
}
