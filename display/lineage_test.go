package display_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func TestLineageShowsCountsRepeatsAndRows(t *testing.T) {
	db := open(t)
	q := db.SQL("SELECT channel, sum(total) AS revenue FROM orders o JOIN payments ON order_id = o.id GROUP BY channel", engine.Tables{
		"orders":   db.From([]engine.Row{{"id": 101, "channel": "web", "total": 120}, {"id": 102, "channel": "shop", "total": 80}}),
		"payments": db.From([]engine.Row{{"id": 1, "order_id": 101}, {"id": 2, "order_id": 101}, {"id": 3, "order_id": 102}}),
	})
	l := must(why.Trace(t.Context(), q, whynot.Pattern(`{channel: "web"}`)))
	shown := render(t, l)
	root := parse(t, shown)
	assert.Equal(t, l.String(), shown["text/plain"])
	assert.Equal(t, []string{"1 row", "2 rows", "2 rows", "1 row", "1 row"}, texts(root.all(".wherefore-count")))
	if marks := root.all(".wherefore-mark"); assert.Len(t, marks, 1) {
		assert.Regexp(t, "^3 Join", marks[0].text())
	}
	assert.Contains(t, root.text(), "Join 3 repeats 1 row of orders, 2 times.")
	assert.Equal(t, []string{"101", "1", "2"}, texts(root.all("sub"))[:3])
	assert.Equal(t, []string{"2", "web", "101", "120"}, texts(root.all("table")[1].all("td")))

	assert.Contains(t, page(t, must(why.Trace(t.Context(), q, whynot.Pattern(`{channel: "fax"}`)))).text(), "whynot.Explain says why")
}

func TestLineageOfAVastQueryFitsAnOutput(t *testing.T) {
	db, row := open(t), engine.Row{}
	for i := range 60 {
		row[fmt.Sprint("column", i)] = fmt.Sprintf("%0300d", i)
	}
	q := db.From([]engine.Row{row})
	for range 14 {
		q = q.Union(db.From([]engine.Row{row, row, row, row, row}))
	}
	for range 150 {
		q = q.Where("column1 <> ''")
	}
	assert.Contains(t, page(t, must(why.Trace(t.Context(), q, nil))).text(), "Source gives the rows of each")
}
