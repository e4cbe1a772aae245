package engine_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/wherefore-kernel/wherefore/engine"
)

// formatted is a number under the code of a format.
type formatted struct {
	value float64
	code  string
}

// workbook returns a file whose first sheet has the rows, after any edits.
func workbook(t *testing.T, rows [][]any, edits ...func(*excelize.File) error) string {
	t.Helper()
	f := excelize.NewFile()
	for i, row := range rows {
		for j, value := range row {
			cell, _ := excelize.CoordinatesToCellName(j+1, i+1)
			if v, ok := value.(formatted); ok {
				style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &v.code})
				require.NoError(t, cmp.Or(err, f.SetCellStyle("Sheet1", cell, cell, style)))
				value = v.value
			}
			require.NoError(t, f.SetCellValue("Sheet1", cell, value))
		}
	}
	for _, edit := range edits {
		require.NoError(t, edit(f))
	}
	content, err := f.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func merging(ranges ...string) func(*excelize.File) error {
	return func(f *excelize.File) (err error) {
		for _, r := range ranges {
			from, to, _ := strings.Cut(r, ":")
			err = cmp.Or(err, f.MergeCell("Sheet1", from, to))
		}
		return err
	}
}

func secondSheet(visible bool, cells ...any) func(*excelize.File) error {
	return func(f *excelize.File) error {
		_, err := f.NewSheet("Bob's")
		return cmp.Or(err, f.SetSheetCol("Bob's", "A1", &cells), f.SetSheetVisible("Bob's", visible))
	}
}

// withSheet returns a workbook whose sheet has this XML, and claims to have so many more bytes.
func withSheet(t *testing.T, xml string, more uint64) string {
	t.Helper()
	plain := workbook(t, [][]any{{"shared"}})
	in, err := zip.NewReader(strings.NewReader(plain), int64(len(plain)))
	require.NoError(t, err)
	var content bytes.Buffer
	out := zip.NewWriter(&content)
	for _, part := range in.File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			require.NoError(t, out.Copy(part))
			continue
		}
		w, err := out.Create(part.Name)
		require.NoError(t, err)
		_, err = w.Write([]byte(xml))
		require.NoError(t, err)
	}
	if more > 0 {
		_, err = out.CreateRaw(&zip.FileHeader{Name: "xl/more.xml", Method: zip.Deflate, UncompressedSize64: more})
	}
	require.NoError(t, cmp.Or(err, out.Close()))
	return content.String()
}

func TestReadWorkbooks(t *testing.T) {
	t.Parallel()
	saved := func(name string) string {
		content, err := os.ReadFile("testdata/workbooks/" + name + ".xlsx")
		require.NoError(t, err)
		return string(content)
	}
	rows := func(xml string) string {
		return withSheet(t, "<worksheet><sheetData>"+xml+"</sheetData></worksheet>", 0)
	}
	options := func(opts ...engine.ReadOption) []engine.ReadOption { return opts }
	day := func(serial float64) formatted { return formatted{serial, "dd/mm/yyyy"} }
	const (
		typed      = "values typed as text"
		allColumns = "id integer, x float, d date, ts timestamp, t time, dur interval, b boolean, code text, pct float"
		allRows    = `[[1,1.234,"2024-01-31","2024-01-31T10:00:01.5Z","09:30:00","36:00:00",true,"007",0.155],
			[2,0.3,"1900-01-05","2024-02-01","00:00:00","00:05:00",false,"12",1e-9],[3,1e+21,"1850-01-01",null,null,null,null,"x",null]]`
	)
	two := workbook(t, [][]any{{"a"}, {1}}, secondSheet(true, "b", 2))
	mixed := workbook(t, [][]any{{"a", "b"}, {"x\ny", 1.234}, {"z", "1,234"}})

	db := open(t)
	for _, c := range []readCase{
		{Name: "openpyxl", Text: saved("openpyxl"), Columns: allColumns, Rows: allRows},
		{Name: "days from 1904", Text: saved("openpyxl-1904"), Columns: allColumns, Rows: allRows},
		{Name: "dates in ISO's notation", Text: saved("openpyxl-iso"), Columns: allColumns, Rows: allRows},
		{Name: "a report", Text: saved("libreoffice-report"), Columns: "Region text, Amt float, Amt_2 float, column4 text, When date",
			Rows: `[["N",10,1200.5,"a","2024-01-02"],["N",20.5,null,"b","2024-01-31"],["S",30,3,"c",null]]`,
			Notes: []string{`passed over the hidden "Lookup"`, "skipped 3 rows", "Region: a label that is merged", "1 row that the sheet hides", `"Amt_2"`,
				"1 row with no values", `"Total", which adds up`, "day first", "thousands", "NA read as NULL", "Amt, Amt_2, When: " + typed}},
		{Name: "formulas", Text: saved("libreoffice-formulas"), Columns: "a integer, b text, c integer", Rows: `[[1,"#DIV/0!",null],[2,"4",2],[3,"6",null]]`,
			Notes: []string{"B2 has the error #DIV/0!", "is not a number", "#N/A read as NULL"}},
		{Name: "errors as NULL", Text: saved("libreoffice-formulas"), Options: options(engine.NullWords("#DIV/0!", "#N/A")),
			Columns: "a integer, b integer, c integer", Rows: `[[1,null,null],[2,4,2],[3,6,null]]`},
		{Name: "formulas without results", Text: saved("openpyxl-formulas"), Err: "a.xlsx: B2 has a formula whose result was not saved"},
		{Name: "formulas with 0 for a result", Text: saved("xlsxwriter-formulas"), Err: "D2 has a formula whose result was not saved"},
		{Name: "a range without the formulas", Text: saved("openpyxl-formulas"), Options: options(engine.Range("A1:A3")), Columns: "a integer", Rows: `[[1],[2]]`},
		{Name: "rich text and formats", Text: saved("xlsxwriter"), Columns: "r text, z integer, m integer, t text",
			Rows: `[["a bold _x0041_ \u0001\r",2134,1,"12"],[null,null,1,null]]`, Notes: []string{"z: read as the numbers", "€ and $", "t: text, as the format"}},
		{Name: "levels of names", Text: saved("pandas-levels"), Columns: "k text, l text, p min integer, p max integer, q min integer, q max integer",
			Rows: `[["a","x",1,2,3,4],["a","y",5,6,7,8]]`, Notes: []string{"merged headings in row 1", "k: a label"}},

		{Name: "what formats hide", Columns: "n float, at timestamp, long interval, units float",
			Text: workbook(t, [][]any{{"n", "at", "long", "units"}, {formatted{2.675, "0"}, day(45322.25), formatted{1.5, "h:mm"}, formatted{1.5, `0.0 "days"`}}}),
			Rows: `[[2.675,"2024-01-31T06:00:00Z","36:00:00",1.5]]`},
		{Name: "a day that never was", Text: workbook(t, [][]any{{"d"}, {day(59)}, {day(60)}, {day(61)}}), Columns: "d text",
			Rows: `[["1900-02-28"],["1900-02-29"],["1900-03-01"]]`, Notes: []string{`"1900-02-29" is not a date`}},
		{Name: "options leave stored values alone", Options: options(engine.DateFormat("%Y-%d-%m"), engine.DecimalMark(",")),
			Text:    workbook(t, [][]any{{"d", "x"}, {day(45293), 1.234}, {day(45294), "1.234"}}),
			Columns: "d date, x float", Rows: `[["2024-01-02",1.234],["2024-01-03",1234]]`, Notes: []string{"no column is in the format", "x: " + typed}},
		{Name: "a comma in other text", Text: workbook(t, [][]any{{"a", "b"}, {1.234, "1,5"}}), Columns: "a float, b float", Rows: `[[1.234,1.5]]`,
			Notes: []string{"b: read with a decimal comma", "b: " + typed}},
		{Name: "an ambiguous number", Text: mixed, Err: `a.xlsx, row 3: "1,234" in column "b" can be read in more than one way`},
		{Name: "a merged number", Text: workbook(t, [][]any{{"item", "fee"}, {"a", 5}, {"b"}}, merging("B2:B3")), Columns: "item text, fee integer",
			Rows: `[["a",5],["b",null]]`, Notes: []string{"so that it counts once"}},
		{Name: "a merged name over text", Text: workbook(t, [][]any{{"id", "name"}, {"a", "Jo", "Li"}, {"b", "Al", "Wu"}}, merging("B1:C1")),
			Columns: "id text, name text, column3 text", Rows: `[["a","Jo","Li"],["b","Al","Wu"]]`},
		{Name: "a merged title", Text: workbook(t, [][]any{{"Sales"}, {"a", "b"}, {1, 2}}, merging("A1:B1")),
			Columns: "a integer, b integer", Rows: `[[1,2]]`, Notes: []string{"skipped 1 row"}},
		{Name: "a header of two rows", Text: workbook(t, [][]any{{"item", "fee"}, {nil, "net"}, {"a", 5}}, merging("A1:A2")),
			Columns: "item text, fee net integer", Rows: `[["a",5]]`, Notes: []string{"merged headings in row 1"}},
		{Name: "totals by formula", Columns: "k text, n integer", Rows: `[["a",1],["b",2]]`, Notes: []string{"left out row 4", "left out row 5"},
			Text: workbook(t, [][]any{{"k", "n"}, {"a", 1}, {"b", 2}, {"Gesamt"}}, func(f *excelize.File) error {
				return cmp.Or(f.SetCellFormula("Sheet1", "B4", "SUM(B$2:B3)"), f.SetCellFormula("Sheet1", "B5", "SUBTOTAL(101,Table1[n])"))
			})},
		{Name: "remarks below totals", Columns: "k text, n integer", Rows: `[["a",1],["b",2]]`,
			Notes: []string{"left out row 4", `left out 2 rows below the totals, starting with "Source: ERP"`},
			Text: workbook(t, [][]any{{"k", "n"}, {"a", 1}, {"b", 2}, {"All"}, {}, {"Source: ERP"}, {nil, "in EUR"}}, func(f *excelize.File) error {
				return f.SetCellFormula("Sheet1", "B4", "SUM(B2:B3)")
			})},
		{Name: "dates for names", Text: workbook(t, [][]any{{"Sales"}, {"land", day(45323), day(45292)}, {"CH", 1.5, 2}, {"DE", 3, 4}}),
			Columns: "land text, 2024-02-01 float, 2024-01-01 integer", Rows: `[["CH",1.5,2],["DE",3,4]]`, Notes: []string{"skipped 1 row", "is read as the header"}},
		{Name: "an ambiguous date below a stored one", Text: workbook(t, [][]any{{"d"}, {day(45293)}, {"03/04/2024"}}), Err: `row 3: "03/04/2024" in column "d"`},
		{Name: "subtotals and running totals", Columns: "shared integer, column2 integer", Rows: `[[1,null],[2,null],[3,null],[4,6]]`,
			Notes: []string{"row 4: read as data"},
			Text: rows(`<row><c t="s"><v>0</v></c></row><row><c><v>1</v></c></row><row><c><v>2</v></c></row><row><c><f>SUM(A2:A3)</f><v>3</v></c></row>
				<row><c><f>2*2</f><v>4</v></c><c><f>SUM(A2:A4)</f><v>6</v></c></row>`)},
		{Name: "away from the corner", Text: workbook(t, [][]any{{}, {nil, "a", nil, "b"}, {nil, 1, nil, 2}}), Columns: "a integer, b integer", Rows: `[[1,2]]`},

		{Name: "two sheets", Text: two, Err: `the sheets "Sheet1", "Bob's" have values; say which`},
		{Name: "a named sheet", Text: two, Options: options(engine.Sheet("bob's")), Columns: "b integer", Rows: `[[2]]`},
		{Name: "a sheet in the path", Files: []string{"a.xlsx", two}, Path: "a.xlsx#Bob's", Columns: "b integer", Rows: `[[2]]`},
		{Name: "a file with such a name", Files: []string{"a.xlsx#b.csv", "n\n1\n"}, Path: "a.xlsx#b.csv", Columns: "n integer", Rows: `[[1]]`},
		{Name: "a missing sheet", Text: two, Options: options(engine.Sheet("c")), Err: `there is no sheet "c"; the workbook has "Sheet1", "Bob's"`},
		{Name: "an empty sheet", Text: workbook(t, nil, secondSheet(true, "b", 2)), Columns: "b integer", Rows: `[[2]]`},
		{Name: "only a hidden sheet", Text: workbook(t, nil, secondSheet(false, "b", 2)), Columns: "b integer", Rows: `[[2]]`, Notes: []string{"which is hidden"}},
		{Name: "no values", Text: workbook(t, nil), Err: `the sheet "Sheet1" has no values`},
		{Name: "a folder", Files: []string{"1.xlsx", workbook(t, [][]any{{"a"}, {1}}), "2.xlsx", workbook(t, [][]any{{"a"}, {1.234}}), "~$1.xlsx", "lock"},
			Columns: "a float", Rows: `[[1],[1.234]]`},
		{Name: "beside other data", Files: []string{"a.csv", "n\n1\n", "b.xlsx", two}, Columns: "n integer", Rows: `[[1]]`, Notes: []string{"not CSV: b.xlsx"}},

		{Name: "terse XML", Columns: "shared float, 東京 integer", Rows: `[[0.1,9007199254740993]]`, Text: withSheet(t, `<x:worksheet xmlns:x="x"><x:sheetData>
			<x:row><x:c t="s"><x:v>0</x:v></x:c><x:c t="inlineStr"><x:is><x:t>東京</x:t><x:rPh><x:t>トウキョウ</x:t></x:rPh></x:is></x:c></x:row>
			<x:row><x:c><x:v>0.10000000000000001</x:v></x:c><x:c><x:v>9007199254740993</x:v></x:c></x:row></x:sheetData></x:worksheet>`, 0)},
		{Name: "a cut sheet", Text: withSheet(t, `<worksheet><sheetData><row><c><v>1</v></c></row>`, 0), Err: "damaged or cut short"},
		{Name: "a missing text", Text: rows(`<row><c t="s"><v>-1</v></c></row>`), Err: `A1 holds "-1"`},
		{Name: "a row past the last", Text: rows(`<row r="9999999999"/>`), Err: "out of place"},
		{Name: "scattered values", Err: "the limit is 100 million",
			Text: rows(fmt.Sprintf(`<row r="1048576">%s</row>`, strings.Repeat("<c><v>1</v></c>", 100)))},
		{Name: "too large", Text: withSheet(t, "", 1<<30), Err: "expands to more than the limit of 1024 MB"},
		{Name: "a cut file", Text: two[:len(two)/2], Err: "damaged or cut short"},
		{Name: "old or encrypted", Files: []string{"a.xls", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"}, Err: "has a password, or is in the old .xls format"},
		{Name: "text", Text: "a,b\n1,2\n", Err: `engine.Format("csv")`},
		{Name: "an option for CSV", Text: two, Options: options(engine.Separator(";")), Err: "engine.Separator does not apply to Excel"},
		{Name: "a bad range", Text: two, Options: options(engine.Range("C3:A1")), Err: "top left and bottom right"},
	} {
		t.Run(c.Name, func(t *testing.T) {
			if c.Files == nil {
				c.Files, c.Path = []string{"a.xlsx", c.Text}, "a.xlsx"
			}
			c.check(t, db.Read(filepath.Join(folderOf(t, c.Files...), c.Path), c.Options...))
		})
	}

	t.Run("in SQL", func(t *testing.T) {
		dir := folderOf(t, "a.xlsx", two, "b.xlsx", workbook(t, [][]any{{"x", "y"}, {2, 1.5}}))
		query := fmt.Sprintf(`SELECT b, y FROM read_xlsx('%s/a.xlsx', sheet = 'Bob''s', range = 'A:A', header = true) JOIN '%[1]s/b.xlsx' ON b = x`, dir)
		readCase{Columns: "b integer, y float", Rows: `[[2,1.5]]`}.check(t, db.SQL(query, nil))

		dir = folderOf(t, "a.xlsx", mixed)
		readCase{Err: "read_xlsx(…, decimal_separator = ',')"}.check(t, db.SQL(fmt.Sprintf(`FROM '%s/a.xlsx'`, dir), nil))
		readCase{Columns: "b float", Rows: `[[1.234],[1.234]]`, Notes: []string{"read_xlsx's types"}}.check(t, db.SQL(fmt.Sprintf(`SELECT b FROM read_xlsx('%s/a.xlsx', decimal_separator = ',')`, dir), nil))
	})
}
