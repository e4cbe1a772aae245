package display_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

func TestEachExplanationHoldsItsMarksRowsAndSource(t *testing.T) {
	q := open(t).Read("../notebooks/data/tweets.jsonl").
		Flatten("retweeted").Where("count > 10").Explode("mentions", "m").Select("text", "m.name")
	report := explain(t, q, `{name: "Jay"}`, whynot.Alternatives("retweeted", "quoted"))
	shown := render(t, report)
	assert.Equal(t, shown, render(t, report), "the same on every run")
	assert.Contains(t, shown["text/plain"], "1. Where count > 10 → count > 0   +1 −0")
	assert.Contains(t, shown["text/plain"], "  3. Where count > 10   ◀ explanation 1: loses the only compatible row\n")

	cards := parse(t, shown).all(".wherefore-explanation")
	require.Len(t, cards, 2)
	assert.Regexp(t, `^1 The row is lost at the filter \(report_test.go, line \d+\): count > 10 → count > 0 \+1 −0$`, cards[0].all("summary")[0].text())
	graph := parse(t, shown).all(".wherefore-graph")[0]
	assert.Regexp(t, `2 Flatten retweeted 2 ✕ 1 row lost here.*3 Where count > 10 1 ✕ 1 row lost here`, graph.text())
	require.Len(t, graph.all(".wherefore-mark"), 1, "only the best explanation is stressed")
	for i, want := range []struct {
		taken, put string
		cells      []string
	}{
		{"10", "0", []string{"+", "Hello", "Jay"}},
		{"retweeted", "quoted", []string{"+", "Moin", "Jay", "−", "Hi", "Sue", "−", "Hi", "Tom"}},
	} {
		assert.Equal(t, want.taken, cards[i].all("del")[0].text())
		assert.Equal(t, want.put, cards[i].all("ins")[0].text())
		assert.Equal(t, want.cells, texts(cards[i].all("td")))
		source := report.Explanations[i].Repairs[0].Source()
		assert.Equal(t, source, cards[i].all(".wherefore-source")[0].verbatim())
		assert.Contains(t, exported(t, shown).verbatim(), source)
	}
	assert.Contains(t, exported(t, shown).verbatim(), "   text  name\n─  ────  ────\n+  Moin  Jay\n−  Hi    Sue\n")
}

func TestACardShowsOnlyTheLinesAroundAChange(t *testing.T) {
	db := open(t)
	text := "WITH recent AS (\nSELECT id,\n" + strings.Repeat("-- before\n", 100) + "n FROM t\nWHERE n > 1\n)\n" + strings.Repeat("-- after\n", 100) + "FROM recent"
	q := db.SQL(text, engine.Tables{"t": db.From([]engine.Row{{"id": 1, "n": 1}})})
	site.Restamp((*lazy.Frame)(q), site.Position{Cell: 7, Line: 2}) // as for a %%sql command on that line
	shown := render(t, explain(t, q, "{id: 1}"))
	card := parse(t, shown).all(".wherefore-explanation")[0]
	assert.Contains(t, card.all("summary")[0].text(), "The row is lost at the filter in recent (cell 7, line 106): n > 1 → n > 0")
	assert.Equal(t, []string{"104 -- before", "105 n FROM t", "106 − WHERE n > 1", "+ WHERE n > 0", "107 )", "108 -- after"}, texts(card.all("pre")[0].all("div")))
	assert.Equal(t, strings.Replace(text, "n > 1", "n > 0", 1), card.all(".wherefore-source")[0].verbatim())
	assert.Contains(t, shown["text/plain"], "Where n > 1  [cell 7, line 106]")
	assert.NotContains(t, shown["text/html"], "SQL line")

	grouped := func(function string) *engine.Frame {
		return db.SQL("SELECT id,\n"+function+"(n) AS n\nFROM t\nGROUP BY id", engine.Tables{"t": db.From([]engine.Row{{"id": 1, "n": 3}, {"id": 1, "n": 14}})})
	}
	assert.Contains(t, page(t, must(why.Differs(t.Context(), grouped("min"), grouped("sum")))).text(), "at the aggregation (line 2 of the SQL", "the line that changes")

	long := db.SQL("SELECT id"+strings.Repeat(", n + 1", 200)+" FROM t WHERE n > 1", engine.Tables{"t": db.From([]engine.Row{{"id": 1, "n": 1}})})
	assert.Regexp(t, `^1 − ….{80,120}WHERE n > 1$`, page(t, explain(t, long, "{id: 1}")).all("pre")[0].all("div")[0].text())
}

func TestADoubtfulRepairSaysSoFirst(t *testing.T) {
	report := explain(t, open(t).From([]engine.Row{{"id": 1, "n": 1}}).Where("n > 1"), "{id: 1}")
	best := &report.Explanations[0].Repairs[0]
	assert.Empty(t, page(t, report).all(".wherefore-caveat"))
	best.Fitted = true
	assert.Regexp(t, `^1 May be a coincidence. The row may be lost at`, page(t, report).all("summary")[0].text())
	best.Verified, best.Fitted = false, false
	assert.Regexp(t, `^1 Not verified. The row may be lost at`, page(t, report).all("summary")[0].text())
	best.Wrong, report.Explanations[0].Cause = 2, "A finding."
	assert.Regexp(t, `^1 Leaves 2 rows wrong. A finding.`, page(t, report).all("summary")[0].text())
}

func TestACardShowsTheSpacesInAConstant(t *testing.T) {
	q := open(t).From([]engine.Row{{"id": 1, "city": "New  York"}}).Where("city = 'New York'")
	card := page(t, explain(t, q, `{id: 1}`)).all(".wherefore-explanation")[0]
	require.NotEmpty(t, card.all("del"))
	assert.Equal(t, []string{"'New York'", "'New  York'"}, []string{card.all("del")[0].verbatim(), card.all("ins")[0].verbatim()})
}

func TestTheMissingAnswerLeadsTheRowsAdded(t *testing.T) {
	var rows []engine.Row
	for i := range 30 {
		rows = append(rows, engine.Row{"id": i, "n": 1})
	}
	db := open(t)
	q := db.SQL("SELECT id\nFROM t\nWHERE n > 1", engine.Tables{"t": db.From(rows)})
	card := page(t, explain(t, q, "{id: 25}")).all(".wherefore-explanation")[0]
	assert.Equal(t, []string{"+", "25", "+", "0", "+", "1", "+", "2"}, texts(card.all("td")))
	assert.Contains(t, card.text(), "26 more rows added")
	assert.Contains(t, card.text(), "the filter (line 3 of the SQL at report_test.go")
	assert.Equal(t, "SELECT id\nFROM t\nWHERE n > 0", card.all(".wherefore-source")[0].verbatim())

	quick := page(t, explain(t, q, "{id: 25}", whynot.Quick()))
	assert.Contains(t, quick.text(), "Not verified")
	assert.Empty(t, quick.all("td"), "Quick runs no repair")
}

func TestACardsHeadingGivesTheGistOfALongChange(t *testing.T) {
	q := open(t).From([]engine.Row{{"id": 1, "year": nil}, {"id": 2, "year": 2024}}).Where("year >= 2020")
	assert.Equal(t, "year >= 2020 → (year >= 2020 OR year IS NULL)", page(t, explain(t, q, "{id: 1}")).all("summary")[0].all("code")[0].text())
	q = open(t).From([]engine.Row{{"id": 1, "category": "games"}, {"id": 2, "category": "books"}}).
		Rename("category", "the_category_under_which_it_is_sold").Where("the_category_under_which_it_is_sold = 'books'")
	assert.Equal(t, "= → IN ('books', 'games')", page(t, explain(t, q, "{id: 1}")).all("summary")[0].all("code")[0].text())
}

func TestAReportShowsNoRowsOfDataThatHasChanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	require.NoError(t, os.WriteFile(path, []byte("n\n1\n"), 0o600))
	report := explain(t, open(t).Read(path).Where("n > 5"), "{n: 1}")
	absent, present := explain(t, open(t).Read(path), "{n: 2}"), explain(t, open(t).Read(path), "{n: 1}")
	assert.NotContains(t, page(t, absent).text(), "has changed")
	require.NoError(t, os.WriteFile(path, []byte("n\n2\n3\n4\n"), 0o600))
	assert.Contains(t, page(t, absent).text(), "This may no longer hold: "+path+" has changed")
	assert.Contains(t, page(t, present).text(), "This may no longer hold: "+path+" has changed")
	shown := page(t, report)
	assert.Contains(t, shown.text(), "t.csv has changed since the search read it")
	assert.Empty(t, shown.all("td"))
}
