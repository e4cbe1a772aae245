package engine_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// These are the first cases of TestRandomQueries, so the two engines are held to the same rows in the same order.
func TestRandomQueriesOnSpark(t *testing.T) {
	db := testengine.Spark(t)
	for seed := range testengine.Sample(20) {
		g := &generator{dice: &dice{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}, db: db, reached: map[string]int{}}
		q := g.query(2 + g.IntN(7))
		code := (*lazy.Frame)(q.frame).Code()
		got, err := q.frame.Collect(t.Context())
		if assert.NoError(t, err, "seed %d: %s", seed, code) {
			assert.Equal(t, q.collect(), got, "seed %d: %s", seed, code)
		}
	}
}

func TestSampleExpressionsOnSpark(t *testing.T) {
	embedded, spark := samples(t, open(t)), samples(t, testengine.Spark(t))
	for _, line := range scalarSamples {
		exprs := []string{"j"}
		for i, expr := range strings.Split(line, ";") {
			exprs = append(exprs, expr+" AS "+engine.Name(strings.Repeat(" ", i)+expr))
		}
		var shown [2][]string
		for i, rows := range []*engine.Frame{embedded, spark} {
			table, err := (*lazy.Frame)(rows.Select(exprs...)).Collect(t.Context())
			require.NoError(t, err, line)
			shown[i] = testengine.Shown(table)
		}
		require.Equal(t, shown[0], shown[1])
	}
}
