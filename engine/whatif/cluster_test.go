package whatif_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testengine"
)

// The provenance is made and evaluated on Spark, and the rerun is on the embedded engine.
func TestEvalOnSparkEqualsARerun(t *testing.T) {
	spark, embedded := testengine.Spark(t), open(t)
	tally := &lawTally{features: map[string]int{}}
	for seed := *lawSeed; seed < *lawSeed+testengine.Sample(4); seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { tally.check(t, seed, spark, embedded) })
	}
	require.Positive(t, tally.moved)
}

// One provenance with a view, a choice, a value and a row variable, so that each layout meets every kind.
func TestEveryKindInEveryLayoutOnSpark(t *testing.T) {
	spark, embedded := read(testengine.Spark(t)), read(open(t))
	ask := func(d telephony, opts ...whatif.Option) *whatif.Provenance {
		d.calls = whatif.Optional(d.calls, "t[Mo]")
		return provision(t, d.moving().revenue(), append(opts, whatif.Using(d.byZip()))...)
	}
	scenario := whatif.Scenario{whatif.Set("n[555-777]", "Plan2"), whatif.Set("z", 0).At(10002), whatif.Set("w[10002]", 0.3), whatif.Set("t[Feb]", 0)}
	want := eval(t, ask(embedded), scenario...)
	require.Len(t, want, 1)
	for _, layout := range []whatif.Layout{whatif.Combined, whatif.Separated, whatif.Hybrid} {
		t.Run(layout.String(), func(t *testing.T) {
			requireRows(t, want, eval(t, ask(spark, whatif.WithLayout(layout), whatif.MemoryBudget(0)), scenario...))
		})
	}
}
