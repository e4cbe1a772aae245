package cluster_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// edges is every combination of some pools' values, as the columns a, b and c.
type edges struct {
	pools []string
	rows  []engine.Row
}

func newEdges(t *testing.T, db *engine.Session, names []string) edges {
	e := edges{rows: []engine.Row{{}}}
	for i, name := range names {
		require.Contains(t, pools, name)
		e.pools = append(e.pools, "["+pools[name]+", NULL]")
		var size int64
		require.NoError(t, withMaps(db.From([]engine.Row{{"n": 0}})).Select("len("+e.pools[i]+")").Scan(t.Context(), &size))
		var longer []engine.Row
		for _, row := range e.rows {
			for at := range size {
				longer = append(longer, maps.Clone(row))
				longer[len(longer)-1][fmt.Sprint("at", i)], longer[len(longer)-1]["n"] = at+1, len(longer)
			}
		}
		e.rows = longer
	}
	return e
}

// withMaps adds some maps, for which SQL has no constants.
func withMaps(f *engine.Frame) *engine.Frame {
	return f.With("maps", "$1", []map[int]any{{}, {1: "a", 2: nil}, {1: "a", 2: "b"}, {-1: "c"}})
}

// values adds the values to a frame of the rows.
func (e edges) values(rows *engine.Frame) *engine.Frame {
	f := withMaps(rows)
	for i, pool := range e.pools {
		f = f.With(string(rune('a'+i)), fmt.Sprintf("(%s)[at%d]", pool, i))
	}
	return f
}

func each(template string, exprs []string) (items []string) {
	for i, expr := range exprs {
		items = append(items, strings.NewReplacer("EXPR", expr, "#", fmt.Sprint(i)).Replace(template))
	}
	return items
}

// TestFunctionsAgree checks that each expression has one value on both engines, and fails on both or on neither.
func TestFunctionsAgree(t *testing.T) {
	embedded, spark := engines(t)
	for n, group := range slices.Sorted(maps.Keys(expressions)) {
		t.Run(group, func(t *testing.T) {
			exprs := strings.Split(strings.TrimSpace(expressions[group]), "\n")
			e := newEdges(t, embedded, strings.Fields(group))
			arguments := []string{"a", "b", "c"}[:len(e.pools)]
			agree := func(query func(db *engine.Session) *engine.Frame) []engine.Row {
				want, err := query(embedded).OrderBy("n").Collect(t.Context())
				require.NoError(t, err)
				got, err := query(spark).OrderBy("n").Collect(t.Context())
				require.NoError(t, err)
				require.Len(t, got, len(want))
				for i, expr := range exprs {
					var differences []string
					for r, row := range want {
						for _, column := range []string{fmt.Sprint("v", i), fmt.Sprint("wrapped", i)} {
							if show(row[column]) != show(got[r][column]) && len(differences) < 8 {
								differences = append(differences, fmt.Sprintf("%s: DuckDB %s, Spark %s", show([]any{row["a"], row["b"], row["c"]}[:len(arguments)]...), show(row[column]), show(got[r][column])))
								break
							}
						}
					}
					if len(differences) > 0 {
						t.Errorf("%s differs on\n%s", expr, strings.Join(differences, "\n"))
					}
				}
				return want
			}

			// A struct tells a failure from a NULL. Spark interprets these, since the rows are constants.
			tried := agree(func(db *engine.Session) *engine.Frame {
				return e.values(db.From(e.rows)).Select(slices.Concat([]string{"n"}, arguments, each("try(EXPR) AS v#", exprs), each("try({v: EXPR}) AS wrapped#", exprs))...)
			})
			if t.Failed() {
				return
			}
			failing := make([][]engine.Row, len(exprs))
			for r, row := range e.rows {
				for i := range exprs {
					if row[fmt.Sprint("ok", i)] = tried[r][fmt.Sprint("wrapped", i)] != nil; row[fmt.Sprint("ok", i)] == false {
						failing[i] = append(failing[i], row)
					}
				}
			}
			// After Distinct they are compiled and run on the executors, which is slow, so the usual sample is a quarter.
			agree(func(db *engine.Session) *engine.Frame {
				rows := db.From(e.rows)
				if n%4 < testengine.Sample(1) {
					rows = rows.Distinct()
				}
				return e.values(rows).Select(slices.Concat([]string{"n"}, arguments, each("CASE WHEN ok# THEN EXPR END AS v#", exprs))...)
			})
			for i, rows := range failing {
				for r := range min(len(rows), testengine.Sample(1)) {
					got, err := e.values(spark.From(rows[r : r+1])).Select(append(arguments, exprs[i]+" AS v")...).Collect(t.Context())
					assert.ErrorContains(t, err, "the query failed on Spark", "%s gave %v", exprs[i], got)
				}
			}
		})
	}
}

// TestAggregatesAgree takes each aggregate over every pair of edge values, and over none.
func TestAggregatesAgree(t *testing.T) {
	embedded, spark := engines(t)
	for _, pool := range slices.Sorted(maps.Keys(aggregates)) {
		t.Run(pool, func(t *testing.T) {
			e := newEdges(t, embedded, []string{pool, pool})
			calls := each("EXPR AS v#", strings.Split(aggregates[pool], "; "))
			requireSameRows(t, embedded, spark, func(db *engine.Session) *engine.Frame {
				values := e.values(db.From(e.rows)).Select("n", "[a, b, a] AS l").Explode("l", "x")
				return values.GroupBy("n").Agg(calls...).Union(values.Where("n < 0").Agg(calls...).With("n", "0"))
			})
			requireSameRows(t, embedded, spark, func(db *engine.Session) *engine.Frame {
				return e.values(db.From(e.rows)).GroupBy("a").Agg("count(*) AS copies", "min(n) AS n").
					Join(e.values(db.From(e.rows)).Select("b"), "a = b").Select("n", "copies", "a").OrderBy("a DESC", "n").Limit(200).Drop("a")
			})
		})
	}
}

// embeddedOnly has the aggregates that have an entry but no spelling on Spark.
var embeddedOnly = []string{"approx_count_distinct(a)", "entropy(a)"}

func TestAggregatesThatSparkLacksAreRefusedByName(t *testing.T) {
	_, spark := engines(t)
	for _, call := range append([]string{"kurtosis(a)"}, embeddedOnly...) {
		_, err := spark.From([]engine.Row{{"a": 1}}).Agg(call).Collect(t.Context())
		assert.ErrorContains(t, err, strings.TrimSuffix(call, "(a)")+" is not supported")
	}
}

func TestTheTablesCoverEveryFunction(t *testing.T) {
	db := testengine.Embedded(t)
	// The planner's tests compare the window functions on both engines.
	missing := slices.DeleteFunc(plan.Functions(), func(f *plan.Function) bool { return f.Is.Any(plan.Windowed) })
	cover := func(group string, query func(*engine.Frame) *engine.Frame) {
		e := newEdges(t, db, strings.Fields(group))
		root, err := (*lazy.Frame)(query(e.values(db.From(e.rows)))).Plan(t.Context())
		require.NoError(t, err)
		exprs := root.Exprs()
		if below, ok := root.Inputs()[0].(*plan.Aggregate); ok {
			exprs = below.Exprs()
		}
		for _, e := range exprs {
			for part := range e.All() {
				missing = slices.DeleteFunc(missing, func(f *plan.Function) bool { return f.Name == part.Op })
			}
		}
	}
	for group, exprs := range expressions {
		cover(group, func(f *engine.Frame) *engine.Frame {
			return f.Select(each("EXPR AS v#", strings.Split(strings.TrimSpace(exprs), "\n"))...)
		})
	}
	for pool, calls := range aggregates {
		cover(pool, func(f *engine.Frame) *engine.Frame {
			return f.Rename("a", "x").Agg(each("EXPR AS v#", strings.Split(calls, "; "))...)
		})
	}
	cover("small", func(f *engine.Frame) *engine.Frame { return f.Agg(embeddedOnly...) })
	assert.Empty(t, missing)
}

func TestWhatSparkCannotDoIsRefusedByName(t *testing.T) {
	embedded, spark := engines(t)
	for expr, want := range map[string]string{
		"jaccard(s, s)":                             "on a cluster, the function jaccard is not supported",
		"round(1.5e0, length(s)::INTEGER)":          "on a cluster, the function round of float, integer is not supported",
		"random()":                                  "on a cluster, the function random is not supported",
		"list_reduce([s], lambda x, y: x)":          "on a cluster, the function list_reduce is not supported",
		"to_json(s) IS NULL":                        "on a cluster, the function to_json is not supported",
		`regexp_extract_all(s, '(x)?e', 1)`:         "a group that every match fills",
		`string_split_regex(s, '^e')`:               "which has an anchor or can match nothing",
		`('{"' || s || '": [1]}')->>'ep'`:           "json_extract_string and ->> give no object, no array",
		"regexp_matches(s, s)":                      "on a cluster, the pattern of regexp_matches must be a constant",
		"regexp_replace(s, 'a', s)":                 "on a cluster, the replacement of regexp_replace must be a constant",
		`regexp_matches(s, '\C')`:                   `on a cluster, regexp_matches cannot take the pattern "\\C"`,
		"CAST([s] AS VARCHAR)":                      "on a cluster, a value cannot be cast from list to text",
		"INTERVAL 1 DAY > INTERVAL 1 HOUR":          "on a cluster, an interval can be added, multiplied and negated, but cannot be given to >",
		"DATE '2024-01-31' + INTERVAL '1.5 months'": "on a cluster, a value cannot be cast from text to interval",
		"TRY_CAST('+-' || length(s) AS DOUBLE)":     `on a cluster, "+-2" cannot be read as a number`,
		`regexp_extract(s, '(\w*,?)*', 1)`:          "which repeats a part that can match nothing",
		strings.Repeat("try(coalesce(CAST(", 14) + "s" + strings.Repeat(" AS BIGINT) + 1, 0))", 14): "an expression takes at most 8 MiB",
		"try_strptime(s, '%Y %j')":           "on a cluster, try_strptime cannot read %j",
		"TRY_CAST(s || 'och' AS DATE)":       `on a cluster, "epoch" cannot be read as a date`,
		"try(CAST(s || 'och' AS TIMESTAMP))": `on a cluster, "epoch" cannot be read as a timestamp`,
	} {
		rows := []engine.Row{{"s": "ep"}}
		_, err := embedded.From(rows).Select(expr).Collect(t.Context())
		require.NoError(t, err, expr)
		_, err = spark.From(rows).Select(expr).Collect(t.Context())
		assert.ErrorContains(t, err, want, expr)
	}
}
