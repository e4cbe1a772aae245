package engine_test

import (
	"bytes"
	"compress/gzip"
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
)

// readCase is a file and what reading it gives.
type readCase struct {
	name    string
	text    string
	opts    []engine.ReadOption
	columns string   // as "a integer, b text"
	rows    string   // as JSON, with the values of each row in an array
	notes   []string // a part of each note, in order
	err     string   // a part of the error
}

func readOptions(opts ...engine.ReadOption) []engine.ReadOption { return opts }

func runReadCases(t *testing.T, filename string, cases []readCase) {
	t.Parallel()
	db := open(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.check(t, db.Read(filepath.Join(folderOf(t, filename, c.text), filename), c.opts...))
		})
	}
}

func (c readCase) check(t *testing.T, q *engine.Frame) {
	t.Helper()
	rows, err := q.Collect(t.Context())
	if c.err != "" {
		require.ErrorContains(t, err, c.err)
		require.NotContains(t, err.Error(), "\n", "a message is one line")
		return
	}
	require.NoError(t, err)
	schema, err := q.Schema(t.Context())
	require.NoError(t, err)
	require.Equal(t, c.columns, spellFields(schema.Columns))

	values := make([][]any, len(rows))
	for i, row := range rows {
		for _, column := range schema.Columns {
			values[i] = append(values[i], row[column.Name])
		}
	}
	got, err := json.Marshal(values)
	require.NoError(t, err)
	got = bytes.ReplaceAll(got, []byte("T00:00:00Z"), nil)
	require.Equal(t, exactJSON(t, []byte(c.rows)), exactJSON(t, got))

	require.Len(t, schema.Notes, len(c.notes), "%q", schema.Notes)
	for i, note := range c.notes {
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

// folderOf makes a folder of files from pairs of a name and a text.
func folderOf(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(pairs[i+1]), 0o644))
	}
	return dir
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.String()
}

func TestReadFilesAsPeopleSaveThem(t *testing.T) {
	db := open(t)
	clean := readCase{
		columns: "Item text, Day date, Price float, Zip text",
		rows:    `[["Tea","2024-01-15",0.15,"10001"],["Café","2024-02-23",1200.5,"02134"],["Rice","2024-03-21",3.5,"10004"]]`,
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
			c.notes = notes
			c.check(t, db.Read("testdata/files/"+name+".csv"))
		})
	}

	const western, ambiguous = "testdata/files/windows-1252.csv", "testdata/files/ambiguous-dates.csv"
	readCase{err: western + `, line 3: the text is not UTF-8; say what it is, as in engine.Encoding("windows-1252")`}.
		check(t, db.Read(western))
	clean.check(t, db.Read(western, engine.Encoding("windows-1252")))

	readCase{err: ambiguous + `, line 2: "01/02/2024" in column "Day" is a date with either the day or the month first; ` +
		`say which, with engine.DateFormat("%d/%m/%Y") or engine.DateFormat("%m/%d/%Y")`}.check(t, db.Read(ambiguous))
	requireRows(t, `[{"Day":"2024-02-01T00:00:00Z"},{"Day":"2024-04-03T00:00:00Z"}]`,
		db.Read(ambiguous, engine.DateFormat("%d/%m/%Y")).Select("Day"))
	requireRows(t, `[{"Day":"2024-01-02T00:00:00Z"},{"Day":"2024-03-04T00:00:00Z"}]`,
		db.Read(ambiguous, engine.DateFormat("%m/%d/%Y")).Select("Day"))
}

func TestReadFoldersAndPatterns(t *testing.T) {
	t.Parallel()
	db := open(t)
	long := "n\n" + strings.Repeat("1234567\n7654321\n", 5000)
	for _, c := range []struct {
		files []string
		path  string
		readCase
	}{
		{[]string{"p-10.csv", "n\n10\n", "p-2.csv", "n\n2\n", "p-1.csv.gz", gzipped(t, "n\n1\n"), "_SUCCESS", "", ".p.crc", "x"}, "",
			readCase{name: "folder in order", columns: "n integer", rows: `[[1],[2],[10]]`}},
		{[]string{"a.csv", "n\n1\n", "b.csv", "", "README.md", "# Data"}, "",
			readCase{name: "other and empty files", columns: "n integer", rows: `[[1]]`, notes: []string{"not CSV: README.md", "empty files: b.csv"}}},
		{[]string{"a.csv", "x,y\n1,p\n", "b.csv", "Y;z;X\nq;true;2.5\n"}, "*.csv", readCase{
			name: "columns match by name", columns: "x float, y text, z boolean", rows: `[[1,"p",null],[2.5,"q",true]]`,
			notes: []string{"z: missing from some of the files"}}},
		{[]string{"a.csv", "zip\n10001\n", "b.csv", "zip\n02134\n"}, "*.csv",
			readCase{name: "types span the files", columns: "zip text", rows: `[["10001"],["02134"]]`}},
		{[]string{"a.csv", "k,n\na,1.5\n", "b.csv", "k;n\nb;1.234\n"}, "*.csv",
			readCase{name: "one file's mark is not another's", err: `b.csv, line 2: "1.234" in column "n" can be read in more than one way`}},
		{[]string{"a.jsonl", `{"x":1}`, "b.json", `[{"x":2.5,"y":[]}]`, "c.ndjson.gz", gzipped(t, `{"y":["s"]}`)}, "",
			readCase{name: "JSON in every framing", columns: "x float, y list<text>", rows: `[[1,null],[2.5,[]],[null,["s"]]]`}},
		{[]string{"a/b/c.csv", "n\n1\n", "d.csv", "n\n2\n", "a/.git/e.csv", "n\n3\n"}, "**/*.csv",
			readCase{name: "any depth", columns: "n integer", rows: `[[1],[2]]`}},
		{[]string{"y=2023/city=New%20York/p.csv", "n\n1\n", "y=2024/city=__HIVE_DEFAULT_PARTITION__/p.csv", "n\n2\n"}, "", readCase{
			name: "partitions", columns: "n integer, y integer, city text", rows: `[[1,2023,"New York"],[2,2024,null]]`,
			notes: []string{"y, city: taken from the names of the folders"}}},
		{[]string{"d=2024-01-31/p.jsonl", `{"filename":1}`}, "*/*.jsonl", readCase{
			name: "JSON partitions", columns: "filename integer, d date", rows: `[[1,"2024-01-31"]]`, notes: []string{"d: taken"}}},
		{[]string{"n=7/p.csv", "n\n1\n"}, "n=7/p.csv", readCase{name: "folders above are no partitions", columns: "n integer", rows: `[[1]]`}},
		{[]string{`it's "x" [1]/a*.csv`, "n\n1\n", `it's "x" [1]/ab.csv`, "n\n2\n", `it's "x" 1/ab.csv`, "n\n3\n"}, `it's "x" [1]/a*.csv`,
			readCase{name: "a path that exists is no pattern", columns: "n integer", rows: `[[1]]`}},
		{[]string{"d [1]/a.csv", "n\n1\n", "d 1/a.csv", "n\n3\n"}, "d [1]/?.csv",
			readCase{name: "pattern below brackets", columns: "n integer", rows: `[[1]]`}},
		{[]string{"T.TSV", "a\tb\nx, y\t1\n"}, "T.TSV", readCase{name: "TSV", columns: "a text, b integer", rows: `[["x, y",1]]`}},
		{[]string{"export", "n\n1\n"}, "export",
			readCase{name: "format given", opts: readOptions(engine.Format("CSV")), columns: "n integer", rows: `[[1]]`}},

		{[]string{"export", "n\n1\n"}, "export", readCase{name: "no extension", err: `engine.Format("csv")`}},
		{[]string{"a.csv", "n\n1\n", "b.json", "{}"}, "", readCase{name: "two formats", err: "a.csv is CSV but"}},
		{[]string{"calls.csv", ""}, "cals.csv", readCase{name: "slip", err: `file does not exist; did you mean "calls.csv"?`}},
		{nil, "*.csv", readCase{name: "no match", err: "matches nothing"}},
		{nil, "", readCase{name: "empty folder", err: "has no files to read"}},
		{[]string{"_delta_log/0.json", "{}", "p.parquet", ""}, "", readCase{name: "Delta", err: "Delta Lake table"}},
		{[]string{"_delta_log/0.json", "{}", "p.parquet", ""}, "*.parquet", readCase{name: "pattern in Delta", err: "Delta Lake table"}},
		{[]string{"a.csv", "x,y\n1,2\n", "b.csv", "x,y\n1,2\n3\n"}, "", readCase{name: "fault in a later file", err: "b.csv, line 3:"}},
		{[]string{"a.csv.gz", gzipped(t, long)[:150]}, "a.csv.gz", readCase{name: "cut gzip", err: "the compressed data is cut short"}},
		{[]string{"a.parquet", "PAR1 and no more"}, "a.parquet", readCase{name: "cut Parquet", err: "a.parquet: the file is damaged, cut short"}},
		{[]string{"a.parquet", ""}, "a.parquet", readCase{name: "empty Parquet", err: "a.parquet: the file is damaged, cut short"}},
		{[]string{"a.csv", "PK\x03\x04"}, "a.csv", readCase{name: "workbook", err: "Excel workbook"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.check(t, db.Read(filepath.Join(folderOf(t, c.files...), c.path), c.opts...))
		})
	}
	_, err := db.Read("testdata/absent.csv").Count(t.Context())
	require.ErrorIs(t, err, fs.ErrNotExist)
}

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
		readCase{err: want}.check(t, db.Read("testdata/files/clean.csv", option))
	}
	readCase{err: "engine.Header does not apply to JSON"}.check(t, db.Read("testdata/tweets.jsonl", engine.Header(true)))
	readCase{err: "only local files"}.check(t, db.Read("s3://bucket/a.csv"))
}

func TestReadSeesAChangedFile(t *testing.T) {
	path := filepath.Join(folderOf(t, "t.csv", "n\n100\n"), "t.csv")
	q := open(t).Read(path).Select("t.n")
	requireRows(t, `[{"n":100}]`, q)
	require.NoError(t, os.WriteFile(path, []byte("n\n2.6\n"), 0o644))
	requireRows(t, `[{"n":2.6}]`, q)
}
