package why_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func paidOrders(db *engine.Session) engine.Tables {
	type order struct {
		ID      int    `json:"id"`
		Channel string `json:"channel"`
		Total   int    `json:"total"`
	}
	type payment struct {
		ID     int `json:"id"`
		Order  int `json:"order_id"`
		Amount int `json:"amount"`
	}
	return engine.Tables{
		"orders":   db.From([]order{{101, "web", 120}, {102, "web", 80}, {103, "shop", 45}}),
		"payments": db.From([]payment{{1, 101, 100}, {2, 101, 20}, {3, 102, 80}, {4, 999, 5}}),
	}
}

// timesOf spells a table's rows in a lineage by one column, as in "101×2 102×1".
func timesOf(t *testing.T, l *why.Lineage, table, column string) string {
	t.Helper()
	rows, err := l.Source(table).Select(column+" AS k", "times").Collect(t.Context())
	require.NoError(t, err)
	var texts []string
	for _, row := range rows {
		texts = append(texts, fmt.Sprint(row["k"], "×", row["times"]))
	}
	return strings.Join(texts, " ")
}

func TestTraceShowsWhereASumIsInflated(t *testing.T) {
	db := testengine.Embedded(t)
	q := db.SQL("SELECT channel, sum(total) AS revenue FROM orders o JOIN payments p ON order_id = o.id GROUP BY channel", paidOrders(db))
	assert.Equal(t, `1 row comes from 2 rows of orders and 3 rows of payments.
Join 3 repeats 1 of 2 rows of orders, 2 times. Each copy counts in sum(total).

  orders[101]·(payments[1] + payments[2]) + orders[102]·payments[3]

The largest of the 3 terms in sum(total), for revenue:
  120  orders[101]·payments[1]
  120  orders[101]·payments[2]
   80  orders[102]·payments[3]

Rows are named as orders[id], payments[id].

Along the query:
  2 rows  1. From 3 rows
  3 rows  2. From 4 rows
  3 rows  3. Join order_id = o.id  (from 1 and 2)
   1 row  4. Agg sum(total) BY channel
   1 row  5. Select channel, sum(total) AS revenue

orders: 2 rows
  2 × {id: 101, channel: web, total: 120}
  1 × {id: 102, channel: web, total: 80}

payments: 3 rows
  1 × {id: 1, order_id: 101, amount: 100}
  1 × {id: 2, order_id: 101, amount: 20}
  1 × {id: 3, order_id: 102, amount: 80}`, traceOf(t, q, `{channel: "web"}`).String())
}

func TestTraceTellsWhichCopiesASumAdds(t *testing.T) {
	db := testengine.Embedded(t)
	for sum, adds := range map[string]bool{"sum(total * 2)": true, "sum(amount)": false, "sum(total * amount)": false, "sum(DISTINCT total)": false} {
		shown := traceOf(t, db.SQL("SELECT "+sum+" FROM orders o JOIN payments ON order_id = o.id", paidOrders(db)), "").String()
		assert.Contains(t, shown, "Join 3 repeats 1 of 2 rows of orders")
		assert.Equal(t, adds, strings.Contains(shown, "Each copy counts in "+sum), shown)
	}
}

func TestTraceNamesTheSumsThatEachCopyCountsIn(t *testing.T) {
	db := testengine.Embedded(t)
	const paid = "WITH paid AS (SELECT o.*, amount FROM orders o JOIN payments ON order_id = o.id) "
	for text, sums := range map[string]string{
		"SELECT sum(amount), sum(total), max(total), avg(total), count(id), count(*) FROM paid":       "sum(total), avg(total) and count(id)",
		"SELECT max(t) FROM (SELECT sum(total) AS t, avg(total) AS unread FROM paid GROUP BY id)":     "sum(total)",
		"SELECT sum(v) FROM (SELECT amount AS v FROM payments UNION ALL SELECT total FROM paid)":      "sum(v)",
		"SELECT sum(total) / (SELECT count(*) FROM paid) FROM paid":                                   "sum(total)",
		"SELECT sum(total) OVER () FROM paid LIMIT 1":                                                 "sum(total) OVER ()",
		"SELECT sum(total) FROM paid GROUP BY ROLLUP (channel)":                                       "sum(total)",
		"SELECT sum(total) FROM (FROM paid QUALIFY amount = max(amount) OVER (PARTITION BY id))":      "",
		"SELECT sum(total) FROM paid p WHERE amount = (SELECT max(amount) FROM paid WHERE id = p.id)": "",
		"SELECT sum(total) FROM (SELECT DISTINCT id, total FROM paid)":                                "",
		"SELECT 102 > ALL (SELECT id FROM paid)":                                                      "",
	} {
		if sums != "" {
			sums = " Each copy counts in " + sums + "."
		}
		assert.Contains(t, traceOf(t, db.SQL(paid+text, paidOrders(db)), "").String(), " repeats 1 of 2 rows of orders, 2 times."+sums+"\n", text)
	}
}

func TestTraceShowsTheTermsOfTheBranchThatMatches(t *testing.T) {
	db := testengine.Embedded(t)
	q := db.SQL("SELECT 'billed' AS kind, sum(total) AS v FROM orders UNION ALL SELECT 'paid', sum(amount) FROM payments", paidOrders(db))
	assert.Contains(t, traceOf(t, q, `{kind: "paid"}`).String(), "The largest of the 4 terms in sum(amount), for v:\n  100  payments[1]\n")
}

// A filter on a folder's column spares whole files, which must not change what the rows of the others are known by.
func TestTraceOfSomePartitions(t *testing.T) {
	db := testengine.Embedded(t)
	for _, format := range []string{"parquet", "csv"} {
		dir := filepath.Join(t.TempDir(), "it's")
		for day := range 3 {
			folder := filepath.Join(dir, fmt.Sprint("day=", day))
			require.NoError(t, os.MkdirAll(folder, 0o700))
			rows := db.SQL(fmt.Sprintf("SELECT range + %d AS id FROM range(2)", 10*day), nil)
			require.NoError(t, rows.Write(t.Context(), filepath.Join(folder, "rows[1]."+format)))
		}
		for _, c := range []struct{ text, pattern, want string }{
			{"SELECT day, sum(id) FROM t GROUP BY day", "{day: 2}", "20×1 21×1"},
			{"SELECT count(*) FROM t WHERE day > 0", "", "10×1 11×1 20×1 21×1"},
			{"SELECT a.id FROM t a JOIN t b ON a.id = b.id + 10 WHERE a.day = 2 AND b.day = 1", "{id: 21}", "11×1 21×1"},
		} {
			assert.Equal(t, c.want, timesOf(t, traceOf(t, db.SQL(c.text, engine.Tables{"t": db.Read(dir)}), c.pattern), "t", "id"), c.text)
		}
	}
}

func TestTraceOfEachFormOfSQL(t *testing.T) {
	db := testengine.Embedded(t)
	tables := paidOrders(db)
	for _, c := range []struct{ text, pattern, polynomial, orders, payments string }{
		{"FROM orders o JOIN (SELECT order_id, sum(amount) FROM payments GROUP BY 1) ON order_id = o.id", "{id: 101}",
			"orders[101]·(payments[1] + payments[2])", "101×1", "1×1 2×1"},
		{"FROM orders WHERE id IN (SELECT order_id FROM payments)", "{id: 101}", "orders[101]·any(payments[1] + payments[2])", "101×1", "1×1 2×1"},
		{"FROM orders WHERE id NOT IN (SELECT order_id FROM payments)", "", "orders[103]", "103×1", ""},
		{"FROM orders o FULL JOIN payments ON order_id = o.id WHERE total IS NULL OR amount IS NULL", "", "orders[103] + payments[4]", "103×1", "4×1"},
		{"SELECT id, (SELECT amount FROM payments WHERE id = 3) FROM orders", "{id: < 103}", "(orders[101] + orders[102])·payments[3]", "101×1 102×1", "3×2"},
		{"SELECT id, id IN (SELECT order_id FROM payments) FROM orders", "{id: 101}", "orders[101]·(payments[1] + payments[2])", "101×1", "1×1 2×1"},
		{"SELECT id, id IN (SELECT order_id FROM payments WHERE id > 2) FROM orders", "{id: 103}", "orders[103]·(payments[3] + payments[4])", "103×1", "3×1 4×1"},
		{"SELECT id, total > ALL (SELECT amount FROM payments WHERE order_id = o.id) FROM orders o", "{id: 101}",
			"orders[101]·(payments[1] + payments[2])", "101×1", "1×1 2×1"},
		{"SELECT id, (SELECT max(amount) FROM payments WHERE order_id = o.id), (SELECT count(id) FROM payments WHERE id = o.id - 98) FROM orders o", "{id: 101}",
			"orders[101]·(payments[1] + payments[2])·payments[3]", "101×1", "1×1 2×1 3×1"},
		// The other orders give the subquery its domain, and are no part of the lineage.
		{"SELECT channel, id, (SELECT count(*) FROM payments WHERE amount < length(channel) * 7) FROM orders", "{id: 102}",
			"orders[102]·(payments[2] + payments[4])", "102×1", "2×1 4×1"},
		{"SELECT id, (SELECT amount FROM payments WHERE order_id = o.id ORDER BY amount DESC LIMIT 1) FROM orders o", "{id: 101}",
			"orders[101]·payments[1]", "101×1", "1×1"},
		{"SELECT id FROM orders INTERSECT SELECT order_id FROM payments", "{id: 101}", "orders[101]·(payments[1] + payments[2])", "101×1", "1×1 2×1"},
		{"SELECT order_id FROM payments EXCEPT ALL SELECT id FROM orders", "{order_id: 101}", "payments[1] + payments[2]", "", "1×1 2×1"},
		{"SELECT DISTINCT ON (order_id) p.id, order_id FROM payments p, orders o WHERE order_id = o.id ORDER BY order_id, amount", "{order_id: 101}",
			"payments[2]·orders[101]", "101×1", "2×1"},
		{"SELECT o.id FROM orders o ASOF JOIN payments ON total > amount", "{id: 102}", "orders[102]·payments[2]", "102×1", "2×1"},
		{"SELECT o.id FROM orders o ASOF LEFT JOIN payments ON total > amount AND channel = 'shop'", "{id: 102}", "orders[102]", "102×1", ""},
		{"SELECT p.id FROM orders o ASOF RIGHT JOIN payments p ON total > amount", "{id: 3}", "payments[3]", "", "3×1"},
		{"SELECT o.id FROM orders o POSITIONAL JOIN payments", "{id: 102}", "orders[102]·payments[2]", "102×1", "2×1"},
		{"SELECT channel, sum(total) FROM orders, payments p WHERE p.id = 4 GROUP BY ROLLUP (channel)", `{channel: "web" or null}`,
			"(2·(orders[101] + orders[102]) + orders[103])·payments[4]", "101×2 102×2 103×1", "4×5"},
		{"SELECT id FROM (SELECT *, sum(total) OVER () FROM orders) UNION ALL SELECT id FROM payments", "{id: 101}", "orders[101]", "101×1", ""},
		{"SELECT o.id FROM orders o, unnest([7, 7, 8]) u(n), payments p WHERE n = 7 AND p.id = 1", "{id: 103}", "2·orders[103]·payments[1]", "103×2", "1×2"},
	} {
		t.Run(c.text, func(t *testing.T) {
			l := traceOf(t, db.SQL(c.text, tables), c.pattern)
			assert.Contains(t, l.String(), "\n  "+c.polynomial+"\n")
			assert.Equal(t, c.orders, timesOf(t, l, "orders", "id"))
			assert.Equal(t, c.payments, timesOf(t, l, "payments", "id"))
		})
	}
}

// The engine lists the rows of each frame, as a window function.
func TestTraceFindsTheFrameOfEachWindow(t *testing.T) {
	db := testengine.Embedded(t)
	rows, err := db.SQL("SELECT range AS id, range % 2 AS p, nullif(range * 5 % 7 // 2, 1) AS o, nullif(range % 3, 0) AS v FROM range(14)", nil).Collect(t.Context())
	require.NoError(t, err)
	tables := engine.Tables{"t": db.From(rows)}
	windows := map[string]string{
		"lead(v, 2) OVER (ORDER BY o)":                         "[lead(id, 2) OVER (ORDER BY o)]",
		"lag(v, p + 1, 0) OVER (ORDER BY o DESC)":              "[lag(id, p + 1) OVER (ORDER BY o DESC)]",
		"lag(v IGNORE NULLS) OVER (PARTITION BY p ORDER BY o)": "[lag(id + v * 0 IGNORE NULLS) OVER (PARTITION BY p ORDER BY o)]",
		"ntile(2) OVER (PARTITION BY v ORDER BY o)":            "list(id) OVER (PARTITION BY v)",
	}
	for _, frame := range []string{
		"", "ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING", "ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING", "RANGE BETWEEN 2 PRECEDING AND 1 PRECEDING",
		"GROUPS 1 PRECEDING EXCLUDE GROUP", "ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE TIES", "RANGE CURRENT ROW EXCLUDE CURRENT ROW",
	} {
		over := " OVER (PARTITION BY p ORDER BY o " + frame + ")"
		windows["sum(v)"+over] = "list(id)" + over
	}
	for window, members := range windows {
		t.Run(window, func(t *testing.T) {
			used, err := db.SQL("SELECT unnest(list_distinct(list_append(m, id))) AS k FROM (SELECT id, "+members+" AS m FROM t) WHERE id IN (3, 4, 9)", tables).
				GroupBy("k").Agg("count(*) AS times").Collect(t.Context())
			require.NoError(t, err)
			got, err := traceOf(t, db.SQL("SELECT id, "+window+" AS w FROM t", tables), "{id: in (3, 4, 9)}").Source("t").Select("id AS k", "times").Collect(t.Context())
			require.NoError(t, err)
			assert.Equal(t, used, got)
		})
	}
}

func TestSourcesGoByTheNamesThatUsersGaveThem(t *testing.T) {
	db, dir := testengine.Embedded(t), t.TempDir()
	path := func(name, text string) string {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
		return name
	}
	failure := func(l *why.Lineage, table string) error {
		_, err := l.Source(table).Count(t.Context())
		return err
	}
	older, newer := path("2023/sales.csv", "id,times\n1,a\n1,a\n2,b\n"), path("2024/sales.csv", "id,times\n1,c\n")

	l := traceOf(t, db.SQL("SELECT s.id FROM shop.sold s WHERE id = 1 LIMIT 1", engine.Tables{"shop.sold": db.Read(older)}), "")
	for _, name := range []string{"shop.sold", "SOLD", "sales", "sales.csv", older, "s"} {
		rows, err := l.Source(name).Collect(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []engine.Row{{"id": int64(1), "times": "a", "times_1": int64(1)}}, rows, "the limit keeps one of two equal rows")
	}
	assert.ErrorContains(t, failure(l, "shop.solt"), `Source("shop.solt"): the query reads no table "shop.solt"; did you mean "shop.sold"?`)

	l = traceOf(t, db.Read(older).As("a").Join(db.Read(older).As("b"), "id").Select("id"), "{id: 1}")
	rows, err := l.Source("sales").Select("times_1").Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []engine.Row{{"times_1": int64(4)}, {"times_1": int64(4)}}, rows, "each of the equal rows is on either side of two pairs")
	assert.Contains(t, l.String(), "sales[1 #1]")
	assert.ErrorContains(t, failure(l, "a"), "its tables are: sales")

	for _, q := range []*engine.Frame{db.Read(older).Union(db.Read(newer)), db.SQL("FROM '"+older+"' UNION ALL FROM '"+newer+"'", nil)} {
		l = traceOf(t, q, "{id: 1}")
		assert.ErrorContains(t, failure(l, "sales"), fmt.Sprintf("could be the table %q or %q", older, newer))
		n, err := l.Source(newer).Join(l.Source(older), "id").Count(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, 2, n)
	}

	l = traceOf(t, db.SQL("FROM read_csv('"+filepath.Join(dir, "*", "sales.csv")+"', filename = true) AS parts", nil), "{id: 1}")
	assert.EqualValues(t, 3, l.Steps[0].Rows)
	assert.Equal(t, "1×a 1×a 1×c", timesOf(t, l, "sales", "id"))

	path("2024/sales.csv", "id,times\n5,d\n1,c\n")
	assert.ErrorContains(t, failure(l, "sales"), "has changed since the rows were traced")
	assert.Regexp(t, "^3 rows come from(?s:.*)The source rows cannot be shown: .* has changed", l.String())
}

func TestTraceSaysWhatItCannotDo(t *testing.T) {
	db := testengine.Embedded(t)
	tables := paidOrders(db)
	l := traceOf(t, tables["orders"], "{id: 7}")
	assert.Equal(t, "No rows were traced.\nNote: No row matches. whynot.Explain says why such a row is missing.", l.String())
	assert.Empty(t, timesOf(t, l, "rows", "id"))

	l = traceOf(t, db.SQL("WITH RECURSIVE r(n) AS (SELECT id FROM payments UNION ALL SELECT n + 100 FROM r) "+
		"FROM (FROM r LIMIT 8) JOIN orders ON id = n", tables), "{n: 102}")
	assert.Equal(t, "102×1", timesOf(t, l, "orders", "id"))
	assert.Regexp(t, `not traced  1\. From(?s:.*)Note: Rows are not traced through Recursion \d`, l.String())
	_, err := l.Source("payments").Count(t.Context())
	assert.ErrorContains(t, err, `a recursion reads "payments"`)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = why.Trace(cancelled, tables["orders"], nil)
	assert.ErrorIs(t, err, context.Canceled)
	for message, q := range map[string]*engine.Frame{
		"the frame is nil": nil, `no column "id"`: tables["orders"].Drop("id"), "gives other values on each run": tables["orders"].With("r", "random()"),
		"ore than one row": db.SQL("SELECT id, (SELECT id FROM payments) AS p FROM orders", tables),
	} {
		_, err := why.Trace(t.Context(), q, whynot.Pattern("{id: 101}"))
		assert.ErrorContains(t, err, message)
	}
	for _, empty := range []*why.Lineage{nil, {}} {
		_, err = empty.Source("orders").Count(t.Context())
		assert.ErrorContains(t, err, "get one from why.Trace")
		assert.Equal(t, "an empty lineage", empty.String())
	}
}

// Threads add floats in another order each time, so a group that has such a sum for its key could not be found again.
func TestTraceFindsGroupsOfFloatSums(t *testing.T) {
	db := testengine.Embedded(t)
	path := filepath.Join(t.TempDir(), "terms.parquet")
	require.NoError(t, db.SQL("SELECT range % 5 AS k, sqrt(range) AS x FROM range(400000)", nil).Write(t.Context(), path))
	l := traceOf(t, db.SQL("SELECT DISTINCT k, sum(x) FROM t GROUP BY k", engine.Tables{"t": db.Read(path)}), "")
	assert.EqualValues(t, 400_000, l.Steps[0].Rows)
}

func TestTraceFactorsALongChainOfJoins(t *testing.T) {
	db, text := testengine.Embedded(t), "SELECT o.id FROM payments p JOIN orders o ON order_id = o.id"
	for i := range 30 {
		text += fmt.Sprintf(" JOIN orders o%d ON o%[1]d.id = o.id", i)
	}
	assert.Contains(t, traceOf(t, db.SQL(text, paidOrders(db)), "{id: 101}").String(), "(payments[1] + payments[2])"+strings.Repeat("·orders[101]", 31)+"\n")
}

func TestTraceOfPlansThatDoubleAtEachLevel(t *testing.T) {
	const levels = 7
	db := testengine.Embedded(t)
	for level, times := range map[string]int{
		"FROM c%[1]d UNION ALL FROM c%[1]d":                       1 << levels,
		"FROM c%[1]d UNION FROM c%[1]d":                           1 << levels,
		"SELECT a.id FROM c%[1]d a JOIN c%[1]d b USING (id)":      1 << levels,
		"FROM c%[1]d WHERE id IN (SELECT id FROM c%[1]d)":         1 << levels,
		"FROM c%[1]d WHERE id NOT IN (SELECT id + 9 FROM c%[1]d)": 1,
	} {
		t.Run(level, func(t *testing.T) {
			text := "WITH c0 AS (SELECT id FROM orders)"
			for i := range levels {
				text += fmt.Sprintf(", c%d AS (%s)", i+1, fmt.Sprintf(level, i))
			}
			l := traceOf(t, db.SQL(fmt.Sprint(text, " FROM c", levels), paidOrders(db)), "{id: 102}")
			assert.Equal(t, fmt.Sprint("102×", times), timesOf(t, l, "orders", "id"))
			assert.EqualValues(t, 1, l.Steps[0].Rows)
		})
	}
}
