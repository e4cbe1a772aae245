package engine_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/wherefore-kernel/wherefore/engine"
)

func TestReadCSVLayouts(t *testing.T) {
	const ab, rows = "a text, b integer", `[["x",1],["y",2]]`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a\tb\r\né簿\t1\r\n")
	require.NoError(t, err)
	huge := strings.Repeat("z", 3<<20)
	runReadCases(t, "t.csv", []readCase{
		{name: "byte order mark", text: "\uFEFF\"a\",b\r\nx,1\r\ny,2", columns: ab, rows: rows},
		{name: "carriage returns", text: "a,b\rx,1\ry,2\r", columns: ab, rows: rows},
		{name: "empty lines", text: "\n\na,b\n\nx,1\n\ny,2\n\n", columns: ab, rows: rows},
		{name: "bars", text: "a|b\nx|1\ny|2\n", columns: ab, rows: rows},
		{name: "separator given", text: "a§b\nx§1\ny§2\n", opts: readOptions(engine.Separator("§")), columns: ab, rows: rows},
		{name: "Excel's sep line", text: "sep=;\na;b\nx;1\ny;2\n", columns: ab, rows: rows},
		{name: "separator after the data only", text: "a,b\nx,1,\ny,2,\n", columns: ab, rows: rows},
		{name: "separator after the header only", text: "a,b,\nx,1\ny,2\n", columns: ab, rows: rows},
		{name: "blank rows of any length", text: "a,b\nx,1\n \n,,,,\ny,2\n", columns: ab, rows: rows, notes: []string{"2 rows with no values"}},
		{name: "bare title", text: "Report\na,b\nx,1\ny,2\n", columns: ab, rows: rows, notes: []string{`1 row above the table, starting with "Report"`}},
		{name: "title on two lines", text: "\"Big\nreport\"\n\na,b\nx,1\ny,2\n", columns: ab, rows: rows, notes: []string{"skipped 2 rows"}},
		{name: "title with commas", text: "Sales, by item, 2024\n\na;b\nx;1\ny;2\n", columns: ab, rows: rows, notes: []string{"skipped 2 rows"}},
		{name: "remarks", text: "# one\n# two, three, four\na,b\nx,1\ny,2\n", columns: ab, rows: rows, notes: []string{"skipped 2 rows"}},
		{name: "rows to skip given", text: "p,q\n\na,b\nx,1\ny,2\n", opts: readOptions(engine.SkipRows(2)), columns: ab, rows: rows},
		{name: "repeated header", text: "a,b\nx,1\na,b\ny,2\n", columns: ab, rows: rows, notes: []string{"1 repeat of the header"}},
		{name: "totals", text: "a,b\nx,1\ny,2\nTotal,3\n", columns: ab, rows: rows, notes: []string{`left out the last row, "Total"`}},
		{name: "totals kept", text: "a,b\nx,1\nTotal,1\n", opts: readOptions(engine.SkipRows(0)), columns: ab, rows: `[["x",1],["Total",1]]`},
		{name: "a company named Total", text: "a,b\nShell,1\nTotal,5\n", columns: ab, rows: `[["Shell",1],["Total",5]]`, notes: []string{"is read as data"}},
		{name: "units", text: "a,b\n,kg\nx,1\ny,2\n", columns: ab, rows: rows, notes: []string{`units such as "kg"`}},
		{name: "details above years", text: "Source,Bank,\n\nUpdated,2024-06-28,\n\nLand,Code,2019,2020,\nAruba,ABW,1,2,\nChad,TCD,3,4,\n",
			columns: "Land text, Code text, 2019 integer, 2020 integer", rows: `[["Aruba","ABW",1,2],["Chad","TCD",3,4]]`,
			notes: []string{"skipped 4 rows", "has numbers, but is read as the header"}},
		{name: "header that starts with #", text: "#,b\nx,1\ny,2\n", columns: "# text, b integer", rows: rows},
		{name: "data that starts with #", text: "a,b\n#x,1\ny,2\n", columns: ab, rows: `[["#x",1],["y",2]]`},
		{name: "no header", text: "x,1\ny,2\n", columns: "column1 text, column2 integer", rows: rows, notes: []string{"engine.Header(true)"}},
		{name: "no header given", text: "x\ny\n", opts: readOptions(engine.Header(false)), columns: "column1 text", rows: `[["x"],["y"]]`},
		{name: "header given", text: "a,7\nx,1\ny,2\n", opts: readOptions(engine.Header(true)), columns: "a text, 7 integer", rows: rows},
		{name: "header only", text: "a,b\n", columns: "a null, b null", rows: `[]`},
		{name: "unnamed index", text: ",a\np,x\n", columns: "column1 text, a text", rows: `[["p","x"]]`},
		{name: "names that clash", text: "a,A,a_2,\"it's \"\"q\"\"\"\n1,2,3,4\n", columns: `a integer, A_3 integer, a_2 integer, it's "q" integer`,
			rows: `[[1,2,3,4]]`, notes: []string{`named "A" is read as "A_3"`}},
		{name: "names like the reader's", text: "c1,c0,cells\n1,2,x\n,,\n", columns: "c1 integer, c0 integer, cells text", rows: `[[1,2,"x"]]`, notes: []string{"1 row"}},
		{name: "one column with semicolons", text: "a\nx; y\nz; w\n", columns: "a text", rows: `[["x; y"],["z; w"]]`},
		{name: "semicolons and commas tie", text: "a;b, EUR\nx;0,5\n", columns: "a text, b, EUR float", rows: `[["x",0.5]]`, notes: []string{"decimal comma"}},
		{name: "a space after a comma in a name", text: "a,\"b, c\"\nx,y \n", columns: "a text, b, c text", rows: `[["x","y "]]`, notes: []string{"which are kept"}},
		{name: "inches", text: "a,b\n12\" pipe,1\n", columns: ab, rows: `[["12\" pipe",1]]`},
		{name: "backslash escapes", text: "a,b\n\"say \\\"hi\\\", ok\",1\n", columns: ab, rows: `[["say \"hi\", ok",1]]`},
		{name: "backslashes as text", text: "a,b\n\"C:\\dir\\\",1\n", columns: ab, rows: `[["C:\\dir\\",1]]`},
		{name: "tabs without quoting", text: "a\tb\n\"Weird\" Al\t1\ny\t2\n", columns: ab, rows: `[["\"Weird\" Al",1],["y",2]]`, notes: []string{"quotes are read as ordinary text"}},
		{name: "empty text and NULL", text: "a,b\n\"\",\"\"\n,2\nx,3\n\"\",4\n", columns: ab, rows: `[[null,2],["x",3],["",4]]`, notes: []string{"1 row"}},
		{name: "everything quoted", text: "\"a\",\"b\"\n\"\",\"1\"\n\"x\",\"\"\n", columns: ab, rows: `[[null,1],["x",null]]`},
		{name: "long row", text: "a,b\nx,1\n" + huge + ",2\n", columns: ab, rows: `[["x",1],["` + huge + `",2]]`},
		{name: "UTF-16", text: utf16, opts: readOptions(engine.Encoding("UTF-16")), columns: ab, rows: `[["é簿",1]]`},

		{name: "UTF-16 unsaid", text: utf16, err: `engine.Encoding("utf-16")`},
		{name: "emoji in UTF-16", text: utf16 + "\x3d\xd8\x00\xde\t\x002\x00", opts: readOptions(engine.Encoding("utf-16")), err: "line 3: the text has a character"},
		{name: "stray carriage return", text: "a,b\r\nx,1\ry,2\r\n", err: "line 2: the line ends in a bare carriage return"},
		{name: "header not UTF-8", text: "caf\xe9,b\nx,1\n", err: "t.csv, line 1: the text is not UTF-8"},
		{name: "beyond Latin-1", text: "a,b\nx,1\n\x80,2\n", opts: readOptions(engine.Encoding("windows-1252")), err: "line 3: the text has a character outside Latin-1"},
		{name: "empty", text: " \n", err: "t.csv: the file is empty"},
		{name: "JSON", text: `{"a":1,"b":2}`, err: `engine.Format("json")`},
		{name: "cut in a row", text: "a,b,c\n\"x\ny\",1,2\n\nz,3", err: `t.csv, line 5: "z,3" has 2 fields where the table has 3`},
		{name: "cut in quotes", text: "a,b\n1,x\n2,\"y\nz", err: "t.csv, line 3: a quoted value is not closed"},
		{name: "cut in quotes between tabs", text: "a\tb\n1\tx\n2\t\"y", err: "t.csv, line 3: a quoted value is not closed"},
		{name: "comma without quotes", text: "a,b\nx,1\nSmith, J,2\n", err: "t.csv, line 3: "},
		{name: "shifted into an empty cell", text: "a,b,c\n1,x,y\n2,Smith, J,\n", err: "line 3: \"2,Smith,J,\" has 4 fields"},
		{name: "blank line hides no cut", text: "a,b\nx,1\n  \ny\n", err: "t.csv, line 4: "},
		{name: "mixed line ends hide no spare field", text: "a,b\r\nx,1\ny,2,3\r\n", err: "t.csv, line 3: "},
		{name: "mixed line ends hide no open quote", text: "a,b\r\n1,x\n2,\"y\r\n3,z\n", err: "t.csv, line 3: "},
		{name: "header one short", text: "a,b\nr1,x,1\nr2,y,2\n", err: "t.csv, line 2: "},
	})
}

func TestReadCSVValues(t *testing.T) {
	// column makes a file whose column v has these values.
	column := func(separator string, values ...string) string {
		text := "k" + separator + "v\n"
		for _, v := range values {
			if strings.Contains(v, separator) {
				v = `"` + v + `"`
			}
			text += "k" + separator + v + "\n"
		}
		return text
	}
	var cases []readCase
	add := func(text, typ, values string, opts []engine.ReadOption, notes ...string) {
		var rows []string
		for v := range strings.SplitSeq(values, "|") {
			rows = append(rows, `["k",`+v+`]`)
		}
		cases = append(cases, readCase{
			name: fmt.Sprint(len(cases), " ", typ), text: text, opts: opts,
			columns: "k text, v " + typ, rows: "[" + strings.Join(rows, ",") + "]", notes: notes,
		})
	}
	refuse := func(text, err string, opts ...engine.ReadOption) {
		cases = append(cases, readCase{name: fmt.Sprint(len(cases), " refused"), text: text, opts: opts, err: err})
	}
	as := func(typ string) []engine.ReadOption { return readOptions(engine.ColumnType("V", typ)) }

	add(column(",", "9007199254740993", "-9223372036854775808"), "integer", "9007199254740993|-9223372036854775808", nil)
	add(column(",", "9223372036854775808", "1"), "decimal(38,0)", "9223372036854775808|1", nil)
	add(column(",", "9007199254740993", "0.5"), "decimal(38,1)", "9007199254740993.0|0.5", nil)
	add(column(",", "1234567890.123456789012"), "decimal(38,12)", "1234567890.123456789012", nil)
	add(column(",", "0.30000000000000004", "1e-7", "+2"), "float", "0.30000000000000004|1e-7|2", nil)
	add(column(",", strings.Repeat("9", 40)), "text", `"`+strings.Repeat("9", 40)+`"`, nil, "v: text, since")
	add(column(",", "007", "12"), "text", `"007"|"12"`, nil)
	add(column(",", "+15551234567"), "text", `"+15551234567"`, nil)
	add(column(",", "0x1F", "1_000"), "text", `"0x1F"|"1_000"`, nil)
	add(column(",", "12E3", "45"), "text", `"12E3"|"45"`, nil, "need not be numbers")
	add(column(";", "192.168.100.200"), "text", `"192.168.100.200"`, nil, "need not be numbers")
	add(column(",", "1", "#DIV/0!", "3"), "text", `"1"|"#DIV/0!"|"3"`, nil, `"#DIV/0!" is not a number`)
	add(column(",", "$5", "$6.50"), "text", `"$5"|"$6.50"`, nil, `"$5" is not a number`)
	add(column(",", " 1", "2\u00A0", " "), "integer", "1|2|null", nil)
	add(column(",", "x ", "y"), "text", `"x "|"y"`, nil, "spaces, which are kept")
	add(column(",", "TRUE", "false"), "boolean", "true|false", nil)
	add(column(",", "T", "F"), "text", `"T"|"F"`, nil)

	add(column(",", "1.234", "2"), "float", "1.234|2", nil)
	add(column("\t", "1.234", "2"), "float", "1.234|2", nil, "could group thousands")
	add(column(",", "1,234", "1,234,567", "12,34,567"), "integer", "1234|1234567|1234567", nil, "thousands")
	add(column(";", "1.234,5", "1.234", "-0,5"), "float", "1234.5|1234|-0.5", nil, "thousands", "decimal comma")
	add(column(";", "1\u00A0234,5", "7"), "float", "1234.5|7", nil, "thousands", "decimal comma")
	add(column(";", "1.234"), "integer", "1234", readOptions(engine.DecimalMark(",")))
	add(column(",", "1,234"), "float", "1.234", readOptions(engine.DecimalMark(",")))
	add(column(";", "1.5", "2,5"), "text", `"1.5"|"2,5"`, nil, `"2,5" is not a number`)
	refuse(column(";", "7", "1.234"), `line 3: "1.234" in column "v" can be read in more than one way`)
	refuse(column(",", "1,234"), "engine.DecimalMark")
	refuse(column(",", "1,2"), "engine.DecimalMark")

	add(column(",", "NA", "1", `\N`), "integer", "null|1|null", nil, `NA and \N read as NULL`)
	add(column(",", "NA", "US"), "text", `"NA"|"US"`, nil, `engine.NullWords("NA")`)
	add(column(",", "NA", "US", "?"), "text", `"NA"|"US"|null`, readOptions(engine.NullWords("?")))
	add(column(",", "-999", "1"), "integer", "null|1", readOptions(engine.NullWords("-999")))
	add(column(",", "NA", "1"), "text", `"NA"|"1"`, readOptions(engine.NullWords()), `"NA" is not a number`)

	add(column(",", "2024-01-31", "2024-02-01 10:30"), "timestamp", `"2024-01-31"|"2024-02-01T10:30:00Z"`, nil)
	add(column(",", "2024-01-31T10:00:00+02:00", "2024-01-31T23:30:00.5-0100", "2024-01-31T10:00:00Z"), "timestamp",
		`"2024-01-31T08:00:00Z"|"2024-02-01T00:30:00.5Z"|"2024-01-31T10:00:00Z"`, nil)
	add(column(",", "2024-01-31 10:00:00+02", "2024-01-31 10:00:00"), "timestamp", `"2024-01-31T08:00:00Z"|"2024-01-31T10:00:00Z"`, nil, "only some")
	add(column(",", "2024-01-31 10:00:00.123456789"), "timestamp", `"2024-01-31T10:00:00.123456Z"`, nil, "microsecond")
	add(column(",", "01/02/2024", "31/01/2024"), "date", `"2024-02-01"|"2024-01-31"`, nil, "day first")
	add(column(",", "1/2/2024", "1/31/2024 3:04 PM"), "timestamp", `"2024-01-02"|"2024-01-31T15:04:00Z"`, nil, "month first")
	add(column(",", "01.02.2024"), "date", `"2024-02-01"`, nil, "day first")
	add(column(",", "1 Feb 2024"), "date", `"2024-02-01"`, nil, "%d %b %Y")
	add(column(",", "May 1, 2024"), "date", `"2024-05-01"`, nil, "%b %d, %Y")
	add(column(",", "31/01/2024", "01/31/2024"), "text", `"31/01/2024"|"01/31/2024"`, nil, "not a date in a known format")
	add(column(",", "2024-02-30", "2024-01-01"), "text", `"2024-02-30"|"2024-01-01"`, nil, `"2024-02-30" is not a date`)
	add(column(",", "01/02/24"), "text", `"01/02/24"`, nil, "engine.DateFormat")
	add(column(",", "01/02/24"), "date", `"2024-02-01"`, readOptions(engine.DateFormat("%d/%m/%y")))
	add(column(",", "20240131"), "date", `"2024-01-31"`, readOptions(engine.DateFormat("%Y%m%d")))
	add(column(",", "01/02/2024 10:00"), "timestamp", `"2024-02-01T10:00:00Z"`, readOptions(engine.DateFormat("%d/%m/%Y")))
	add(column(",", "x"), "text", `"x"`, readOptions(engine.DateFormat("%Y%m%d")), "no column is in the format")
	refuse(column(",", "01/02/24"), `"01/02/24" in column "v" is not a date in the format`, engine.DateFormat("%d/%m/%Y"))
	refuse(column(",", "01/02/2024", "01/31/2024"), `line 3: "01/31/2024"`, engine.DateFormat("%d/%m/%Y"))

	add(column(",", "1", "NA"), "text", `"1"|"NA"`, as("text"))
	add(column(",", "007", "12.0"), "integer", "7|12", as("integer"))
	add(column(",", "0.10", "1,200.5"), "decimal(15,2)", "0.10|1200.50", as("decimal(15, 2)"), "thousands")
	add(column(",", "yes", "0"), "boolean", "true|false", as("boolean"))
	add(column(",", "2024-01-31"), "timestamp", `"2024-01-31"`, as("timestamp"))
	add(column(",", ""), "date", "null", as("date"))
	refuse(column(",", "1", "2.6"), `line 3: "2.6" in column "v" does not fit the type integer`, as("integer")...)
	refuse(column(",", "0.125"), "does not fit the type decimal(9,2)", as("decimal(9,2)")...)
	refuse(column(",", "1000"), "does not fit the type decimal(4,2)", as("decimal(4,2)")...)
	refuse(column(",", "1.5", "1,2,3"), `"1,2,3" in column "v" does not fit`, as("float")...)
	refuse(column(",", "2024-01-31 10:00:00"), "does not fit the type date", as("date")...)
	refuse(column(",", "soon"), `"soon" in column "v" is not a date`, as("date")...)

	runReadCases(t, "t.csv", append(cases,
		readCase{name: "one column settles the mark of another", text: "a;b\n1.234;0,5\n", columns: "a integer, b float",
			rows: "[[1234,0.5]]", notes: []string{"a: \".\" read as a thousands", "b: read with a decimal comma"}},
		readCase{name: "lists beside decimal points", text: "a,b\n\"1,2\",0.5\n", columns: "a text, b float",
			rows: `[["1,2",0.5]]`, notes: []string{"a: text"}},
		readCase{name: "one column settles the order of another", text: "a,b\n01/02/2024,01/31/2024\n", columns: "a date, b date",
			rows: `[["2024-01-02","2024-01-31"]]`, notes: []string{"a, b: dates read with the month first"}},
		readCase{name: "serial dates", text: "Day\n45306\n", columns: "Day integer", rows: "[[45306]]", notes: []string{"spreadsheet's dates"}},
	))
}

func TestReadCSVLooksAtEveryRow(t *testing.T) {
	text := "n,zip,note\n" + strings.Repeat("1,10001,\n", 50_000) + "2.6,02134,\"x,\ny\"\n"
	requireRows(t, `[{"n":2.6,"zip":"02134","note":"x,\ny"}]`,
		open(t).Read(filepath.Join(folderOf(t, "t.csv", text), "t.csv")).Where("n > 1"))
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
