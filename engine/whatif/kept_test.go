package whatif_test

// This file tests the operators that run on kept rows.

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// manyMatches joins customers to their calls, of which each has several. Some of its operators let an input be trimmed, and some forbid it.
var manyMatches = []string{
	"SELECT c.Zip, «count(No)|sum(Fee), avg(Dur * Price)|sum(Dur + c.ID)|count(*)|sum(coalesce(Dur, 1))|count(c.Plan), count(No)» " +
		"FROM «cust c LEFT JOIN q|q RIGHT JOIN cust c» ON q.ID = c.ID «|AND Mo <> 'Jan'|AND Price > 0.5|AND c.Zip > 0» GROUP BY ALL",
	"SELECT upper(Plan) AS p, count(*) FROM cust c WHERE «|NOT» EXISTS (FROM q WHERE q.ID = c.ID «|AND Dur > 1|AND Dur <> c.Zip») GROUP BY ALL",
	"SELECT ID FROM cust WHERE Zip < 2 AND ID «IN|NOT IN» (SELECT Dur FROM «q|(FROM q ORDER BY Price, No LIMIT 3)»)",
	"SELECT c.ID, x FROM (FROM cust WHERE ID > 0) c «|LEFT|FULL» JOIN " +
		"(SELECT ID, «max(Dur)|sum(Fee)|rank() OVER (ORDER BY count(*))» AS x FROM q GROUP BY ID) g ON g.ID «=|IS NOT DISTINCT FROM» c.ID",
	"WITH g AS (SELECT ID, sum(Dur / 4) AS x FROM q GROUP BY ID) SELECT a.ID, b.ID AS other, a.x FROM g a JOIN g b ON a.x <= b.x " +
		"WHERE EXISTS (FROM calls WHERE calls.ID = a.ID AND calls.Dur = b.ID «|+ 1»)",
	"SELECT No, Mo FROM calls WHERE ID IN (SELECT ID FROM q GROUP BY ID HAVING «sum(Fee)|sum(Dur - 3)|count(*)|sum(Price)|sum(Dur / 4)» «>|>=|<|<=» «2|-1|5.5»)",
	"SELECT «Mo|Zip» AS k, «median(Price)|count(DISTINCT Dur), min(Price)|max(Dur)», «sum(Fee)|count(*)» FROM q GROUP BY k",
}

func queryWithManyMatches(seed int, t tables, _ bool) (q *engine.Frame, ordered bool, feature string) {
	rows, kind := t.calls.Join(t.members, "ID").Select("No", "ID", "Mo", "Dur", "Fee", "Zip", "Price"), seed%len(manyMatches)
	return t.db.SQL(fill(roll(seed, 2), manyMatches[kind]), engine.Tables{"q": rows, "cust": t.cust, "calls": t.calls}), false, strconv.Itoa(kind)
}

func TestJoinsWithManyMatchesEqualARerun(t *testing.T) {
	db, tally := open(t), &lawTally{features: map[string]int{}, query: queryWithManyMatches}
	cases := testengine.Cases(*lawCases / 4)
	for seed := *lawSeed; seed < *lawSeed+cases; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { tally.check(t, seed, db, db) })
	}
	require.LessOrEqual(t, tally.refused, cases/4)
	require.GreaterOrEqual(t, tally.moved, cases/4)
}

// The query has a trimmed input, rows that are joined to their variables, and an outer join whose matches are only summed.
func TestKeptRowsOnSpark(t *testing.T) {
	ask := func(d telephony) *engine.Frame {
		totals := d.cust.LeftJoin(d.calls, "Num").GroupBy("Plan").Agg("sum(Dur) AS total")
		return d.cust.SemiJoin(d.calls.Where("Dur > 20"), "Num").Join(totals, "Plan").Select("Num", "total")
	}
	spark, changed := read(testengine.Spark(t)), read(open(t))
	before := collect(t, ask(changed))
	spark.calls, changed.calls = whatif.Optional(spark.calls, "t[Mo]"), changed.calls.Where("Mo <> 'Feb'")
	want := collect(t, ask(changed))
	require.False(t, sameRows(before, want, false))
	requireRows(t, want, eval(t, provision(t, ask(spark), whatif.SpreadAtAnySize()), whatif.Set("t[Feb]", 0)))
}

func TestGroupsThatNoScenarioShowsAreLeftOut(t *testing.T) {
	rows := whatif.Optional(open(t).SQL("FROM (VALUES (1, 1, 5.0), (1, 2, -9), (2, 1, 2), (2, 2, 2.9), (3, 1, -5), (3, 2, 1)) v(g, k, x)", nil), "t[k]")
	for condition, groups := range map[string][]int64{"x >= 5": {1, 1}, "4.8 < x": {2, 1}, "x <= -5": {2, 3}, "-5.1 >= x": {1}} {
		pe := provision(t, rows.GroupBy("g").Agg("sum(x) AS x").Where(condition).Select("g"), whatif.SpreadAtAnySize())
		require.Equal(t, groups[0], (*provenance.Provenance)(pe).Model().Parts[0].Rows.Count, condition)
		var want []engine.Row
		for _, g := range groups[1:] {
			want = append(want, engine.Row{"g": g})
		}
		requireRows(t, want, eval(t, pe, whatif.Set("t[2]", 0)))
	}
}

func TestGroupsTooManyForTheBudgetAreSummedFromRows(t *testing.T) {
	rows := open(t).SQL("SELECT i // 3 AS g, i % 4 AS k, i * 0.25 AS x FROM range(6000) r(i)", nil)
	ask := func(rows *engine.Frame) *engine.Frame {
		return rows.GroupBy("g").Agg("sum(x) AS x").Agg("count(*) AS n", "median(x) AS x")
	}
	want := collect(t, ask(rows.Where("k = 0")))
	for budget, kept := range map[int64]bool{1 << 16: true, 1 << 24: false} {
		pe := provision(t, ask(whatif.Optional(rows, "t[k]")), whatif.SpreadAtAnySize(), whatif.MemoryBudget(budget))
		require.Equal(t, kept, strings.Contains(strings.Join((*provenance.Provenance)(pe).Method(), ""), "6,000 rows kept"))
		requireRows(t, want, eval(t, pe, whatif.Set("t", []int{1, 0, 0, 0})))
	}
}

func TestAGuardForEachRowIsTestedOnTheRows(t *testing.T) {
	rows := open(t).SQL("SELECT i % 3 AS k, i * 0.25 AS price, i % 10 * 0.25 AS few, 100 AS cost FROM range(600) r(i)", nil)
	for column, kept := range map[string]bool{"price": true, "few": false} {
		ask := func(rows *engine.Frame) *engine.Frame {
			return rows.Where(column+" * 80 > cost").Agg("count(*) AS n", "sum("+column+") AS x")
		}
		pe := provision(t, ask(whatif.Parameterize(rows, column, column+" * p[k]", whatif.Defaults{"p": 1})), whatif.SpreadAtAnySize())
		require.Equal(t, kept, strings.Contains(strings.Join((*provenance.Provenance)(pe).Method(), ""), "as large as its rows"))
		want := collect(t, ask(rows.With(column, column+" * if(k = 1, 2, 1)::DOUBLE")))
		requireRows(t, want, eval(t, pe, whatif.Set("p[1]", 2)))
	}
}

func TestAProvenanceSaysHowItsScenariosAreComputed(t *testing.T) {
	db := open(t)
	tables := engine.Tables{
		"facts": whatif.Optional(db.SQL("SELECT i, i % 100 AS k, i % 2 AS half FROM range(200) r(i)", nil), "t[i]"),
		"few":   db.SQL("SELECT i AS k, 'n' || i AS name FROM range(100) r(i)", nil).Where("k < 3"),
	}
	const inGo = "Scenarios are computed in Go, with no query"
	for _, c := range []struct {
		query  string
		option whatif.Option
		want   []string
	}{
		{query: "SELECT name, count(i) FROM few LEFT JOIN facts USING (k) GROUP BY name", want: []string{inGo}},
		{query: "SELECT sum(i) FROM facts", option: whatif.MemoryBudget(0), want: []string{"by queries in the engine, since the polynomials do not fit"}},
		{query: "SELECT rank() OVER (ORDER BY sum(i)) FROM facts GROUP BY half", want: []string{"a query in the engine, since only it can compute a window"}},
		{query: "SELECT sum(i * 1e20::DECIMAL(30)) FROM facts", want: []string{"a query in the engine"}},
		{query: "SELECT max(k) FROM facts", want: []string{inGo, "100 rows kept for Agg(max(k)), since max(k) is no polynomial"}},
		{query: "SELECT upper(name) FROM few SEMI JOIN facts USING (k)", want: []string{inGo, "through 6 rows kept for"}},
	} {
		pe := provision(t, db.SQL(c.query, tables), c.option)
		notes := (*provenance.Provenance)(pe).Method()
		require.Len(t, notes, len(c.want), "%s: %s", c.query, strings.Join(notes, ". "))
		for i, want := range c.want {
			require.Contains(t, notes[i], want, c.query)
		}
	}
}

func TestSpreadRowsKeepTheirOwnChoicesInTheEngine(t *testing.T) {
	rows := open(t).SQL("SELECT i, i % 3 AS k FROM range(9) r(i)", nil)
	q := whatif.Choice(rows, "k", "n[i]").Where("k = 1").Agg("median(i) AS m")
	pe := provision(t, q, whatif.SpreadAtAnySize(), whatif.MemoryBudget(0))
	require.Equal(t, []engine.Row{{"m": 4.0}}, eval(t, pe))
	require.Equal(t, []engine.Row{{"m": 5.5}}, eval(t, pe, whatif.Set("n[8]", 1)))
}
