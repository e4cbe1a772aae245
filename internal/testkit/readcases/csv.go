package readcases

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// CSVLayouts has files that differ in where their table is, and in how its cells are marked.
func CSVLayouts() []Case {
	const ab, rows = "a text, b integer", `[["x",1],["y",2]]`
	const wide, wideRows = "a\tb\r\né簿😀\uFFFD\t1\r\n", `[["é簿😀\uFFFD",1]]`
	utf16, western := inUTF16("\uFEFF"+wide, binary.LittleEndian), options(engine.Encoding("windows-1252"))
	huge := strings.Repeat("z", 3<<20)
	return inFile("t.csv", []Case{
		{Name: "byte order mark", Text: "\uFEFF\"a\",b\r\nx,1\r\ny,2", Columns: ab, Rows: rows},
		{Name: "carriage returns", Text: "a,b\rx,1\ry,2\r", Columns: ab, Rows: rows},
		{Name: "empty lines", Text: "\n\na,b\n\nx,1\n\ny,2\n\n", Columns: ab, Rows: rows},
		{Name: "quotes on all but the header", Text: "a,b\n\"1.5\",\"1\"\n", Columns: "a float, b integer", Rows: "[[1.5,1]]"},
		{Name: "quotes on times only", Text: "a,b\n\"2024-01-31 10:00:00\",1\n", Columns: "a timestamp, b integer", Rows: `[["2024-01-31T10:00:00Z",1]]`},
		{Name: "commas in numbers that Write marked as text", Text: "a,b,c\n\"1,200.50\",\"7\",1\n", Columns: "a text, b text, c integer",
			Rows: `[["1,200.50","7",1]]`, Notes: []string{"a, b: text, since"}},
		{Name: "bars", Text: "a|b\nx|1\ny|2\n", Columns: ab, Rows: rows},
		{Name: "separator given", Text: "a§b\nx§1\ny§2\n", Options: options(engine.Separator("§")), Columns: ab, Rows: rows},
		{Name: "Excel's sep line", Text: "sep=;\na;b\nx;1\ny;2\n", Columns: ab, Rows: rows},
		{Name: "separator after the data only", Text: "a,b\nx,1,\ny,2,\n", Columns: ab, Rows: rows},
		{Name: "separator after the header only", Text: "a,b,\nx,1\ny,2\n", Columns: ab, Rows: rows},
		{Name: "blank rows of any length", Text: "a,b\nx,1\n \n,,,,\ny,2\n", Columns: ab, Rows: rows, Notes: []string{"2 rows with no values"}},
		{Name: "bare title", Text: "Report\na,b\nx,1\ny,2\n", Columns: ab, Rows: rows, Notes: []string{`1 row above the table, starting with "Report"`}},
		{Name: "title on two lines", Text: "\"Big\nreport\"\n\na,b\nx,1\ny,2\n", Columns: ab, Rows: rows, Notes: []string{"skipped 2 rows"}},
		{Name: "title with commas", Text: "Sales, by item, 2024\n\na;b\nx;1\ny;2\n", Columns: ab, Rows: rows, Notes: []string{"skipped 2 rows"}},
		{Name: "remarks", Text: "# one\n# two, three, four\na,b\nx,1\ny,2\n", Columns: ab, Rows: rows, Notes: []string{"skipped 2 rows"}},
		{Name: "rows to skip given", Text: "p,q\n\na,b\nx,1\ny,2\n", Options: options(engine.SkipRows(2)), Columns: ab, Rows: rows},
		{Name: "repeated header", Text: "a,b\nx,1\na,b\ny,2\n", Columns: ab, Rows: rows, Notes: []string{"1 repeat of the header"}},
		{Name: "totals", Text: "a,b\nx,1\ny,2\nTotal,3\n", Columns: ab, Rows: rows, Notes: []string{`left out the last row, "Total"`}},
		{Name: "totals kept", Text: "a,b\nx,1\nTotal,1\n", Options: options(engine.SkipRows(0)), Columns: ab, Rows: `[["x",1],["Total",1]]`},
		{Name: "a company named Total", Text: "a,b\nShell,1\nTotal,5\n", Columns: ab, Rows: `[["Shell",1],["Total",5]]`, Notes: []string{"is read as data"}},
		{Name: "footer", Text: "a,b\nx,1\ny,2\n\nClosing balance", Columns: ab, Rows: rows, Notes: []string{`1 row below the table, starting with "Closing balance"`}},
		{Name: "footer of rows of any width", Text: "a,b\nx,1\ny,2\nTotal,3\n,\nOpening balance,\n\nClosing balance, as of May,3\nTotal fees\n", Columns: ab, Rows: rows,
			Notes: []string{"3 rows below the table", "1 row with no values", `left out the last row, "Total"`}},
		{Name: "footer under numbers", Text: "n,a,b\n1,x,1\nSaldo,1\n", Columns: "n integer, " + ab, Rows: `[[1,"x",1]]`, Notes: []string{`starting with "Saldo"`}},
		{Name: "footer with its label last", Text: "a,b,n\nx,1,1\n\n,7,Closing balance\n", Columns: ab + ", n integer", Rows: `[["x",1,1]]`, Notes: []string{"1 row below"}},
		{Name: "footer given", Text: "a,b\nx,1\ny,2\nSaldo: 3\nz,9\n", Options: options(engine.Footer("Saldo")), Columns: ab, Rows: rows, Notes: []string{"2 rows below"}},
		{Name: "footer within quotes", Text: "a,b\n1,\"x\nTotal\ny\"\n", Columns: "a integer, b text", Rows: `[[1,"x\nTotal\ny"]]`},
		{Name: "no footer in a last row with a NULL", Text: "a,b\nx,1\nBalance,\n", Columns: ab, Rows: `[["x",1],["Balance",null]]`},
		{Name: "no footer below a row of NULLs", Text: "a,b\nx,1\n\"\",\nBalance,\n", Columns: ab, Rows: `[["x",1],[null,null],["Balance",null]]`},
		{Name: "no footer in a firm's figures", Text: "a,b,c\nx,1,p\n\nNew Balance,2,\n", Columns: ab + ", c text", Rows: `[["x",1,"p"],["New Balance",2,null]]`},
		{Name: "no footer in figures under another word", Text: "a,b,c\n2024,1,p\n\nForecast,2,\n", Columns: ab + ", c text",
			Rows: `[["2024",1,"p"],["Forecast",2,null]]`, Notes: []string{`"Forecast" is not a number`}},
		{Name: "no footer in short rows of figures", Text: "a,b,c\n1,1,p\n2,1,p\nA3,2\n", Err: "t.csv, line 4: "},
		{Name: "footer with its figure in place", Text: "a,c,b\nx,p,1\n\nClosing balance,,5\n", Columns: "a text, c text, b integer",
			Rows: `[["x","p",1]]`, Notes: []string{"1 row below"}},
		{Name: "footer unsaid", Text: "a,b\nx,1\nLeft: 3\n", Err: "line 3: \"Left: 3\" has 1 field where the table has 2; the row may be cut short, or be no part of the table; engine.Footer"},
		{Name: "footer cut off", Text: "a,b\nx,1\n", Options: options(engine.Footer("Saldo")), Err: "the file may be cut short"},
		{Name: "footer that is also data", Text: "a,b\nx,1\nSaldo\nx,1\n", Options: options(engine.Footer("Saldo")), Err: "is also in the table"},
		{Name: "footer hides no short row", Text: "a,b\nx,1\ny\n\nClosing balance\n", Err: "t.csv, line 3: "},
		{Name: "footer or a cut", Text: "a,b\nx,1\nBalance", Err: "t.csv, line 3: "},
		{Name: "units", Text: "a,b\n,kg\nx,1\ny,2\n", Columns: ab, Rows: rows, Notes: []string{`units such as "kg"`}},
		{Name: "details above years", Text: "Source,Bank,\n\nUpdated,2024-06-28,\n\nLand,Code,2019,2020,\nAruba,ABW,1,2,\nChad,TCD,3,4,\n",
			Columns: "Land text, Code text, 2019 integer, 2020 integer", Rows: `[["Aruba","ABW",1,2],["Chad","TCD",3,4]]`,
			Notes: []string{"skipped 4 rows", "has numbers, but is read as the header"}},
		{Name: "header that starts with #", Text: "#,b\nx,1\ny,2\n", Columns: "# text, b integer", Rows: rows},
		{Name: "data that starts with #", Text: "a,b\n#x,1\ny,2\n", Columns: ab, Rows: `[["#x",1],["y",2]]`},
		{Name: "no header", Text: "x,1\ny,2\n", Columns: "column1 text, column2 integer", Rows: rows, Notes: []string{"engine.Header(true)"}},
		{Name: "no header over booleans", Text: "x,true\ny,\nz,FALSE\n", Columns: "column1 text, column2 boolean",
			Rows: `[["x",true],["y",null],["z",false]]`, Notes: []string{"engine.Header(true)"}},
		{Name: "no header over a log", Text: "2024-01-31 10:00:00 UTC,up\n2024-01-31 11:00:00 UTC,down\n", Columns: "column1 timestamp, column2 text",
			Rows: `[["2024-01-31T10:00:00Z","up"],["2024-01-31T11:00:00Z","down"]]`, Notes: []string{"engine.Header(true)"}},
		{Name: "no header over named months", Text: "x,31 Jan 2024\ny,1 Feb 2024\n", Columns: "column1 text, column2 date",
			Rows: `[["x","2024-01-31"],["y","2024-02-01"]]`, Notes: []string{"engine.Header(true)", "%d %b %Y"}},
		{Name: "a date and a boolean as names", Text: "31 Jan 2024,True\nx,y\n", Columns: "31 Jan 2024 text, True text", Rows: `[["x","y"]]`},
		{Name: "no header given", Text: "x\ny\n", Options: options(engine.Header(false)), Columns: "column1 text", Rows: `[["x"],["y"]]`},
		{Name: "header given", Text: "a,7\nx,1\ny,2\n", Options: options(engine.Header(true)), Columns: "a text, 7 integer", Rows: rows},
		{Name: "header only", Text: "a,b\n", Columns: "a null, b null", Rows: `[]`},
		{Name: "unnamed index", Text: ",a\np,x\n", Columns: "column1 text, a text", Rows: `[["p","x"]]`},
		{Name: "names that clash", Text: "a,A,a_2,\"it's \"\"q\"\"\"\n1,2,3,4\n", Columns: `a integer, A_3 integer, a_2 integer, it's "q" integer`,
			Rows: `[[1,2,3,4]]`, Notes: []string{`named "A" is read as "A_3"`}},
		{Name: "names like the reader's", Text: "c1,c0,cells\n1,2,x\n,,\n", Columns: "c1 integer, c0 integer, cells text", Rows: `[[1,2,"x"]]`, Notes: []string{"1 row"}},
		{Name: "one column with semicolons", Text: "a\nx; y\nz; w\n", Columns: "a text", Rows: `[["x; y"],["z; w"]]`},
		{Name: "semicolons and commas tie", Text: "a;b, EUR\nx;0,5\n", Columns: "a text, b, EUR float", Rows: `[["x",0.5]]`, Notes: []string{"decimal comma"}},
		{Name: "a space after a comma in a name", Text: "a,\"b, c\"\nx,y \n", Columns: "a text, b, c text", Rows: `[["x","y "]]`, Notes: []string{"which are kept"}},
		{Name: "inches", Text: "a,b\n12\" pipe,1\n", Columns: ab, Rows: `[["12\" pipe",1]]`},
		{Name: "backslash escapes", Text: "a,b\n\"say \\\"hi\\\", ok\",1\n", Columns: ab, Rows: `[["say \"hi\", ok",1]]`},
		{Name: "backslashes as text", Text: "a,b\n\"C:\\dir\\\",1\n", Columns: ab, Rows: `[["C:\\dir\\",1]]`},
		{Name: "tabs without quoting", Text: "a\tb\n\"Weird\" Al\t1\ny\t2\n", Columns: ab, Rows: `[["\"Weird\" Al",1],["y",2]]`, Notes: []string{"quotes are read as ordinary text"}},
		{Name: "empty text and NULL", Text: "a,b\n\"\",\"\"\n,2\nx,3\n\"\",4\n", Columns: ab, Rows: `[[null,2],["x",3],["",4]]`, Notes: []string{"1 row"}},
		{Name: "marks of Write", Text: "\"'=a\",b,c\n\"'-x\",\"1.10\",1\n\"\",,\n\"'\",,\n\"''@\",\"2\",2\n", Columns: "=a text, b text, c integer",
			Rows: `[["-x","1.10",1],[null,null,null],["",null,null],["'@","2",2]]`, Notes: []string{"=a: read without the apostrophe", "b: text, since its values have quotes"}},
		{Name: "apostrophes kept", Text: "\"'=a\",b\n\"'-x\",1\n", Options: options(engine.KeepApostrophes()), Columns: "'=a text, b integer", Rows: `[["'-x",1]]`},
		{Name: "apostrophes of others", Text: "a,b\n'-x,1\n\"'=y\",2\n", Columns: ab, Rows: `[["'-x",1],["'=y",2]]`},
		{Name: "apostrophes of others far down", Text: "a,b\n" + huge[:1<<20] + ",1\n'-x,2\n", Columns: ab, Rows: `[["` + huge[:1<<20] + `",1],["'-x",2]]`},
		{Name: "quotes of others", Text: "a,b\n\"'-x\",\"1\"\n\"y\",\"2\"\n", Columns: ab, Rows: `[["'-x",1],["y",2]]`},
		{Name: "everything quoted", Text: "\"a\",\"b\"\n\"\",\"1\"\n\"x\",\"\"\n", Columns: ab, Rows: `[[null,1],["x",null]]`},
		{Name: "wrapped name", Text: "\"a\nq\",b\r\nx ,1\r\n", Columns: "a\nq text, b integer", Rows: `[["x ",1]]`, Notes: []string{"which are kept"}},
		{Name: "wrapped name after a mark", Text: "\uFEFF\"a\nq\",b\r\nx,1\r\ny,2\r\n", Columns: "a\nq text, b integer", Rows: rows},
		{Name: "wrapped name and carriage returns", Text: "\"a\nq\",b\rx,1\ry,2\r", Columns: "a\nq text, b integer", Rows: rows},
		{Name: "title with other line ends", Text: "Report\n\r\na,b\r\nx,1\r\ny,2\r\n", Columns: ab, Rows: rows, Notes: []string{"skipped 2 rows"}},
		{Name: "joined files with marks", Text: "\uFEFF\"a\",b\nx,1\n\uFEFF\"a\",b\ny,2\n", Columns: ab, Rows: rows, Notes: []string{"1 repeat of the header"}},
		{Name: "long row", Text: "a,b\nx,1\n" + huge + ",2\n", Columns: ab, Rows: `[["x",1],["` + huge + `",2]]`},
		{Name: "UTF-16", Text: utf16, Columns: ab, Rows: wideRows},
		{Name: "big-endian UTF-16", Text: inUTF16("\uFEFF"+wide, binary.BigEndian), Options: options(engine.Encoding("UTF-16")), Columns: ab, Rows: wideRows},
		{Name: "UTF-16 without a mark", Text: utf16[2:], Options: options(engine.Encoding("utf-16")), Columns: ab, Rows: wideRows},
		{Name: "big-endian UTF-16 without a mark", Text: inUTF16(wide, binary.BigEndian), Options: options(engine.Encoding("utf-16be")), Columns: ab, Rows: wideRows},
		{Name: "long gzipped UTF-16 with totals", Text: Gzipped(inUTF16("\uFEFFa,b\nx,1\n"+strings.Repeat("\n", 40_000)+"y,2\nTotal,3\n", binary.BigEndian)),
			Columns: ab, Rows: rows, Notes: []string{`left out the last row, "Total"`}},
		{Name: "Windows-1252", Text: "a\x80,b\n\x93\xe9\x94,1\n", Options: western, Columns: "a€ text, b integer", Rows: `[["“é”",1]]`},
		{Name: "a mark overrules the encoding", Text: "\uFEFFa,b\né,1\n", Options: western, Columns: ab, Rows: `[["é",1]]`},
		{Name: "quotes in a name after a mark", Text: "\uFEFF\"a, \"\"q\"\",\",b\nx,1\ny,2\n", Columns: `a, "q", text, b integer`, Rows: rows},

		{Name: "UTF-16 unsaid", Text: utf16[2:], Err: `engine.Encoding("utf-16")`},
		{Name: "UTF-16 said in error", Text: "a,b\nx,1\n", Options: options(engine.Encoding("utf-16")), Err: "line 1: the text is not UTF-16"},
		{Name: "half an emoji in UTF-16", Text: utf16 + "\x00\xde\t\x002\x00", Err: "line 3: the text is not UTF-16"},
		{Name: "UTF-16 cut in a character", Text: utf16 + "y\x00\t\x002", Err: "line 3: the text is not UTF-16"},
		{Name: "stray carriage return", Text: "a,b\r\nx,1\ry,2\r\n", Err: "line 2: the line ends in a bare carriage return"},
		{Name: "header not UTF-8", Text: "caf\xe9,b\nx,1\n", Err: "t.csv, line 1: the text is not UTF-8"},
		{Name: "beyond Windows-1252", Text: "a,b\nx,1\n\x81,2\n", Options: western, Err: "line 3: the text is not WINDOWS-1252"},
		{Name: "empty", Text: " \n", Err: "t.csv: the file is empty"},
		{Name: "JSON", Text: `{"a":1,"b":2}`, Err: `engine.Format("json")`},
		{Name: "cut in a row", Text: "a,b,c\n\"x\ny\",1,2\n\nz,3", Err: `t.csv, line 5: "z,3" has 2 fields where the table has 3`},
		{Name: "cut in quotes", Text: "a,b\n1,x\n2,\"y\nz", Err: "t.csv, line 3: a quoted value is not closed"},
		{Name: "cut in quotes between tabs", Text: "a\tb\n1\tx\n2\t\"y", Err: "t.csv, line 3: a quoted value is not closed"},
		{Name: "cut in quotes after inches", Text: "a,b\nx,1\n12\" pipe,\"2\ny,3\n", Err: "t.csv, line 3: a quoted value is not closed"},
		{Name: "cut in quotes after a space", Text: "a\tb\nx\t1\n\"\"\t \"\n", Err: "t.csv, line 3: a quoted value is not closed"},
		{Name: "two quoted parts", Text: "a,b\nx,1\n\"x\" \"y\",2\n", Err: "t.csv, line 3: a quoted value is not closed, or has text after its closing quote"},
		{Name: "two quoted parts far apart", Text: "a,b\r\nx,1\ny,\"x\"   \"y\"\r\n", Err: "t.csv, line 3: a quoted value"},
		{Name: "two quoted parts between tabs", Text: "a\tb\n\"x\" \"y\"\t1\ny\t2\n", Columns: ab, Rows: `[["\"x\" \"y\"",1],["y",2]]`, Notes: []string{"ordinary text"}},
		{Name: "two quoted parts within quotes", Text: "a,b\n\"\"\"x\"\" \"\"y\"\"\",1\n", Columns: ab, Rows: `[["\"x\" \"y\"",1]]`},
		{Name: "open quote in the header", Text: "a,\"b\nx,1\n", Err: "t.csv, line 1: a quoted value is not closed"},
		{Name: "space after a quoted name", Text: "a,\"b\" \nx,1\n", Err: "t.csv, line 1: a quoted value is not closed, or has text after"},
		{Name: "bad quotes in a remark", Text: "#\n# one, \"two\" three\na,b\n\"x\",1\n\"y\",2\n", Err: "t.csv, line 2: a quoted value is not closed"},
		{Name: "bad quotes in a row to skip", Text: "\"Big\" report\na,b\nx,1\n", Options: options(engine.SkipRows(1)), Err: "t.csv, line 1: a quoted value"},
		{Name: "wrapped name over tabs without quoting", Text: "\"a\nq\"\tb\n\"Weird\" Al\t1\ny\t2\n", Err: "t.csv, line 3: a quoted value"},
		{Name: "title with other line ends hides no spare field", Text: "Report\na,b\r\nx,1\r\ny,2,3\r\nz,4\r\n", Err: "t.csv, line 4: "},
		{Name: "wrapped name after a tab and a space", Text: "a\t \"b\nq\"\nx\t1\n", Err: "t.csv, line 1: a quoted value"},
		{Name: "comma without quotes", Text: "a,b\nx,1\nSmith, J,2\n", Err: "t.csv, line 3: "},
		{Name: "shifted into an empty cell", Text: "a,b,c\n1,x,y\n2,Smith, J,\n", Err: "line 3: \"2,Smith,J,\" has 4 fields"},
		{Name: "blank line hides no cut", Text: "a,b\nx,1\n  \ny\n", Err: "t.csv, line 4: "},
		{Name: "mixed line ends hide no spare field", Text: "a,b\r\nx,1\ny,2,3\r\n", Err: "t.csv, line 3: "},
		{Name: "mixed line ends hide no open quote", Text: "a,b\r\n1,x\n2,\"y\r\n3,z\n", Err: "t.csv, line 3: "},
		{Name: "header one short", Text: "a,b\nr1,x,1\nr2,y,2\n", Err: "t.csv, line 2: "},
	})
}

// CSVValues has files that differ in how their values are spelt.
func CSVValues() []Case {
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
	var cases []Case
	add := func(text, typ, values string, opts []engine.ReadOption, notes ...string) {
		var rows []string
		for v := range strings.SplitSeq(values, "|") {
			rows = append(rows, `["k",`+v+`]`)
		}
		cases = append(cases, Case{
			Name: fmt.Sprint(len(cases), " ", typ), Text: text, Options: opts,
			Columns: "k text, v " + typ, Rows: "[" + strings.Join(rows, ",") + "]", Notes: notes,
		})
	}
	refuse := func(text, err string, opts ...engine.ReadOption) {
		cases = append(cases, Case{Name: fmt.Sprint(len(cases), " refused"), Text: text, Options: opts, Err: err})
	}
	as := func(typ string) []engine.ReadOption { return options(engine.ColumnType("V", typ)) }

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
	add(column(",", "5.", "3."), "text", `"5."|"3."`, nil, `"3." is not a number`)
	add(column(",", " 1", "2\u00A0", " "), "integer", "1|2|null", nil)
	add(column(",", "x ", "y"), "text", `"x "|"y"`, nil, "spaces, which are kept")
	add(column(",", "TRUE", "false"), "boolean", "true|false", nil)
	add(column(",", "T", "F"), "text", `"T"|"F"`, nil)

	add(column(",", "1.234", "2"), "float", "1.234|2", nil)
	add(column("\t", "1.234", "2"), "float", "1.234|2", nil, "could group thousands")
	add(column(",", "1,234", "1,234,567", "12,34,567"), "integer", "1234|1234567|1234567", nil, "thousands")
	add(column(";", "1.234,5", "1.234", "-0,5"), "float", "1234.5|1234|-0.5", nil, "thousands", "decimal comma")
	add(column(";", "1\u00A0234,5", "7"), "float", "1234.5|7", nil, "thousands", "decimal comma")
	add(column(",", "1,234,567,890,123,456.78", "1,234,567"), "decimal(38,2)", "1234567890123456.78|1234567.00", nil, "thousands")
	add(column(";", "9.007.199.254.740.993", "1.234,5"), "decimal(38,1)", "9007199254740993.0|1234.5", nil, "thousands", "decimal comma")
	add(column(",", "1,234.50000000000000000"), "float", "1234.5", nil, "thousands")
	add(column(",", "1,234,567,890,123,456.78", "1e-7"), "float", "1234567890123456.8|1e-7", nil, "thousands", "which round")
	add(column(";", "1.234"), "integer", "1234", options(engine.DecimalMark(",")))
	add(column(",", "1,234"), "float", "1.234", options(engine.DecimalMark(",")))
	add(column(";", "1.5", "2,5"), "text", `"1.5"|"2,5"`, nil, `"2,5" is not a number`)
	refuse(column(";", "7", "1.234"), `line 3: "1.234" in column "v" can be read in more than one way`)
	refuse(column(",", "1,234"), "engine.DecimalMark")
	refuse(column(",", "1,2"), "engine.DecimalMark")

	const cents, inDollars = "decimal(38,2)", "v: read as amounts in $"
	add(column(",", "$5", "-$6.50", "$-0.10", "$.25", "$1.00-", "+$2", "0"), cents, "5.00|-6.50|-0.10|0.25|-1.00|2.00|0.00", nil, inDollars)
	add(column(",", " $1,020.00 ", " $(3.00)", "($ 4.00)", " $-   ", "$1,000", "N/A", ""), cents, "1020.00|-3.00|-4.00|0.00|1000.00|null|null", nil,
		inDollars, "thousands", "N/A read as NULL")
	add(column(",", "£1,020", "£5"), "decimal(38,0)", "1020|5", nil, "amounts in £", "thousands")
	add(column(",", "$90071992547409930.01"), cents, "90071992547409930.01", nil, inDollars)
	add(column(",", "3,00\u00A0€", "−1\u202F020,50\u00A0€", "- €", "(2,00) €"), cents, "3.00|-1020.50|0.00|-2.00", nil, "in €", "thousands", "decimal comma")
	add(column(";", "R$ 1.234,56", "-R$ 0,99"), cents, "1234.56|-0.99", nil, "in R$", "thousands", "decimal comma")
	add(column(";", "CHF 1'020.50", "CHF-3.00"), cents, "1020.50|-3.00", nil, "in CHF", "thousands")
	add(column(",", "Rs.500", "Rs.1,00,000.50"), cents, "500.00|100000.50", nil, "in Rs.", "thousands")
	add(column(",", "100 USD", "-5 USD"), "decimal(38,0)", "100|-5", nil, "in USD")
	add(column(",", "(1,020.00)", "3.00", "1.80-", " - "), cents, "-1020.00|3.00|-1.80|0.00", nil, "read as accounts", "thousands")
	add(column(",", "$5", "6.5"), "decimal(9,2)", "5.00|6.50", as("decimal(9,2)"), inDollars)
	add(column(",", "$5"), "text", `"$5"`, as("text"))
	add(column(",", "$5", "€6"), "text", `"$5"|"€6"`, nil, `"$5" and "€6" are in different currencies`)
	add(column(",", "$5", "CA$6"), "text", `"$5"|"CA$6"`, nil, "different currencies")
	add(column(",", "5.00 EUR", "6.00 USD"), "text", `"5.00 EUR"|"6.00 USD"`, nil, "different currencies")
	add(column(",", "CAD 5.00", "USD 6.00"), "text", `"CAD 5.00"|"USD 6.00"`, nil, "different currencies")
	add(column(",", "$5", "6"), "text", `"$5"|"6"`, nil, `"6" has none`)
	add(column(",", "$5", "-$-6"), "text", `"$5"|"-$-6"`, nil, `is not a`)
	add(column(",", "$5", "$1.2.3"), "text", `"$5"|"$1.2.3"`, nil, `"$1.2.3" is not an amount`)
	add(column(",", "$1.50", "$2,50"), "text", `"$1.50"|"$2,50"`, nil, `"$2,50" is not a number`)
	add(column(",", "TOP 10", "TOP 20"), "text", `"TOP 10"|"TOP 20"`, nil)
	add(column(";", "(10,20)", "(30,40)"), "text", `"(10,20)"|"(30,40)"`, nil, "is not a number")
	add(column(",", "1", "(2)"), "text", `"1"|"(2)"`, nil, "is not a number")
	add(column(",", "1.50", "-"), "text", `"1.50"|"-"`, nil, "is not a number")
	add(column(",", "5 €", "1.020 €"), "text", `"5 €"|"1.020 €"`, nil, `"1.020 €" can be read in more than one way`)
	add(column(",", "EUR-2024", "EUR-2025"), "text", `"EUR-2024"|"EUR-2025"`, nil)
	add(column(",", "2024-USD", "2025-USD"), "text", `"2024-USD"|"2025-USD"`, nil)
	add(column(",", "USD100", "USD200"), "text", `"USD100"|"USD200"`, nil)
	add(column(",", "TOP 1.1", "TOP 1.10"), "text", `"TOP 1.1"|"TOP 1.10"`, nil)
	refuse(column(",", "5 €", "1.020 €"), `line 3: "1.020 €" in column "v" can be read in more than one way`, as("float")...)
	refuse(column(",", "$5", "€6"), `line 3: "€6" in column "v" is in another currency than "$5"`, as("float")...)
	refuse(column(",", "$5", "$0.125"), `line 3: "$0.125" in column "v" does not fit`, as("decimal(9,2)")...)

	add(column(",", "NA", "1", `\N`), "integer", "null|1|null", nil, `NA and \N read as NULL`)
	add(column(",", "NA", "US"), "text", `"NA"|"US"`, nil, `engine.NullWords("NA")`)
	add(column(",", "NA", "US", "?"), "text", `"NA"|"US"|null`, options(engine.NullWords("?")))
	add(column(",", "-999", "1"), "integer", "null|1", options(engine.NullWords("-999")))
	add(column(",", "NA", "1"), "text", `"NA"|"1"`, options(engine.NullWords()), `"NA" is not a number`)

	add(column(",", "2024-01-31", "2024-02-01 10:30"), "timestamp", `"2024-01-31"|"2024-02-01T10:30:00Z"`, nil)
	add(column(",", "2024-01-31T10:00:00+02:00", "2024-01-31T23:30:00.5-0100", "2024-01-31T10:00:00Z"), "timestamp",
		`"2024-01-31T08:00:00Z"|"2024-02-01T00:30:00.5Z"|"2024-01-31T10:00:00Z"`, nil)
	add(column(",", "2024-01-31 10:00:00+02", "2024-01-31 10:00:00"), "timestamp", `"2024-01-31T08:00:00Z"|"2024-01-31T10:00:00Z"`, nil, "only some")
	add(column(",", "2024-01-31 10:00:00.123456789"), "timestamp", `"2024-01-31T10:00:00.123456Z"`, nil, "microsecond")
	add(column(",", "2024-01-31 24:00", "2024-01-31 24:00:00+02"), "timestamp", `"2024-02-01"|"2024-01-31T22:00:00Z"`, nil, "only some")
	add(column(",", "2024-01-31T10:00Z"), "text", `"2024-01-31T10:00Z"`, nil, "not a date in a known format")
	add(column(",", "01/02/2024", "31/01/2024"), "date", `"2024-02-01"|"2024-01-31"`, nil, "day first")
	add(column(",", "1/2/2024", "1/31/2024 3:04 PM"), "timestamp", `"2024-01-02"|"2024-01-31T15:04:00Z"`, nil, "month first")
	add(column(",", "01.02.2024"), "date", `"2024-02-01"`, nil, "day first")
	add(column(",", "1 Feb 2024"), "date", `"2024-02-01"`, nil, "%d %b %Y")
	add(column(",", "May 1, 2024"), "date", `"2024-05-01"`, nil, "%b %d, %Y")
	add(column(",", "31/01/2024", "01/31/2024"), "text", `"31/01/2024"|"01/31/2024"`, nil, "not a date in a known format")
	add(column(",", "2024-02-30", "2024-01-01"), "text", `"2024-02-30"|"2024-01-01"`, nil, `"2024-02-30" is not a date`)
	add(column(",", "01/02/24"), "text", `"01/02/24"`, nil, "engine.DateFormat")
	add(column(",", "01/02/24"), "date", `"2024-02-01"`, options(engine.DateFormat("%d/%m/%y")))
	add(column(",", "20240131"), "date", `"2024-01-31"`, options(engine.DateFormat("%Y%m%d")))
	add(column(",", "01/02/2024 10:00"), "timestamp", `"2024-02-01T10:00:00Z"`, options(engine.DateFormat("%d/%m/%Y")))
	add(column(",", "x"), "text", `"x"`, options(engine.DateFormat("%Y%m%d")), "no column is in the format")
	refuse(column(",", "01/02/24"), `"01/02/24" in column "v" is not a date in the format`, engine.DateFormat("%d/%m/%Y"))
	for _, format := range []string{"%d/%M/%Y %H:%M", "%d/%m/%Y %H:%m", "%d/%M/%Y", "%Y-%M"} {
		refuse(column(",", "31/01/2024 10:05"), "%m is the month and %M the minute", engine.DateFormat(format))
	}
	refuse(column(",", "150124", "10124"), `line 3: "10124"`, engine.DateFormat("%d%m%y"), engine.ColumnType("v", "date"))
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

	return inFile("t.csv", append(cases,
		Case{Name: "one column settles the mark of another", Text: "a;b\n1.234;0,5\n", Columns: "a integer, b float",
			Rows: "[[1234,0.5]]", Notes: []string{"a: \".\" read as a thousands", "b: read with a decimal comma"}},
		Case{Name: "lists beside decimal points", Text: "a,b\n\"1,2\",0.5\n", Columns: "a text, b float",
			Rows: `[["1,2",0.5]]`, Notes: []string{"a: text"}},
		Case{Name: "one column settles the order of another", Text: "a,b\n01/02/2024,01/31/2024\n", Columns: "a date, b date",
			Rows: `[["2024-01-02","2024-01-31"]]`, Notes: []string{"a, b: dates read with the month first"}},
		Case{Name: "a first row whose number is missing", Text: "Ann,NA\nBob,3\n", Columns: "Ann text, NA integer",
			Rows: `[["Bob",3]]`, Notes: []string{"no name over a column of values"}},
		Case{Name: "a currency for each column, and totals", Text: "a,b,c\nx,($3.00),1.00 €\ny,$1.00,\nTotal,($2.00),\n",
			Columns: "a text, b decimal(38,2), c decimal(38,2)", Rows: `[["x",-3.00,1.00],["y",1.00,null]]`,
			Notes: []string{"left out the last row", "b: read as amounts in $", "c: read as amounts in €"}},
		Case{Name: "no header over amounts", Text: "x;3,00 €\ny;-1,80 €\n", Columns: "column1 text, column2 decimal(38,2)",
			Rows: `[["x",3.00],["y",-1.80]]`, Notes: []string{"engine.Header(true)", "in €", "decimal comma"}},
		Case{Name: "serial dates", Text: "Day\n45306\n", Columns: "Day integer", Rows: "[[45306]]", Notes: []string{"spreadsheet's dates"}},
	))
}
