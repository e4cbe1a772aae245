package whynot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

// Each report must hold the text. Every repair in it is run, and its counts checked.
func TestRepairsAroundAggregations(t *testing.T) {
	db := open(t)
	tables := engine.Tables{"sales": db.From([]engine.Row{
		{"region": "north", "city": "Oslo", "town": "Ski", "n": 5, "m": 50}, {"region": "north", "city": "Bodø", "town": "Oslo", "n": 1, "m": 10},
		{"region": "south", "city": "Rome", "town": "Ostia", "n": 2, "m": 20}, {"region": "north", "city": "Alta", "town": "Kåfjord", "n": 7, "m": 70},
	})}
	const rollup = "SELECT region, city, sum(n) AS total FROM sales "
	for _, c := range [][3]string{
		{rollup + "WHERE n > 1 GROUP BY ROLLUP (region, city)", `{region: "north", city: null, total: 13}`, "n > 1 → n > 0"},
		{rollup + "WHERE n > 2 GROUP BY ROLLUP (region, city)", `{region: null, total: 14}`, "n > 2 → n > 1"},
		{rollup + "WHERE n > 2 GROUP BY CUBE (region, city)", `{region: null, city: "Rome"}`, "n > 2 → n > 1"},
		{rollup + "GROUP BY ROLLUP (region, city) HAVING sum(n) > 2", `{region: "south", city: null}`, "sum(n) > 2 → sum(n) > 1"},
		{rollup + "GROUP BY ROLLUP (region, city) HAVING grouping(city) = 0", `{region: "south", city: null}`, "grouping(city) = 0 → "},
		{rollup + "WHERE n > 2 GROUP BY ROLLUP (region, city) HAVING sum(n) > 3", `{region: "south", city: null}`, "n > 2 → n > 1; Where sum(n) > 3 → "},
		{rollup + "GROUP BY ROLLUP (region, city)", `{region: null, total: 150}`, "sum(n) → sum(m)"},
		{rollup + "GROUP BY ROLLUP (region, city)", `{city: "Ski"}`, "city → town"},
		{"SELECT region, count(*) AS k FROM sales WHERE n > 0 GROUP BY ROLLUP (region)", `{region: null, k: 0}`, "n > 0 → "},
		{"SELECT region, count(DISTINCT city) AS k FROM sales WHERE n > 1 GROUP BY ROLLUP (region)", `{region: null, k: 4}`, "n > 1 → n > 0"},
		{"SELECT string_agg(city) AS all FROM sales WHERE n > 2", `{all: "Oslo,Rome,Alta"}`, "n > 2 → n > 1"},
		{"SELECT string_agg(city, '/' ORDER BY n DESC) FILTER (m < 70) AS all FROM sales WHERE n > 2", `{all: "Oslo/Rome"}`, "n > 2 → n > 1"},
		{"SELECT region, first(city) AS city FROM (FROM sales WHERE n > 1 ORDER BY m) GROUP BY region", `{city: "Bodø"}`, "n > 1 → n > 0"},
		{"SELECT region, arg_max(city, n) AS best, median(n) AS mid FROM sales GROUP BY region", `{best: "Ostia", mid: 2}`, "arg_max(town, n)"},
		{"PIVOT (SELECT region, city, n FROM sales WHERE n > 1) ON region USING sum(n)", `{city: "Bodø", north: 1}`, "n > 1 → n > 0"},
		{"PIVOT (SELECT region, city, n FROM sales WHERE n > 2) ON region USING sum(n)", `{city: "Bodø"}`, "n > 2 → n > 0"},
		{"SELECT first(city) AS city FROM sales WHERE m < 50 AND n IN (SELECT n FROM sales)", `{city: "Oslo"}`, "m < 50 → "},
		{"UNPIVOT (FROM sales WHERE n > 1) ON n, m", `{name: "m", value: 10}`, "n > 1 → n > 0"},
	} {
		q := db.SQL(c[0], tables)
		before, _ := bag(t, q)
		report := explain(t, q, c[1], whynot.Alternatives("n", "m"), whynot.Alternatives("city", "town"))
		require.False(t, report.Present, c[0])
		assert.Contains(t, report.String(), c[2], c[0])
		for _, e := range report.Explanations {
			for _, repair := range e.Repairs {
				after, _ := bag(t, db.SQL(repair.Source(), tables))
				assertBounds(t, repair, before, after, c[0])
			}
		}
	}
}
