package planner_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

var aggregations = []string{"aggregates", "rollups", "pivots"}

func TestAggregationsAgreeWithDuckDB(t *testing.T) {
	p := small(t)
	for _, name := range aggregations {
		p.agreeOnFile(t, name)
	}
}

func TestAggregationsOnSpark(t *testing.T) {
	for _, name := range aggregations {
		small(t).agreeOnFileOnSpark(t, name)
	}
}

func TestGroupByTakesRollupAndCube(t *testing.T) {
	p := small(t)
	for _, keys := range [][]string{{"ROLLUP(a, s)"}, {"a", "cube(s, b % 2)"}, {"ROLLUP((a, s), b)", "CUBE(a)"}} {
		listed := strings.NewReplacer("ROLLUP", "", "cube", "", ", CUBE(a)", "", "(", "", ")", "").Replace(strings.Join(keys, ", "))
		p.agree(t, p.tables["t"].GroupBy(keys...).Agg("count(*) AS n", "grouping(s) AS level"),
			"SELECT "+listed+", count(*) AS n, grouping(s) AS level FROM t GROUP BY "+strings.Join(keys, ", "), false)
	}
}

// A join has no order, so the calls take their values in ascending order, and all from the same rows.
func TestRowsWithoutAnOrderAscend(t *testing.T) {
	p := small(t)
	p.agree(t, p.db.SQL("SELECT string_agg(b) AS bs, first(s) AS s, last(c) AS c, string_agg(DISTINCT c) AS cs FROM t JOIN u USING (a)", p.tables),
		"SELECT '5,5,7,10,10' AS bs, 'y' AS s, NULL AS c, '7,10' AS cs", false)
	p.agree(t, p.tables["t"].OrderBy("b DESC").Agg("list(b) AS l", "string_agg(b) AS s"), "SELECT [1, 5, 5, 7, 10, NULL] AS l, '10,7,5,5,1' AS s", false)
}

// Rows are aggregated on several threads only when there are many.
func TestManyRowsAreAggregatedInTheOrderOfTheirFile(t *testing.T) {
	p, path := newPair(t), filepath.Join(t.TempDir(), "many.parquet")
	_, err := p.bare.Exec("COPY (SELECT i % 3 AS k, i * 7919 % 100003 AS v FROM range(300000) AS r(i)) TO " + quote.Text(path) + " (ROW_GROUP_SIZE 10000)")
	require.NoError(t, err)
	p.add(t, "many", path)
	const calls = "SELECT k, first(v), last(v), arg_max(v, v % 2), md5(string_agg(v)) FROM many GROUP BY k"
	_, err = p.bare.Exec("SET threads = 1")
	require.NoError(t, err)
	p.agree(t, p.db.SQL(calls, p.tables), calls, false)
}

func TestAPivotHasDuckDBsColumns(t *testing.T) {
	p := small(t)
	for _, text := range statementsOf(t, "pivots") {
		rows, err := p.bare.Query(text)
		require.NoError(t, err)
		want, err := rows.Columns()
		require.NoError(t, errors.Join(err, rows.Err(), rows.Close()))
		root, err := (*lazy.Frame)(p.db.SQL(text, p.tables)).Plan(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, lists.Map(plan.Visible(root.Columns()), func(c plan.Column) string { return c.Name }), text)
	}
	p.agree(t, p.db.SQL("PIVOT t ON s IN ($1, '_2') USING sum(b)", p.tables, "y"), "PIVOT t ON s IN ('y', '_2') USING sum(b)", false)
}

// The tokens of a PIVOT are read before the parser has checked them.
func TestEveryBeginningOfAPivotIsAnsweredOrRefused(t *testing.T) {
	p := small(t)
	for _, text := range []string{
		"PIVOT t JOIN u USING (a) ON s IN ('x', (1)), b IN (FROM (PIVOT v ON d)) USING sum(c)", "FROM t PIVOT (sum(b) FOR (s, a) IN (('x', 1)) GROUP BY b)",
	} {
		for end := range text {
			if _, err := p.db.SQL(text[:end], p.tables).Plan(t.Context()); err != nil {
				assert.Contains(t, err.Error(), "SQL", text[:end])
			}
		}
	}
	_, err := p.db.SQL(strings.Repeat("PIVOT ", 1000), p.tables).Plan(t.Context())
	assert.ErrorContains(t, err, "at most 100 PIVOTs")
}

func TestManyGroupsFollowTheirInputInLittleMemory(t *testing.T) {
	db, err := engine.Open(engine.MemoryLimit(128 << 20))
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	var right []int
	require.NoError(t, db.SQL(`SELECT count(*) FROM (
		SELECT range % 8000 AS k, string_agg(range // 8000, ',') AS s, mode(-range) AS m FROM range(160000) GROUP BY k
	) WHERE s = array_to_string(range(20), ',') AND m = -k`, nil).Scan(t.Context(), &right))
	assert.Equal(t, []int{8000}, right)
}
