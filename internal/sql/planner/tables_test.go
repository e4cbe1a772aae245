package planner_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

func TestTableFormsAgreeWithDuckDB(t *testing.T) { small(t).agreeOnFile(t, "tables") }

func TestTableFormsOnSpark(t *testing.T) { small(t).agreeOnFileOnSpark(t, "tables") }

func TestStarsInBuilders(t *testing.T) {
	p := small(t)
	q := p.tables["t"].Where("COLUMNS('a|b') > 1").With("z", "least(*COLUMNS('a|b'))").Select("* REPLACE (-b AS b) RENAME (s AS name)")
	const text = "SELECT a, -b AS b, s AS name, least(a, b) AS z FROM t WHERE a > 1 AND b > 1"
	p.agree(t, q, text, true)
	p.agree(t, q.GroupBy("* LIKE 'n%'").Agg(`max(COLUMNS('^(.)$')) AS "top_\1"`).OrderBy("COLUMNS('top')"),
		"SELECT name, max(a) AS top_a, max(b) AS top_b, max(z) AS top_z FROM ("+text+") GROUP BY 1 ORDER BY 2, 3", true)
}

func TestEndlessRecursionIsInterrupted(t *testing.T) {
	p := small(t)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := p.db.SQL("WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT 1 - i FROM r) FROM r", nil).Count(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAsOfTakesTheLeastOfEquallyNearRows(t *testing.T) {
	p := small(t)
	p.agree(t, p.db.SQL("SELECT b FROM (SELECT 2 AS x) ASOF JOIN (FROM t ORDER BY b DESC) ON x >= a", p.tables), "SELECT 5 AS b", false)
}

func TestLongListsOfRows(t *testing.T) {
	p := small(t)
	var plain, computed, selects []string
	for i := range 2000 {
		plain, computed = append(plain, fmt.Sprintf("(%d, 'r%[1]d')", i)), append(computed, fmt.Sprintf("(%d + 1, 'r%[1]d')", i))
	}
	for i := range 300 {
		selects = append(selects, fmt.Sprintf("SELECT %d AS n, 'r%[1]d' AS s", i))
	}
	for _, text := range []string{"VALUES " + strings.Join(plain, ","), "VALUES " + strings.Join(computed, ","), strings.Join(selects, " UNION ALL ")} {
		p.agree(t, p.db.SQL(text, nil), text, true)
	}
}

// Each CTE reads the one before it twice, so the last stands for over a thousand operators.
func TestCTEsThatAreUsedAgainAreComputedOnce(t *testing.T) {
	p, text := small(t), "WITH c0 AS (SELECT a, sum(b) AS b FROM t GROUP BY a)"
	for i := range 8 {
		second := []string{"c%[2]d", "(FROM c%[2]d ORDER BY b, a LIMIT 3)", "(SELECT b AS a, a AS b FROM c%[2]d)"}[i%3]
		text += fmt.Sprintf(", c%[1]d AS (SELECT x.a, x.b + coalesce(y.b, 0) AS b FROM c%[2]d x LEFT JOIN "+second+" y ON x.a = y.a + 1)", i+1, i)
	}
	text += " SELECT x.a, y.b FROM (SELECT l.a FROM c8 l JOIN c1 r ON l.a < r.a) x, (SELECT r.b FROM c1 l JOIN c1 r ON l.a < r.a) y"
	q := p.db.SQL(text, p.tables)
	p.agree(t, q, text, false)
	statement, err := q.SQL(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(statement, "t.jsonl"))
}

func TestParquetFilesInFrom(t *testing.T) {
	p, folder := small(t), t.TempDir()
	for _, name := range []string{"u", "v"} {
		require.NoError(t, p.tables[name].Write(t.Context(), filepath.Join(folder, name+".parquet")))
	}
	for _, text := range []string{
		"SELECT u.c FROM " + quote.Text(folder+"/u.parquet"),
		"SELECT a, c, d FROM read_parquet(" + quote.Text(folder+"/*.parquet") + ", union_by_name = true)",
	} {
		p.agree(t, p.db.SQL(text, nil), text, false)
	}
	p.agree(t, p.db.SQL("FROM read_parquet($1)", nil, folder+"/v.parquet"), "FROM v", true)
}

func TestDottedNames(t *testing.T) {
	p := small(t)
	for _, c := range []struct{ keys, text, want string }{
		{"orders", `SELECT "shop"."raw"."orders".a, raw.orders.b FROM "shop"."raw"."orders"`, "SELECT a, b FROM t"},
		{"shop.raw.orders", `SELECT raw.orders.a FROM orders, RAW.Orders o`, "SELECT t.a FROM t, t o"},
		{`"shop"."r.w"."orders"`, `FROM "r.w".orders`, "FROM t"},
		{"orders raw.orders", `FROM shop.raw.orders`, "FROM u"},
		{"raw.orders clean.orders", `SELECT raw.orders.b, shop.clean.orders.c FROM shop.raw.orders JOIN shop.clean.orders ON raw.orders.a = clean.orders.a`,
			"SELECT b, c FROM t JOIN u USING (a)"},
		{"raw.orders clean.orders", `FROM orders`, `could be the table "clean.orders" or "raw.orders"`},
		{"orders", `FROM raw.orders UNION FROM clean.orders`, `raw.orders and clean.orders would both be the table "orders"`},
		{"orders", `FROM orders, raw.orders o`, `orders and raw.orders would both be`},
		{"raw.orders", `FROM a.raw.orders, raw.orders x, b.raw.orders y`, `a.raw.orders and b.raw.orders would both be`},
		{"raw.orders", `FROM clean.orders`, `no table "clean.orders"`},
	} {
		tables := engine.Tables{}
		for i, key := range strings.Fields(c.keys) {
			tables[key] = p.tables["tu"[i:i+1]]
		}
		q := p.db.SQL(c.text, tables)
		if strings.Contains(c.want, "FROM") {
			p.agree(t, q, c.want, false)
		} else {
			_, err := q.Count(t.Context())
			assert.ErrorContains(t, err, c.want, c.text)
		}
	}
}
