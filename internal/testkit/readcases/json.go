package readcases

import (
	"encoding/binary"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// JSON has files of every framing, and records of many shapes.
func JSON() []Case {
	lines := func(records ...string) string { return strings.Join(records, "\n") + "\n" }
	const paged = `[{"page": 1, "pages": 1},
 [{"Date": "2024-05-01", "Payee": "Rent", "Amount": -1020.0}, {"Date": "2024-05-03", "Payee": "Coffee", "Amount": -1.8}]]`
	const a, rows = "a integer", "[[1],[2]]"
	return inFile("t.json", []Case{
		{Name: "lines", Text: "{\"a\":1}\r\n  \r\n{\"a\":2}", Columns: a, Rows: rows},
		{Name: "lines that start with NaN", Text: lines(`{"a":["x",NaN]}`, `null`, `{"a":[]}`), Columns: "a list<text>",
			Rows: `[[["x","NaN"]],[null],[[]]]`, Notes: []string{"several kinds"}},
		{Name: "array", Text: "[\n {\"a\": 1},\n {\"a\": 2}\n]\n", Columns: a, Rows: rows},
		{Name: "indented records", Text: "{\n\"a\": 1\n}\n{\n\"a\": 2\n}", Columns: a, Rows: rows},
		{Name: "UTF-16", Text: inUTF16("\uFEFF"+`[{"a":1},{"a":2}]`, binary.LittleEndian), Columns: a, Rows: rows},
		{Name: "byte order mark", Text: "\uFEFF" + lines(`{"a":1}`, `{"a":2}`), Columns: a, Rows: rows},
		{Name: "numbers as records", Text: "[1, 2]", Columns: "value integer", Rows: rows, Notes: []string{"not objects"}},
		{Name: "lists as records", Text: lines("[1]", "[]"), Columns: "value list<integer>", Rows: "[[[1]],[[]]]", Notes: []string{"not objects"}},
		{Name: "never a value", Text: lines(`{"n":null,"l":[],"s":{"l":[null]}}`), Columns: "n null, l list<null>, s struct{l list<null>}",
			Rows: `[[null,[],{"l":[null]}]]`},
		{Name: "empty objects", Text: lines(`{"e":{},"s":{},"l":[{}]}`, `{"e":{},"s":{"x":1},"l":[{"x":1}]}`),
			Columns: "e map<text, null>, s struct{x integer}, l list<struct>{x integer}", Rows: `[[{},{"x":null},[{"x":null}]],[{},{"x":1},[{"x":1}]]]`},
		{Name: "mixed kinds", Text: lines(`{"v":1,"l":[{"x":1}]}`, `{"v":"one","l":[{"x":2},"{"]}`, `{"v":[true]}`), Columns: "v text, l list<text>",
			Rows: `[["1",["{\"x\":1}"]],["one",["{\"x\":2}","{"]],["[true]",null]]`, Notes: []string{"v, l: text, since the values are of several kinds"}},
		{Name: "mixed within members", Text: lines(`{"l":[{"x":1,"y":1},{"x":"s"}]}`), Columns: "l list<struct>{x text, y integer}",
			Rows: `[[[{"x":"1","y":1},{"x":"s","y":null}]]]`, Notes: []string{"engine.Records", "l.x: text"}},
		{Name: "long numbers", Text: lines(`{"i":9007199254740993,"u":18446744073709551615,"l":[123456789012345678901234,-1],"f":0.1,"m":9007199254740993}`, `{"m":0.1}`),
			Columns: "i integer, u decimal(38,0), l list<decimal(38,0)>, f float, m decimal(38,1)",
			Rows:    "[[9007199254740993,18446744073709551615,[123456789012345678901234,-1],0.1,9007199254740993.0],[null,null,null,null,0.1]]"},
		{Name: "text stays text", Text: lines(`{"n":"12","b":"true","x":"NA","e":"","u":"123e4567-e89b-12d3-a456-426614174000","t":"10:30:00"}`),
			Columns: "n text, b text, x text, e text, u text, t text", Rows: `[["12","true","NA","","123e4567-e89b-12d3-a456-426614174000","10:30:00"]]`},
		{Name: "dates at any depth", Text: lines(`{"d":"2024-01-31","l":[{"t":["2024-01-31T10:00:00+02:00"]},null]}`, `{"d":""}`),
			Columns: "d date, l list<struct>{t list<timestamp>}", Rows: `[["2024-01-31",[{"t":["2024-01-31T08:00:00Z"]},null]],[null,null]]`,
			Notes: []string{"d: empty text read as NULL"}},
		{Name: "dates in either order", Text: lines(`{"d":"01-02-2024"}`), Columns: "d text", Rows: `[["01-02-2024"]]`, Notes: []string{"engine.DateFormat"}},
		{Name: "date format", Text: lines(`{"d":"Wed May 24 19:51:35 +0200 2017"}`), Options: options(engine.DateFormat("%a %b %d %H:%M:%S %z %Y")),
			Columns: "d timestamp", Rows: `[["2017-05-24T17:51:35Z"]]`},
		{Name: "types given", Text: lines(`{"s":{"p":0.1,"d":"2024-01-31"},"n":"12","z":null}`, `{"s":{"p":"n/a"},"n":13}`),
			Options: options(engine.ColumnType("s.p", "decimal(9,2)"), engine.ColumnType("s.d", "text"), engine.ColumnType("n", "integer"),
				engine.ColumnType("z", "float"), engine.NullWords("n/a")),
			Columns: "s struct{p decimal(9,2), d text}, n integer, z float", Rows: `[[{"p":0.10,"d":"2024-01-31"},12,null],[{"p":null,"d":null},13,null]]`},
		{Name: "null words", Text: lines(`{"p":1.5,"n":-999,"s":"n/a"}`, `{"p":"n/a","n":2,"s":"x"}`), Options: options(engine.NullWords("n/a", "-999")),
			Columns: "p float, n integer, s text", Rows: `[[1.5,null,null],[null,2,"x"]]`},
		{Name: "keys that clash", Text: lines(`{"id":1,"ID":"x","":[{"a/b":1,"A/B":{"p":1}},null]}`, `{"ID":"y","":[{"A/B":{"q":2}}]}`),
			Columns: "id integer, ID_2 text, column3 list<struct>{a/b integer, A/B_2 struct{p integer, q integer}}",
			Rows:    `[[1,"x",[{"a/b":1,"A/B_2":{"p":1,"q":null}},null]],[null,"y",[{"a/b":null,"A/B_2":{"p":null,"q":2}}]]]`,
			Notes:   []string{`"ID" is read as ID_2`, `"" is read as column3`, "column3.A/B_2"}},
		{Name: "one key in several objects", Text: `{"a":{"a":"\",\"a\":{"},"A":[{"a":1},{"a":2}]}`, Columns: "a struct{a text}, A_2 list<struct>{a integer}",
			Rows: `[[{"a":"\",\"a\":{"},[{"a":1},{"a":2}]]]`, Notes: []string{"engine.Records", "A_2"}},
		{Name: "decimals that a float keeps", Text: lines(`{"p":1234567890123.45,"q":"12345678901234567.89"}`, `{"p":12345678901234567}`),
			Options: options(engine.ColumnType("p", "decimal(20,2)"), engine.ColumnType("q", "decimal(20,2)")),
			Columns: "p decimal(20,2), q decimal(20,2)", Rows: `[[1234567890123.45,12345678901234567.89],[12345678901234567.00,null]]`},
		{Name: "keys with quotes", Text: lines(`{"it's \"q\"":{"a.b', c":"2024-01-31"},"json":1,"records":2}`),
			Columns: `it's "q" struct{a.b', c date}, json integer, records integer`, Rows: `[[{"a.b', c":"2024-01-31"},1,2]]`},
		{Name: "NUL in a key", Text: lines(`{"a\u0000b":1,"ab":2}`), Columns: `a\u0000b integer, ab integer`, Rows: `[[1,2]]`, Notes: []string{"cannot hold a NUL"}},

		{Name: "numbers as they are written", Text: lines(`{"p":19.90,"s":{"q":1E2,"f":2.50,"t":"x\\\" 1.50 \""},"n":1}`, `{"p":-0.10,"s":{"q":7}}`),
			Options: options(engine.ColumnType("p", "text"), engine.ColumnType("s.q", "text")), Columns: "p text, s struct{q text, f float, t text}, n integer",
			Rows: `[["19.90",{"q":"1E2","f":2.5,"t":"x\\\" 1.50 \""},1],["-0.10",{"q":"7","f":null,"t":null},null]]`},
		{Name: "numbers as they are written among other kinds", Text: lines(`{"v":1.10,"V":[2.0,"a"]}`, `{"v":{"a":[1.50,"1.50",1e-7,""]}}`, `{"v":"1.0"}`),
			Columns: "v text, V_2 list<text>", Rows: `[["1.10",["2.0","a"]],["{\"a\":[1.50,\"1.50\",1e-7,\"\"]}",null],["1.0",null]]`, Notes: []string{"V_2", "several kinds"}},
		{Name: "numbers as they are written in records", Text: "[1.50, 2]", Options: options(engine.ColumnType("value", "text")),
			Columns: "value text", Rows: `[["1.50"],["2"]]`, Notes: []string{"not objects"}},
		{Name: "numbers as decimals beyond a float", Text: lines(`{"p":12345678901234.56789,"n":9007199254740993.0}`, `{"p":1.5e-4,"n":1.234567890123456789E18}`),
			Options: options(engine.ColumnType("p", "decimal(20,5)"), engine.ColumnType("n", "integer")),
			Columns: "p decimal(20,5), n integer", Rows: `[[12345678901234.56789,9007199254740993],[0.00015,1234567890123456789]]`},
		{Name: "numbers as long decimals", Text: lines(`{"d":0.12345678901234567890123,"f":0.30000000000000004}`, `{"d":1.5}`),
			Columns: "d decimal(38,23), f float", Rows: `[[0.12345678901234567890123,0.30000000000000004],[1.50000000000000000000000,null]]`},
		{Name: "numbers as decimals that would be rounded", Text: lines(`{"p":1.5e-2}`), Options: options(engine.ColumnType("p", "decimal(9,2)")),
			Err: `t.json, line 1: "1.5e-2" in column "p" does not fit`},

		{Name: "records after paging details", Text: paged, Err: `read them with engine.Records("/1")`},
		{Name: "records after paging details, as asked", Text: paged, Options: options(engine.Records("/1"), engine.ColumnType("Amount", "decimal(9,2)")),
			Columns: "Date date, Payee text, Amount decimal(9,2)", Rows: `[["2024-05-01","Rent",-1020.00],["2024-05-03","Coffee",-1.80]]`},
		{Name: "records in an envelope", Text: `{"meta":{"n":1},"a/b":{"data":[{"a":1}]}}`, Columns: "meta struct{n integer}, a/b struct{data list<struct>{a integer}}",
			Rows: `[[{"n":1},{"data":[{"a":1}]}]]`, Notes: []string{`engine.Records("/a~1b/data")`}},
		{Name: "records in envelopes, as asked", Text: lines(`{"x":{"data":[0]},"data":[{"a":1.50,"data":[]}],"z":[]}`, `{"data":null}`, `{"data":[]}`, `{"data":[null,{"a":"x"}]}`),
			Options: options(engine.Records("data")), Columns: "a text, data list<null>", Rows: `[["1.50",[]],[null,null],["x",null]]`, Notes: []string{"several kinds"}},
		{Name: "records that one envelope lacks", Text: lines(`{"data":[{"a":1}]}`, `{"error":"busy"}`), Options: options(engine.Records("/data")),
			Err: `t.json: there is no list at "/data"`},
		{Name: "records that are cut short", Text: paged[:len(paged)-1], Options: options(engine.Records("/1")), Err: "the JSON ends in the middle"},

		{Name: "type does not fit", Text: lines(`{"n":1}`, `{"n": 2.6}`), Options: options(engine.ColumnType("n", "integer")), Err: `t.json, line 2: "2.6"`},
		{Name: "empty", Text: "", Err: "t.json: the file is empty"},
		{Name: "empty array", Text: "[]", Err: "there are no columns"},
		{Name: "cut line", Text: lines(`{"a":1}`, ``, `{"a":NaN}`, `{"a":3}`, `{"a":4}`) + `{"a":"x`, Err: "t.json, line 6: the JSON ends in the middle"},
		{Name: "bad line", Text: lines(`{"a":1}`, ``, `{a:2}`, `{"a":3}`), Err: "t.json, line 3: malformed JSON"},
		{Name: "array cut after a comma", Text: "[\n{\"a\":1},\n{\"a\":2},\n", Err: "t.json, line 3: the JSON ends in the middle"},
		{Name: "array cut after a list", Text: "[\n{\"a\":[1]},\n{\"a\":[2]", Err: "t.json, line 3: the JSON ends in the middle"},
		{Name: "bad member", Text: "[\n{\"a\":1},\n{\n\"a\":\n'x'\n}\n]", Err: "t.json, line 5: malformed JSON"},
		{Name: "stray record", Text: lines(`{"a":1}`, ``, `7`), Err: "t.json, line 3: a record is not an object"},
		{Name: "key twice", Text: lines(`{"a":1}`, ``, `{"a":1,"a":2}`), Err: `t.json, line 3: an object has the key "a" twice`},
		{Name: "not UTF-8", Text: lines(`{"a":"x"}`, "{\"a\":\"\xe9\"}"), Err: "t.json, line 2: the text is not UTF-8"},
		{Name: "deep", Text: `{"a":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "}", Err: "nested more than 64 deep"},
		{Name: "deep enough to crash", Text: `{"a":` + strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000) + "}", Err: "nested more than 64 deep"},
	})
}
