package planner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// agreeOnTables compares the statements of tables.sql that have an ending.
func (p pair) agreeOnTables(t *testing.T, ending string) {
	file, err := os.ReadFile("testdata/tables.sql")
	require.NoError(t, err)
	for line := range strings.Lines(string(file)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") && strings.HasSuffix(line, ending) {
			p.agree(t, p.db.SQL(line, p.tables), line, strings.Contains(line, "-- ordered"))
		}
	}
}

func TestTableFormsAgreeWithDuckDB(t *testing.T) { small(t).agreeOnTables(t, "") }

func TestTableFormsOnSpark(t *testing.T) { small(t).onSpark(t).agreeOnTables(t, "-- spark") }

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
