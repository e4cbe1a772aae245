package whatif_test

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
)

type sale struct {
	Subset, Item, Shop int
	Price, Qty         float64
}

// split also checks that the parts add up, digit for digit.
func split(t *testing.T, pe *whatif.Provenance, cell whatif.Cell, scenario ...whatif.Assignment) *whatif.Waterfall {
	t.Helper()
	w, err := pe.Split(t.Context(), cell, scenario...)
	require.NoError(t, err)
	sum := new(big.Rat)
	for _, part := range w.Parts {
		sum.Add(sum, figure.Exact(part.Change))
	}
	require.Equal(t, figure.Exact(w.Change).String(), sum.String())
	return w
}

var splitCells = []string{
	"sum(Price * Qty)", "sum(Price)", "avg(Price * Qty)", "max(Price * Qty)", "sum(Price) - sum(Qty) / 3", "sum(Price) * sum(Qty)",
	"sum(Qty) FILTER (WHERE Price * Qty > 20 OR Item = 4)", "round(sum(Price * Qty))", "sum(Price * Price * Qty) / 7", "count(*)",
}

// The rerun has the data once for each subset of the assignments, and the expected parts come from the textbook's formula.
func checkSplit(t *testing.T, seed int, db, rerunning *engine.Session, n int) {
	d, cell := roll(seed, 3), splitCells[seed%len(splitCells)]+" AS x"
	var data, changed []sale
	for i := range 20 {
		data = append(data, sale{Item: i % 5, Shop: i / 5, Price: float64(100+d.IntN(900)) / 100, Qty: float64(1 + d.IntN(8))})
	}
	factor := func() float64 { return float64(2+d.IntN(14)) / 8 }
	p0, p1, q0, q1, closed := factor(), factor(), factor(), factor(), d.IntN(4)
	scenario := whatif.Scenario{whatif.Set("p[0]", p0), whatif.Set("q[0]", q0), whatif.Set("t", 0).At(closed), whatif.Set("p[1]", p1), whatif.Set("q[1]", q1)}[:n]
	for subset := range 1 << n {
		in := func(i int, applies bool, factor float64) float64 {
			return map[bool]float64{true: factor, false: 1}[applies && subset>>i&1 == 1]
		}
		for _, s := range data {
			s.Subset, s.Price, s.Qty = subset, s.Price*in(0, s.Item == 0, p0)*in(3, s.Item == 1, p1), s.Qty*in(1, s.Shop == 0, q0)*in(4, s.Shop == 1, q1)
			if in(2, s.Shop == closed, 0) == 1 {
				changed = append(changed, s)
			}
		}
	}
	reruns := collect(t, rerunning.From(changed).GroupBy("Subset").Agg(cell).Select("Subset", "x::DOUBLE AS x").OrderBy("Subset"))
	declared := whatif.Parameterize(whatif.Optional(db.From(data), "t[Shop]"), "Price", "Price * p[Item]", whatif.Defaults{"p": 1})
	pe := provision(t, whatif.Parameterize(declared, "Qty", "Qty * q[Shop]", whatif.Defaults{"q": 1}).Agg(cell))
	got := split(t, pe, whatif.CellOf("x"), scenario...)
	assert.True(t, agree(reruns[0]["x"], got.Baseline) && agree(reruns[1<<n-1]["x"], got.Result), cell)
	factorial := []float64{1, 1, 2, 6, 24, 120}
	for i, part := range got.Parts {
		want := 0.0
		for subset := range 1 << n {
			if size := bits.OnesCount(uint(subset)); subset>>i&1 == 0 {
				want += factorial[size] * factorial[n-size-1] / factorial[n] * (reruns[subset|1<<i]["x"].(float64) - reruns[subset]["x"].(float64))
			}
		}
		assert.InDelta(t, want, part.Change, 1e-10*got.Baseline, "%s: %s", cell, part.Assignment)
	}
	d.Shuffle(n, func(i, j int) { scenario[i], scenario[j] = scenario[j], scenario[i] })
	assert.ElementsMatch(t, got.Parts, split(t, pe, whatif.CellOf("x"), scenario...).Parts, cell)
}

func TestASplitEqualsThatOfReruns(t *testing.T) {
	db := open(t)
	for seed := range len(splitCells) {
		checkSplit(t, seed, db, db, 5)
	}
}

func TestASplitEqualsThatOfRerunsOnSpark(t *testing.T) {
	spark, embedded := testengine.Spark(t), open(t)
	for seed := range testengine.Sample(1) {
		checkSplit(t, seed, spark, embedded, 5)
	}
}

func TestAVariableBelongsToTheLastAssignmentThatSetsIt(t *testing.T) {
	db := open(t)
	for _, budget := range []int64{0, 1 << 20} {
		pe := provision(t, amounts(db, 100, 10, 1), whatif.MemoryBudget(budget))
		for all, caption := range map[any]string{2: "p = 2", [3]int{7, 2, 2}: "p[0] = 7, p[1] = 2, p[2] = 2"} {
			assert.Equal(t, []whatif.Part{{"p[2] = 9", 0}, {caption, 11}, {"p[0] = 1.1", 10}},
				split(t, pe, whatif.CellOf("v"), whatif.Set("p[2]", 9), whatif.Set("p", all), whatif.Set("p", map[int]float64{0: 1.1})).Parts)
		}
	}
}

func TestManyAssignments(t *testing.T) {
	db := open(t)
	rows := whatif.Parameterize(db.SQL("SELECT i, i + 0.01 AS v FROM range(100) t(i)", nil), "v", "v * p[i] * g", whatif.Defaults{"p": 1, "g": 1})
	scenario := whatif.Scenario{whatif.Set("g", 3)}
	for i := range 100 {
		scenario = append(scenario, whatif.Set(fmt.Sprintf("p[%d]", i), 1.5))
	}
	parts := split(t, provision(t, rows.Agg("sum(v) AS v")), whatif.CellOf("v"), scenario...).Parts
	assert.Equal(t, []whatif.Part{{"g = 3", 12377.5}, {"p[0] = 1.5", 0.01}, {"p[99] = 1.5", 99.01}}, slices.Concat(parts[:2], parts[100:]))
	_, err := provision(t, rows.Agg("round(sum(v)) AS v")).Split(t.Context(), whatif.CellOf("v"), scenario...)
	assert.ErrorContains(t, err, "101 assignments can act together on v in more than")
}

func TestSplittingAWideSum(t *testing.T) {
	rows := open(t).SQL("SELECT i, 'a' AS k, (1000000000.25 + i)::DECIMAL(30, 8) AS v FROM range(20) t(i)", nil)
	var scenario whatif.Scenario
	for i := range 20 {
		scenario = append(scenario, whatif.Set("t", 0).At(i))
	}
	w := split(t, provision(t, whatif.Optional(rows, "t[i]").GroupBy("k").Agg("sum(v) AS v")), whatif.CellOf("v", "a"), scenario...)
	assert.Equal(t, whatif.Part{Assignment: "t[19] = 0", Change: -1000000019.25}, w.Parts[19])
}

func TestSplittingACellThatVanishes(t *testing.T) {
	rows := whatif.Optional(whatif.Parameterize(open(t).From([]engine.Row{{"k": "a", "v": 10}}), "v", "v * p", whatif.Defaults{"p": 1}), "t[k]").GroupBy("k")
	cell, scenario := whatif.CellOf("v", "a"), whatif.Scenario{whatif.Set("p", 2), whatif.Set("t[a]", 0)}
	pe := provision(t, rows.Agg("sum(v) AS v"))
	for _, pe := range []*whatif.Provenance{pe, reloaded(t, open(t), pe)} {
		assert.Equal(t, &whatif.Waterfall{
			Cell: "v[a]", Baseline: 10, Change: -10, Parts: []whatif.Part{{"p = 2", 5}, {"t[a] = 0", -15}}, Notes: []string{"v[a] counts as 0 where it has no rows"},
		}, split(t, pe, cell, scenario...))
	}
	for _, q := range []*engine.Frame{rows.Agg("avg(v) AS v"), rows.Agg("sum(v) AS v").Where("v < 15")} {
		_, err := provision(t, q).Split(t.Context(), cell, scenario...)
		assert.ErrorIs(t, err, whatif.ErrUnanswerable)
	}
}
