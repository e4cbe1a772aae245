package bugs_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/bench/internal/bugs"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// shuffled returns the benchmark with its cases in a seeded order.
func shuffled(t *testing.T) *bugs.Bench {
	b, err := bugs.New(testengine.Embedded(t), publicdata.Path(t, "real-bugs"), t.TempDir())
	require.NoError(t, err)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(b.Cases), func(i, j int) { b.Cases[i], b.Cases[j] = b.Cases[j], b.Cases[i] })
	return b
}

func TestASampleOfRealBugsIsMended(t *testing.T) {
	t.Parallel()
	b := shuffled(t)
	var cases, found, small, smallFound int
	for _, c := range b.Cases[:testengine.Cases(24)] {
		o, err := b.Run(t.Context(), c)
		require.NoError(t, err)
		t.Logf("%s: rank %d", c.ID, o.Rank)
		if cases++; o.Found() {
			found++
		}
		if c.Edits == 1 {
			if small++; o.Found() {
				smallFound++
			}
		}
	}
	assert.GreaterOrEqual(t, 2*found, cases)
	assert.GreaterOrEqual(t, 5*smallFound, 4*small)
}

func TestARandomTotalGetsNoConfidentRepair(t *testing.T) {
	if testing.Short() {
		t.Skip("each search uses up its budget")
	}
	t.Parallel()
	b, random, asked := shuffled(t), rand.New(rand.NewPCG(1, 1)), 0
	for _, c := range b.Cases {
		report, claimed, err := b.Control(t.Context(), c, random)
		require.NoError(t, err)
		if report == nil {
			continue
		}
		assert.False(t, claimed, "%s\n%s", c.Wrong, report)
		if asked++; asked == 5 {
			return
		}
	}
	t.Fatal("too few cases have one number as their result")
}
