package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestWorkbooksReadBackTheSame(t *testing.T) {
	t.Parallel()
	db, path := open(t), filepath.Join(t.TempDir(), "a.xlsx")
	for _, query := range []string{
		`SELECT unnest([0, -999999999999999, 1000000000000001, -9223372036854775807]) AS "2024",
			unnest([0.30000000000000004, 1.234, 5e-324, 1.7976931348623157e308, '-inf']::DOUBLE[]) AS " f ",
			unnest([1, 2]::DOUBLE[]) AS whole, unnest([true, false]) AS b,
			unnest([19.90, 0.01, 12345678901234.56, -99999999999999999999.99]::DECIMAL(38,2)[]) AS price,
			unnest([170141183460469231731687303715884105, 1]::DECIMAL(38,0)[]) AS huge,
			unnest(['2024-02-29', '1900-03-01', '1900-02-28', '0001-01-01', '9999-12-31']::DATE[]) AS d,
			unnest(['2024-01-31', '9999-12-31 23:59:59.999', '2024-01-31 10:00:00.000001', '1800-01-01']::TIMESTAMP[]) AS ts,
			unnest(['00:00:00', '23:59:59.5', '10:00:00.000001', '24:00:00']::TIME[]) AS t,
			unnest(['36 hours', '1 month 2 days', '-5 seconds']::INTERVAL[]) AS i,
			unnest(['=1+1', '''=1', '', ' ', 'NA', e'a\t"b"\r\n', '_x0041_ _x005F_ <&>', '😀']) AS "=s", unnest(['12', '13']) AS digits`,
		`SELECT unnest([NULL, 'a', '', NULL, NULL]) AS a`,
		`FROM (VALUES ('k', 'v', NULL), ('k', 'v', 1), (NULL, NULL, NULL), ('x', ' ', 2), ('Total', NULL, 3)) t(k, v, n)`,
		`SELECT repeat('é', 32767) AS long`,
	} {
		q := db.SQL(query, nil)
		want, err := q.Collect(t.Context())
		require.NoError(t, err)
		require.NoError(t, q.Write(t.Context(), path))
		got, err := db.Read(path).Collect(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestWorkbooksShowWhatWasWritten(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "a.xlsx")
	q := open(t).SQL(`SELECT '=1+1' AS s, 123456789012345 AS n, 9007199254740993 AS id, 19.90 AS p, DATE '2024-02-29' AS d, TIME '09:30:00' AS t`, nil)
	require.NoError(t, q.Write(t.Context(), path))
	f, err := excelize.OpenFile(path)
	require.NoError(t, err)
	rows, err := f.GetRows("Sheet1")
	require.NoError(t, err)
	require.Equal(t, []string{"=1+1", "123456789012345", "9007199254740993", "19.90", "2024-02-29", "09:30:00"}, rows[1])
	for cell, want := range map[string]excelize.CellType{"A2": excelize.CellTypeInlineString, "C2": excelize.CellTypeInlineString, "E2": excelize.CellTypeUnset} {
		got, err := f.GetCellType("Sheet1", cell)
		require.NoError(t, err)
		require.Equal(t, want, got, cell)
	}
}

func TestWorkbooksRefuseWhatTheyCannotHold(t *testing.T) {
	t.Parallel()
	db, dir := open(t), folderOf(t, "a.xlsx", "old")
	for value, want := range map[string]string{
		`repeat('😀', 16384)`:  `row 1 of column "v" has 32768 characters, and a cell holds 32767`,
		`chr(1)`:              "the control character U+0001",
		`'_x0041_x0042_'`:     "take for an escape",
		`[1]`:                 `column "v" is a list`,
		`'a'::BLOB`:           `column "v" has bytes`,
		`'infinity'::DATE`:    "outside the years 1 to 9999",
		`error('on the way')`: "on the way",
	} {
		require.ErrorContains(t, db.SQL("SELECT "+value+" AS v", nil).Write(t.Context(), filepath.Join(dir, "a.xlsx")), want)
	}
	require.ErrorContains(t, db.SQL("SELECT 1", nil).Write(t.Context(), filepath.Join(dir, "a.xlsx.gz")), "cannot tell which format")
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	old, err := os.ReadFile(filepath.Join(dir, "a.xlsx"))
	require.NoError(t, err)
	require.Equal(t, "old", string(old))
}
