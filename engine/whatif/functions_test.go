package whatif_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestAnyFunctionFollowsAScenario(t *testing.T) {
	db := open(t)
	var queries []func(*engine.Frame) *engine.Frame
	for _, text := range []string{
		"SELECT sum(price * gcd(k, 6)) AS v FROM t WHERE k::VARCHAR <> 7",
		"SELECT gcd(k, 2) AS g, printf('%.1f', sum(price)) AS v, struct_insert({a: 1}, b := sinh(sum(price) / 100)).b AS w FROM t GROUP BY ALL",
		"SELECT list_reduce([sum(price), 2], lambda x, y, i: x * y + i) AS v, list_transform([1, 2], lambda x, i: i * sum(price)) AS w FROM t",
		"SELECT sum(tanh(price)) AS v, product(price) AS w, geomean(price) AS g FROM t",
		"SELECT k FROM t WHERE even(price) > 0 AND (to_json({p: price})->>'p')::DOUBLE < 2",
		"SELECT k, [x * price + i FOR x, i IN l] AS v, list_avg([price, 1]) AS w FROM t",
		"SELECT sum(price) + year(now()) AS v FROM t WHERE current_date > DATE '2000-01-01' + k::INTEGER",
	} {
		queries = append(queries, func(f *engine.Frame) *engine.Frame { return db.SQL(text, engine.Tables{"t": f}) })
	}
	checkAgainstARerun(t, db, queries...)
}

func TestAModelKeepsItsMoment(t *testing.T) {
	db, before := open(t), time.Now().Truncate(time.Microsecond)
	data := whatif.Optional(db.From([]engine.Row{{"v": 1}, {"v": 2}}).With("early", "now()"), "t[v]")
	pe := provision(t, data.Agg("sum(v) AS v", "min(early) AS early").With("late", "now() + to_seconds(v - v)"))
	after := time.Now()
	for _, pe := range []*whatif.Provenance{pe, reloaded(t, db, pe)} {
		row := eval(t, pe)[0]
		require.Equal(t, row["early"], row["late"])
		assert.WithinRange(t, row["late"].(time.Time), before, after)
	}
}

func TestRandomValuesAndCollationsAreRefused(t *testing.T) {
	data := whatif.Optional(open(t).From([]engine.Row{{"v": 1}}), "t[v]")
	for expr, want := range map[string]string{"uuid()": "uuid gives other values on each run", "v::VARCHAR COLLATE NOCASE": "COLLATE is not supported"} {
		_, err := whatif.Provision(t.Context(), data.With("x", expr))
		assert.ErrorContains(t, err, want)
	}
}

func TestLambdasOfSeveralParametersReadListsThatVary(t *testing.T) {
	db := open(t)
	data := db.From([]engine.Row{{"v": 1.0, "l": []float64{3, 1}}, {"v": 2.0, "l": []float64{8, 3, 6}}})
	query := func(f *engine.Frame) *engine.Frame {
		return f.Select("list_reduce([v, 2], lambda x, y: x * y + l[1]) AS a", "list_filter(l, lambda x, i: x > 4 AND i < 3) AS b")
	}
	pe := provision(t, query(whatif.Parameterize(data, "l", "l * p[l::BIGINT]", whatif.Defaults{"p": 1})))
	requireRows(t, collect(t, query(data.With("l", "[if(x = 3, 6, x) FOR x IN l]"))), eval(t, pe, whatif.Set("p[3]", 2)))

	_, err := whatif.Provision(t.Context(), whatif.Parameterize(data, "v", "list_reduce(l, lambda x, y: x + p[y::BIGINT])", whatif.Defaults{"p": 1}))
	assert.ErrorContains(t, err, "a variable cannot stand in a lambda of several parameters")
}
