package database_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
)

// jaffle makes a file as dbt does, whose views name the file's stem. Its one order has an amount.
func jaffle(t *testing.T, amount int) string {
	return write(t, "duckdb", filepath.Join(t.TempDir(), "jaffle.duckdb"), fmt.Sprintf(`
		CREATE SCHEMA raw; CREATE MACRO doubled(x) AS 2 * x;
		CREATE TABLE raw.orders AS SELECT 1 AS id, %d AS amount;
		CREATE VIEW orders AS SELECT id, doubled(amount) AS amount FROM "jaffle"."raw"."orders";
		CREATE VIEW totals AS SELECT sum(amount) AS total FROM jaffle.orders;
		CREATE VIEW short AS FROM raw.orders;
		CREATE TABLE "Odd.name ""x""" AS SELECT 7 AS "a b"`, amount))
}

func TestNames(t *testing.T) {
	db := attached(t, "shop", jaffle(t, 10))
	for name, want := range map[string]string{
		"shop.raw.orders": "1, 10", "raw.orders": "1, 10", `"shop"."main"."orders"`: "1, 20", "MAIN.Orders": "1, 20", "totals": "20",
		"shop.totals": "20", `"jaffle"."raw"."orders"`: "1, 10", `"Odd.name ""x"""`: "7",
	} {
		assert.Equal(t, want, rows(t, db.Table(name)), name)
		assert.Equal(t, want, rows(t, db.SQL("FROM "+name, nil)), name)
	}
	assert.Equal(t, "10, 20", rows(t, db.SQL("SELECT shop.raw.orders.amount, main.orders.amount FROM raw.orders JOIN main.orders USING (id)", nil)))
	assert.Equal(t, "10", rows(t, db.SQL("SELECT shop.raw.orders.amount FROM raw.orders", nil)))
	assert.Equal(t, "10", rows(t, db.Table("raw.orders").Select("orders.amount")))

	frames := engine.Tables{"orders": db.SQL("SELECT 5", nil)}
	assert.Equal(t, "5", rows(t, db.SQL("FROM orders", frames)))
	assert.Equal(t, "1, 10", rows(t, db.SQL("FROM raw.orders", engine.Tables{"orders": db.SQL("SELECT mistaken", nil)})))

	assert.Contains(t, failure(t, db.Table("orders")), `"orders" could be the table shop.main.orders or shop.raw.orders`)
	assert.Contains(t, failure(t, db.Table("raw.order")), `no table "raw.order"; did you mean "raw.orders"?`)
	assert.Contains(t, failure(t, db.SQL("FROM totls", nil)), `did you mean "totals"?`)
	assert.Contains(t, failure(t, db.Table("other.raw.orders")), "no table")
	assert.Contains(t, failure(t, db.Table("")), "no table")
}

func TestViewsReadTheirOwnFile(t *testing.T) {
	dev, prod := jaffle(t, 10), jaffle(t, 300)
	db := attached(t, "raw", dev, "jaffle", prod)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			assert.Equal(t, "20, 600, 20, 600, 10", rows(t, db.SQL(`SELECT a.amount, b.amount, c.total, d.total, e.amount
				FROM raw.main.orders a, jaffle.main.orders b, raw.totals c, jaffle.totals d, raw.short e`, nil)))
		})
	}
	group.Wait()

	renamed := filepath.Join(t.TempDir(), "copy.db")
	require.NoError(t, os.Rename(dev, renamed))
	assert.Contains(t, failure(t, attached(t, "old", renamed).Table("totals")), "the view reads a database called jaffle; Attach its file under that name")
	assert.Equal(t, "20", rows(t, attached(t, "jaffle", renamed).Table("totals")))
	assert.Equal(t, "600", rows(t, db.Table("jaffle.totals")), "the other file does not matter")
	assert.Contains(t, failure(t, db.Table("raw.totals")), "no such file")
}

func TestAnotherProcessWritesBetweenActions(t *testing.T) {
	path := jaffle(t, 10)
	db := attached(t, "shop", path)
	q := db.SQL("SELECT o.amount, total FROM main.orders o, totals", nil)
	require.Equal(t, "20, 20", rows(t, q))

	release := holding(t, "duckdb", path, "UPDATE raw.orders SET amount = 11")
	assert.Contains(t, failure(t, q), "jaffle.duckdb is locked by another process")
	assert.ErrorContains(t, db.Attach(t.Context(), "again", path), "is locked by another process")
	release()
	assert.Equal(t, "22, 22", rows(t, q))

	failure(t, db.SQL("SELECT CAST('x' || total AS INT) FROM totals", nil))
	holding(t, "duckdb", path, "ALTER TABLE raw.orders ADD COLUMN more TEXT DEFAULT 'new'")()
	assert.Equal(t, "1, 11, new", rows(t, db.Table("raw.orders")))
}

func TestDuckDBTypesGiveDuckDBsAnswers(t *testing.T) {
	path := write(t, "duckdb", filepath.Join(t.TempDir(), "t.db"), `CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
		CREATE TABLE t (m mood, u UUID, i TINYINT, h HUGEINT, ub UBIGINT, f FLOAT, z TIMESTAMPTZ, j JSON, ns TIMESTAMP_NS, at_ TIME, iv INTERVAL,
			d DECIMAL(20, 3), l SMALLINT[], a INT[2], s STRUCT(z TIMESTAMPTZ, m mood), mp MAP(TEXT, INT), b BLOB, un UNION(n INT, t TEXT));
		INSERT INTO t VALUES ('happy', '00000000-0000-0000-0000-000000000001', 100, 1e30, 18446744073709551615, 0.7, '2024-01-01 00:30:00+02',
			'{"a": [1, 2]}', '2024-01-01 01:02:03.004', '12:00', '1 month 2 hours', 12345678901234567.891, [1, NULL], [3, 4],
			{z: '2024-01-01 00:30:00+02', m: 'ok'}, MAP {'k': 1}, 'ab', 1);
		INSERT INTO t (m) VALUES ('sad'), ('ok'), (NULL);
		CREATE VIEW v AS SELECT DISTINCT * FROM t`)
	db := attached(t, "t", path)
	bare, err := sql.Open("duckdb", path+"?access_mode=read_only")
	require.NoError(t, err)
	defer func() { require.NoError(t, bare.Close()) }()
	_, err = bare.Exec("SET GLOBAL TimeZone = 'UTC'")
	require.NoError(t, err)
	for _, value := range []string{
		"string_agg(m, ' ' ORDER BY m)", "max(m)", "count(*) FILTER (m = 'ok')", "count(*) FILTER (m IN ('ok', 'other'))", "max(upper(m))",
		"count(*) FILTER (m LIKE 'h%')", "max(coalesce(m, 'sad'))", "max(u)", "max(i + 1)", "max(h)", "max(ub)", "count(*) FILTER (f = 0.7)", "max(z)",
		"max(z::DATE)", "max(j->>'$.a[1]')", "max(date_trunc('second', ns))", "max(at_)", "max(iv)", "sum(d)", "max(l)", "max(a[2])", "max(s.z)", "max(s.m)",
		"max(mp['k'])", "max(b)",
	} {
		for _, table := range []string{"t", "v"} {
			var want string
			query := "SELECT CAST(" + value + " AS TEXT) FROM " + table
			require.NoError(t, bare.QueryRow(query).Scan(&want))
			assert.Equal(t, want, rows(t, db.SQL(query, nil)), query)
		}
	}
	assert.NotEmpty(t, rows(t, db.Table("t").Drop("un")))
	assert.Contains(t, failure(t, db.Table("t")), `column "un" of t.main.t cannot be read: the type UNION(`)
	n, err := db.Table("t").Count(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 4, n)
}

func TestAViewHasOneOrder(t *testing.T) {
	db := attached(t, "t", write(t, "duckdb", filepath.Join(t.TempDir(), "t.db"), `CREATE TABLE t AS SELECT (range * 7919) % 5000 AS n FROM range(20000);
		CREATE VIEW grouped AS SELECT n, count(*) AS c FROM t GROUP BY n; CREATE VIEW sorted AS FROM grouped ORDER BY n DESC`))
	assert.Equal(t, "0, 4; 1, 4", rows(t, db.Table("grouped").Where("n < 2")))
	assert.Equal(t, "1, 4; 0, 4", rows(t, db.Table("sorted").Where("n < 2")))
}

func TestAViewOfTheClockRunsOnceInAnAction(t *testing.T) {
	db := attached(t, "t", write(t, "duckdb", filepath.Join(t.TempDir(), "t.db"), `CREATE TABLE t AS SELECT 1 AS n; CREATE MACRO lot() AS random();
		CREATE VIEW stamped AS SELECT n, current_timestamp AS v FROM t; CREATE VIEW above AS FROM stamped; CREATE VIEW drawn AS SELECT n, lot() AS v FROM t`))
	for _, view := range []string{"stamped", "above", "drawn"} {
		read := func(ctx context.Context) []engine.Row {
			all, err := db.Table(view).Collect(ctx)
			require.NoError(t, err)
			return all
		}
		ctx, end := lazy.Begin(t.Context())
		first := read(ctx)
		assert.Equal(t, first, read(ctx), view)
		end()
		assert.NotEqual(t, first, read(t.Context()), view)
	}
}
