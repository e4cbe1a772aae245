package engine_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

func open(t testing.TB, opts ...engine.Option) *engine.Session {
	t.Helper()
	db, err := engine.Open(opts...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// requireRows compares a frame's rows, in order, with a JSON array.
func requireRows(t *testing.T, want string, q *engine.Frame) {
	t.Helper()
	rows, err := q.Collect(t.Context())
	require.NoError(t, err)
	got, err := json.Marshal(rows)
	require.NoError(t, err)
	require.JSONEq(t, want, string(got))
}
