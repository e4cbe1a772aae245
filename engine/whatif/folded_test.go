package whatif_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/capture"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// sales has NULLs in every column, text on both sides of the length that DuckDB holds inline, and numbers that floats
// add exactly. Its first rows come in runs, and the others in no order.
func sales(db *engine.Session) *engine.Frame {
	type sale struct {
		ID, Units *int
		Shop      *string
		Moment    *time.Time
		Price     *float64
	}
	r := rand.New(rand.NewPCG(1, 2))
	rows := make([]sale, 9000)
	for i := range rows {
		id, shop := 3*(i/8)-100, i/100%5
		if i > len(rows)/2 {
			id, shop = 3*r.IntN(1500)-100, r.IntN(5)
		}
		rows[i] = sale{
			orNil(r, id), orNil(r, r.IntN(9)-2), orNil(r, []string{"", "NULL", "twelve bytes", "thirteen long", "thirteen lone"}[shop]),
			orNil(r, time.Date(1969, 12, 30+shop, id%2, 0, 0, 0, time.UTC)), orNil(r, float64(r.IntN(9))/4),
		}
	}
	return db.From(rows)
}

func orNil[T any](r *rand.Rand, value T) *T {
	if r.IntN(40) == 0 {
		return nil
	}
	return &value
}

// folds reports whether a query's aggregates are summed in Go, with none left for after evaluation.
func folds(t *testing.T, q *engine.Frame, budget int64) bool {
	root, _, err := (*lazy.Frame)(q).Result(t.Context())
	require.NoError(t, err)
	model, err := capture.Run(t.Context(), (*lazy.Frame)(q).Session(),
		capture.Request{Query: root, Declared: []plan.Node{root}, Layout: provenance.Auto, MaxMonomials: math.MaxInt64, Budget: budget})
	require.NoError(t, err)
	return model.Monomials.Flat != nil && len(model.Steps) == 0
}

func TestSummingInGoAgreesWithTheEngine(t *testing.T) {
	data := sales(open(t))
	priced := func(price string) *engine.Frame {
		return whatif.Parameterize(data, "Price", price, whatif.Defaults{"c": 1})
	}
	for _, c := range []struct {
		name  string
		q     *engine.Frame
		folds bool
	}{
		{"text groups", priced("Price * c[ID]").GroupBy("Shop").Agg("sum(Units * Price)", "avg(Price)", "sum(Units)", "count(*)"), true},
		{"moments", priced("Price * c[(Shop, ID % 7)] + 2").GroupBy("Moment", "Moment::DATE AS Day", "Units > 3 AS Many").Agg("sum(Price)"), true},
		{"no rows", priced("Price * c[ID]").Where("Units > 99").Agg("sum(Price)", "sum(Units)", "count(*)"), true},
		{"deleted rows", whatif.Optional(data, "c[ID]").GroupBy("ID % 50 AS k").Agg("sum(Units)", "avg(Price)"), true},
		{"many repeats", priced("Price * c[ID]").With("each", "[1, 2, 3, 4, 5, 6]").Explode("each", "k").GroupBy("k % 4 AS m").Agg("sum(k * Price)"), true},
		{"far groups", priced("Price * c[ID // 3]").GroupBy("ID * 100003 AS k", "Units").Agg("sum(Price)"), true},
		{"late NULLs", priced("Price * c[coalesce(ID, 2) // 3]").GroupBy("nullif(coalesce(ID, 0), 3002) % 4 AS k").Agg("sum(Price)"), true},
		{"infinite", priced("Price * c[ID]").Agg("sum(Price * 1e308)"), false},
		{"huge integers", whatif.Optional(data, "c[ID]").Agg("sum(Units * 123456789012345)"), false},
		{"huge totals", priced("Price * c[ID]").Agg("sum(Price)", "sum(Units * 123456789012345)"), false},
		{"cancelling", priced("(Price + 1e9) * c[ID] - 1e9").Agg("sum(Price)"), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.folds, folds(t, c.q, 1<<30))
			if !c.folds {
				return
			}
			inGo, inEngine := provision(t, c.q, whatif.FoldAtAnySize()), provision(t, c.q, whatif.MemoryBudget(0))
			require.Equal(t, collect(t, inEngine.Monomials()), collect(t, inGo.Monomials()))
			values := make([]float64, (*provenance.Provenance)(inGo).Model().Variables()-1)
			for i := range values {
				values[i] = float64(i % 3 % 2)
			}
			require.Equal(t, eval(t, inEngine, whatif.Set("c", values)), eval(t, inGo, whatif.Set("c", values)))
		})
	}
	q := priced("Price * c[ID]").GroupBy("Shop", "Units").Agg("sum(Price)")
	require.False(t, folds(t, q, 150_000), "the variables fit, and the monomials do not")
	_, err := whatif.Provision(t.Context(), q, whatif.FoldAtAnySize(), whatif.MaxMonomials(100))
	require.ErrorContains(t, err, "the limit is 100 monomials")
	_, err = whatif.Provision(t.Context(), priced("Price * c[ID]").Agg("sum(Price * Shop::INT)"), whatif.FoldAtAnySize())
	require.ErrorContains(t, err, "Could not convert")
}

// A cluster sums each variable's rows before Go does.
func TestSummingInGoOnSpark(t *testing.T) {
	query := func(db *engine.Session) *engine.Frame {
		return whatif.Parameterize(sales(db), "Price", "Price * c[coalesce(ID, 0)] + d[Units]", whatif.Defaults{"c": 1, "d": 0}).
			GroupBy("Shop", "Moment").Agg("sum(Units * Price)", "avg(Price)", "sum(Units)", "count(*)")
	}
	q, want := query(testengine.Spark(t)), provision(t, query(open(t)), whatif.MemoryBudget(0))
	got, scenario := provision(t, q), []whatif.Assignment{whatif.Set("c[2]", 3), whatif.Set("d", 0.5), whatif.Set("d[NULL]", 2)}
	require.NotNil(t, (*provenance.Provenance)(got).Model().Families[0].Integers)
	require.Equal(t, eval(t, want, scenario...), eval(t, got, scenario...))
	require.Equal(t, collect(t, want.Monomials()), collect(t, got.Monomials()))
}

func TestSummingInGoStopsWhenCancelled(t *testing.T) {
	data := sales(open(t))
	endless := whatif.Parameterize(data, "Price", "Price * c[ID]", whatif.Defaults{"c": 1}).
		Join(data.Select("Units AS a"), "Units <> a").Join(data.Select("Units AS b"), "Units <> b").Agg("sum(Price * a * b)")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := whatif.Provision(ctx, endless, whatif.FoldAtAnySize())
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestIntegerKeysFindTheirVariables(t *testing.T) {
	db := open(t)
	checkIntegerKeys(t, db, new(int64(math.MinInt64)), new(int64(-1)), new(int64(0)), new(int64(2)), new(int64(math.MaxInt64)), nil)
	checkIntegerKeys(t, db, new(int64(-1)), new(int64(0)), nil)
	checkIntegerKeys(t, db, new(int64(2)), new(int64(3)))
}

func checkIntegerKeys(t *testing.T, db *engine.Session, keys ...*int64) {
	rows := make([]struct {
		ID    *int64
		Price float64
	}, len(keys))
	for i, key := range keys {
		rows[i].ID, rows[i].Price = key, float64(i+1)
	}
	pe := provision(t, whatif.Parameterize(db.From(rows), "Price", "Price * c[ID]", whatif.Defaults{"c": 0}).Agg("sum(Price) AS x"),
		whatif.FoldAtAnySize())
	for i, key := range keys {
		name := "c[NULL]"
		if key != nil {
			name = fmt.Sprintf("c[%d]", *key)
		}
		require.Equal(t, []engine.Row{{"x": float64(i + 1)}}, eval(t, pe, whatif.Set(name, 1)))
	}
	_, err := pe.Eval(t.Context(), whatif.Set("c[1]", 1))
	require.ErrorContains(t, err, "no variable c[1]")
}

// The threads share one session, and one provenance whose monomials the engine has not been given yet.
func TestOneSessionServesManyThreads(t *testing.T) {
	data := sales(open(t))
	query := func(f *engine.Frame) *engine.Frame { return f.GroupBy("Shop").Agg("sum(Units * Price) AS x") }
	q := query(whatif.Parameterize(data, "Price", "Price * c[ID]", whatif.Defaults{"c": 1}))
	shared, inEngine := provision(t, q, whatif.FoldAtAnySize()), provision(t, q, whatif.MemoryBudget(0))
	monomials := collect(t, inEngine.Monomials())
	var threads sync.WaitGroup
	for i := range 4 {
		threads.Go(func() {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				require.Equal(t, monomials, collect(t, shared.Monomials()))
				scenarios := []whatif.Scenario{{whatif.Set("c", 2).At(3*i + 2)}, {whatif.Set("c", i)}}
				reruns := [][]engine.Row{
					collect(t, query(data.With("Price", "Price * if(ID = $1, 2, 1)", 3*i+2))), collect(t, query(data.With("Price", "Price * $1", i))),
				}
				for pe, repeats := range map[*whatif.Provenance]int{shared: 50, provision(t, q, whatif.FoldAtAnySize()): 50, inEngine: 1} {
					outcomes, err := pe.EvalMany(t.Context(), slices.Repeat(scenarios, repeats))
					require.NoError(t, err)
					for n := range outcomes.Len() {
						rows, err := outcomes.At(n).Collect(t.Context())
						require.NoError(t, err)
						requireRows(t, reruns[n%2], rows)
					}
				}
			})
		})
	}
	threads.Wait()
}
