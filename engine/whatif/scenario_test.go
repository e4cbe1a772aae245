package whatif_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func inGoAndInTheEngine(t *testing.T, test func(t *testing.T, budget whatif.Option)) {
	t.Run("compiled", func(t *testing.T) { test(t, whatif.Option{}) })
	t.Run("engine", func(t *testing.T) { test(t, whatif.MemoryBudget(0)) })
}

func TestWaysToSetVariables(t *testing.T) {
	db := open(t)
	d := read(db)
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		pe := provision(t, d.priced().revenue(), budget)
		for name, scenario := range map[string]whatif.Scenario{
			"name":           {whatif.Set("P[ Plan1 ]", 2)},
			"quoted":         {whatif.Set("p['Plan1']", 2)},
			"At":             {whatif.Set("p", float32(2)).At("Plan1")},
			"later wins":     {whatif.Set("p[Plan1]", 7), whatif.Set("p", 2), whatif.Set("p[Plan2]", 1)},
			"slice":          {whatif.Set("p", []float64{2, 1})},
			"slice of ints":  {whatif.Set("p", []int{2, 1})},
			"map":            {whatif.Set("p", map[string]float64{"Plan1": 2})},
			"frame":          {whatif.Set("p", d.plans.Select("Price", "Plan", "0.2 / Price AS value"))},
			"Variables":      {whatif.Set("p", pe.Variables().With("default", `if(key = 'Plan1', 2, "default")`))},
			"key condition":  {whatif.Set("p", 2).Where("plans.Plan < $1", "Plan2")},
			"data condition": {whatif.Set("p", 5).Where("Price < 0.15"), whatif.Set("p", 2).Where("Price < 0.15").Where("Plan <> ''")},
		} {
			t.Run(name, func(t *testing.T) { requireRows(t, months(31.8, 44.8), eval(t, pe, scenario...)) })
		}
	})
}

func TestKeysOfEveryKindAreSetByTheirNames(t *testing.T) {
	db := open(t)
	var rows []engine.Row
	for i, text := range []any{"", "NULL", nil, " a", "a,b", "it's", "'q'", "(x)", "a]", "é\n"} {
		rows = append(rows, engine.Row{"s": text, "f": 0.1 * float64(i), "at": time.Date(2024, 1, 1+i, 0, 0, i, 0, time.UTC), "x": 1 << i})
	}
	table := db.From(rows).With("day", `"at"::DATE`).With("d", "f::DECIMAL(4,2)")
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		for _, key := range []string{"s", `(s, f, "at", day, d, x > 4)`} {
			pe := provision(t, whatif.Optional(table, "t["+key+"]").Agg("sum(x) AS x"), budget)
			var gone int64
			for _, v := range collect(t, pe.Variables()) {
				gone |= 1023 - eval(t, pe, whatif.Set(fmt.Sprintf("t[%s]", v["key"]), false))[0]["x"].(int64)
			}
			assert.EqualValues(t, 1023, gone, "each name deletes a row of its own")
		}
	})
}

func TestCompoundKeysFromMaps(t *testing.T) {
	d := read(open(t))
	pe := provision(t, whatif.Optional(d.cust, "t[(Zip, Plan)]").Agg("count(*) AS n"))
	type key struct {
		Plan string
		Zip  int
	}
	for _, values := range []any{map[key]bool{{"Plan2", 10002}: false}, map[[2]any]int{{10002, "Plan2"}: 0}, map[string]int{"(10002, Plan2)": 0}} {
		requireRows(t, []engine.Row{{"n": int64(2)}}, eval(t, pe, whatif.Set("t", values)))
	}
}

func TestChoiceStartsAtItsOwnValueOutsideTheDomain(t *testing.T) {
	d := read(open(t))
	d.cust = whatif.Choice(d.cust, "Plan", "n[Num]", "Plan2")
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		pe := provision(t, d.revenue(), budget)
		requireRows(t, months(31.8, 44.8), eval(t, pe, whatif.Set("n", "Plan2")))
		requireRows(t, months(27.5, 39.1), eval(t, pe, whatif.Set("n", "Plan2"), whatif.Set("n[555-777]", "Plan1")))
		_, err := pe.Eval(t.Context(), whatif.Set("n[555-942]", "Plan1"))
		require.ErrorContains(t, err, "Plan1 is outside the domain of n")
	})
}

func TestChoiceWithNaNInItsDomainIsReadTwice(t *testing.T) {
	chosen := whatif.Choice(open(t).From([]engine.Row{{"x": 1.0}}), "x", "n", math.NaN(), 1)
	requireRows(t, []engine.Row{{"x": math.NaN()}, {"x": math.NaN()}}, eval(t, provision(t, chosen.Union(chosen)), whatif.Set("n", math.NaN())))
}

func TestBadScenarios(t *testing.T) {
	db := open(t)
	d := read(db)
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		pe := provision(t, d.priced().moving().leaving().revenue(), budget)
		for message, a := range map[string]whatif.Assignment{
			`Set("q"): no variable "q"`:                      whatif.Set("q", 1),
			`no variable p[Plan3]; did you mean "p[Plan1]"?`: whatif.Set("p[Plan3]", 1),
			"no closing bracket":                             whatif.Set("p[Plan1", 1),
			"given twice":                                    whatif.Set("p[Plan1]", 1).At("Plan1"),
			"has 1 part, not 2":                              whatif.Set("p", 1).At("Plan1", 2),
			"finite number, not NaN":                         whatif.Set("p[Plan1]", math.NaN()),
			"finite number, not +Inf":                        whatif.Set("p", math.Inf(1)).Where("Plan = 'none'"),
			"at index 1: p takes a finite number":            whatif.Set("p", []float64{1, math.Inf(-1)}),
			"takes a number, not string":                     whatif.Set("p", "2"),
			"takes a number, not <nil>":                      whatif.Set("p", nil),
			"the slice has 1 value":                          whatif.Set("p", []float64{1}),
			"0 for one that is deleted, not 0.5":             whatif.Set("t", 0.5),
			"Plan9 is outside the domain":                    whatif.Set("n[555-777]", "Plan9"),
			"two different values":                           whatif.Set("p", d.cust.Select("Plan", "Zip")),
			"the value last":                                 whatif.Set("p", d.plans.Select("Price", "Plan")),
			`no column "Prize"; did you mean "Price"?`:       whatif.Set("p", 1).Where("Prize > 0"),
			"argument 1 is never used":                       whatif.Set("p", 1).Where("Price > 0", 1),
			"the frame is nil":                               whatif.Set("p", (*engine.Frame)(nil)),
			"unanswerable: a polynomial overflows":           whatif.Set("s", math.MaxFloat64),
		} {
			_, err := pe.Eval(t.Context(), a)
			assert.ErrorContains(t, err, message)
		}
	})
}

func TestConditionThatSplitsAVariableIsUnanswerable(t *testing.T) {
	d := read(open(t))
	_, err := provision(t, d.revenue(), whatif.Using(d.byDuration())).Eval(t.Context(), whatif.Set("d", 0.5).Where("Mo = 'Jan'"))
	require.ErrorIs(t, err, whatif.ErrUnanswerable)
	require.ErrorContains(t, err, "Parameterize(Price * d[Dur] AS Price): unanswerable: rows that meet the condition share d[7] with rows that do not")
}

func TestConditionOnListMembers(t *testing.T) {
	orders := open(t).From([]call{{Items: []item{{"x", new(1.0)}, {"y", new(8.0)}}}, {Items: []item{{"x", new(2.0)}}}})
	orders = whatif.Parameterize(orders, "Items.Amount", "Items.Amount * m[Items.Sku]", whatif.Defaults{"m": 1})
	pe := provision(t, orders.Explode("Items", "it").Agg("sum(it.Amount) AS x"))
	assert.Equal(t, []string{"3·m[x] + 8·m[y]"}, formulas(t, pe))
	for _, condition := range []string{"Items.Sku = 'y'", "Items.Amount > 5"} {
		requireRows(t, []engine.Row{{"x": 3.0}}, eval(t, pe, whatif.Set("m", 0).Where(condition)))
	}
}

func TestConditionRefusesDataThatHasChanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plans.csv")
	require.NoError(t, os.WriteFile(path, []byte("Plan,Price\na,1\nb,2\n"), 0o600))
	pe := provision(t, whatif.Optional(open(t).Read(path), "t[Plan]").Agg("sum(Price) AS x"))
	require.NoError(t, os.WriteFile(path, []byte("Plan,Price\na,20\nb,1\n"), 0o600))
	_, err := pe.Eval(t.Context(), whatif.Set("t", 0).Where("Price > 1"))
	require.ErrorIs(t, err, whatif.ErrUnanswerable)
	requireRows(t, []engine.Row{{"x": int64(1)}}, eval(t, pe, whatif.Set("t", 0).Where("Plan = 'b'")))
}

func TestEvalManyKeepsOrderAndNamesTheFirstFailure(t *testing.T) {
	pe := provision(t, read(open(t)).priced().revenue())
	scenarios := make([]whatif.Scenario, 1000)
	for i := range scenarios {
		scenarios[i] = whatif.Scenario{whatif.Set("s[Plan1]", i)}
	}
	outcomes, err := pe.EvalMany(t.Context(), scenarios)
	require.NoError(t, err)
	require.Equal(t, len(scenarios), outcomes.Len())
	for i := range scenarios {
		rows, err := outcomes.At(i).Collect(t.Context())
		require.NoError(t, err)
		requireRows(t, months(27.5+43*float64(i), 39.1+57*float64(i)), rows)
	}
	requireRows(t, months(70.5, 96.1), collect(t, outcomes.At(1).Frame()))

	scenarios[400], scenarios[900] = whatif.Scenario{whatif.Set("x", 1)}, whatif.Scenario{whatif.Set("y", 1)}
	_, err = pe.EvalMany(t.Context(), scenarios)
	require.ErrorContains(t, err, `scenarios[400]: Set("x")`)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = pe.EvalMany(cancelled, scenarios)
	require.ErrorIs(t, err, context.Canceled)
}

func TestChanges(t *testing.T) {
	outcome, err := provision(t, read(open(t)).moving().cust.GroupBy("Plan").Agg("count(*) AS n")).Eval(t.Context(), whatif.Set("n", "Plan2"))
	require.NoError(t, err)
	changes, err := outcome.Changes(t.Context())
	require.NoError(t, err)
	require.Equal(t, []whatif.Change{
		{Before: engine.Row{"Plan": "Plan2", "n": int64(2)}, After: engine.Row{"Plan": "Plan2", "n": int64(3)}},
		{Before: engine.Row{"Plan": "Plan1", "n": int64(1)}},
	}, changes)
}

func TestChangesTellKeysApartByEveryDigit(t *testing.T) {
	const a, b = 1234567890123.0, 1234567890124.0
	rows := whatif.Optional(open(t).From([]engine.Row{{"id": a}, {"id": b}}), "t[id]")
	outcome, err := provision(t, rows.GroupBy("id").Agg("count(*) AS n")).Eval(t.Context(), whatif.Set("t", 0).At(a))
	require.NoError(t, err)
	changes, err := outcome.Changes(t.Context())
	require.NoError(t, err)
	gone, kept := engine.Row{"id": a, "n": int64(1)}, engine.Row{"id": b, "n": int64(1)}
	require.Equal(t, []whatif.Change{{Before: kept, After: kept}, {Before: gone}}, changes)
}

func TestChangesDoNotGuessWhichRowBecameWhich(t *testing.T) {
	rows := open(t).From([]engine.Row{{"k": "x", "v": 10}, {"k": "x", "v": 20}, {"k": "y", "v": 5}})
	outcome, err := provision(t, whatif.Parameterize(rows, "v", "v * g", whatif.Defaults{"g": 1})).Eval(t.Context(), whatif.Set("g", 2))
	require.NoError(t, err)
	changes, err := outcome.Changes(t.Context())
	require.NoError(t, err)
	row := func(k string, v float64) engine.Row { return engine.Row{"k": k, "v": v} }
	require.Equal(t, []whatif.Change{
		{Before: row("x", 20), After: row("x", 20)}, {After: row("x", 40)}, {Before: row("y", 5), After: row("y", 10)}, {Before: row("x", 10)},
	}, changes)
}

func TestAQueryReadsSeveralOutcomesOfOneProvenance(t *testing.T) {
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		db := open(t)
		rows := whatif.Parameterize(db.From([]engine.Row{{"k": "a", "v": 1}, {"k": "b", "v": 5}}), "v", "v * g", whatif.Defaults{"g": 1})
		pe := provision(t, rows.GroupBy("k").Agg("sum(v) AS s").OrderBy("s DESC"), budget)
		outcomes, err := pe.EvalMany(t.Context(), []whatif.Scenario{{whatif.Set("g", 2)}, {whatif.Set("g", 3)}})
		require.NoError(t, err)
		a, b := outcomes.At(0).Frame().As("a"), outcomes.At(1).Frame().As("b")
		requireRows(t, []engine.Row{{"k": "b", "s": 10.0}}, collect(t, a.Limit(1)))
		requireRows(t, []engine.Row{{"k": "a", "d": 1.0}, {"k": "b", "d": 5.0}}, collect(t, a.Join(b, "k").Select("k", "b.s - a.s AS d")))
		requireRows(t, []engine.Row{{"k": "a"}}, collect(t, db.SQL("SELECT k FROM a WHERE s < (SELECT max(s) FROM a)", engine.Tables{"a": a})))
		again := provision(t, whatif.Optional(a, "t[k]").Join(whatif.Optional(b, "u[k]"), "k").Agg("sum(a.s * b.s) AS z"))
		requireRows(t, []engine.Row{{"z": 150.0}}, eval(t, again, whatif.Set("t[a]", 0)))
	})
}

func TestCollectedBytesAreTheCallersOwn(t *testing.T) {
	pe := provision(t, whatif.Optional(open(t).From([]engine.Row{{"raw": []byte("a")}}), "t"))
	eval(t, pe)[0]["raw"].([]byte)[0] = 'b'
	require.Equal(t, []engine.Row{{"raw": []byte("a")}}, eval(t, pe))
}

func TestConditionOnOneOfTwoNamesakesInAKey(t *testing.T) {
	db := open(t)
	routes := db.SQL("SELECT {id: 1} AS src, {id: 2} AS dst, 10 AS x UNION ALL SELECT {id: 2}, {id: 1}, 1", nil)
	pe := provision(t, whatif.Parameterize(routes, "x", "x * p[src.id] * p[dst.id]", whatif.Defaults{"p": 1}))
	_, err := pe.Eval(t.Context(), whatif.Set("p", 2).Where("src.id = 1"))
	require.ErrorIs(t, err, whatif.ErrUnanswerable)

	cust := read(db).cust
	pe = provision(t, whatif.Optional(cust.As("a"), "t[Num]").Union(whatif.Optional(cust.As("b"), "t[Num]")).Agg("count(*) AS n"))
	_, err = pe.Eval(t.Context(), whatif.Set("t", 0).Where("a.Num = '555-777'"))
	require.ErrorIs(t, err, whatif.ErrUnanswerable)
	requireRows(t, []engine.Row{{"n": int64(4)}}, eval(t, pe, whatif.Set("t", 0).Where("Num = '555-777'")))
}

func TestFramesThatLookLikeVariables(t *testing.T) {
	db := open(t)
	table := db.From([]engine.Row{{"k": "NULL", "x": 1}, {"k": nil, "x": 2}, {"k": "'a'", "x": 4}, {"k": "b, c", "x": 8}})
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		pe := provision(t, whatif.Optional(table, "t[k]").Agg("sum(x) AS x"), budget)
		deleting := func(f *engine.Frame) whatif.Assignment { return whatif.Set("t", f.With("value", "0")) }
		requireRows(t, []engine.Row{{"x": int64(1)}}, eval(t, pe, deleting(table.Where("x > 1").Select("k AS key"))))
		requireRows(t, []engine.Row{{"x": int64(3)}}, eval(t, pe, deleting(pe.Variables().Select("key").Where("key NOT LIKE '%NULL%'"))))
		_, err := pe.Eval(t.Context(), deleting(table.Where("x = 1").Select("k AS key")))
		require.ErrorContains(t, err, "could mean t[NULL] or t['NULL']")
		_, err = pe.Eval(t.Context(), deleting(pe.Variables().With("family", "'tt'")))
		require.ErrorContains(t, err, `no variable "tt"`)
	})

	pe := provision(t, read(db).priced().moving().revenue())
	changed := pe.Variables().With("default", `if(key = 'Plan1', '2', "default")`)
	requireRows(t, months(31.8, 44.8), eval(t, pe, whatif.Set("p", changed), whatif.Set("n", changed)))
}

func TestKeysOfBytesAreSetByTheirNames(t *testing.T) {
	table := open(t).From([]engine.Row{{"k": []byte("a"), "x": 1}, {"k": []byte("0x61"), "x": 2}})
	inGoAndInTheEngine(t, func(t *testing.T, budget whatif.Option) {
		pe := provision(t, whatif.Optional(table, "t[k]").Agg("sum(x) AS x"), budget)
		requireRows(t, []engine.Row{{"x": int64(2)}}, eval(t, pe, whatif.Set("t[0x61]", 0), whatif.Set("t", pe.Variables().Where("key <> '0x61'"))))
	})
}
