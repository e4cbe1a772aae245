package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/readcases"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// readCase is what reading a file is to give.
type readCase readcases.Case

var folderOf = readcases.Folder

func runReadCases(t *testing.T, cases []readcases.Case) {
	t.Parallel()
	db := open(t)
	for _, c := range cases[:testengine.Cases(len(cases))] {
		t.Run(c.Name, func(t *testing.T) {
			readCase(c).check(t, db.Read(filepath.Join(folderOf(t, c.Files...), c.Path), c.Options...))
		})
	}
}

func (c readCase) check(t *testing.T, q *engine.Frame) {
	t.Helper()
	rows, err := q.Collect(t.Context())
	if c.Err != "" {
		require.ErrorContains(t, err, c.Err)
		require.NotContains(t, err.Error(), "\n", "a message is one line")
		return
	}
	require.NoError(t, err)
	schema, err := q.Schema(t.Context())
	require.NoError(t, err)
	require.Equal(t, c.Columns, spellFields(schema.Columns))

	values := make([][]any, len(rows))
	for i, row := range rows {
		for _, column := range schema.Columns {
			values[i] = append(values[i], row[column.Name])
		}
	}
	got, err := json.Marshal(values)
	require.NoError(t, err)
	got = bytes.ReplaceAll(got, []byte("T00:00:00Z"), nil)
	require.Equal(t, exactJSON(t, []byte(c.Rows)), exactJSON(t, got))

	require.Len(t, schema.Notes, len(c.Notes), "%q", schema.Notes)
	for i, note := range c.Notes {
		require.Contains(t, schema.Notes[i], note)
		require.Contains(t, schema.String(), note)
	}
}

// exactJSON keeps every digit of a number.
func exactJSON(t require.TestingT, text []byte) (value any) {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	require.NoError(t, d.Decode(&value))
	return value
}

func spellFields(fields []engine.Field) string {
	spelt := make([]string, len(fields))
	for i, f := range fields {
		if spelt[i] = f.Name + " " + f.Type; len(f.Fields) > 0 {
			spelt[i] += "{" + spellFields(f.Fields) + "}"
		}
	}
	return strings.Join(spelt, ", ")
}

func TestReadFilesAsPeopleSaveThem(t *testing.T) {
	db := open(t)
	clean := readCase{
		Columns: "Item text, Day date, Price float, Zip text",
		Rows:    `[["Tea","2024-01-15",0.15,"10001"],["Café","2024-02-23",1200.5,"02134"],["Rice","2024-03-21",3.5,"10004"]]`,
	}
	for name, notes := range map[string][]string{
		"clean":                 nil,
		"decimal-comma":         {"Price: read with a decimal comma"},
		"mixed-line-ends":       nil,
		"separator-rows":        {"left out 2 rows with no values"},
		"space-after-separator": {"spaces around the values are dropped"},
		"spaces-only-line":      {"left out 1 row with no values"},
		"thousands":             {`Price: "," read as a thousands separator`},
		"title-rows":            {`skipped 2 rows above the table, starting with "Price report"`},
		"trailing-separator":    nil,
	} {
		t.Run(name, func(t *testing.T) {
			c := clean
			c.Notes = notes
			c.check(t, db.Read("testdata/files/"+name+".csv"))
		})
	}

	const western, ambiguous = "testdata/files/windows-1252.csv", "testdata/files/ambiguous-dates.csv"
	readCase{Err: western + `, line 3: the text is not UTF-8; say what it is, as in engine.Encoding("windows-1252")`}.
		check(t, db.Read(western))
	clean.check(t, db.Read(western, engine.Encoding("windows-1252")))

	readCase{Err: ambiguous + `, line 2: "01/02/2024" in column "Day" is a date with either the day or the month first; ` +
		`say which, with engine.DateFormat("%d/%m/%Y") or engine.DateFormat("%m/%d/%Y")`}.check(t, db.Read(ambiguous))
	requireRows(t, `[{"Day":"2024-02-01T00:00:00Z"},{"Day":"2024-04-03T00:00:00Z"}]`,
		db.Read(ambiguous, engine.DateFormat("%d/%m/%Y")).Select("Day"))
	requireRows(t, `[{"Day":"2024-01-02T00:00:00Z"},{"Day":"2024-03-04T00:00:00Z"}]`,
		db.Read(ambiguous, engine.DateFormat("%m/%d/%Y")).Select("Day"))
}

func TestReadFoldersAndPatterns(t *testing.T) {
	runReadCases(t, readcases.Folders())
	_, err := open(t).Read("testdata/absent.csv").Count(t.Context())
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestReadTakesEachFileOnce(t *testing.T) { runReadCases(t, readcases.Links()) }

func TestReadKeepsTheOrderOfFilesThatDiffer(t *testing.T) {
	var files []string
	var want []int
	for f, header := range []string{"n,a", "n,b", "n,a"} {
		text := []byte(header + "\n")
		for i := range 30_000 / (1 + 100*f) {
			want = append(want, 1_000_000-f*100_000-i)
			text = fmt.Appendf(text, "%d,x\n", want[len(want)-1])
		}
		files = append(files, fmt.Sprint(f, ".csv"), string(text))
	}
	var got []int
	require.NoError(t, open(t).Read(folderOf(t, files...)).Select("n").Scan(t.Context(), &got))
	require.True(t, slices.Equal(want, got))
}

func TestReadRefusesBadOptions(t *testing.T) {
	db := open(t)
	for want, option := range map[string]engine.ReadOption{
		`no such format; did you mean "parquet"?`:             engine.Format("parqet"),
		`the encodings are`:                                   engine.Encoding("koi8-r"),
		`a separator is one character`:                        engine.Separator(`"`),
		`cannot be negative`:                                  engine.SkipRows(-1),
		`no values below the 99 rows to skip`:                 engine.SkipRows(99),
		`the mark is "." or ","`:                              engine.DecimalMark(";"),
		`strftime's notation`:                                 engine.DateFormat("dd/MM/yyyy"),
		`engine.DateFormat("%Y %Q"): `:                        engine.DateFormat("%Y %Q"),
		`the types are text, integer`:                         engine.ColumnType("Zip", "uuid"),
		`a decimal has 1 to 38 digits`:                        engine.ColumnType("Zip", "decimal(40,2)"),
		`no column "Zap" of plain values; did you mean "Zip"`: engine.ColumnType("Zap", "text"),
	} {
		readCase{Err: want}.check(t, db.Read("testdata/files/clean.csv", option))
	}
	readCase{Err: "engine.Header does not apply to JSON"}.check(t, db.Read("testdata/tweets.jsonl", engine.Header(true)))
	readCase{Err: "only local files"}.check(t, db.Read("s3://bucket/a.csv"))
}

// PyArrow wrote the file, whose statistics say that f and s.x are always 1. NaN is greater than every other float.
func TestParquetStatisticsHideNoNaN(t *testing.T) {
	q := open(t).Read("../internal/files/testdata/nan.parquet")
	for _, f := range []string{"f", "s.x"} {
		requireRows(t, `[{"plain":2}]`, q.Where(f+" > 5").Select("plain"))
		requireRows(t, `[{"plain":2}]`, q.Where(f+" <> 1").Select("plain"))
		requireRows(t, `[{"plain":0},{"plain":1}]`, q.Where(f+" = 1").Select("plain"))
		requireRows(t, `[{"nan":true}]`, q.Agg("max("+f+") AS most").Select("isnan(most) AS nan"))
	}
	requireRows(t, `[{"least":0,"most":2}]`, q.Agg("min(plain) AS least", "max(plain) AS most"))
}

func TestOneActionSeesOneVersionOfAFile(t *testing.T) {
	path := filepath.Join(folderOf(t, "t.csv", "n\n100\n"), "t.csv")
	q, action := open(t).Read(path), lazy.Pin(t.Context())
	column := func(ctx context.Context) string {
		schema, err := q.Schema(ctx)
		require.NoError(t, err)
		return spellFields(schema.Columns)
	}
	require.Equal(t, "n integer", column(action))
	require.NoError(t, os.WriteFile(path, []byte("n\n2.6\n"), 0o644))
	require.Equal(t, "n integer", column(action))
	require.Equal(t, "n float", column(lazy.Pin(t.Context())))
}

func TestReadSeesAChangedFile(t *testing.T) {
	path := filepath.Join(folderOf(t, "t.csv", "n\n100\n"), "t.csv")
	q := open(t).Read(path).Select("t.n")
	requireRows(t, `[{"n":100}]`, q)
	require.NoError(t, os.WriteFile(path, []byte("n\n2.6\n"), 0o644))
	requireRows(t, `[{"n":2.6}]`, q)
}
