package whynot_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func TestConstantsThatNoTraceFollowsAreGuessed(t *testing.T) {
	db := open(t)
	tables := shop(db)
	for _, c := range [][3]string{
		{"SELECT count(*) FILTER (WHERE state = 'void') AS n FROM orders", `{n: 2}`, "Agg state = 'void' → state = 'paid'"},
		{"SELECT sum(CASE WHEN state IN ('paid') THEN net END) AS s FROM orders LIMIT 1", `{s: 80}`, "→ state IN ('paid', 'open')"},
		{"SELECT CASE WHEN net > 10 THEN 'big' END AS k, count(*) AS n FROM orders GROUP BY 1", `{k: "big", n: 3}`, "net > 10 → net >= 10"},
		{"SELECT net > 5 AS k, count(*) AS n FROM orders GROUP BY net > 5", `{k: true, n: 1}`, "net > 5 → net > 20"},
		{"SELECT count(*) AS n FROM orders WHERE day + 7 > DATE '2024-03-01' + buyer::INT", `{n: 3}`, "→ day + 24 >"},
		{"SELECT count(*) AS n FROM range(100) t(i) WHERE current_date - i::INT > current_date - INTERVAL 7 DAY", `{n: 30}`, "INTERVAL 30 DAY"},
		{"SELECT sum(net) OVER (ORDER BY day ROWS 1 PRECEDING) AS s FROM orders", `{s: 75}`, "ROWS 2 PRECEDING"},
		{"SELECT id, lag(id, 1) OVER (ORDER BY id) AS x FROM people", `{id: 4, x: 2}`, "→ lag(id, 2)"},
		{"SELECT i FROM range(1, 12) t(i)", `{i: 12}`, "→ range(1, 13)"},
		{"SELECT d FROM generate_series(DATE '2024-01-01', DATE '2024-01-30', INTERVAL 1 DAY) t(d)", `{d: "2024-01-31"}`, "DATE '2024-01-31'"},
	} {
		q := db.SQL(c[0], tables)
		report := explain(t, q, c[1])
		require.Contains(t, report.String(), c[2], c[0])
		repair := report.Explanations[0].Repairs[0]
		before, _ := bag(t, q)
		after, _ := bag(t, db.SQL(repair.Source(), tables))
		assertBounds(t, repair, before, after, c[0])

		quick := explain(t, q, c[1], whynot.Quick())
		assert.False(t, quick.Complete, c[0])
		assert.Contains(t, quick.String(), "Leave out whynot.Quick()", c[0])
	}
	report := explain(t, db.SQL("SELECT i FROM range(1, 12) t(i)", nil), `{i: 2000}`)
	assert.False(t, report.Complete)
	assert.Contains(t, report.String(), "Only the nearest other constants were tried in operator 1 (Generate)")
}

func TestAGuessStandsBesideASwapThatWorksByCoincidence(t *testing.T) {
	db := open(t)
	q := db.SQL("SELECT id, lag(id, 1) OVER (ORDER BY id) AS x FROM people", shop(db))
	report := explain(t, q, `{id: 3, x: 1}`, whynot.Discover()).String()
	assert.Contains(t, report, "→ lag(boss, 1)")
	assert.Contains(t, report, "→ lag(id, 2)")
}

func TestALimitThatEndsARecursionStays(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	q := open(t).SQL("WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) FROM (FROM t LIMIT 5) WHERE n < 3", nil)
	report, err := whynot.Explain(ctx, q, whynot.Pattern(`{n: 4}`))
	require.NoError(t, err)
	assert.Contains(t, report.String(), "n < 3 → n < 5")
	assert.Contains(t, report.String(), "(Limit), which cannot be traced")
}

func TestSlipsThatLetAnotherRowWin(t *testing.T) {
	db := open(t)
	tables := shop(db)
	for _, c := range [][3]string{
		{"SELECT id FROM people EXCEPT SELECT buyer FROM orders WHERE state = 'paid'", `{id: 1}`, "state = 'paid' → state = 'void'"},
		{"SELECT id FROM people WHERE NOT EXISTS (FROM orders WHERE buyer = id AND state = 'paid')", `{id: 1}`, "state = 'paid' → state = 'void'"},
		{"SELECT DISTINCT ON (buyer) net FROM orders ORDER BY buyer, day", `{net: 20}`, "Distinct day → day DESC"},
		{"SELECT DISTINCT ON (1) buyer, net + tax AS due FROM orders ORDER BY 1, due DESC", `{due: 11}`, "due DESC → due ASC"},
		{"SELECT net, sum(net) OVER (PARTITION BY state) AS s FROM orders", `{net: 10, s: 30}`, "Window state → buyer"},
	} {
		assert.Contains(t, explain(t, db.SQL(c[0], tables), c[1], whynot.Discover()).String(), c[2], c[0])
	}
	first := db.SQL("SELECT net FROM orders QUALIFY row_number() OVER (ORDER BY net) = 1", tables)
	assert.Contains(t, explain(t, first, `{net: 50}`).String(), "1. Window net → net DESC")

	// The repair of the filter is enough, so no explanation adds to it a swap in what the EXCEPT takes away.
	except := db.SQL("SELECT id FROM people EXCEPT SELECT buyer FROM orders WHERE net > 1", tables)
	assert.Equal(t, "{Where}", explain(t, except, `{id: 1}`, whynot.Alternatives("buyer", "payer")).Explanations[0].String())
	assert.NotContains(t, kinds(explain(t, except, `{id: 1}`, whynot.Alternatives("buyer", "payer"))), "{Where, Select}")
}
