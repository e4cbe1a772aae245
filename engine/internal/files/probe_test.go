package files

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/sqlgen"
)

func TestScanGivesEveryRow(t *testing.T) {
	db, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	for name, want := range map[string]int{"twitter/tweets.ndjson": 25, "planes.csv": 3322, "parquet/nullable.impala.parquet": 7} {
		f, err := NewProber(db).Probe(t.Context(), publicdata.Path(t, name), source.ReadOptions{})
		require.NoError(t, err)
		var n int
		require.NoError(t, db.QueryRow("SELECT count(hash(t)) FROM "+sqlgen.DuckDBScan(f)+" t").Scan(&n))
		require.Equal(t, want, n)
	}
}
