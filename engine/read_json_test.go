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
	"github.com/wherefore-kernel/wherefore/internal/testkit/readcases"
)

func TestReadJSON(t *testing.T) { runReadCases(t, readcases.JSON()) }

// A cluster refuses these too, but at another step or with another line, so they are not among the shared cases.
func TestReadJSONRefusesToLoseAValue(t *testing.T) {
	lines := func(records ...string) string { return strings.Join(records, "\n") }
	keyed := make([]string, 2100)
	for i := range keyed {
		keyed[i] = fmt.Sprintf(`{"m":{"k%d":1}}`, i)
	}
	cases := []readcases.Case{
		{Name: "key twice beside one in another case", Text: lines(`{"a":NaN}`, `{"a":1,"A":2,"\u0061":3}`), Err: `t.json, line 2: an object has the key "a" twice`},
		{Name: "key twice below keys that clash", Text: `{"a":1,"A":"\\","s":{"x":1,"x":2}}`, Err: `t.json, line 1: an object has the key "x" twice`},
		{Name: "key twice in a list as a record", Text: lines(`[]`, `[{"x":1,"x":2}]`), Err: `t.json, line 2: an object has the key "x" twice`},
		{Name: "key twice in a map", Text: lines(append(keyed, `{"m":{"k":1,"k":2}}`)...), Err: `t.json, line 2101: an object has the key "k" twice`},
		{Name: "key twice beside numerals", Text: lines(`{"p":1.50,"n":1,"n":2}`, `{"p":"x"}`), Err: `t.json, line 1: an object has the key "n" twice`},
		{Name: "records twice", Text: `{"data":[{"a":1}],"data":[]}`, Options: []engine.ReadOption{engine.Records("/data")}, Err: `the key "data" twice`},
	}
	for i, c := range cases {
		cases[i].Files = []string{"t.json", c.Text}
	}
	runReadCases(t, cases)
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
