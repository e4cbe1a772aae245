package planner_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// The faster shapes of package gen must appear where they are sound and nowhere else, and give DuckDB's rows.
func TestFasterShapes(t *testing.T) {
	const (
		chained      = `\nON [^\n]*[^\d]\n\w+ JOIN`           // no subquery ends between two joins
		narrowed     = `"wanted"`                             // the keys that the outer rows look up
		sunk         = `(?s)SEMI JOIN.*\nSELECT .*"wanted"`   // a semi join among the outer rows
		heldTwice    = `(?s)FROM "held \d+".*FROM "held \d+"` // one table, read twice
		listOnce     = `(?s)\blen\("list"\).*list_filter\(`   // the outer explode reads a column
		heldInExists = `(?s)EXISTS.*"held`
		within       = "SELECT c FROM u WHERE u.a = t.a AND c > 1 AND c > (SELECT count(*) FROM v WHERE v.c = u.c) AND c IN (SELECT c FROM v)"
		groups       = "WITH g AS (SELECT a, sum(b) AS total, count(*) AS many FROM t GROUP BY a) "
		lookup       = "(SELECT count(*) FROM u WHERE u.a = t.a)"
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
		{narrowed, false, groups + "SELECT t.a, many FROM t LEFT JOIN g ON t.b = g.total WHERE b > 5"},

		{sunk, true, "SELECT a FROM t WHERE b > " + lookup + " AND a IN (SELECT a FROM u)"},
		{sunk, false, "SELECT a FROM t WHERE b > 1 AND " + lookup + " IN (SELECT a FROM u)"},
		{sunk, false, "SELECT a FROM t WHERE b > 1 AND b > " + lookup + " AND a * b IN (SELECT c FROM u)"},

		// A subquery's domain reads the very sums of floats that its outer rows have.
		{heldTwice, true, "SELECT a, (SELECT count(*) FROM u WHERE c < sum(b / 3)) AS k FROM t GROUP BY a"},
		{heldTwice, true, "SELECT k, (SELECT count(*) FROM v WHERE c > avg(x)) AS m FROM (SELECT sum(b / 3) AS x, (SELECT count(*) FROM u WHERE c < x) AS k FROM t GROUP BY a) GROUP BY k"},
		{heldTwice, false, "SELECT a, (SELECT count(*) FROM u WHERE c < sum(b)) AS k FROM t GROUP BY a"},

		{"EXISTS", true, "SELECT a FROM t WHERE b > 1 AND EXISTS (FROM u WHERE u.a = t.a AND c > 1)"},
		{"EXISTS", true, "SELECT a FROM t WHERE b > 1 AND b IN (SELECT c FROM u WHERE u.a IS NOT DISTINCT FROM t.a)"},
		{"EXISTS", false, "SELECT a FROM t WHERE EXISTS (FROM u WHERE u.a = t.a)"},

		{heldTwice, true, groups + "SELECT a, many FROM g WHERE total = (SELECT max(total) FROM g)"},
		{heldTwice, false, groups + "SELECT a FROM g WHERE a = 1 AND total < (SELECT max(total) FROM g WHERE a = 2)"},
		{heldTwice, false, "SELECT a FROM t GROUP BY a HAVING sum(b) = (SELECT max(s) FROM (SELECT sum(c) AS s FROM u GROUP BY a))"},

		// A correlated subquery reads no held table, though the rest of the statement may.
		{narrowed, false, "SELECT a FROM t WHERE b > 1 AND EXISTS (" + within + ")"},
		{narrowed, false, "SELECT a FROM t WHERE b NOT IN (" + within + ")"},
		{narrowed, true, "SELECT a FROM t WHERE EXISTS (" + within + ")"},
		{heldInExists, false, groups + "SELECT a FROM t WHERE b < (SELECT max(total) FROM g) AND EXISTS (FROM g WHERE g.a = t.a)"},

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

func TestAFilterThatCanFailMeetsNoRowThatAnEarlierJoinDrops(t *testing.T) {
	db := newPair(t).db
	type row struct {
		ID   int
		Text string
	}
	all, numeric := db.From([]row{{1, "x"}, {2, "7"}, {3, "x"}}), db.From([]struct{ N int }{{-1}, {2}, {9}})
	rows, err := all.Join(numeric, "ID = N").Join(all.Select("ID AS Again"), "ID = Again").
		Where("CAST(Text AS INT) > 0").Select("ID").Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []engine.Row{{"ID": int64(2)}}, rows)
}

// An analysis may read one node on both sides of a join, and so have columns of one name within both.
func TestAChainKeepsApartTwoUsesOfOneNode(t *testing.T) {
	p := small(t)
	const pairs = "FROM t JOIN u ON t.a = u.a"
	frame := (*lazy.Frame)(p.db.SQL("SELECT t.a, c "+pairs, p.tables))
	root, err := frame.Plan(t.Context())
	require.NoError(t, err)
	joined := root.Inputs()[0].(*plan.Join)
	var sides [2]plan.Node
	for i, key := range joined.Conditions[0].Args {
		sides[i], err = plan.NewProject(plan.Origin{}, joined, plan.Keep(plan.Column{ID: key.Column, Name: key.Name, Type: key.Type}))
		require.NoError(t, err)
	}
	twice, err := plan.NewJoin(plan.Origin{}, plan.Join{Left: sides[0], Right: sides[1], Conditions: joined.Conditions})
	require.NoError(t, err)
	got, err := frame.Session().Count(t.Context(), twice)
	require.NoError(t, err)
	var want int64
	require.NoError(t, p.bare.QueryRow("SELECT count(*) FROM (SELECT t.a "+pairs+") JOIN (SELECT u.a "+pairs+") USING (a)").Scan(&want))
	assert.Equal(t, want, got)
}
