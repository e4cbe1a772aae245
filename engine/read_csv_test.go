package engine_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/readcases"
)

func TestReadCSVLayouts(t *testing.T) { runReadCases(t, readcases.CSVLayouts()) }

func TestReadCSVValues(t *testing.T) { runReadCases(t, readcases.CSVValues()) }

func TestReadCSVLooksAtEveryRow(t *testing.T) {
	text := "n,zip,note\n" + strings.Repeat("1,10001,\n", 50_000) + "2.6,02134,\"x,\ny\"\n"
	requireRows(t, `[{"n":2.6,"zip":"02134","note":"x,\ny"}]`,
		open(t).Read(filepath.Join(folderOf(t, "t.csv", text), "t.csv")).Where("n > 1"))
}

func TestReadCSVKeepsALastRowThatOutrunsTheBuffer(t *testing.T) {
	t.Parallel()
	short := "n,s\n" + strings.Repeat("1,x\n", 300)
	dir := folderOf(t, "a.csv", short, "b.csv", short+"2,"+strings.Repeat("y", 33_000_000)+"\n")
	requireRows(t, `[{"size":33000000}]`, open(t).Read(dir).Where("n = 2").Select("length(s) AS size"))
}

// A cluster refuses %Z, so these are not among the shared cases.
func TestReadTakesNoAbbreviationForAZone(t *testing.T) {
	runReadCases(t, []readcases.Case{
		{Name: "names", Files: []string{"t.csv", "at\n2024-07-31 10:00 Europe/London\n2024-07-31 10:00 UTC\n"},
			Options: []engine.ReadOption{engine.DateFormat("%Y-%m-%d %H:%M %Z")},
			Columns: "at timestamp", Rows: `[["2024-07-31T09:00:00Z"],["2024-07-31T10:00:00Z"]]`},
		{Name: "BST", Files: []string{"t.csv", "at\n2024-01-31 10:00 GMT\n2024-07-31 10:00 BST\n"},
			Options: []engine.ReadOption{engine.DateFormat("%Y-%m-%d %H:%M %Z")},
			Err:     `line 3: "2024-07-31 10:00 BST" in column "at" is not a date in the format "%Y-%m-%d %H:%M %Z", in which %Z is UTC`},
	})
}

// Whatever encoding/csv writes comes back, under any mixture of line ends and blank lines but one, which is refused.
func TestReadCSVAgreesWithEncodingCSV(t *testing.T) {
	t.Parallel()
	db, dir := open(t), t.TempDir()
	cell := rapid.StringMatching(`[a-cé]([a-c,;|"\n\t#\\']{0,5}[a-c"])?`)
	rapid.Check(t, func(r *rapid.T) {
		names := []string{"p", "q", "r"}[:rapid.IntRange(2, 3).Draw(r, "width")]
		records := rapid.SliceOfN(rapid.SliceOfN(cell, len(names), len(names)), 1, 4).Draw(r, "records")
		separator := rapid.SampledFrom([]rune(",;\t|")).Draw(r, "separator")
		ends := rapid.SliceOfN(rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n", "\r\n\r\n", "\n  \n"}), 1, 2).Draw(r, "ends")
		var text string
		for i, record := range append([][]string{names}, records...) {
			var line strings.Builder
			w := csv.NewWriter(&line)
			w.Comma = separator
			require.NoError(r, w.WriteAll([][]string{record}))
			text += strings.TrimSuffix(line.String(), "\n") + ends[i%len(ends)]
		}
		path := filepath.Join(dir, "t.csv")
		require.NoError(r, os.WriteFile(path, []byte(text), 0o644))
		rows, err := db.Read(path).Collect(t.Context())
		if err != nil && slices.Contains(ends, "\r") {
			require.ErrorContains(r, err, "one kind of line end")
			return
		}
		require.NoError(r, err, "%q", text)
		want := make([]engine.Row, len(records))
		for i, record := range records {
			want[i] = engine.Row{}
			for j, name := range names {
				want[i][name] = record[j]
			}
		}
		require.Equal(r, want, rows, "%q", text)
	})
}

func TestReadKeepsNoCopyOfAFileThatItDecoded(t *testing.T) {
	dir, temporary := folderOf(t, "y=1/a.csv", "\xff\xfes\x00\n\x00\xac\x20\n\x00", "y=2/b.csv", "s\n€\n"), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	db := open(t)
	requireRows(t, `[{"s":"€","y":1},{"s":"€","y":2}]`, db.Read(dir))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "y=1/a.csv"), []byte("\xfe\xff\x00s\x00\n\x00z"), 0o644))
	requireRows(t, `[{"s":"z","y":1},{"s":"€","y":2}]`, db.Read(dir))
	require.NoError(t, db.Close())
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestReadBankStatements(t *testing.T) {
	t.Parallel()
	db := open(t)
	want, err := db.Read("testdata/money/clean.csv").Collect(t.Context())
	require.NoError(t, err)
	for name, options := range map[string][]engine.ReadOption{
		"accounting": nil, "dollars": nil, "short-footer": nil, "utf-16-be": nil, "euros-windows-1252": {engine.Encoding("windows-1252")},
	} {
		got, err := db.Read("testdata/money/"+name+".csv", options...).Select("Date", "Payee", "Amount::DOUBLE AS Amount").Collect(t.Context())
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
	}
}

func TestAmountsKeepTheirDigitsOnEitherSideOf64Bits(t *testing.T) {
	t.Parallel()
	want := []string{"9999999999999999.99", "10000000000000000.00", "-9999999999999999.99", "-123456789012345678901234567890.01", "0.10"}
	rows, err := open(t).Read(folderOf(t, "t.csv", "a\n$"+strings.Join(want, "\n$")+"\n")).Select("a::VARCHAR AS a").Collect(t.Context())
	require.NoError(t, err)
	require.Len(t, rows, len(want))
	for i, row := range rows {
		require.Equal(t, want[i], row["a"])
	}
}

// Wherever a statement is cut, no row is left out as its footer unless all the data is there.
func TestReadTakesNoCutRowForAFooter(t *testing.T) {
	t.Parallel()
	const whole, rest = "Payee,Day,Amount\nRent,2024-05-01,-9\n", "Total Gas,2024-05-02,3\n\nClosing balance,4\n"
	db := open(t)
	for n := 1; n <= len(rest); n++ {
		rows, err := db.Read(folderOf(t, "t.csv", whole+rest[:n])).Count(t.Context())
		if err != nil {
			require.ErrorContains(t, err, "cut short", rest[:n])
		} else {
			require.EqualValues(t, 2, rows, rest[:n])
		}
	}
}
