package planner_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var randomStatements = flag.Int("statements", 400, "how many random statements to check against DuckDB")

// Random statements, whose aliases collide with columns on purpose, must give DuckDB's rows wherever both sides run
// them. Statement n comes from seed n.
func TestRandomStatements(t *testing.T) {
	p := small(t)
	compared := 0
	for seed := range testengine.Cases(*randomStatements) {
		w := &writer{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		text, _, ordered := w.query(2)
		q := p.db.SQL(text, p.tables)
		if _, err := q.Schema(t.Context()); err != nil {
			continue
		}
		if _, err := p.bare.Exec(text); err == nil {
			p.agree(t, q, text, ordered)
			compared++
		}
	}
	assert.Greater(t, compared, testengine.Cases(*randomStatements)/3)
}

// writer draws statements over integer columns.
type writer struct {
	*rand.Rand
	tables int
}

func (w *writer) pick(from ...string) string { return from[w.IntN(len(from))] }

func (w *writer) one(in int) bool { return w.IntN(in) == 0 }

// table returns a table with its qualified columns.
func (w *writer) table(depth int) (string, []string) {
	w.tables++
	alias := fmt.Sprintf("x%d", w.tables)
	text := w.pick("t", "u", "v", "n")
	columns := map[string][]string{"t": {"a", "b"}, "u": {"a", "c"}, "v": {"c"}, "n": {"id", "p.id"}}[text]
	if depth > 0 && w.one(4) {
		text, columns, _ = w.query(depth - 1)
		text = "(" + text + ")"
	}
	for i, c := range columns {
		columns[i] = alias + "." + c
	}
	return text + " " + alias, columns
}

func (w *writer) from(depth int) (string, []string) {
	text, columns := w.table(depth)
	for range w.IntN(3) {
		other, more := w.table(depth)
		kind := w.pick("", "LEFT ", "LEFT ", "RIGHT ", "FULL ", "SEMI ", "ANTI ")
		switch w.IntN(6) {
		case 0:
			text, kind = text+w.pick(", ", " CROSS JOIN ")+other, ""
		case 1:
			text += " " + kind + "JOIN " + other + " USING (" + w.pick("a", "c") + ")"
		case 2:
			alias, _, _ := strings.Cut(more[0], ".")
			list := fmt.Sprintf("unnest(list_filter([%s, %s], lambda e: e > 1)) %s(m)", w.pick(columns...), w.pick(columns...), alias)
			text, kind, more = text+w.pick(", "+list, " CROSS JOIN "+list, " LEFT JOIN "+list+" ON true"), "", []string{alias + ".m"}
		default:
			text += fmt.Sprintf(" %sJOIN %s ON %s %s %s", kind, other, w.pick(columns...), w.pick("=", "=", "<"), w.pick(more...))
		}
		if kind != "SEMI " && kind != "ANTI " {
			columns = append(columns, more...)
		}
	}
	return text, columns
}

func (w *writer) value(names []string) string {
	name := w.pick(names...)
	if w.one(6) {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return w.pick(name, name, name, name, name+" + 1", "3 - "+name, "coalesce("+name+", 2)", name+" + "+w.pick(names...))
}

func (w *writer) aggregate(names []string) string {
	return w.pick("count(", "count(DISTINCT ", "sum(", "min(", "max(") + w.value(names) + ")"
}

func (w *writer) condition(names []string, depth int) string {
	compare := w.value(names) + w.pick(" = ", " <> ", " < ", " >= ", " IS DISTINCT FROM ")
	if depth == 0 || w.one(2) {
		return compare + w.pick(w.value(names), "2", "5", "1 OR "+w.pick(names...)+" IS NULL")
	}
	from, columns := w.from(0)
	rest := " FROM " + from + " WHERE " + w.pick(w.value(columns)+" = "+w.value(names), w.condition(columns, depth-1),
		w.value(columns)+" = "+w.value(names)+" AND "+w.condition(columns, depth-1), w.condition(slices.Concat(columns, names), 0))
	return w.pick(
		w.pick("", "NOT ")+"EXISTS (SELECT 1"+rest+")",
		w.value(names)+w.pick(" IN", " NOT IN")+" (SELECT "+w.value(columns)+rest+")",
		compare+"(SELECT "+w.aggregate(columns)+rest+")")
}

// query returns a statement of two columns with their names, and whether it orders its rows fully.
func (w *writer) query(depth int) (text string, names []string, ordered bool) {
	from, columns := w.from(depth)
	names = []string{w.pick("a", "b", "z"), w.pick("c", "id", "y")}
	items := []string{w.value(columns), w.value(slices.Concat(columns, columns, names[:1]))}
	var clauses string
	if !w.one(3) {
		clauses = " WHERE " + w.condition(slices.Concat(columns, columns, names[:1]), depth)
	}
	keys := slices.Concat(columns, names)
	if w.one(3) {
		items[1] = w.aggregate(columns)
		by := w.pick("1", "ALL", names[0], items[0], items[0]+", "+w.pick(columns...))
		clauses, keys = clauses+" GROUP BY "+by, append(slices.Clone(names), items[0], w.aggregate(columns))
		if by != "ALL" && w.one(2) { // with ALL, DuckDB also groups by the columns that HAVING reads
			clauses += " HAVING " + w.condition(keys, w.IntN(2))
		}
	}
	text = fmt.Sprintf("SELECT %s%s AS %s, %s AS %s FROM %s%s", w.pick("", "", "", "DISTINCT "), items[0], names[0], items[1], names[1], from, clauses)
	if depth > 0 && w.one(6) {
		other, _, _ := w.query(0)
		text, keys = text+w.pick(" UNION ", " UNION ALL ")+"("+other+")", names
	}
	if ordered = w.one(3); ordered {
		text += " ORDER BY " + w.value(keys) + w.pick("", " DESC", " NULLS FIRST") + ", 2 DESC, 1" + w.pick("", " LIMIT 3", " LIMIT 4 OFFSET 1")
	}
	return text, names, ordered
}
