package engine_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// open returns an embedded session that ends with the test.
var open = testengine.Embedded

func decimalOf(t *testing.T, text string) engine.Decimal {
	t.Helper()
	d, err := engine.ParseDecimal(text)
	require.NoError(t, err)
	return d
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
