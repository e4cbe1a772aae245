package why_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/model"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// sortedJSON spells each row, in an order of their own.
func sortedJSON(t *testing.T, rows []model.Row) (texts []string) {
	for _, row := range rows {
		text, err := json.Marshal(row)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return slices.Sorted(slices.Values(texts))
}

// traceRandomQuery compares Trace with the model, and reports whether the query is monotone and so was rerun on its lineage.
func traceRandomQuery(t *testing.T, db *engine.Session, g model.Generator, query *model.Step) (rerun bool) {
	var rows *whynot.Tree
	matches, result := func(model.Row) bool { return true }, query.Eval(nil)
	slices.SortFunc(result, func(a, b model.Row) int { return model.Order(a["g"], b["g"]) })
	if len(result) > 0 && g.IntN(5) > 0 {
		key := result[g.IntN(len(result))]["g"]
		rows, matches = whynot.Pattern("{g: $1}", key), func(r model.Row) bool { return r["g"] == key }
	}
	want := query.Trace(matches)
	got, err := why.Trace(t.Context(), query.Frame(db), rows)
	require.NoError(t, err)

	// The model's steps that only SQL can state are several operators, of which the builders' steps above and below tell enough.
	steps := slices.DeleteFunc(slices.Clone(want.Steps), func(s *model.Step) bool { return slices.Contains([]string{"Rollup", "Sets", "Either"}, s.Kind) })
	built := slices.DeleteFunc(slices.Clone(got.Steps), func(s why.Step) bool { return s.Operator.SQLLine > 0 || s.Operator.Kind == "Window" })
	require.Len(t, built, len(steps), "%s", got)
	assert.EqualValues(t, len(want.Times[query]), got.Steps[len(got.Steps)-1].Rows, "%s", got)
	tables := slices.DeleteFunc(slices.Clone(steps), func(s *model.Step) bool { return s.Kind != "From" })
	for i, s := range steps {
		assert.EqualValues(t, len(want.Times[s]), built[i].Rows, "operator %d of\n%s", built[i].Operator.ID, got)
	}

	narrowed := map[*model.Step]*model.Step{}
	for i, table := range tables {
		name := "rows"
		if len(tables) > 1 {
			name += fmt.Sprint(i + 1)
		}
		source, err := got.Source(name).Collect(t.Context())
		require.NoError(t, err)
		var expected []model.Row
		for place, times := range want.Times[table] {
			expected = append(expected, maps.Clone(table.Eval(nil)[place]))
			expected[len(expected)-1]["times"] = times
		}
		for _, row := range slices.Concat(source, expected) {
			if want.Vague {
				delete(row, "times")
			}
		}
		assert.Equal(t, sortedJSON(t, expected), sortedJSON(t, source), "%s of\n%s", name, got)
		narrowed[table] = model.Table(source)
	}
	if !query.Monotone() {
		return false
	}
	other := func(r model.Row) bool { return !matches(r) }
	assert.Equal(t, sortedJSON(t, slices.DeleteFunc(result, other)), sortedJSON(t, slices.DeleteFunc(query.Eval(narrowed), other)))
	return true
}

// A limit over a rollup is left out, since the total can equal the group of NULL, and then either may be the row that is kept.
func randomQuery(seed uint64) (model.Generator, *model.Step) {
	for g := (model.Generator{Rand: rand.New(rand.NewPCG(seed, 3))}); ; {
		if query := g.Query(); query.Kind != "Limit" || !slices.Contains(query.Kinds(), "Rollup") {
			return g, query
		}
	}
}

func TestTraceAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	db, reruns := testengine.Embedded(t), 0
	for seed := range uint64(testengine.Cases(150)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if g, query := randomQuery(seed); traceRandomQuery(t, db, g, query) {
				reruns++
			}
		})
	}
	assert.Positive(t, reruns)
}

// Each is a short query of another kind, and must also be shown as it is on the embedded engine.
func TestTraceOnSpark(t *testing.T) {
	embedded, spark := testengine.Embedded(t), testengine.Spark(t)
	kinds := []string{"Window", "Explode", "Join", "Sets", "Either", "Rollup", "Limit", "First"}
	for seed, asked := uint64(0), 0; asked < testengine.Sample(2); seed++ {
		g, query := randomQuery(seed)
		if all := query.Kinds(); len(all) > 6 || !slices.Contains(all, kinds[asked%len(kinds)]) || len(query.Eval(nil)) == 0 {
			continue
		}
		asked++
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			traceRandomQuery(t, spark, g, query)
			assert.Equal(t, traceOf(t, query.Frame(embedded), "").String(), traceOf(t, query.Frame(spark), "").String())
		})
	}
}

// Rows of files are known by their places, which each engine finds in a way of its own.
func TestTraceOfFilesOnSpark(t *testing.T) {
	var shown []string
	for _, db := range []*engine.Session{testengine.Embedded(t), testengine.Spark(t)} {
		tables := engine.Tables{}
		for _, name := range []string{"orders", "payments"} {
			path, err := filepath.Abs("../../notebooks/data/shop/" + name + ".csv")
			require.NoError(t, err)
			tables[name] = db.Read(path)
		}
		q := db.SQL("SELECT DISTINCT channel, sum(total::DOUBLE) FROM (FROM orders WHERE status = 'paid' LIMIT 4) o "+
			"JOIN payments ON order_id = o.id GROUP BY channel", tables)
		l := traceOf(t, q, `{channel: "web"}`)
		assert.Equal(t, "101×2 104×1", timesOf(t, l, "orders", "id"))
		shown = append(shown, l.String())
	}
	assert.Equal(t, shown[0], shown[1])
}

// traceOf traces the rows that match a pattern, or all if that is empty.
func traceOf(t *testing.T, q *engine.Frame, pattern string, args ...any) *why.Lineage {
	t.Helper()
	var rows *whynot.Tree
	if pattern != "" {
		rows = whynot.Pattern(pattern, args...)
	}
	l, err := why.Trace(t.Context(), q, rows)
	require.NoError(t, err)
	return l
}
