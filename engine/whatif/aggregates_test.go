package whatif_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestAggregationsHoldInEveryScenario(t *testing.T) {
	db := open(t)
	queries := []func(*engine.Frame) *engine.Frame{func(f *engine.Frame) *engine.Frame {
		return f.GroupBy("CUBE(k % 2, price > 1)").Agg("sum(price) AS total", "grouping(k % 2) AS level")
	}}
	for _, text := range []string{
		"SELECT k % 2 AS odd, k, sum(price) AS total, avg(price) AS mean, count(*) AS n FROM t GROUP BY ROLLUP (odd, k)",
		"SELECT k, count(*) AS n, count(DISTINCT price) AS prices, median(price) AS middle FROM t WHERE k = 9 GROUP BY ROLLUP (k)",
		"SELECT string_agg(k) AS ks, first(price) AS first, last(k) AS last, arg_max(k, price > 1) AS dear, mode(k) AS usual FROM t",
		"SELECT k % 2 AS odd, string_agg(m, '') FILTER (price > 1) AS ms FROM t, unnest(l) AS x(m) GROUP BY ROLLUP (odd)",
		"SELECT list(k) AS ks, list(k ORDER BY price > 1) AS cheap, stddev(price) AS spread FROM (FROM t ORDER BY abs(price - 3))",
		"SELECT b FROM (SELECT first(a.price) AS a, first(b.k) AS b FROM t a, t b WHERE a.k <> b.k)",
		"PIVOT (SELECT k, price, k % 2 AS odd FROM t) ON k IN (4, 9, 1) USING sum(price) AS total, count(*) AS n",
		"SELECT string_agg(k) AS ks FROM t WHERE k + 3 IN (SELECT k FROM t) OR price > (SELECT 4.5)",
		"UNPIVOT (SELECT k, price, price * 2 AS twice FROM t) ON price, twice",
	} {
		queries = append(queries, func(f *engine.Frame) *engine.Frame { return db.SQL(text, engine.Tables{"t": f}) })
	}
	checkAgainstARerun(t, db, queries...)
}

func TestAPivotWithoutAListTakesOnlyVariablesThatLeaveItsColumns(t *testing.T) {
	db := open(t)
	pivot := func(rows *engine.Frame) *engine.Frame {
		return db.SQL("PIVOT t ON Mo USING sum(Dur * Price) GROUP BY Zip", engine.Tables{"t": rows})
	}
	d := read(db)
	want := collect(t, pivot(d.joined().With("Price", "Price + if(Plan = 'Plan1', 2, 0)")))
	assert.NotEqual(t, want, collect(t, pivot(d.joined())))
	requireRows(t, want, eval(t, provision(t, pivot(d.priced().joined())), whatif.Set("s[Plan1]", 2)))
	for _, rows := range []*engine.Frame{d.leaving().joined(), d.priced().joined().Where("Price > 0.2"), whatif.Choice(d.joined(), "Mo", "m[Dur]")} {
		_, err := whatif.Provision(t.Context(), pivot(rows))
		assert.ErrorContains(t, err, "list its values with IN")
	}
}
