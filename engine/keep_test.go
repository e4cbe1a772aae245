package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

func TestKeptResultIsNumberedAndCanBeReleased(t *testing.T) {
	db := open(t)
	session := (*lazy.Session)(db)
	root, err := (*lazy.Frame)(db.Read("testdata/cust.csv").Select("nullif(Name, 'Bob') AS Name")).Plan(t.Context())
	require.NoError(t, err)
	kept, err := session.Backend().Keep(t.Context(), root, "n")
	require.NoError(t, err)
	require.EqualValues(t, 3, kept.Count)

	rows, err := session.First(t.Context(), plan.NewScan(plan.Origin{}, kept), 5)
	require.NoError(t, err)
	require.Equal(t, [][]any{{"Alice", int64(0)}, {"Dave", int64(1)}, {nil, int64(2)}}, rows)

	kept.Release()
	_, err = session.First(t.Context(), plan.NewScan(plan.Origin{}, kept), 5)
	require.ErrorContains(t, err, "does not exist")
}
