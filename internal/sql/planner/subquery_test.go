package planner_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var randomSubqueries = flag.Int("subqueries", 30, "how many random statements to check that nest correlated subqueries")

func TestSubqueriesAgreeWithDuckDB(t *testing.T) { small(t).agreeOnFile(t, "subqueries") }

func TestSubqueriesOnSpark(t *testing.T) {
	p := small(t)
	p.agreeOnFileOnSpark(t, "subqueries")
	p = p.onSpark(t)
	_, err := p.db.SQL("SELECT (SELECT c FROM u WHERE u.a = t.a) FROM t", p.tables).Collect(t.Context())
	assert.ErrorContains(t, err, "more than one row")
	_, err = p.db.SQL("SELECT (SELECT count(*) FROM u WHERE c < sum(b / 3)) FROM t GROUP BY a", p.tables).Collect(t.Context())
	assert.ErrorContains(t, err, "a sum or a mean of floats")
}

func TestRandomSubqueries(t *testing.T) {
	agreeOnNested(t, pairs(t), testengine.Cases(*randomSubqueries))
}

func TestRandomSubqueriesOnSpark(t *testing.T) {
	agreeOnNested(t, pairs(t).onSpark(t), testengine.Sample(3))
}

// Statement n comes from seed n.
func agreeOnNested(t *testing.T, p pair, statements int) {
	compared := 0
	for seed := range statements {
		text := (&nester{writer: writer{Rand: rand.New(rand.NewPCG(uint64(seed), 11))}}).statement(2)
		q := p.db.SQL(text, p.tables)
		if _, err := p.bare.Exec(text); err == nil {
			p.agree(t, q, text, false)
			compared++
		} else { // DuckDB cannot decorrelate them all
			_, err := q.Collect(t.Context())
			assert.NoError(t, err, text)
		}
	}
	t.Logf("compared %d of %d", compared, statements)
	assert.Greater(t, compared, statements/2)
}

func TestPlanGrowsGentlyWithSubqueries(t *testing.T) {
	p := small(t)
	var counts, tests []string
	for i := range 10 {
		counts = append(counts, fmt.Sprintf("(SELECT count(*) FROM u WHERE c + %d > b) AS n%[1]d", i))
		tests = append(tests, fmt.Sprintf("b + 20 > (SELECT count(*) FROM u WHERE c + %d > b)", i))
	}
	for _, text := range []string{"SELECT " + strings.Join(counts, ", ") + " FROM t", "FROM t WHERE " + strings.Join(tests, " AND ")} {
		q := p.db.SQL(text, p.tables)
		root, err := (*lazy.Frame)(q).Plan(t.Context())
		require.NoError(t, err)
		assert.Len(t, plan.Scans(root), 21, "t once, and for each subquery u and t")
		p.agree(t, q, text, false)
	}
}

// nester draws statements in which subqueries stand in any clause, and read any of the queries around them. Every table has the
// columns a and b.
type nester struct {
	writer
	aliases int
}

func (w *nester) statement(depth int) string {
	from, own := w.from(nil, depth)
	if w.IntN(4) > 0 {
		return fmt.Sprintf("SELECT %s AS x, %s AS y, %s AS z %s", w.pick(own...), w.value(own, depth), w.test(own, own, 1), from)
	}
	key := []string{w.pick(own...)}
	return fmt.Sprintf("SELECT %s AS x, sum(%s) AS y, %s AS z %s GROUP BY 1 HAVING %s OR count(*) > 3",
		key[0], w.value(own, 1), w.value(key, 1), from, w.test(key, key, 1))
}

// from returns FROM and WHERE, and the columns that they give.
func (w *nester) from(outer []string, depth int) (string, []string) {
	text, own := w.table(outer, depth)
	switch w.IntN(8) {
	case 0:
		right, more := w.table(outer, depth)
		text += fmt.Sprintf(" %s JOIN %s ON %s = %s", w.pick("", "LEFT", "RIGHT", "FULL"), right, w.pick(own...), w.pick(more...))
		own = append(own, more...)
	case 1:
		if depth > 0 {
			alias, more := w.alias()
			text += fmt.Sprintf(" %s JOIN LATERAL (%s) %s ON true", w.pick("", "LEFT"), w.rows(slices.Concat(outer, own), depth-1), alias)
			own = append(own, more...)
		}
	}
	var tests []string
	for range w.IntN(2) + min(1, len(outer)) {
		tests = append(tests, w.test(own, slices.Concat(outer, outer, own), depth))
	}
	if len(tests) > 0 {
		text += " WHERE " + strings.Join(tests, " AND ")
	}
	return "FROM " + text, own
}

func (w *nester) alias() (string, []string) {
	w.aliases++
	alias := fmt.Sprint("t", w.aliases)
	return alias, []string{alias + ".a", alias + ".b"}
}

func (w *nester) table(outer []string, depth int) (string, []string) {
	alias, own := w.alias()
	if depth > 0 && w.IntN(5) == 0 {
		return "(" + w.rows(outer, depth-1) + ") " + alias, own
	}
	return w.pick("p", "q", "r") + " " + alias, own
}

// rows returns a query whose columns are a and b.
func (w *nester) rows(outer []string, depth int) string {
	from, own := w.from(outer, depth)
	all := slices.Concat(own, own, outer)
	a, b := w.pick(own...), w.value(all, depth)
	switch w.IntN(10) {
	case 0:
		return fmt.Sprintf("SELECT DISTINCT %s AS a, %s AS b %s", a, b, from)
	case 1:
		return fmt.Sprintf("SELECT %s AS a, %s AS b %s GROUP BY 1", a, w.total(own, outer), from)
	case 2:
		return fmt.Sprintf("SELECT %s AS a, %s AS b %s %s", w.total(own, outer), w.total(own, outer), from, w.pick("", "HAVING count(*) <> 1"))
	case 3:
		return fmt.Sprintf("SELECT %s AS a, %s AS b %s ORDER BY 1 DESC, 2 LIMIT 2 OFFSET %d", a, b, from, w.IntN(2))
	case 4:
		return fmt.Sprintf("(SELECT %s AS a, %s AS b %s) %s (%s)", a, b, from, w.pick("UNION", "UNION ALL", "EXCEPT", "INTERSECT"), w.rows(outer, 0))
	case 5:
		return fmt.Sprintf("SELECT %s AS a, %s OVER (ORDER BY %s) AS b %s", a, w.pick("rank()", "count(*)"), w.pick(own...), from)
	default:
		return fmt.Sprintf("SELECT %s AS a, %s AS b %s", a, b, from)
	}
}

func (w *nester) total(own, outer []string) string {
	value := w.pick(own...)
	if len(outer) > 0 && w.IntN(5) == 0 {
		value += " + " + w.pick(outer...)
	}
	return w.pick("count(*)", w.pick("count", "sum", "min", "max")+"("+value+")")
}

func (w *nester) value(columns []string, depth int) string {
	if depth == 0 || w.IntN(2) == 0 {
		return w.pick(columns...) + w.pick("", "", " + 1", " - "+w.pick(columns...))
	}
	if w.IntN(3) == 0 {
		return fmt.Sprintf("(SELECT b FROM (%s) ORDER BY a, b LIMIT 1)", w.rows(columns, depth-1))
	}
	from, own := w.from(columns, depth-1)
	return fmt.Sprintf("(SELECT %s %s)", w.total(own, columns), from)
}

// test compares one of the own columns with one of all, or asks a subquery that may read them all.
func (w *nester) test(own, all []string, depth int) string {
	kind, comparison := w.IntN(10), w.pick("=", "=", "=", "<", ">=", "<>")
	switch {
	case kind == 0:
		return fmt.Sprintf("%s(%s OR %s)", w.pick("", "NOT "), w.test(own, all, depth), w.test(own, all, 0))
	case depth == 0 || kind < 4:
		return fmt.Sprintf("%s %s %s", w.pick(own...), w.pick(comparison, comparison, comparison, "IS NOT DISTINCT FROM"), w.value(all, depth))
	case kind < 6:
		return fmt.Sprintf("%sEXISTS (%s)", w.pick("", "NOT "), w.rows(all, depth-1))
	default:
		quantifier := w.pick("IN", "NOT IN", comparison+" ANY", comparison+" ALL")
		return fmt.Sprintf("%s %s (SELECT %s FROM (%s))", w.pick(all...), quantifier, w.pick("a", "b"), w.rows(all, depth-1))
	}
}
