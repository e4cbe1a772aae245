package whatif_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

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
