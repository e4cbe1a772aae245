package whynot_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/why/hold"
)

// largeFrom sets the size from which inputs count as large, until the test ends. The test must not be parallel.
func largeFrom(t *testing.T, bytes int64) {
	was := hold.Large
	hold.Large = bytes
	t.Cleanup(func() { hold.Large = was })
}

func TestLargeInputsGetTheSameReports(t *testing.T) {
	db := open(t)
	explained := 0
	for seed := range uint64(testengine.Cases(80)) {
		g := newGenerator(seed, 2)
		query := g.Query()
		q, ok := g.ask(query)
		if !ok {
			continue
		}
		opts := givenAlternatives()
		if seed%2 == 1 {
			opts = append(opts, whynot.Quick())
		}
		var reports []string
		for _, large := range []int64{math.MaxInt64, 0} {
			largeFrom(t, large)
			report, err := whynot.Explain(t.Context(), query.Frame(db), whynot.Pattern(q.text), opts...)
			require.NoError(t, err, "seed %d", seed)
			reports, explained = append(reports, report.String()), explained+len(report.Explanations)
		}
		assert.Equal(t, reports[0], reports[1], "seed %d", seed)
	}
	assert.Positive(t, explained)
}

// manyPartials asks for a sum over 12,000 combinations of two operands, which only another constant gives.
func manyPartials(t *testing.T, db *engine.Session) string {
	var rows []struct{ A, B, V int }
	want := 0
	for i := range 12_000 {
		row := struct{ A, B, V int }{i % 120, i / 120, i*i%100_003 + 1}
		if rows = append(rows, row); row.A < 70 && row.B >= 50 {
			want += row.V
		}
	}
	q := db.From(rows).Where("A < 40").Where("B >= 50").Agg("sum(V) AS total")
	report, err := whynot.Explain(t.Context(), q, whynot.Pattern(`{total: $1}`, want))
	require.NoError(t, err)
	require.Equal(t, "{Where}", kinds(report), report.String())
	repair := report.Explanations[0].Repairs[0]
	assert.Equal(t, fmt.Sprintf(`[{"total":%d}]`, want), asJSON(t, repair.Query))
	assert.Equal(t, []whynot.Range{{Min: 1, Max: 1}, {Min: 1, Max: 1}}, []whynot.Range{repair.Added, repair.Removed})
	assert.False(t, report.Complete, "constants of the two conditions were not tried together")
	return report.String()
}

func TestManyPartials(t *testing.T) {
	small := manyPartials(t, open(t))
	largeFrom(t, 0)
	assert.Equal(t, small, manyPartials(t, open(t)))
}

func TestManyPartialsOnSpark(t *testing.T) {
	largeFrom(t, 0)
	assert.Equal(t, manyPartials(t, open(t)), manyPartials(t, testengine.Spark(t)))
}

// A wide input is searched by name first, and in full if that does not place the value.
func TestDiscoverInWideInputs(t *testing.T) {
	largeFrom(t, 0)
	row := map[string]any{}
	for i := range 60 {
		row[fmt.Sprint("part", i)] = map[string]any{"title": fmt.Sprint("title ", i), "code": fmt.Sprint("code ", i)}
	}
	q := open(t).From([]map[string]any{row}).Select("part0.title")
	for value, want := range map[string]struct {
		after  string
		byName bool
	}{"title 47": {"part47.title", true}, "code 47": {"part47.code AS title", false}} {
		report := explain(t, q, fmt.Sprintf(`{title: %q}`, value), whynot.Discover())
		require.Equal(t, "{Select}", kinds(report))
		assert.Equal(t, want.after, report.Explanations[0].Repairs[0].Changes[0].After)
		assert.Equal(t, want.byName, strings.Contains(report.String(), "only in attributes with the expected names"), value)
	}
}

func TestALargeInputsKeyIsSwappedForOneOfALikeName(t *testing.T) {
	t.Parallel()
	db := open(t)
	tables := engine.Tables{
		"sales": db.From(lists.Map(make([]int, 12_000), func(int) engine.Row {
			return engine.Row{"quantity": 2, "sold_date_key": 1, "ship_date_key": 2}
		})),
		"dates": db.From([]engine.Row{{"date_key": 1, "month": "May"}, {"date_key": 2, "month": "June"}}),
	}
	q := db.SQL("SELECT month, count(*) AS n FROM sales JOIN dates ON date_key = sold_date_key GROUP BY month", tables)
	for effort, guessesAll := range map[float64]bool{1: false, 2: true} {
		report, err := whynot.Explain(t.Context(), q, whynot.Pattern(`{month: "June", n: 12000}`), whynot.Discover(), whynot.Effort(effort))
		require.NoError(t, err)
		assert.Contains(t, report.String(), "date_key = ship_date_key")
		assert.Equal(t, guessesAll, strings.Contains(report.String(), "date_key = quantity"), "%s", report)
	}
}
