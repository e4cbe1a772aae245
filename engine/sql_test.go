package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

func TestSQLErrorNamesTheCallAndThePlaceInTheText(t *testing.T) {
	db := open(t)
	_, err := db.SQL("SELECT Mo\nFROM calls\nWHERE 'é' <> Mo AND Dru > 1", engine.Tables{"calls": db.Read("testdata/calls.csv")}).Count(t.Context())
	require.EqualError(t, err, `sql_test.go, line 18: SQL, at 3:21 of its text (Dru): no column "Dru"; did you mean "Dur"?`)
}

func TestSQLMixesWithBuilders(t *testing.T) {
	db := open(t)
	tweets := db.Read("testdata/tweets.jsonl").Flatten("retweeted")
	q := db.SQL("SELECT r.text, m.name FROM tweets r, unnest(mentions) AS m WHERE count > $1 ORDER BY 2 DESC LIMIT $2;",
		engine.Tables{"tweets": tweets}, 10, 5)
	requireRows(t, `[{"text": "Hi", "name": "Tom"}, {"text": "Hi", "name": "Sue"}]`, q)
	requireRows(t, `[{"text": "Hi"}]`, q.Where("name = 'Sue'").Select("r.text"))

	// Two columns of one name are an error only in a result.
	both := db.SQL("FROM q x, q y WHERE x.name < y.name", engine.Tables{"Q": q})
	requireRows(t, `[{"name": "Tom"}]`, both.Select("y.name"))
}

func TestOnlyTheTablesThatSQLReadsMatter(t *testing.T) {
	db := open(t)
	one, two := db.From([]engine.Row{{"n": 1}}), db.From([]engine.Row{{"n": 2}})
	tables := engine.Tables{
		"ab": one, "AB": two, `it's "x"`: two, "nil": nil, "missing": db.Read("nowhere.csv"), "foreign": open(t).From([]engine.Row{{"n": 3}}),
	}
	q := db.SQL(`WITH missing AS (FROM ab), unused AS (FROM nil) FROM missing UNION ALL FROM AB UNION ALL FROM "it's ""x"""`, tables)
	for want, text := range map[string]string{
		`the table "nil" is nil`:               "FROM nil",
		`nowhere.csv`:                          "FROM ab WHERE n IN (FROM missing)",
		`belong to different sessions`:         `FROM "foreign"`,
		`"Ab" could be the table "AB" or "ab"`: "FROM Ab",
		`the text is empty`:                    "-- nothing",
	} {
		_, err := db.SQL(text, tables).Collect(t.Context())
		assert.ErrorContains(t, err, want)
	}
	clear(tables)
	requireRows(t, `[{"n": 1}, {"n": 2}, {"n": 2}]`, q)
}

func TestSQLThatMultipliesIsRefused(t *testing.T) {
	db := open(t)
	ctes, aliases, nested := "WITH c0 AS (SELECT 1 AS n)", "SELECT 1 AS a0", db.SQL("SELECT 1 AS n", nil)
	for i := range 60 {
		ctes += fmt.Sprintf(", c%d AS (FROM c%d UNION ALL FROM c%[2]d)", i+1, i)
		aliases += fmt.Sprintf(", a%d + a%[1]d AS a%d", i, i+1)
		nested = db.SQL("FROM t UNION ALL FROM t", engine.Tables{"t": nested})
	}
	for _, c := range []struct {
		want string
		q    *engine.Frame
	}{
		{"more than 5000 operators", db.SQL(ctes+" FROM c60", nil)},
		{"more than 5000 operators", nested},
		{"more than 5000 operators", db.SQL("SELECT 1"+strings.Repeat(" UNION ALL SELECT 1", 5001), nil)},
		{"aliases stand for more than 50000 terms", db.SQL(aliases, nil)},
		{"more than 200 levels deep", db.SQL(strings.Repeat("FROM (", 300)+"SELECT 1"+strings.Repeat(")", 300), nil)},
	} {
		_, err := c.q.Count(t.Context())
		assert.ErrorContains(t, err, c.want)
	}
	requireRows(t, `[{"n": 8}]`, db.SQL(ctes+" SELECT count(*) AS n FROM c3", nil))
}

// A repair edits the text at an operator's spans, and prints the result as Go.
func TestSQLCanBeEdited(t *testing.T) {
	db := open(t)
	q := (*lazy.Frame)(db.SQL(`SELECT user FROM t, unnest(retweeted.mentions) e(m) JOIN c ON m.name = "Num" WHERE user = $1 LIMIT 0`,
		engine.Tables{"t": db.Read("testdata/tweets.jsonl"), "c": db.Read("testdata/cust.csv").Select("Num")}, "Dan"))
	root, err := q.Plan(t.Context())
	require.NoError(t, err)
	var edits []lazy.Edit
	for node := range plan.Nodes(root) {
		switch n := node.(type) {
		case *plan.Explode:
			edits = append(edits, lazy.Edit{Call: q, Span: n.Origin().Span, Text: " LEFT JOIN " + n.Origin().Text + " ON true"})
		case *plan.Join:
			edits = append(edits, lazy.Edit{Call: q, Span: n.Keyword, Text: "LEFT JOIN"})
		case *plan.Limit:
			edits = append(edits, lazy.Edit{Call: q, Span: n.Origin().Span, Text: "1"})
		}
	}
	repaired, err := q.Edited(edits)
	require.NoError(t, err)
	requireRows(t, `[{"user": "Dan"}]`, (*engine.Frame)(repaired))
	assert.Equal(t, "db.SQL(`SELECT user FROM t LEFT JOIN unnest(retweeted.mentions) e(m) ON true LEFT JOIN c ON m.name = \"Num\" "+
		"WHERE user = 'Dan' LIMIT 1`, engine.Tables{"+`
	"c": db.Read("testdata/cust.csv").
		Select("Num"),
	"t": db.Read("testdata/tweets.jsonl"),
})`, repaired.Code())
}

func TestListArgumentsMeanTheSameWrittenOut(t *testing.T) {
	db := open(t)
	rows := db.From([]engine.Row{{"n": 1, "s": "2024-01-31"}})
	for _, c := range []struct {
		condition string
		list      any
		want      string
	}{
		{"s::DATE IN ($1)", []string{"2024-01-31"}, `[{"n": 1}]`},
		{"s::DATE IN $1", []string{"2024-01-31"}, `[{"n": 1}]`},
		{"n NOT IN ($1)", []any{2, nil}, `[]`},
		{"n NOT IN $1", []any{2, nil}, `[]`},
		{"NOT contains($1, n)", []any{2, nil}, `[{"n": 1}]`},
		{"n NOT IN ($1)", []int{}, `[{"n": 1}]`},
		{"n = ANY ($1)", []int{1, 2}, `[{"n": 1}]`},
	} {
		q := db.SQL("SELECT n FROM t WHERE "+c.condition, engine.Tables{"t": rows}, c.list)
		requireRows(t, c.want, q)
		requireRows(t, c.want, db.SQL((*lazy.Frame)(q).Call().Inlined().Texts[0], engine.Tables{"t": rows}))
	}
}

func TestALambdaCanHoldASubqueryThatReadsNothingAroundIt(t *testing.T) {
	requireRows(t, `[{"l": [3]}]`, open(t).SQL("SELECT list_filter([1, 3], lambda x: x > (SELECT max(x) FROM (SELECT 2 AS x))) AS l", nil))
}

func TestCommentsChangeNothing(t *testing.T) {
	db := open(t)
	requireRows(t, `[{"1 + 2": 3, "s": "a\u00a0b"}]`, db.SQL("SELECT /* \u00a0\u00a0\u00a0 /* */ it's */\u2060\u200e1 + 2, 'a\u00a0b' AS s -- '", nil))
	_, err := db.SQL("SELECT 1 /* WHERE false", nil).Count(t.Context())
	assert.ErrorContains(t, err, "the comment is never closed")
}
