package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

func TestNestedQueries(t *testing.T) {
	db := open(t)
	tweets := db.Read("testdata/tweets.jsonl")
	requireRows(t, `[{"text": "Hi", "name": "Sue"}, {"text": "Hi", "name": "Tom"}]`,
		tweets.Flatten("retweeted").Where("count > 10").Explode("mentions", "m").Select("text", "m.name"))
	requireRows(t, `[{"user": "Cleo", "name": null}, {"user": "Dan", "name": null}]`,
		tweets.ExplodeOuter("retweeted.mentions", "m").Where("m IS NULL").Select("user", "m.name"))
	requireRows(t, `[{"text": "Moin", "was": "Hello"}]`,
		tweets.Flatten("retweeted").Flatten("QUOTED").Where("Count = $1", 20).Select("text", "retweeted.text AS was"))

	addresses := db.Read("testdata/addresses.jsonl").Explode("address1", "a").Select("name", "a.city")
	requireRows(t, `[{"city": "LA", "people": [{"name": "Peter"}, {"name": "Sue"}]}, {"city": "LV", "people": [{"name": "Peter"}]},
		{"city": "NY", "people": [{"name": "Peter"}, {"name": "Sue"}]}]`, addresses.Nest("people", "name"))
	requireRows(t, `[{"p": {"who": "Peter", "city": "NY"}}]`, addresses.Pack("p", "name AS who", "city").Limit(1))
}

func TestShadowedColumnKeepsItsAlias(t *testing.T) {
	q := open(t).From([]engine.Row{{"id": 1, "inner": engine.Row{"id": 2}}}).As("t").Flatten("inner")
	requireRows(t, `[{"id": 2, "inner": {"id": 2}}]`, q)
	requireRows(t, `[{"id": 2, "outside": 1}]`, q.Select("id", "t.id AS outside"))
}

func TestJoins(t *testing.T) {
	db := open(t)
	left := db.From([]engine.Row{{"k": 1, "a": "x"}, {"k": 2, "a": "y"}, {"k": nil, "a": "z"}}).As("l")
	right := db.From([]engine.Row{{"k": 2, "b": "p"}, {"k": 2, "b": "p"}, {"k": 3, "b": "q"}}).As("r")
	pair, x, z, q := `{"a":"y","k":2,"b":"p"},{"a":"y","k":2,"b":"p"}`, `{"a":"x","k":1,"b":null}`, `{"a":"z","k":null,"b":null}`, `{"a":null,"k":3,"b":"q"}`
	requireRows(t, "["+pair+"]", left.Join(right, "k"))
	requireRows(t, "["+x+","+pair+","+z+"]", left.LeftJoin(right, "k"))
	requireRows(t, "["+pair+","+q+"]", left.RightJoin(right, "K"))
	requireRows(t, "["+x+","+pair+","+z+","+q+"]", left.FullJoin(right, `"k"`))
	requireRows(t, `[{"a":"y","k":2}]`, left.SemiJoin(right, "k"))
	requireRows(t, `[{"a":"x","k":1},{"a":"z","k":null}]`, left.AntiJoin(right, "l.k = r.k"))
	requireRows(t, `[{"k":3,"lk":null}]`, left.FullJoin(right, "k").Where("b = 'q'").Select("k", "l.k AS lk"))
	requireRows(t, `[{"k":1,"other":2}]`, left.Join(left.As("m"), "l.k < m.k").Select("l.k", "m.k AS other"))

	revenue := db.Read("testdata/calls.csv").Join(db.Read("testdata/cust.csv"), "Num").Join(db.Read("testdata/plans.csv"), "Plan").
		GroupBy("Mo").Agg("round(sum(Dur * Price), 6) AS Revenue")
	requireRows(t, `[{"Mo":"Feb","Revenue":39.1},{"Mo":"Jan","Revenue":27.5}]`, revenue)
}

func TestOrderLastsAndTiesAreCanonical(t *testing.T) {
	q := open(t).From([]engine.Row{{"a": 3, "b": 1}, {"a": 1, "b": nil}, {"a": 2, "b": 1}, {"a": 0, "b": 0}})
	requireRows(t, `[{"a":3},{"a":1},{"a":2},{"a":0}]`, q.Select("a"))
	requireRows(t, `[{"b":2},{"b":3},{"b":0},{"b":1}]`, q.OrderBy("b DESC").Select("a AS b"))
	requireRows(t, `[{"a":1},{"a":0},{"a":2}]`, q.OrderBy("b + 0 NULLS FIRST").Select("a").Limit(3))
	requireRows(t, `[{"a":2},{"a":0}]`, q.OrderBy("a DESC").Limit(4).Where("a % 2 = 0").Drop("b"))
	requireRows(t, `[{"a":3,"b":1}]`, q.Limit(1))
	requireRows(t, `[{"a":0,"b":0}]`, q.Distinct().Limit(1))
	requireRows(t, `[]`, q.Limit(0))
	requireRows(t, `[{"b":0},{"b":1},{"b":null}]`, q.Drop("a").Distinct())
}

func TestUnionMatchesByName(t *testing.T) {
	db := open(t)
	first := db.From([]engine.Row{{"n": 1, "s": []any{engine.Row{"x": 1}, nil}}})
	second := db.From([]engine.Row{{"S": []any{engine.Row{"y": "a"}}, "n": 2.5}})
	requireRows(t, `[{"n":1,"s":[{"x":1,"y":null},null]},{"n":2.5,"s":[{"x":null,"y":"a"}]}]`, first.Union(second))
}

func TestUnionMatchesNamesInAnyAlphabet(t *testing.T) {
	db := open(t)
	requireRows(t, `[{"ΟΔΟΣ": 1}, {"ΟΔΟΣ": 2}]`, db.From([]engine.Row{{"ΟΔΟΣ": 1}}).Union(db.From([]engine.Row{{"οδος": 2}})))
}

func TestUsersTextStaysText(t *testing.T) {
	db := open(t)
	for _, text := range []string{`it's`, `a"b`, `x'); DROP TABLE t; --`, `$1`, "two\nlines", `back\slash`, "select", "a.b", "t1", "é ü", "2020", "/*"} {
		q := db.From([]engine.Row{{text: text, "other": engine.Row{text: 1}}})
		for _, q := range []*engine.Frame{
			q.Where(engine.Name(text)+" = $1", text).Select(text),
			q.Where(engine.Name(text) + " = " + engine.Lit(text)).Drop("other").OrderBy(text),
			q.Rename(text, "x").With(text, "x").Join(q.Select(text), text).GroupBy(text).Agg(),
			q.Where("other." + engine.Name(text) + " = 1").As(text).Select(engine.Name(text) + ".*").Drop("other"),
		} {
			rows, err := q.Collect(t.Context())
			require.NoError(t, err, text)
			assert.Equal(t, []engine.Row{{text: text}}, rows)
		}
	}
	requireRows(t, `[{"n":3,"s":"a\u0000'b"}]`,
		db.From([]engine.Row{{"n": 1}}).With("n", "n -"+engine.Lit(-2)).With("s", "$1", "a\x00'b").Where("s = "+engine.Lit("a\x00'b")))
}

func TestSliceArguments(t *testing.T) {
	q := open(t).From([]engine.Row{{"n": 1}, {"n": 2}, {"n": nil}})
	requireRows(t, `[{"n":2}]`, q.Where("n IN ($1)", []int{2, 3}))
	requireRows(t, `[{"n":2}]`, q.Where("n IN $1", []int{2, 3}))
	requireRows(t, `[{"n":1}]`, q.Where("n NOT IN "+engine.Lit([]int{2, 3})))
	requireRows(t, `[]`, q.Where("n IN ($1)", []int{}))
}

func TestWhereIsOneOperatorForEachConjunct(t *testing.T) {
	q := open(t).From([]engine.Row{{"a": 1, "s": "é", "l": []int{1}}})
	for condition, want := range map[string][]string{
		"a > 1 AND s = 'é AND x' and a <= 5":                       {"a > 1 AND a <= 5", "s = 'é AND x'"},
		"(a BETWEEN -1 AND 2 + 3) AND (s LIKE 'x' OR (a = 1))":     {"a BETWEEN -1 AND 2 + 3", "s LIKE 'x' OR (a = 1)"},
		"coalesce(a > 1, false) AND NOT (a < 2) AND a IS NOT NULL": {"coalesce(a > 1, false)", "NOT (a < 2)", "a IS NOT NULL"},
		"CASE WHEN a > 1 AND a < 3 THEN 1 END = 1 /* and */ AND\u00a0left(s, 1) NOT IN ('a', 'b') -- AND": {
			"CASE WHEN a > 1 AND a < 3 THEN 1 END = 1", "left(s, 1) NOT IN ('a', 'b')"},
		"(a + 1) * 2 = l[1] AND DATE '2020-01-01' + INTERVAL 1 DAY > '2020-01-01' AND true": {
			"(a + 1) * 2 = l[1]", "DATE '2020-01-01' + INTERVAL 1 DAY > '2020-01-01'", "true"},
		"a::DOUBLE IS DISTINCT FROM 2 AND NOT a::BOOLEAN AND if(a > 1, true, false) AND a NOT BETWEEN 1 AND 2": {
			"a::DOUBLE IS DISTINCT FROM 2", "NOT a::BOOLEAN", "if(a > 1, true, false)", "a NOT BETWEEN 1 AND 2"},
	} {
		graph, err := q.Where(condition).Plan(t.Context())
		require.NoError(t, err, condition)
		lines := []string{"1. From 1 row"}
		for i, text := range want {
			lines = append(lines, fmt.Sprintf("%d. Where %s", i+2, text))
		}
		assert.Equal(t, strings.Join(lines, "\n"), graph.String())
	}
}

func TestDefaultNames(t *testing.T) {
	q := open(t).From([]engine.Row{{"a": 1}}).GroupBy("a + 1").Agg("count(*)", "sum(a) * 2 twice", "max(a)::DOUBLE", "(a + 1) * 3 AS x")
	requireRows(t, `[{"a + 1": 2, "count(*)": 1, "twice": 2, "max(a)::DOUBLE": 1, "x": 6}]`, q)
	requireRows(t, `[{"count(*)": 1}]`, q.Select("count(*)"))
}

func TestCancelledContextStopsAnAction(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := open(t).Read("testdata/calls.csv").Count(ctx)
	require.ErrorIs(t, err, context.Canceled)
}

// A filter that reaches below a Limit changes which rows it keeps. Whether a join's does is a race, so each query runs
// many times.
func TestNoFilterPassesThroughALimit(t *testing.T) {
	db := open(t)
	people := db.From([]engine.Row{{"id": 1}, {"id": 2}, {"id": 3}, {"id": 4}})
	orders := db.From([]engine.Row{{"buyer": 1, "net": 10}, {"buyer": 1, "net": 20}, {"buyer": 2, "net": 50}, {"buyer": 2, "net": 5}})
	largest := orders.OrderBy("net DESC").Limit(1)
	idle := people.LeftJoin(orders, "id = buyer").OrderBy("net DESC NULLS FIRST").Limit(2)
	for want, queries := range map[int64][]*engine.Frame{
		0: {largest.Join(people.Where("id % 4 = 1"), "id = buyer"), largest.SemiJoin(people.Where("id = 1"), "id = buyer"), idle.Where("net <= 20")},
		1: {people.LeftJoin(largest, "id = buyer").Where("id = 1 AND net IS NULL"), people.Where("id = 1").AntiJoin(largest, "id = buyer")},
	} {
		for i, q := range queries {
			for range 25 {
				n, err := q.Count(t.Context())
				require.NoError(t, err)
				require.Equal(t, want, n, "query %d", i)
			}
		}
	}
}
