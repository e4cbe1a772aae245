package worked_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// question restates a case's question for the slice, with values from the correct query's result.
func TestTheFaultyOperatorsAreListed(t *testing.T) {
	db, err := engine.Open()
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	cases := worked.Cases()
	for _, c := range cases[:testengine.Cases(len(cases))] {
		t.Run(c.String(), func(t *testing.T) {
			_, faulty := c.Queries(db, tpch.Slice(t))
			missing, err := c.Ask(t.Context(), db, tpch.Slice(t))
			require.NoError(t, err)
			for _, opts := range [][]whynot.Option{nil, {whynot.Quick()}} {
				_, err := c.Explain(t.Context(), faulty, missing, opts...)
				require.NoError(t, err)
			}
		})
	}
}
