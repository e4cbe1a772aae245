package whatif_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// The provenance is made and evaluated on Spark, and the rerun is on the embedded engine. A case is costly there, so the sample
// takes the first random cases that differ in their kind of query, and in which a scenario changes the result. It passes
// over a query that Spark refuses even without what-if.
func TestEvalOnSparkEqualsARerun(t *testing.T) {
	const usual = 6 // fewer than the kinds
	spark, embedded := testengine.Spark(t), open(t)
	taken := map[string]int{}
	for seed, n := *lawSeed, 0; n < testengine.Sample(usual); seed++ {
		d := roll(seed, 1)
		w, v := newWorld(d), newDeclarations(d)
		declared, _ := v.declare(w.tables(spark))
		q, _, _ := randomQuery(seed, declared, v.view)
		if _, err := q.SQL(t.Context()); err != nil {
			require.ErrorContains(t, err, "on a cluster")
			continue
		}
		want, got := &lawTally{features: map[string]int{}}, &lawTally{features: map[string]int{}}
		want.check(t, seed, embedded, embedded)
		for feature := range want.features { // there is at most one
			if taken[feature] > n/usual {
				continue
			}
			taken[feature], n = taken[feature]+1, n+1
			t.Run(strconv.Itoa(seed)+" "+feature, func(t *testing.T) {
				got.check(t, seed, spark, embedded)
				require.Equal(t, want, got, "Spark refused the case")
			})
		}
	}
}

// One provenance has a view, a choice, a value and a row variable. The usual sample gives all those only to one layout,
// and to the others the values.
func TestEveryKindAndLayoutOnSpark(t *testing.T) {
	spark, embedded := read(testengine.Spark(t)), read(open(t))
	for i, layout := range []whatif.Layout{whatif.Hybrid, whatif.Combined, whatif.Separated} {
		t.Run(layout.String(), func(t *testing.T) {
			ask := func(d telephony, opts ...whatif.Option) []engine.Row {
				if i >= testengine.Sample(1) {
					return eval(t, provision(t, d.priced().revenue(), opts...), whatif.Set("p[Plan1]", 0.9), whatif.Set("s", 0.3))
				}
				d.calls = whatif.Optional(d.calls, "t[Mo]")
				return eval(t, provision(t, d.moving().revenue(), append(opts, whatif.Using(d.byZip()))...),
					whatif.Set("n[555-777]", "Plan2"), whatif.Set("z", 0).At(10002), whatif.Set("w[10002]", 0.3), whatif.Set("t[Feb]", 0))
			}
			want := ask(embedded)
			require.NotEmpty(t, want)
			requireRows(t, want, ask(spark, whatif.WithLayout(layout), whatif.MemoryBudget(0)))
		})
	}
}
