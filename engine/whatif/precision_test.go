package whatif_test

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// ledger has two groups of rows. In each row y is a little above x, twice is exactly 2x, and far is a little above that.
func ledger(db *engine.Session) *engine.Frame {
	r := rand.New(rand.NewPCG(1, 2))
	var rows []engine.Row
	for i := range 120 {
		x := 1e6 * (1 + r.Float64())
		rows = append(rows, engine.Row{"id": i, "g": i % 2, "k": i % 40, "x": x, "y": x + 1e-7*(1+r.Float64()), "twice": 2 * x, "far": 2*x + 1e-3, "v": 0.0})
	}
	return db.From(rows)
}

// cancelling is a number whose terms cancel under a scenario.
type cancelling struct {
	expr     string
	defaults whatif.Defaults
	scenario map[string]float64 // by family or variable
	rerun    string             // the expression under the scenario
	needs    bool               // the rows, so that a loaded provenance refuses it
}

func float(x float64) string { return "(" + strconv.FormatFloat(x, 'e', -1, 64) + ")" }

var nearlyOne = 1 - 1e-13

var cancellings = map[string]cancelling{
	"discount":        {"x * (1 - d[k])", whatif.Defaults{"d": 0}, map[string]float64{"d": nearlyOne}, "x * (1 - " + float(nearlyOne) + ")", false},
	"for free":        {"x * (1 - d[k]) / 3", whatif.Defaults{"d": 0}, map[string]float64{"d": 1}, "0e0", false},
	"two discounts":   {"(d[k] - 1.0) * x * (0.1 + e)", whatif.Defaults{"d": 0, "e": 0}, map[string]float64{"d": nearlyOne, "e": -0.1 + 1e-14}, "(" + float(nearlyOne) + " - 1) * x * (1e-1 + " + float(-0.1+1e-14) + ")", false},
	"no gain":         {"(x * p[k] + y) * 3 - (x + y) * 3", whatif.Defaults{"p": 1}, nil, "0e0", false},
	"one small gain":  {"x * p[k] - x", whatif.Defaults{"p": 1}, map[string]float64{"p[7]": 1 + 0x1p-20}, "if(k = 7, x * " + float(0x1p-20) + ", 0)", false},
	"like terms":      {"(x * p - y * p) * (x * p - y * p)", whatif.Defaults{"p": 0}, map[string]float64{"p": 2}, "4 * (x - y) * (x - y)", false},
	"percent off":     {"x * (1 - d[k] / 100)", whatif.Defaults{"d": 0}, map[string]float64{"d": 100}, "0e0", false},
	"cents off":       {"x - x * 0.01 * d[k]", whatif.Defaults{"d": 0}, map[string]float64{"d": 100}, "0e0", false},
	"taken off":       {"x - x * d[k]", whatif.Defaults{"d": 0}, map[string]float64{"d": 1 - 0x1p-40}, "x * " + float(0x1p-40), false},
	"back to the old": {"x * p[k] * id - x * id", whatif.Defaults{"p": 1.5}, map[string]float64{"p": 1}, "0e0", false},
	"two years off":   {"x * (1 - d[k]) * (1 - d[k])", whatif.Defaults{"d": 0}, map[string]float64{"d": 0.9999}, "x * pow(1 - " + float(0.9999) + ", 2)", false},
	"either price":    {"if(k < 9, x * (1 - d[k]), coalesce(y - y * d[k], 0))", whatif.Defaults{"d": 0}, map[string]float64{"d": 1}, "0e0", false},
	"some rows":       {"if(k < 9, x * (1 - d[k]), 0)", whatif.Defaults{"d": 0}, map[string]float64{"d": nearlyOne}, "if(k < 9, x * (1 - " + float(nearlyOne) + "), 0)", false},
	"in capitals":     {"x * (1 - D[k]) * (1 - d[k])", whatif.Defaults{"d": 0}, map[string]float64{"d": 0.9999}, "x * pow(1 - " + float(0.9999) + ", 2)", false},
	"off a new price": {"x * p[k] - x * p[k] * d", whatif.Defaults{"p": 1, "d": 0}, map[string]float64{"p": 1.1, "d": 1}, "0e0", false},
	"beside a root":   {"x * (1 - d[k] + 1e-12)", whatif.Defaults{"d": 0}, map[string]float64{"d": 1}, "x * 1e-12", true},
	"two roots":       {"x * (1 - d[k]) * (2 - d[k])", whatif.Defaults{"d": 0}, map[string]float64{"d": nearlyOne}, "x * (1 - " + float(nearlyOne) + ") * (2 - " + float(nearlyOne) + ")", true},
	"one root a row":  {"if(k < 9, x * (1 - d[k]), 1e-9 * (2 - d[k]))", whatif.Defaults{"d": 0}, map[string]float64{"d": 1}, "if(k < 9, 0, 1e-9)", true},
	"difference":      {"x * p[k] - y * q", whatif.Defaults{"p": 2, "q": 1}, map[string]float64{"p": 1}, "x - y", true},
	"no difference":   {"x * p[k] - twice * q", whatif.Defaults{"p": 1, "q": 1}, map[string]float64{"p": 2}, "0e0", true},
	"squared":         {"(x * p - far) * (x * p - far)", whatif.Defaults{"p": 1}, map[string]float64{"p": 2}, "(twice - far) * (twice - far)", true},
	"one of the keys": {"x * p[k] - far", whatif.Defaults{"p": 1}, map[string]float64{"p": 2, "p[0]": 2 - 0x1p-40}, "x * if(k = 0, " + float(2-0x1p-40) + ", 2) - far", true},
}

func (c cancelling) assignments() (all whatif.Scenario) {
	for _, single := range []bool{false, true} {
		for name, value := range c.scenario {
			if strings.Contains(name, "[") == single {
				all = append(all, whatif.Set(name, value))
			}
		}
	}
	return all
}

func (c cancelling) declared(db *engine.Session) *engine.Frame {
	return whatif.Parameterize(ledger(db), "v", c.expr, c.defaults)
}

func byGroup(f *engine.Frame) *engine.Frame { return f.GroupBy("g").Agg("sum(v) AS v") }

// requireDigits holds each v to ten digits of its own, so that 0 must be 0.
func requireDigits(t *testing.T, want, got []engine.Row) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		a, b := want[i]["v"].(float64), got[i]["v"].(float64)
		require.LessOrEqual(t, math.Abs(a-b), 1e-10*math.Abs(a), "row %d: want %v, got %v", i, a, b)
	}
}

func reloaded(t *testing.T, db *engine.Session, pe *whatif.Provenance) *whatif.Provenance {
	path := filepath.Join(t.TempDir(), "saved")
	require.NoError(t, pe.Save(t.Context(), path))
	loaded, err := whatif.Load(t.Context(), db, path)
	require.NoError(t, err)
	return loaded
}

func TestAScenarioKeepsTheDigitsOfARerun(t *testing.T) {
	db := open(t)
	for _, name := range slices.Sorted(maps.Keys(cancellings))[:testengine.Cases(len(cancellings))] {
		c := cancellings[name]
		t.Run(name, func(t *testing.T) {
			rerun := ledger(db).With("v", c.rerun)
			want := collect(t, byGroup(rerun).OrderBy("g"))
			for _, opts := range [][]whatif.Option{
				nil, {whatif.FoldAtAnySize()}, {whatif.MemoryBudget(0)}, {whatif.MemoryBudget(0), whatif.WithLayout(whatif.Combined)},
			} {
				pe := provision(t, byGroup(c.declared(db)), opts...)
				requireDigits(t, want, eval(t, pe, c.assignments()...))
				if len(opts) == 2 {
					continue
				}
				outcome, err := reloaded(t, db, pe).Eval(t.Context(), c.assignments()...)
				if c.needs && err != nil {
					require.ErrorIs(t, err, whatif.ErrUnanswerable)
					continue
				}
				require.NoError(t, err)
				requireDigits(t, want, collect(t, outcome.Frame().OrderBy("g")))
			}
			outcomes, err := provision(t, c.declared(db).Select("id", "v")).EvalMany(t.Context(), []whatif.Scenario{c.assignments(), c.assignments()})
			require.NoError(t, err)
			requireDigits(t, collect(t, rerun.Select("id", "v").OrderBy("id")), collect(t, outcomes.At(1).Frame().OrderBy("id")))
		})
	}
}

func TestAScenarioKeepsTheDigitsOfARerunOnSpark(t *testing.T) {
	spark, embedded := testengine.Spark(t), open(t)
	for _, name := range []string{"difference", "discount", "no gain"}[:min(3, testengine.Sample(1))] {
		c := cancellings[name]
		pe := provision(t, byGroup(c.declared(spark)), whatif.MemoryBudget(0))
		requireDigits(t, collect(t, byGroup(ledger(embedded).With("v", c.rerun)).OrderBy("g")), eval(t, pe, c.assignments()...))
	}
}

// amounts has a variable for each amount.
func amounts(db *engine.Session, values ...float64) *engine.Frame {
	var rows []engine.Row
	for i, v := range values {
		rows = append(rows, engine.Row{"id": i, "v": v})
	}
	return whatif.Optional(whatif.Parameterize(db.From(rows), "v", "v * p[id]", whatif.Defaults{"p": 1}), "t[id]").Agg("sum(v) AS v")
}

func TestRowsThatCancelLeaveTheExactSum(t *testing.T) {
	db, values := open(t), []float64{1e20, 0.25, -0.25, 1e-15, -1e20}
	for i := range 30 {
		values = append(values, 1e-17*float64(i))
	}
	exact := func(weights map[int]float64) []engine.Row {
		sum := new(big.Rat)
		for i, v := range values {
			term := new(big.Rat).SetFloat64(v)
			if weight, ok := weights[i]; ok {
				term.Mul(term, new(big.Rat).SetFloat64(weight))
			}
			sum.Add(sum, term)
		}
		v, _ := sum.Float64()
		return []engine.Row{{"v": v}}
	}
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		pe := provision(t, amounts(db, values...), opts...)
		requireDigits(t, exact(nil), eval(t, pe))
		requireDigits(t, exact(map[int]float64{3: 2}), eval(t, pe, whatif.Set("p[3]", 2)))
		requireDigits(t, exact(map[int]float64{0: 0, 4: 0}), eval(t, pe, whatif.Set("t[0]", 0), whatif.Set("t[4]", 0)))
		requireDigits(t, exact(map[int]float64{1: nearlyOne}), eval(t, pe, whatif.Set("p", 1), whatif.Set("p[1]", nearlyOne)))
	})
}

func TestNoGainStaysZeroWhicheverRowsThereAre(t *testing.T) {
	db := open(t)
	rows := whatif.Optional(whatif.Choice(cancellings["no gain"].declared(db), "g", "c[id]"), "t[id % 7]")
	for _, budget := range []int64{0, 1 << 20} {
		pe := reloaded(t, db, provision(t, byGroup(rows), whatif.MemoryBudget(budget)))
		requireDigits(t, []engine.Row{{"v": 0.0}, {"v": 0.0}}, eval(t, pe, whatif.Set("t[3]", 0), whatif.Set("c[5]", 0)))
	}
}

// At the defaults only the rows that are there count, and they leave next to nothing.
func TestATinyBaselineUnderAChoiceAndAGuard(t *testing.T) {
	db := open(t)
	rows := db.From([]engine.Row{
		{"id": 1, "g": 0, "v": 1e-15, "cost": 0.0}, {"id": 2, "g": 0, "v": 7.0, "cost": 7.0}, {"id": 3, "g": 0, "v": 99.0, "cost": 0.0}, {"id": 4, "g": 1, "v": 5.0, "cost": 1.0},
	})
	declared := whatif.Optional(whatif.Choice(whatif.Parameterize(rows, "v", "v * p", whatif.Defaults{"p": 1}), "g", "c[id]"), "t[id]")
	pe := reloaded(t, db, provision(t, byGroup(declared.Where("v < 50").With("v", "v - cost"))))
	requireDigits(t, []engine.Row{{"v": 1e-15}, {"v": 4.0}}, eval(t, pe))
}

func TestSweepAndSolveWhereTermsCancel(t *testing.T) {
	db := open(t)
	cell, profit := whatif.CellOf("v", 0), byGroup(cancellings["difference"].declared(db))
	pe := provision(t, profit)
	series, err := pe.Sweep(t.Context(), "p", 0, 2, 3)
	require.NoError(t, err)
	requireDigits(t, collect(t, byGroup(ledger(db).With("v", "x - y")).OrderBy("g")), collect(t, series.Outcomes.At(1).Frame().OrderBy("g")))

	// A loaded provenance finds where it breaks even, and answers there, since a rerun rounds x·p too.
	pe = reloaded(t, db, provision(t, byGroup(whatif.Parameterize(ledger(db), "v", "x * p[k] - 1e6", whatif.Defaults{"p": 1}))))
	even, err := pe.Solve(t.Context(), "p", cell, 0)
	require.NoError(t, err)
	assert.InDelta(t, 0, collect(t, byGroup(ledger(db).With("v", "x * "+float(even)+" - 1e6")).OrderBy("g"))[0]["v"], 1e-4)
	assert.InDelta(t, 0, eval(t, pe, whatif.Set("p", even))[0]["v"], 1e-4)

	p, err := provision(t, amounts(db, 1, -1, 1e-15)).Solve(t.Context(), "p[2]", whatif.CellOf("v"), 3e-15)
	require.NoError(t, err)
	assert.InDelta(t, 3, p, 1e-9)
}

func TestTermsThatCancelAreRefusedOnceTheDataHasChanged(t *testing.T) {
	db, path, c := open(t), filepath.Join(t.TempDir(), "ledger.parquet"), cancellings["squared"]
	require.NoError(t, ledger(db).Write(t.Context(), path))
	pe := provision(t, byGroup(whatif.Parameterize(db.Read(path), "v", c.expr, c.defaults)))
	require.NoError(t, os.Remove(path))
	require.NoError(t, ledger(db).Where("id > 5").Write(t.Context(), path))
	_, err := pe.Eval(t.Context(), c.assignments()...)
	require.ErrorIs(t, err, whatif.ErrUnanswerable)
	assert.ErrorContains(t, err, "the data has changed")
	assert.Len(t, eval(t, pe, whatif.Set("p", 3)), 2)
}

// The folder has, by group, the sums of these over the ledger: v0 = x * (1 - e), v1 = x * (1 - d[k]), v2 = (x * p[k] + y) * 3 -
// (x + y) * 3, and v3 = tiny * s[k], where tiny is 1 for k < 2, -1 for k < 4 and otherwise 1e-17.
func TestFormatVersion1WhereTermsCancel(t *testing.T) {
	db := open(t)
	pe, err := whatif.Load(t.Context(), db, "testdata/saved/v1-cancelling")
	require.NoError(t, err)
	outcome, err := pe.Eval(t.Context(), whatif.Set("e", nearlyOne), whatif.Set("p[7]", 1+0x1p-20))
	require.NoError(t, err)
	for i, rerun := range []string{"x * (1 - " + float(nearlyOne) + ")", "x", "if(k = 7, 3 * x * " + float(0x1p-20) + ", 0)", "if(k < 4, 0, 1e-17)"} {
		requireDigits(t, collect(t, byGroup(ledger(db).With("v", rerun)).OrderBy("g")), collect(t, outcome.Frame().OrderBy("g").Select(fmt.Sprintf("v%d AS v", i))))
	}
	_, err = pe.Eval(t.Context(), whatif.Set("d", nearlyOne))
	require.ErrorIs(t, err, whatif.ErrUnanswerable)
	assert.ErrorContains(t, err, "call Provision on the data")
}

// The folder has, by group, the sums of x * (1 - d[k]), of (x * p[k] + y) * 3 - (x + y) * 3 and of x - m, which are its three forms.
func TestFormatVersion2(t *testing.T) {
	db := open(t)
	pe, err := whatif.Load(t.Context(), db, "testdata/saved/v2-cancelling")
	require.NoError(t, err)
	outcome, err := pe.Eval(t.Context(), whatif.Set("d", nearlyOne), whatif.Set("m", 5))
	require.NoError(t, err)
	for i, rerun := range []string{"x * (1 - " + float(nearlyOne) + ")", "0e0", "x - 5"} {
		requireDigits(t, collect(t, byGroup(ledger(db).With("v", rerun)).OrderBy("g")), collect(t, outcome.Frame().OrderBy("g").Select(fmt.Sprintf("v%d AS v", i))))
	}
}
