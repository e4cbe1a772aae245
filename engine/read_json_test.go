package engine_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wherefore-kernel/wherefore/engine"
)

func TestReadJSON(t *testing.T) {
	lines := func(records ...string) string { return strings.Join(records, "\n") + "\n" }
	const a, rows = "a integer", "[[1],[2]]"
	runReadCases(t, "t.json", []readCase{
		{name: "lines", text: "{\"a\":1}\r\n  \r\n{\"a\":2}", columns: a, rows: rows},
		{name: "array", text: "[\n {\"a\": 1},\n {\"a\": 2}\n]\n", columns: a, rows: rows},
		{name: "indented records", text: "{\n\"a\": 1\n}\n{\n\"a\": 2\n}", columns: a, rows: rows},
		{name: "byte order mark", text: "\uFEFF" + lines(`{"a":1}`, `{"a":2}`), columns: a, rows: rows},
		{name: "numbers as records", text: "[1, 2]", columns: "value integer", rows: rows, notes: []string{"not objects"}},
		{name: "lists as records", text: lines("[1]", "[]"), columns: "value list<integer>", rows: "[[[1]],[[]]]", notes: []string{"not objects"}},
		{name: "never a value", text: lines(`{"n":null,"l":[],"s":{"l":[null]}}`), columns: "n null, l list<null>, s struct{l list<null>}",
			rows: `[[null,[],{"l":[null]}]]`},
		{name: "empty objects", text: lines(`{"e":{},"s":{},"l":[{}]}`, `{"e":{},"s":{"x":1},"l":[{"x":1}]}`),
			columns: "e text, s struct{x integer}, l list<struct>{x integer}", rows: `[["{}",{"x":null},[{"x":null}]],["{}",{"x":1},[{"x":1}]]]`},
		{name: "mixed kinds", text: lines(`{"v":1,"l":[{"x":1}]}`, `{"v":"one","l":[{"x":2},"{"]}`, `{"v":[true]}`), columns: "v text, l list<text>",
			rows: `[["1",["{\"x\":1}"]],["one",["{\"x\":2}","{"]],["[true]",null]]`, notes: []string{"v, l: text, since the values are of several kinds"}},
		{name: "mixed within members", text: lines(`{"l":[{"x":1,"y":1},{"x":"s"}]}`), columns: "l list<struct>{x text, y integer}",
			rows: `[[[{"x":"1","y":1},{"x":"s","y":null}]]]`, notes: []string{"l.x: text"}},
		{name: "long numbers", text: lines(`{"i":9007199254740993,"u":18446744073709551615,"l":[123456789012345678901234,-1],"f":0.1,"m":9007199254740993}`, `{"m":0.1}`),
			columns: "i integer, u decimal(38,0), l list<decimal(38,0)>, f float, m decimal(38,1)",
			rows:    "[[9007199254740993,18446744073709551615,[123456789012345678901234,-1],0.1,9007199254740993.0],[null,null,null,null,0.1]]"},
		{name: "text stays text", text: lines(`{"n":"12","b":"true","x":"NA","e":"","u":"123e4567-e89b-12d3-a456-426614174000","t":"10:30:00"}`),
			columns: "n text, b text, x text, e text, u text, t text", rows: `[["12","true","NA","","123e4567-e89b-12d3-a456-426614174000","10:30:00"]]`},
		{name: "dates at any depth", text: lines(`{"d":"2024-01-31","l":[{"t":["2024-01-31T10:00:00+02:00"]},null]}`, `{"d":""}`),
			columns: "d date, l list<struct>{t list<timestamp>}", rows: `[["2024-01-31",[{"t":["2024-01-31T08:00:00Z"]},null]],[null,null]]`,
			notes: []string{"d: empty text read as NULL"}},
		{name: "dates in either order", text: lines(`{"d":"01-02-2024"}`), columns: "d text", rows: `[["01-02-2024"]]`, notes: []string{"engine.DateFormat"}},
		{name: "date format", text: lines(`{"d":"Wed May 24 19:51:35 +0200 2017"}`), opts: readOptions(engine.DateFormat("%a %b %d %H:%M:%S %z %Y")),
			columns: "d timestamp", rows: `[["2017-05-24T17:51:35Z"]]`},
		{name: "types given", text: lines(`{"s":{"p":0.1,"d":"2024-01-31"},"n":"12","z":null}`, `{"s":{"p":"n/a"},"n":13}`),
			opts: readOptions(engine.ColumnType("s.p", "decimal(9,2)"), engine.ColumnType("s.d", "text"), engine.ColumnType("n", "integer"),
				engine.ColumnType("z", "float"), engine.NullWords("n/a")),
			columns: "s struct{p decimal(9,2), d text}, n integer, z float", rows: `[[{"p":0.10,"d":"2024-01-31"},12,null],[{"p":null,"d":null},13,null]]`},
		{name: "null words", text: lines(`{"p":1.5,"n":-999,"s":"n/a"}`, `{"p":"n/a","n":2,"s":"x"}`), opts: readOptions(engine.NullWords("n/a", "-999")),
			columns: "p float, n integer, s text", rows: `[[1.5,null,null],[null,2,"x"]]`},
		{name: "keys that clash", text: lines(`{"id":1,"ID":"x","":[{"a/b":1,"A/B":{"p":1}},null]}`, `{"ID":"y","":[{"A/B":{"q":2}}]}`),
			columns: "id integer, ID_2 text, column3 list<struct>{a/b integer, A/B_2 struct{p integer, q integer}}",
			rows:    `[[1,"x",[{"a/b":1,"A/B_2":{"p":1,"q":null}},null]],[null,"y",[{"a/b":null,"A/B_2":{"p":null,"q":2}}]]]`,
			notes:   []string{`"ID" is read as ID_2`, `"" is read as column3`, "column3.A/B_2"}},
		{name: "keys with quotes", text: lines(`{"it's \"q\"":{"a.b', c":"2024-01-31"},"json":1,"records":2}`),
			columns: `it's "q" struct{a.b', c date}, json integer, records integer`, rows: `[[{"a.b', c":"2024-01-31"},1,2]]`},

		{name: "type does not fit", text: lines(`{"n":1}`, `{"n": 2.6}`), opts: readOptions(engine.ColumnType("n", "integer")), err: `t.json, line 2: "2.6"`},
		{name: "empty", text: "", err: "t.json: the file is empty"},
		{name: "empty array", text: "[]", err: "there are no columns"},
		{name: "cut line", text: lines(`{"a":1}`, ``, `{"a":NaN}`, `{"a":3}`, `{"a":4}`) + `{"a":"x`, err: "t.json, line 6: the JSON ends in the middle"},
		{name: "bad line", text: lines(`{"a":1}`, ``, `{a:2}`, `{"a":3}`), err: "t.json, line 3: malformed JSON"},
		{name: "array cut after a comma", text: "[\n{\"a\":1},\n{\"a\":2},\n", err: "t.json, line 3: the JSON ends in the middle"},
		{name: "array cut after a list", text: "[\n{\"a\":[1]},\n{\"a\":[2]", err: "t.json, line 3: the JSON ends in the middle"},
		{name: "bad member", text: "[\n{\"a\":1},\n{\n\"a\":\n'x'\n}\n]", err: "t.json, line 5: malformed JSON"},
		{name: "stray record", text: lines(`{"a":1}`, ``, `7`), err: "t.json, line 3: a record is not an object"},
		{name: "key twice", text: lines(`{"a":1}`, ``, `{"a":1,"a":2}`), err: `t.json, line 3: an object has the key "a" twice`},
		{name: "not UTF-8", text: lines(`{"a":"x"}`, "{\"a\":\"\xe9\"}"), err: "t.json, line 2: the text is not UTF-8"},
		{name: "deep", text: `{"a":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "}", err: "nested more than 64 deep"},
		{name: "deep enough to crash", text: `{"a":` + strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000) + "}", err: "nested more than 64 deep"},
	})
}

func TestReadJSONLooksAtEveryRecord(t *testing.T) {
	text := strings.Repeat(`{"n":1,"d":"2024-01-31","s":{"l":[]}}`+"\n", 50_000) + `{"n":2.6,"d":"soon","s":{"l":[{"k":1}]},"late":true}`
	requireRows(t, `[{"n":2.6,"d":"soon","s":{"l":[{"k":1}]},"late":true}]`,
		open(t).Read(filepath.Join(folderOf(t, "t.jsonl", text), "t.jsonl")).Where("n > 1"))
}

func TestReadJSONWithManyKeys(t *testing.T) {
	var fields, records []string
	for i := range 3000 {
		fields = append(fields, fmt.Sprintf(`"k%d":%d`, i, i))
		records = append(records, fmt.Sprintf(`{"by":{"user%d":{"n":%d,"on":"2024-01-31"}}}`, i, i))
	}
	db := open(t)
	dir := folderOf(t, "wide.json", `{"o":{`+strings.Join(fields[:300], ",")+"}}", "keyed.jsonl", strings.Join(records, "\n"))
	requireRows(t, `[{"k299":299}]`, db.Read(filepath.Join(dir, "wide.json")).Flatten("o").Select("k299"))

	keyed := db.Read(filepath.Join(dir, "keyed.jsonl"))
	schema, err := keyed.Schema(t.Context())
	require.NoError(t, err)
	require.Equal(t, "by map<text, struct>{n integer, on date}", spellFields(schema.Columns))
	requireRows(t, `[{"key":"user2999"}]`, keyed.Explode(`"by"`, "e").Where("e.value.n = 2999").Select("e.key"))
}

func TestReadJSONRecordOverTheUsualLimit(t *testing.T) {
	text := `{"s":"` + strings.Repeat("x", 40<<20) + `"}`
	requireRows(t, `[{"n":41943040}]`, open(t).Read(filepath.Join(folderOf(t, "t.json", text), "t.json")).Select("length(s) AS n"))
}

func TestReadJSONArrayCutAnywhere(t *testing.T) {
	const text = "[{\"a\":[1]},\n{\"a\":[]} ]"
	db := open(t)
	for n := 1; n < len(text); n++ {
		_, err := db.Read(filepath.Join(folderOf(t, "t.json", text[:n]), "t.json")).Count(t.Context())
		require.ErrorContains(t, err, fmt.Sprintf("t.json, line %d: ", 1+strings.Count(strings.TrimSpace(text[:n]), "\n")), text[:n])
	}
}

func jsonValues(depth int) *rapid.Generator[any] {
	plain := rapid.SampledFrom([]any{nil, nil, true, 1, -2, 2.5, "x", "{"})
	if depth == 0 {
		return plain
	}
	inner := jsonValues(depth - 1)
	object := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), inner, 0, 2).AsAny()
	list := rapid.SliceOfN(inner, 0, 3).AsAny()
	return rapid.OneOf(object, object, list, list, plain)
}

// No value is lost or changed, whatever the shapes. Where kinds are mixed, a value comes back as its JSON text.
func TestReadJSONAgreesWithEncodingJSON(t *testing.T) {
	t.Parallel()
	db, path := open(t), filepath.Join(t.TempDir(), "t.jsonl")
	rapid.Check(t, func(r *rapid.T) {
		var text []byte
		var want []any
		for _, v := range rapid.SliceOfN(jsonValues(3), 1, 2).Draw(r, "values") {
			line, err := json.Marshal(engine.Row{"v": v})
			require.NoError(r, err)
			text, want = append(append(text, line...), '\n'), append(want, exactJSON(r, line))
		}
		require.NoError(r, os.WriteFile(path, text, 0o644))
		rows, err := db.Read(path).Collect(t.Context())
		require.NoError(r, err, "%s", text)
		require.Len(r, rows, len(want))
		for i, row := range rows {
			requireSameJSON(r, want[i], row, string(text), true)
		}
	})
}
