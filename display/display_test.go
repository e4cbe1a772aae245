package display_test

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func open(t *testing.T) *engine.Session {
	db, err := engine.Open()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func render(t *testing.T, value any) map[string]string {
	t.Helper()
	shown, err := display.Render(t.Context(), value)
	require.NoError(t, err)
	return shown
}

// readable returns the text that a reader sees in markup, and fails on an element that we never write.
func readable(t *testing.T, markup string) string {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(strings.ReplaceAll(markup, "<br>", "<br/>")))
	decoder.Entity = xml.HTMLEntity
	var text strings.Builder
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.ReplaceAll(text.String(), "\u00a0", " ")
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			require.NotContains(t, []string{"script", "iframe"}, token.Name.Local)
		}
	}
}

// image returns the SVG of the graph in an output.
func image(t *testing.T, markup string) string {
	t.Helper()
	_, rest, found := strings.Cut(markup, "data:image/svg+xml;base64,")
	require.True(t, found)
	encoded, _, _ := strings.Cut(rest, `"`)
	svg, err := base64.StdEncoding.DecodeString(encoded)
	require.NoError(t, err)
	return string(svg)
}

func TestReportMarksTheOperatorsAtFault(t *testing.T) {
	q := open(t).From([]engine.Row{{"n": 1, "s": "<script>"}}).Where("n > 10").Select("s")
	report, err := whynot.Explain(t.Context(), q, whynot.Pattern(`{s: "<script>"}`))
	require.NoError(t, err)
	shown := render(t, report)
	assert.Contains(t, shown["text/plain"], "1. Where n > 10 → n > 0   +1 −0")
	assert.Contains(t, shown["text/plain"], "1. From 1 row\n  2. Where n > 10   ◀ explanation 1\n  3. Select s")
	text := readable(t, shown["text/html"])
	assert.Contains(t, text, `for the absence of {s: "<script>"}`)
	assert.Contains(t, text, "Verified: adds 1 row, removes 0")
	assert.Regexp(t, `(?s)2 Where.*n > 10\s+explanation 1\s+3 Select`, readable(t, image(t, shown["text/html"])))
}

func TestTable(t *testing.T) {
	q := open(t).From([]engine.Row{
		{"n": 0.30000000000000004, "s": "", "l": []any{engine.Row{"a": "x"}}},
		{"n": -12, "s": nil, "l": nil},
		{"n": 1e20, "s": "世界\nNULL", "l": []any{}},
	})
	assert.Equal(t, strings.Join([]string{
		`l               n  s`,
		`----------  -----  ----------`,
		`[]          1e+20  世界\nNULL`,
		`[{a: "x"}]    0.3  ""`,
		`NULL          -12  NULL`,
		`3 rows`,
	}, "\n"), render(t, q)["text/plain"])

	many := q.Join(q.As("b"), "true").Join(q.As("c"), "true").Select("c.n")
	shown := render(t, many)
	assert.Contains(t, shown["text/plain"], "The first 20 rows; there are more")
	assert.Equal(t, 21, strings.Count(shown["text/html"], "<tr>"))
}

func TestMarkupInDataStaysText(t *testing.T) {
	const name, value = `<iframe>&amp;`, `</td><script>\N$a$`
	q := open(t).From([]engine.Row{{name: value}}).Where(engine.Name(name) + " = " + engine.Lit(value))
	text := readable(t, render(t, q)["text/html"])
	assert.Contains(t, text, name)
	assert.Contains(t, text, value)

	graph, err := q.Plan(t.Context())
	require.NoError(t, err)
	shown := render(t, graph)
	text = readable(t, image(t, shown["text/html"]))
	assert.Contains(t, text, name)
	assert.Contains(t, text, value)
	assert.Equal(t, shown, render(t, graph), "the same on every run")
}

func TestMistakesAreErrors(t *testing.T) {
	_, err := display.Render(t.Context(), open(t).From([]engine.Row{{"a": 1}}).Select("b"))
	require.ErrorContains(t, err, `no column "b"`)
	_, err = display.Render(t.Context(), whynot.Pattern(`{a: }`))
	require.ErrorContains(t, err, "a value is needed here")
}

func TestOtherValuesPrintAsGoDoes(t *testing.T) {
	assert.Equal(t, map[string]string{"text/plain": "map[a:[1 2]]"}, render(t, map[string][]int{"a": {1, 2}}))
}
