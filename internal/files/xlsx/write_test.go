package xlsx

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

func repeated(name string, value any, times int) Table {
	return Table{Name: name, Columns: []types.Field{{Name: "n", Type: types.Int}}, Rows: func(yield func([]any) error) error {
		for range times {
			if err := yield([]any{value}); err != nil {
				return err
			}
		}
		return nil
	}}
}

func TestEachTableHasItsSheet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.xlsx")
	out, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, Write(out, "", repeated("Scenario", int64(1), 0), repeated("Sheet1", int64(2), 150)))
	require.NoError(t, out.Close())
	for name, rows := range map[string]int{"Scenario": 1, "Sheet1": 151} {
		sheet, err := Read(t.Context(), path, name, Area{})
		require.NoError(t, err)
		require.Len(t, sheet.Rows, rows)
	}
	require.ErrorContains(t, Write(io.Discard, "", repeated("a", nil, 0), repeated("A", nil, 0)), "another sheet has that name")
}

func TestRowsPastTheLastAreRefused(t *testing.T) {
	require.ErrorContains(t, Write(io.Discard, t.TempDir(), repeated("a", nil, 1<<20)), "a sheet holds 1048575 rows below its header")
}
