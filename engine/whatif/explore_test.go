package whatif_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestSweep(t *testing.T) {
	d := read(open(t))
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		pe := provision(t, d.priced().revenue(), budget)
		series, err := pe.Sweep(t.Context(), "s[Plan2]", 0.1, 0.4, 4, whatif.Set("p[Plan1]", 0.9), whatif.Set("p[Plan2]", 0))
		require.NoError(t, err)
		require.Equal(t, []float64{0.1, 0.2, 0.3, 0.4}, series.Values)
		requireRows(t, months(38.67, 55.23), collect(t, series.Outcomes.At(2).Frame()))
	})
	pe := provision(t, d.priced().moving().revenue())
	_, err := pe.Sweep(t.Context(), "n", 0, 1, 3)
	assert.ErrorContains(t, err, "n is a choice variable")
	_, err = pe.Sweep(t.Context(), "p", 0, math.NaN(), 3)
	assert.ErrorContains(t, err, "finite range")
	_, err = pe.Sweep(t.Context(), "p", 0, 1, 1)
	assert.ErrorContains(t, err, "from 2 to 10000 points")
}

func TestSensitivity(t *testing.T) {
	d := read(open(t)).priced().moving().leaving()
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		ranking, err := provision(t, d.revenue(), budget).Sensitivity(t.Context(), whatif.CellOf("revenue", "Jan"), "n", "p", "t")
		require.NoError(t, err)
		var got []string
		for _, e := range ranking.Effects {
			got = append(got, fmt.Sprintf("%s=%v %+.1f", e.Variable, e.Value, e.Change))
		}
		assert.Equal(t, "Revenue[Jan]", ranking.Cell)
		assert.Equal(t, []string{"p[Plan2]=2 +23.2", "t[555-942]=0 -18.4", "n[555-942]=Plan1 -9.2", "t[555-465]=0 -4.8",
			"n[555-777]=Plan2 +4.3", "p[Plan1]=2 +4.3", "t[555-777]=0 -4.3", "n[555-465]=Plan1 -2.4"}, got)
	})

	pe := provision(t, d.revenue().Where("Revenue > 20"))
	ranking, err := pe.Sensitivity(t.Context(), whatif.CellOf("Revenue", "Jan"), "t")
	require.NoError(t, err)
	assert.Equal(t, "t[555-942]", ranking.Effects[0].Variable)
	assert.True(t, math.IsNaN(ranking.Effects[0].Result), "the row goes")
	for message, cell := range map[string]whatif.Cell{
		"more than one row; CellOf takes the row's Mo": whatif.CellOf("Revenue"),
		"no finite value in the baseline":              whatif.CellOf("Revenue", "Mar"),
		`did you mean "Revenue"?`:                      whatif.CellOf("Revenu", "Jan"),
		"the key has 2 values":                         whatif.CellOf("Revenue", "Jan", 1),
		"where a number is needed":                     whatif.CellOf("Mo"),
	} {
		_, err := pe.Sensitivity(t.Context(), cell)
		assert.ErrorContains(t, err, message)
	}
}

func TestSolve(t *testing.T) {
	one := whatif.Parameterize(open(t).From([]engine.Row{{"x": 1}, {"x": 3}}), "x", "x * g", whatif.Defaults{"g": 1})
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		for name, c := range map[string]struct {
			query        *engine.Frame
			target, want float64
			err          error
		}{
			"linear":               {one.Agg("sum(x) AS y"), 3.6, 0.9, nil},
			"zero":                 {one.Agg("sum(x + 1) AS y"), 0, -0.5, nil},
			"the nearer root":      {one.Agg("sum(x * x) AS y"), 40, 2, nil},
			"a root that touches":  {one.Agg("sum(x * x + 1) AS y"), 2, 0, nil},
			"below a parabola":     {one.Agg("sum(x * x + 1) AS y"), 1, 0, whatif.ErrNoSolution},
			"ratio":                {one.Agg("sum(x) / sum(x + 2) AS y"), 0.75, 3, nil},
			"an asymptote":         {one.Agg("sum(x) / sum(x + 2) AS y"), 1, 0, whatif.ErrNoSolution},
			"a constant":           {one.Agg("count(x) AS y"), 3, 0, whatif.ErrNoSolution},
			"HAVING takes it away": {one.Agg("avg(x) AS y").Where("y < 5"), 6, 0, whatif.ErrNoSolution},
			"HAVING leaves one":    {one.Agg("sum(x * x) AS y", "sum(x) AS z").Where("z < 5"), 40, -2, nil},
			"a guard":              {one.Where("x > 4").Agg("sum(x) AS y"), 9, 3, nil},
			"a jump":               {one.Where("x > 4").Agg("sum(x) AS y"), 14, 0, whatif.ErrUnanswerable},
			"no polynomial":        {one.Agg("sqrt(abs(sum(x))) AS y"), 3, 2.25, nil},
			"small beside terms":   {one.Agg("sum(x * 308641972808.64 - 550000000000.385) AS y"), 1.3, 0.89100000722, nil},
			"past a failure":       {one.Agg("ln(sum(x)) AS y"), 0, 0.25, nil},
			"a floor near zero":    {one.Agg("(sum(x) - 8) * (sum(x) - 8) * 1e10 + 5 AS y"), 0, 0, whatif.ErrUnanswerable},
			"touching zero":        {one.Agg("(sum(x) - 8.4) * (sum(x) - 8.4) AS y"), 0, 2.1, nil},
			"decay towards zero":   {one.Agg("pow(abs(sum(x)), -3) AS y"), 0, 0, whatif.ErrUnanswerable},
		} {
			if (testing.Short() || errors.Is(c.err, whatif.ErrUnanswerable)) && strings.HasSuffix(t.Name(), "engine") {
				continue // the same search, and some hundreds of queries
			}
			got, err := provision(t, c.query, budget).Solve(t.Context(), "g", whatif.CellOf("y"), c.target)
			assert.ErrorIs(t, err, c.err, name)
			assert.InDelta(t, c.want, got, 1e-9, name)
		}
	})
	pe := provision(t, read(open(t)).priced().revenue())
	got, err := pe.Solve(t.Context(), "s[Plan2]", whatif.CellOf("Revenue", "Jan"), 38.67, whatif.Set("p", []float64{0.9, 0}))
	require.NoError(t, err)
	assert.Equal(t, 0.3, got)
	_, err = pe.Solve(t.Context(), "p", whatif.CellOf("Revenue", "Mar"), 1)
	assert.ErrorContains(t, err, "no scenario has a row for Revenue[Mar]")
}
