package sqlplan_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The faster shapes of package sqlgen must appear where they are sound and nowhere else, and give DuckDB's rows.
func TestFasterShapes(t *testing.T) {
	const (
		chained   = `\nON [^\n]*[^\d]\n\w+ JOIN`           // no subquery ends between two joins
		narrowed  = `"wanted"`                             // the keys that the outer rows look up
		sunk      = `(?s)SEMI JOIN.*\nSELECT .*"wanted"`   // a semi join among the outer rows
		heldTwice = `(?s)FROM "held \d+".*FROM "held \d+"` // one table, read twice
		listOnce  = `(?s)\blen\("list"\).*list_filter\(`   // the outer explode reads a column
		groups    = "WITH g AS (SELECT a, sum(b) AS total, count(*) AS many FROM t GROUP BY a) "
		lookup    = "(SELECT count(*) FROM u WHERE u.a = t.a)"
	)
	p := small(t)
	for _, c := range []struct {
		shape string
		has   bool
		text  string
	}{
		{chained, true, "SELECT t.a, d FROM t, u, v WHERE t.a = u.a AND u.c = v.c AND b > 1"},
		{chained, true, "SELECT t.a FROM t, u WHERE t.a = u.a AND b > 1 AND c IN (SELECT c FROM v)"},
		{chained, false, "SELECT t.a, d FROM t LEFT JOIN u ON t.a = u.a JOIN v ON u.c = v.c"},
		{chained, false, "SELECT t.a, d FROM t JOIN u ON t.a = u.a FULL JOIN v ON u.c = v.c"},
		{chained, false, "SELECT t.a, d FROM t JOIN u ON t.a = u.a JOIN v ON u.c * t.b = v.c"},
		{chained, false, "SELECT t.a FROM t, u WHERE t.a = u.a AND b * c > 1 AND c IN (SELECT c FROM v)"},
		{chained, false, "SELECT t.a FROM t, u WHERE t.a = u.a AND EXISTS (FROM v WHERE v.c = u.c AND v.c <> t.b)"},

		{narrowed, true, "SELECT a, " + lookup + " AS k FROM t WHERE b > 5"},
		{narrowed, true, "SELECT a, (SELECT max(c) FROM u WHERE u.a IS NOT DISTINCT FROM t.a + 1) AS k FROM t WHERE b > 1"},
		{narrowed, false, "SELECT a, " + lookup + " AS k FROM t"},

		{sunk, true, "SELECT a FROM t WHERE b > " + lookup + " AND a IN (SELECT a FROM u)"},
		{sunk, false, "SELECT a FROM t WHERE b > 1 AND " + lookup + " IN (SELECT a FROM u)"},
		{sunk, false, "SELECT a FROM t WHERE b > 1 AND b > " + lookup + " AND a * b IN (SELECT c FROM u)"},

		{heldTwice, true, groups + "SELECT a, many FROM g WHERE total = (SELECT max(total) FROM g)"},
		{heldTwice, false, groups + "SELECT a FROM g WHERE a = 1 AND total < (SELECT max(total) FROM g WHERE a = 2)"},
		{heldTwice, false, "SELECT a FROM t GROUP BY a HAVING sum(b) = (SELECT max(s) FROM (SELECT sum(c) AS s FROM u GROUP BY a))"},

		{listOnce, true, "SELECT id, m FROM n LEFT JOIN unnest(list_filter(k, lambda e: e > 1)) AS x(m) ON true"},
	} {
		q := p.db.SQL(c.text, p.tables)
		statement, err := q.SQL(t.Context())
		require.NoError(t, err, c.text)
		assert.Equal(t, c.has, regexp.MustCompile(c.shape).MatchString(statement), "%s\n%s", c.text, statement)
		assert.LessOrEqual(t, strings.Count(statement, "list_filter"), 1, c.text)
		p.agree(t, q, c.text, false)
	}
}
