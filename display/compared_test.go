package display_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestAComparisonShowsWhatBecomesOfEachRow(t *testing.T) {
	rows := prices(t, engine.Row{"item": "a", "price": 10}, engine.Row{"item": "b", "price": 4}, engine.Row{"item": "c", "price": 0})
	pe := provision(t, rows.GroupBy("item").Agg("sum(price) AS total").Where("total <> 4"))
	require.NoError(t, pe.Define(t.Context(), "Up", whatif.Set("p", 1.1)))
	require.NoError(t, pe.Define(t.Context(), "Down", whatif.Set("p[a]", 0.4)))
	shown := render(t, must(pe.Compare(t.Context())))
	assert.Equal(t, []string{
		"a", "10", "11", "+1", "+10.0%", "removed", "–", "–",
		"c", "0", "0", "0", "0%", "0", "0", "0%",
		"b", "–", "4.4", "added", "–", "absent", "–", "–",
	}, texts(parse(t, shown).all("td")))
	_, words := parse(t, shown).all("img")[0].drawing(t)
	assert.Subset(t, words, []string{"a · Up", "+1", "a · Down", "removed", "b · Up", "added"})
	assert.Contains(t, shown["text/plain"], "3 rows, 2 changed")
}

func TestAWaterfallAddsUpThePartsThatItHasNoRoomFor(t *testing.T) {
	var rows []engine.Row
	var scenario whatif.Scenario
	for i := range 30 {
		rows, scenario = append(rows, engine.Row{"item": i, "price": 100 + i}), append(scenario, whatif.Set(fmt.Sprintf("p[%d]", i), 1.01))
	}
	shown := page(t, must(provision(t, prices(t, rows...).Agg("sum(price) AS total")).Split(t.Context(), whatif.CellOf("total"), scenario...)))
	_, words := shown.all("img")[0].drawing(t)
	assert.Subset(t, words, []string{"Baseline", "3,435", "p[29] = 1.01", "+1.29", "11 other assignments", "+11.55", "Result", "3,469.35"})
	assert.Contains(t, shown.text(), "start at 3,420")
}
