package duck

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFullSpillDiskIsNamed(t *testing.T) {
	b := &Backend{memory: 20 << 20}
	defer func() { require.NoError(t, b.Close()) }()
	e, err := b.start(t.Context())
	require.NoError(t, err)
	// DuckDB sets this to most of the disk's free space.
	_, err = e.db.Exec("SET GLOBAL max_temp_directory_size = '1MB'; CREATE TABLE t AS SELECT i FROM range(10000000) r(i)")
	require.ErrorContains(t, explain(t.Context(), err, nil), "the disk is full")
}
