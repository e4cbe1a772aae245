package planner_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var randomShapes = flag.Int("shapes", 60, "how many random statements to check that nest the faster shapes")

// pairs has the tables p, q and r, each with the columns a and b, and with NULLs and duplicates.
func pairs(t *testing.T) pair {
	p, random := newPair(t), &writer{Rand: rand.New(rand.NewPCG(1, 1))}
	for i, name := range []string{"p", "q", "r"} {
		var rows strings.Builder
		for range 7 + 3*i {
			cells := strings.Fields("0 1 1 2 2 3 4 null")
			fmt.Fprintf(&rows, "{\"a\": %s, \"b\": %s}\n", random.pick(cells...), random.pick(cells...))
		}
		path := filepath.Join(t.TempDir(), name+".jsonl")
		require.NoError(t, os.WriteFile(path, []byte(rows.String()), 0o600))
		p.add(t, name, path)
	}
	// With these, DuckDB itself gives wrong rows for some of the statements.
	_, err := p.bare.Exec("SET GLOBAL disabled_optimizers = 'common_subplan,join_filter_pushdown'")
	require.NoError(t, err)
	return p
}

// The faster shapes must also give DuckDB's rows when they lie within each other. Statement n comes from seed n.
func TestRandomShapes(t *testing.T) {
	p := pairs(t)
	compared := 0
	for seed := range testengine.Cases(*randomShapes) {
		text := (&shaper{writer: writer{Rand: rand.New(rand.NewPCG(uint64(seed), 7))}}).statement()
		q := p.db.SQL(text, p.tables)
		if _, err := p.bare.Exec(text); err == nil {
			p.agree(t, q, text, false)
			compared++
		} else { // DuckDB cannot decorrelate them all
			_, err := q.Limit(1000).Collect(t.Context())
			assert.NoError(t, err, text)
		}
	}
	assert.Greater(t, compared, testengine.Cases(*randomShapes)/2)
}

// shaper draws statements of joins, correlated subqueries and groupings that are used again. Every table has the
// columns a and b.
type shaper struct {
	writer
	ctes []string
}

func (w *shaper) statement() string {
	var with []string
	for i := range w.IntN(3) {
		name := fmt.Sprintf("g%d", i)
		with = append(with, name+" AS ("+w.block(w.IntN(2), !w.one(4))+")")
		w.ctes = append(w.ctes, name)
	}
	text := w.block(1+w.IntN(2), w.one(4))
	if with == nil {
		return text
	}
	return "WITH " + strings.Join(with, ", ") + " " + text
}

func (w *shaper) block(depth int, groups bool) string {
	text, columns := w.joins(depth, 3)
	for i := range w.IntN(4) {
		text += map[bool]string{true: " WHERE ", false: " AND "}[i == 0] + w.conjunct(columns, depth)
	}
	second := w.term(columns)
	if groups {
		second, text = w.total(columns), text+" GROUP BY 1"
	} else if depth > 0 && w.one(3) {
		second = w.scalar(columns, depth)
	}
	if w.one(8) {
		text += " ORDER BY 2, 1 LIMIT 6"
	}
	return "SELECT " + w.term(columns) + " AS a, " + second + " AS b FROM " + text
}

func (w *shaper) input(depth int) (string, []string) {
	w.tables++
	alias, text := fmt.Sprintf("x%d", w.tables), w.pick("p", "q", "r")
	if len(w.ctes) > 0 && w.one(2) {
		text = w.pick(w.ctes...)
	} else if depth > 0 && w.one(4) {
		text = "(" + w.block(depth-1, w.one(3)) + ")"
	}
	return text + " " + alias, []string{alias + ".a", alias + ".b"}
}

func (w *shaper) joins(depth, most int) (string, []string) {
	text, columns := w.input(depth)
	for range w.IntN(most) {
		other, more := w.input(depth)
		on := w.pick(columns...) + w.pick(" = ", " = ", " = ", " IS NOT DISTINCT FROM ", " + 1 = ") + w.pick(more...)
		if w.one(6) {
			on += " AND " + w.pick(columns...) + " <= " + w.pick(more...)
		}
		if w.one(6) {
			third, last := w.input(0)
			other, more = "("+other+" JOIN "+third+" ON "+w.pick(more...)+" = "+w.pick(last...)+")", append(more, last...)
		}
		kind := w.pick("", "", "", "", "SEMI ", "SEMI ", "LEFT ", "ANTI ", "RIGHT ")
		if text += " " + kind + "JOIN " + other + " ON " + on; kind != "SEMI " && kind != "ANTI " {
			columns = append(columns, more...)
		}
	}
	return text, columns
}

func (w *shaper) term(columns []string) string {
	name := w.pick(columns...)
	return w.pick(name, name, name, name, "("+name+" + 1)", "coalesce("+name+", 2)")
}

func (w *shaper) total(columns []string) string {
	term := w.term(columns)
	return w.pick("count(*)", "count("+term+")", "min("+term+")", "max("+term+")", "sum("+term+") % 5")
}

// correlated returns the FROM and WHERE of a subquery that looks up the outer columns, and its own columns.
func (w *shaper) correlated(outer []string, depth int) (string, []string) {
	text, own := w.joins(0, 2)
	text = " FROM " + text + " WHERE " + w.term(own) + w.pick(" = ", " = ", " IS NOT DISTINCT FROM ") + w.term(outer)
	if w.one(4) {
		text += " AND " + w.term(outer) + " = " + w.term(own)
	}
	if w.one(2) {
		text += " AND " + w.conjunct(own, depth-1)
	}
	return text, own
}

func (w *shaper) scalar(columns []string, depth int) string {
	if w.one(3) {
		table, own := w.input(0)
		return "(SELECT " + w.total(own) + " FROM " + table + ")"
	}
	rest, own := w.correlated(columns, depth)
	return "(SELECT " + w.total(own) + rest + ")"
}

func (w *shaper) conjunct(columns []string, depth int) string {
	if depth <= 0 || w.one(4) {
		return w.term(columns) + w.pick(" > 0", " < 4", " <> 2", " IS NOT NULL", " >= "+w.pick(columns...))
	}
	switch w.IntN(6) {
	case 0, 1:
		return w.term(columns) + w.pick(" >= ", " <> ", " <= ") + w.scalar(columns, depth)
	case 2:
		rest, _ := w.correlated(columns, depth)
		return w.pick("", "", "NOT ") + "EXISTS (SELECT 1" + rest + ")"
	case 3:
		rest, own := w.correlated(columns, depth)
		return w.term(columns) + w.pick(" IN", " IN", " NOT IN") + " (SELECT " + w.term(own) + rest + ")"
	default:
		table, own := w.input(depth - 1)
		return w.pick(columns...) + " IN (SELECT " + w.pick(own...) + " FROM " + table + ")"
	}
}
