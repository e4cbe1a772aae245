package whatif_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

// customers is the count of customers in the benchmarks, each with a variable and 32 calls.
const customers = 1 << 18

// benchData writes the tables, and returns their join with and without variables.
func benchData(b *testing.B) (plain, priced *engine.Frame) {
	db, folder := open(b), b.TempDir()
	store := func(name string, q *engine.Frame) *engine.Frame {
		path := filepath.Join(folder, name+".parquet")
		require.NoError(b, q.Write(b.Context(), path))
		return db.Read(path)
	}
	cust := store("cust", numbers(db, customers).Select("I AS Num", "I * 7919 % 41668 AS Zip", "(I % 8 + 1) / 10 AS Price"))
	calls := store("calls", cust.With("each", "$1", rand.New(rand.NewPCG(1, 1)).Perm(32)).Explode("each", "k").
		Select("Num", "k % 12 AS Mo", "(Num * 31 + k * 17) % 60 + 1 AS Dur"))
	return calls.Join(cust, "Num"), calls.Join(whatif.Parameterize(cust, "Price", "Price * c[Num]", whatif.Defaults{"c": 1}), "Num")
}

func BenchmarkManyPolynomials(b *testing.B) {
	plain, priced := benchData(b)
	revenue := func(q *engine.Frame) *engine.Frame {
		return q.GroupBy("Mo", "Zip % 128 AS Area").Agg("sum(Dur * Price) AS Revenue")
	}
	all := slices.Repeat([]float64{1.5}, customers)
	want := collect(b, revenue(plain.With("Price", "Price * 1.5")))
	b.Run("rerun", func(b *testing.B) {
		for b.Loop() {
			collect(b, revenue(plain))
		}
	})
	measure := func(name string, opts ...whatif.Option) (pe *whatif.Provenance) {
		b.Run(name+"/Provision", func(b *testing.B) {
			for b.Loop() {
				pe = provision(b, revenue(priced), opts...)
			}
		})
		b.Run(name+"/Eval", func(b *testing.B) {
			if pe == nil {
				pe = provision(b, revenue(priced), opts...)
			}
			requireRows(b, want, eval(b, pe, whatif.Set("c", all)))
			for b.Loop() {
				eval(b, pe, whatif.Set("c", all))
			}
		})
		return pe
	}
	for _, layout := range []whatif.Layout{whatif.Combined, whatif.Separated, whatif.Hybrid} {
		measure(layout.String(), whatif.WithLayout(layout), whatif.MemoryBudget(0))
	}
	pe := measure("compiled")
	b.Run("compiled/EvalMany", func(b *testing.B) {
		if pe == nil {
			pe = provision(b, revenue(priced))
		}
		r, scenarios := rand.New(rand.NewPCG(2, 2)), make([]whatif.Scenario, 10_000)
		for i := range scenarios {
			for range 10 {
				scenarios[i] = append(scenarios[i], whatif.Set(fmt.Sprintf("c[%d]", r.IntN(customers)), 2.0))
			}
		}
		for b.Loop() {
			_, err := pe.EvalMany(b.Context(), scenarios)
			require.NoError(b, err)
		}
		b.ReportMetric(float64(b.N*len(scenarios))/b.Elapsed().Seconds(), "scenarios/s")
	})
}

func BenchmarkOnePolynomial(b *testing.B) {
	plain, priced := benchData(b)
	want := collect(b, plain.Agg("sum(Dur * Price * 2) AS Revenue"))
	for _, layout := range []whatif.Layout{whatif.Combined, whatif.Separated, whatif.Hybrid} {
		b.Run(layout.String(), func(b *testing.B) {
			pe := provision(b, priced.Agg("sum(Dur * Price) AS Revenue"), whatif.WithLayout(layout), whatif.MemoryBudget(0))
			for b.Loop() {
				requireRows(b, want, eval(b, pe, whatif.Set("c", 2)))
			}
		})
	}
}
