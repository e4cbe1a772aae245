package seed_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/dbt/seed"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// dbt's adapter for DuckDB fills a seed's table with this COPY.
func TestTextIsWhatDuckDBCopies(t *testing.T) {
	session := (*lazy.Session)(testengine.Embedded(t))
	bare, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, bare.Close()) })
	for _, text := range []string{
		"a,b\n'',x\n'y',z\n", "a,b\n'tis,x\ny,z\n", "a,b\nO'Neil,x\ny,z\n", "a,b\n\"\",x\n\"y,\"\"z\"\"\",z\n", "a,b\n null ,x\nNULL,z\n y,z\n",
		"a,b\n5\" disk,x\ny,z\n", "\ufeffa,b\r\ny,x\r\n\r\nz,x", "a\ny\n\nz\n", "a,b\n'y',\"x\"\nz,x\n",
	} {
		path := filepath.Join(t.TempDir(), "t.csv")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		rows, err := seed.Read(t.Context(), session, "t", []byte(text), seed.Options{Copied: true})
		require.NoError(t, err, text)
		_, err = bare.Exec(fmt.Sprintf("CREATE OR REPLACE TABLE t (%s); COPY t FROM %s (FORMAT CSV, HEADER TRUE, DELIMITER ',')",
			[]string{"a TEXT", "a TEXT, b TEXT"}[len(rows.Columns)-1], quote.Text(path)))
		require.NoError(t, err, text)
		var want any
		require.NoError(t, bare.QueryRow("SELECT list(a) FROM t").Scan(&want))
		var got []any
		for _, row := range rows.Values {
			got = append(got, row[0])
		}
		require.Equal(t, want, got, text)
	}
}
