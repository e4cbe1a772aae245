package worked_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

func TestNestedBaselinesGiveTheFlatAnswersWithoutALateralJoin(t *testing.T) {
	bare, err := measure.OpenBare()
	require.NoError(t, err)
	defer func() { require.NoError(t, bare.Close()) }()
	for _, n := range tpch.Nested {
		text := worked.Baseline(n, true, tpch.Slice(t))
		require.Regexp(t, `SELECT [\w, ]*unnest\(`, text)
		nested, err := bare.Rows(t.Context(), text)
		require.NoError(t, err)
		flat, err := bare.Rows(t.Context(), worked.Baseline(n, false, tpch.Slice(t)))
		require.NoError(t, err)
		require.NotEmpty(t, flat)
		require.Equal(t, flat, nested, "Q%d", n)
	}
}
