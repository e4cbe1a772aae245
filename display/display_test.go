package display_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func TestTable(t *testing.T) {
	q := open(t).From([]engine.Row{
		{"n": 0.30000000000000004, "s": "", "l": []any{engine.Row{"a": "x"}}},
		{"n": -12, "s": nil, "l": nil},
		{"n": 1e20, "s": "世界\nNULL", "l": []any{}},
	})
	assert.Equal(t, strings.Join([]string{
		`l               n  s`,
		`----------  -----  ----------`,
		`[{a: "x"}]    0.3  ""`,
		`NULL          -12  NULL`,
		`[]          1e+20  世界\nNULL`,
		`3 rows`,
	}, "\n"), render(t, q)["text/plain"])
	assert.Equal(t, []string{"l", "n", "s", "list<struct>", "float", "text"}, texts(page(t, q).all("th")))

	many := page(t, q.Join(q.As("b"), "true").Join(q.As("c"), "true").Select("c.n"))
	assert.Contains(t, many.text(), "The first 20 rows; there are more")
	assert.Len(t, many.all("td"), 20)
}

func TestNullIsUnlikeAnyText(t *testing.T) {
	q := open(t).From([]engine.Row{{"s": ""}, {"s": " "}, {"s": `""`}, {"s": "NULL"}, {"s": "a\u202eb"}, {"s": nil}})
	assert.Equal(t, []string{`""`, `" "`, `"\"\""`, `"NULL"`, `a\u202eb`, "NULL"}, texts(page(t, q).all("td")))
}

func TestNoZeroStandsForADigitThatWasCut(t *testing.T) {
	q := open(t).From([]engine.Row{{"x": 123456789012.0}, {"x": 1234567890123.5}})
	assert.Equal(t, []string{"123456789012", "1.23456789012e+12"}, texts(page(t, q).all("td")))
}

func TestLookalikeSpacesAreSpeltOut(t *testing.T) {
	q := open(t).From([]engine.Row{{"s": "a b"}, {"s": "a\u00a0b"}, {"s": "a\u200bb"}, {"s": "a\u200db"}})
	assert.Equal(t, []string{"a b", `"a\u00a0b"`, `"a\u200bb"`, "a\u200db"}, texts(page(t, q).all("td")))
}

func TestLongNestedValuesFold(t *testing.T) {
	var members []any
	for i := range 70 {
		members = append(members, engine.Row{"id": i, "note": strings.Repeat("x", 70)})
	}
	folds := page(t, open(t).From([]engine.Row{{"l": members, "short": []int{1, 2}}})).all("details")
	require.NotEmpty(t, folds)
	assert.Regexp(t, `^\[\{id: 0, .*… 70 members$`, folds[0].all("summary")[0].text())
	assert.Contains(t, folds[0].text(), "20 more not shown")
	assert.Len(t, folds, 51, "the list and the members that are shown")
}

func TestSchemaFolds(t *testing.T) {
	flat, nested := engine.Row{}, engine.Row{}
	for i := range 500 {
		flat[fmt.Sprintf("c%03d", i)] = i
		group := fmt.Sprint("g", i/25)
		if nested[group] == nil {
			nested[group] = engine.Row{}
		}
		nested[group].(engine.Row)[fmt.Sprintf("c%03d", i)] = i
	}
	for folds, row := range map[int]engine.Row{13: flat, 20: nested} {
		shown := page(t, must(open(t).From([]engine.Row{row}).Schema(t.Context())))
		assert.Len(t, shown.all("details"), folds)
		assert.Equal(t, 500, strings.Count(shown.text(), "integer"))
		assert.Len(t, shown.all("details")[0].Attr, 0, "it starts folded")
	}
}

func TestPatternTellsEdgesAndPlaceholdersApart(t *testing.T) {
	shown := render(t, whynot.Pattern(`{a: ?, ..b: > 1 or null, c: [{d: "?"}, *], e: count({f: 1}) >= 2, g: not {h: 1}}`))
	assert.Equal(t, `row
├─ a: ?
├─ ..b: > 1 or null
├─ c
│  ├─ member
│  │  └─ d: "?"
│  └─ * (any other members)
├─ e
│  └─ >= 2 members
│     └─ f: 1
└─ g
   └─ not
      └─ h: 1`, shown["text/plain"])
	assert.Equal(t, `row a ? any valueany depth b > 1 or nullc member d "?"* any other memberse >= 2 members f 1g not h 1`, parse(t, shown).text())
	assert.Equal(t, 2, strings.Count(shown["text/html"], "dashed"))
	assert.Equal(t, 1, strings.Count(shown["text/html"], "double"))
}

func TestMistakesAreErrors(t *testing.T) {
	for want, value := range map[string]any{
		`no column "b"`:           open(t).From([]engine.Row{{"a": 1}}).Select("b"),
		"a value is needed here":  whynot.Pattern(`{a: }`),
		"the explorer is nil":     (*whatif.Explorer)(nil),
		"the outcome is nil":      (*whatif.Outcome)(nil),
		"get one from Sweep":      &whatif.Series{},
		"closed by </svg>":        display.SVG("<svg><g></svg>"),
		"must be one <svg>":       display.SVG("a circle"),
		"a PNG, JPEG or GIF file": display.Image("photo.png"),
	} {
		_, err := display.Render(t.Context(), value)
		assert.ErrorContains(t, err, want)
	}
}

func TestOtherValuesPrintAsGoDoes(t *testing.T) {
	assert.Equal(t, map[string]string{"text/plain": "map[a:[1 2]]"}, render(t, map[string][]int{"a": {1, 2}}))
	assert.Equal(t, map[string]string{"text/plain": "<nil>"}, render(t, (*whatif.Series)(nil)))
}
