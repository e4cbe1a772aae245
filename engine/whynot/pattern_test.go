package whynot_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func library(db *engine.Session) *engine.Frame {
	author := func(name, city string, age any) engine.Row {
		return engine.Row{"name": name, "age": age, "home": engine.Row{"city": city}}
	}
	a, b := 0.1, 0.2
	return db.From([]engine.Row{
		{"id": 1, "title": "Go", "Cost Total $": a + b, "day": time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC), "new": true,
			"tags": []string{"go", "sql"}, "shop": engine.Row{"city": "LA"}, "stock": map[int]int{7: 1},
			"authors": []any{author("A", "NY", 30), author("B", "LA", 40)}},
		{"id": 2, "title": "a%b", "Cost Total $": 5, "new": false, "tags": []string{"go", "go"}, "shop": engine.Row{"city": "NY"},
			"authors": []any{author("A", "SF", 40)}},
		{"id": 3, "tags": []string{}, "authors": []any{author("A", "SF", 40), author("C", "SF", nil)}},
		{"id": 4, "title": "", "tags": nil},
	})
}

func TestMatches(t *testing.T) {
	q := library(open(t))
	for text, want := range map[string][]int{
		`{}`: {1, 2, 3, 4}, `{title: ?}`: {1, 2, 3, 4}, `{TITLE: "Go",}`: {1}, `{title: 'G\u006f'}`: {1},
		`{title: null}`: {3}, `{title: not null}`: {1, 2, 4}, `{title: != "Go"}`: {2, 4}, `{title: "Go" or null}`: {1, 3},
		`{title: contains "%"}`: {2}, `{title: not like "a%"}`: {1, 4}, `{title: length > 2}`: {2}, `{title: length 0}`: {4},
		`{id: > 1 and <= 3}`: {2, 3}, `{id: 1 or > 2 and < 4}`: {1, 3}, `{id: not (1 or 2)}`: {3, 4}, `{id: in (1, 2.0, 9)}`: {1, 2},
		`{id: not in (1, 2)}`: {3, 4}, `{title: in ("Go", null)}`: {1, 3}, `{id: in ()}`: {}, `{id: > 1, id: < 3}`: {2}, `{new: false}`: {2},
		`{"Cost Total $": 0.3}`: {1}, `{"Cost Total $": 0.30001}`: {}, `{day: "2024-01-31"}`: {1}, `{day: < "2024-01-31 00:00:01"}`: {1},
		`{shop.city: "NY"}`: {2}, `{shop: {city: "NY"}}`: {2}, `{shop: null}`: {3, 4}, `{shop: not {city: "NY"}}`: {1, 3, 4}, `{stock.7: 1}`: {1},
		`{..city: "NY"}`: {1, 2}, `{authors..city: "LA"}`: {1}, `{authors: {..city: "NY"}}`: {1},
		`{tags: ["go", *]}`: {1, 2}, `{tags: ["go"]}`: {}, `{tags: ["sql", "go"]}`: {1}, `{tags: ["go", "go", *]}`: {2}, `{tags: []}`: {3},
		`{tags: [*]}`: {1, 2, 3}, `{tags: [?, ?]}`: {1, 2}, `{tags: contains "sql"}`: {1}, `{tags: not ["sql", *]}`: {2, 3, 4},
		`{authors: [{name: "A"}, {name: "B"}, *]}`: {1}, `{authors: [{name: "A"}, {age: 40}, *]}`: {1}, `{authors: [{name: "A"}, ?, *]}`: {1, 3},
		`{authors: count({age: > 20}) >= 2}`: {1}, `{authors: count({name: "A"}) = 0}`: {4}, `{authors: length 2}`: {1, 3},
		`{tags: ["a", "b", "c", "d", "e", "f", "g", *]}`: {},
	} {
		var ids []int
		require.NoError(t, whynot.Matches(q, whynot.Pattern(text)).Select("id").Scan(t.Context(), &ids), text)
		assert.Equal(t, want, ids, text)
	}
	var ids []int
	pattern := whynot.Pattern(`{id: in $1, tags: $2, shop: $3, title: not $4}`, []int{1, 2}, []string{"sql", "go"}, engine.Row{"city": "LA"}, `"}`)
	require.NoError(t, whynot.Matches(q, pattern).Select("id").Scan(t.Context(), &ids))
	assert.Equal(t, []int{1}, ids)
}

func TestOneValueInSeveralSpellings(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2024, 1, d, 0, 0, 0, 0, time.UTC) }
	q := open(t).From([]engine.Row{{
		"numbers": []int{1, 2, 2, 3, 4, 5, 6}, "days": []time.Time{day(1), day(2), day(2), day(3), day(4), day(5), day(6)}, "name": "é",
	}})
	const laterDays = `"2024-1-3", "2024-1-4", "2024-1-5", "2024-1-6"]}`
	for text, want := range map[string]int64{
		`{numbers: [1, 1.0, 2, 3, 4, 5, 6]}`: 0, `{numbers: [1, "1", 2, 3, 4, 5, 6]}`: 0, `{numbers: [1, 2.0, 2, 3, 4, 5, 6]}`: 1,
		`{days: ["2024-1-1", "2024-01-01 00:00", "2024-1-2", ` + laterDays: 0,
		`{days: ["2024-1-1", "2024-01-02 00:00", "2024-1-2", ` + laterDays: 1,
		`{name: "\xc3\xa9"}`: 1, `{name: "\303\251"}`: 1,
	} {
		n, err := whynot.Matches(q, whynot.Pattern(text)).Count(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, n, text)
	}
}

// Around a power of ten, a table's 12 digits are finer below than above.
func TestAFloatMatchesWhatATableShows(t *testing.T) {
	db := open(t)
	for _, constant := range []float64{1000, -1000, 1e15, 0.001, 1e-30, 2.5, 999.999999999} {
		var rows []engine.Row
		var want []int
		for i := range 60 {
			x := constant * (1 + (float64(i)-29.63)*2e-13)
			if rows = append(rows, engine.Row{"i": i, "x": x}); fmt.Sprintf("%.12g", x) == fmt.Sprintf("%.12g", constant) {
				want = append(want, i)
			}
		}
		var got []int
		require.NoError(t, whynot.Matches(db.From(rows), whynot.Pattern(`{x: $1}`, constant)).Select("i").Scan(t.Context(), &got))
		assert.Equal(t, want, got, constant)
	}
}

// The ^ in each pattern marks the place that the error must point at.
func TestErrorsPointIntoThePattern(t *testing.T) {
	q := library(open(t))
	for marked, want := range map[string]string{
		`^title: 1`:                "a pattern starts with {",
		`{title: ^Go}`:             `text goes in quotes, as in "Go"`,
		`{title ^"Go"}`:            "a colon is needed",
		`{Cost ^Total: 1}`:         "a name with spaces goes in double quotes",
		`{title: "é" ^id: 1}`:      "a comma or } is needed",
		`{title: ^"Go}`:            "never closed",
		`{title: ^"\xff"}`:         "not UTF-8",
		`{id: 1^`:                  "the pattern ends where",
		`{id: 1} ^x`:               "the end of the pattern is needed",
		`{day: ^2024-01-31}`:       "a date goes in quotes",
		`{id: ^$1}`:                "there is no $1",
		`{id: 1, ^titel: 1}`:       `no column "titel"; did you mean "title"?`,
		`{^city: "NY"}`:            `did you mean "shop.city"?`,
		`{shop.^cty: "NY"}`:        `"shop" has no field "cty"; did you mean "city"?`,
		`{authors: [{^nme: "A"}]}`: `a member of "authors" has no field "nme"`,
		`{..^cty: "NY"}`:           `no attribute at any depth is named "cty"; did you mean "city"?`,
		`{authors^.name: "A"}`:     `"authors" is a list; write [{name: "A"}, *]`,
		`{tags: ^"go"}`:            `"tags" is a list; write ["go", *]`,
		`{title: ^[1]}`:            `"title" is text, not a list`,
		`{title: ^1}`:              `"title" is text: it cannot be compared with the integer 1`,
		`{id: ^contains "1"}`:      "contains needs text on both sides",
		`{day: ^"31.1.2024"}`:      "is not a timestamp",
		`{id: ^> null}`:            "null can only be tested as null or not null",
		`{tags: ^length > 1.5}`:    "a whole number",
		`{tags: ^[>"a", >"b", >"c", >"d", >"e", >"f", >"g"]}`: "the limit is 6",
	} {
		before, after, _ := strings.Cut(marked, "^")
		_, err := whynot.Matches(q, whynot.Pattern(before+after)).Count(t.Context())
		if assert.ErrorContains(t, err, want, marked) {
			assert.True(t, strings.HasSuffix(err.Error(), "\n    "+strings.Repeat(" ", len([]rune(before)))+"^"), "%s\n%s", marked, err)
			assert.Contains(t, err.Error(), "pattern_test.go, line")
		}
	}
}

func TestPatternLimits(t *testing.T) {
	for want, text := range map[string]string{
		"the limit is 65536":    "{a: '" + strings.Repeat("x", 70_000) + "'}",
		"more than 32 levels":   "{a: " + strings.Repeat("[", 5000),
		"more than 32 levels d": "{" + strings.Repeat("a.", 5000) + "a: 1}",
		"more than 1000 parts":  "{" + strings.Repeat("a: 1, ", 600) + "}",
	} {
		assert.Contains(t, whynot.Pattern(text).String(), want)
	}
}
