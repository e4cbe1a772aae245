package whynot_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// The oracle's questions must get the same reports on both engines: with given alternatives, in one pass, and by discovery.
// Each is a short query of another kind.
func TestRandomQuestionsOnSpark(t *testing.T) {
	sessions := []*engine.Session{open(t), testengine.Spark(t)}
	explained := 0
	for seed, asked := uint64(0), 0; asked < testengine.Sample(5); seed++ {
		g := newGenerator(seed, 1)
		query := g.Query()
		if all := query.Kinds(); len(all) > 6 || !slices.Contains(all, []string{"Window", "Join", "Sets", "Either", "Rollup"}[asked%5]) {
			continue
		}
		q, ok := g.ask(query)
		if !ok {
			continue
		}
		opts := givenAlternatives()
		opts = [][]whynot.Option{opts, append(opts, whynot.Quick()), {whynot.Discover()}}[asked%3]
		asked++
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			var reports []string
			for _, db := range sessions {
				report, err := whynot.Explain(t.Context(), query.Frame(db), whynot.Pattern(q.text), opts...)
				require.NoError(t, err)
				reports = append(reports, report.String())
				explained += len(report.Explanations)
			}
			assert.Equal(t, reports[0], reports[1])
		})
	}
	assert.Positive(t, explained)
}
