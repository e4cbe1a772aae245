package display_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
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
	for i, want := range []struct {
		operator, taken, put string
		cells                []string
	}{
		{"Operator 3", "10", "0", []string{"+", "Hello", "Jay"}},
		{"Operator 2", "retweeted", "quoted", []string{"+", "Moin", "Jay", "−", "Hi", "Sue", "−", "Hi", "Tom"}},
	} {
		require.Len(t, cards[i].all(".wherefore-mark"), 1)
		assert.Equal(t, want.operator, cards[i].all(".wherefore-mark")[0].attribute("title"))
		assert.Contains(t, cards[i].text(), "✕ 1 row lost here")
		assert.Equal(t, want.taken, cards[i].all("del")[0].text())
		assert.Equal(t, want.put, cards[i].all("ins")[0].text())
		assert.Equal(t, want.cells, texts(cards[i].all("td")))
		assert.Equal(t, report.Explanations[i].Repairs[0].Source(), cards[i].all(".wherefore-source")[0].verbatim())
	}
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
	assert.Contains(t, card.text(), "Where (operator 2, SQL line 3)")
	assert.Equal(t, "SELECT id\nFROM t\nWHERE n > 0", card.all(".wherefore-source")[0].verbatim())

	quick := page(t, explain(t, q, "{id: 25}", whynot.Quick()))
	assert.Contains(t, quick.text(), "Not verified")
	assert.Empty(t, quick.all("td"), "Quick runs no repair")
}

func TestACardsHeadingGivesTheGistOfALongChange(t *testing.T) {
	q := open(t).From([]engine.Row{{"id": 1, "year": nil}, {"id": 2, "year": 2024}}).Where("year >= 2020")
	assert.Equal(t, "+1 −01 Where + OR year IS NULL", page(t, explain(t, q, "{id: 1}")).all("summary")[0].text())
	q = open(t).From([]engine.Row{{"id": 1, "category": "games"}, {"id": 2, "category": "books"}}).Where("category = 'books'")
	assert.Equal(t, "+1 −01 Where + 'games'", page(t, explain(t, q, "{id: 1}")).all("summary")[0].text())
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

var boxStyle = regexp.MustCompile(`left:(\d+)px;top:(\d+)px;width:(\d+)px;height:(\d+)px`)

func TestTPCHGraphsShowEveryOperatorAndEdge(t *testing.T) {
	db, tables := open(t), engine.Tables{}
	for _, name := range tpch.Tables {
		tables[name] = db.Read(tpch.Path(tpch.Slice(t), name))
	}
	for n := 1; n <= tpch.Queries; n++ {
		graph := must(db.SQL(tpch.Query(n), tables).Plan(t.Context()))
		shown, operators := page(t, graph), plan.Graph(graph).Operators()
		var boxes []image.Rectangle
		for _, div := range shown.all("div") {
			if match := boxStyle.FindStringSubmatch(div.attribute("style")); match != nil {
				at := func(i int) int { return must(strconv.Atoi(match[i])) }
				box, op := image.Rect(at(1), at(2), at(1)+at(3), at(2)+at(4)), operators[len(boxes)]
				assert.False(t, slices.ContainsFunc(boxes, box.Overlaps), "Q%d, operator %d", n, op.ID)
				assert.Regexp(t, fmt.Sprintf(`^%d %s .*line \d+`, op.ID, op.Name()), div.text())
				if div.attribute("title") == "" {
					assert.Contains(t, strings.ReplaceAll(div.text(), " ", ""), strings.Join(strings.Fields(op.Text), ""))
				}
				boxes = append(boxes, box)
			}
		}
		require.Len(t, boxes, len(operators), "Q%d", n)
		arrows := 0
		for i, op := range operators {
			for _, input := range op.Inputs {
				arrows++
				assert.Less(t, boxes[input-1].Max.Y, boxes[i].Min.Y, "Q%d: rows flow down", n)
			}
		}
		names, _ := shown.all("img")[0].drawing(t)
		assert.Equal(t, arrows+1, strings.Count(strings.Join(names, " "), "path"), "Q%d: the edges and the arrowhead", n)
	}
}
