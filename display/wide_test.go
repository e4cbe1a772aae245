package display_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/why"
)

func TestAWideTableKeepsTheColumnThatMatters(t *testing.T) {
	row := engine.Row{}
	for i := range 60 {
		row[fmt.Sprintf("c%02d", i)] = i
	}
	db := open(t)
	wide := db.From([]engine.Row{row})
	heads := func(value any) []string { return texts(page(t, value).all("tr")[0].all("th")) }

	edited := db.SQL("SELECT * REPLACE (c50 * 2 AS c50) FROM wide", engine.Tables{"wide": wide})
	assert.Equal(t, []string{"c36", "c50", "c58", "c59"}, heads(edited)[36:])
	assert.Contains(t, page(t, edited).text(), "20 more columns not shown: c37 … c57")
	assert.Equal(t, []string{"", "c00", "c50", "c01"}, heads(must(why.Diff(t.Context(), wide, edited, "c00")))[:4])
	assert.Equal(t, []string{"", "c00", "c50"}, heads(must(why.Differs(t.Context(), edited, wide)))[:3])
	assert.Equal(t, []string{"", "c55", "c00", "c50"}, heads(explain(t, edited.Where("c01 > 1"), "{c55: 55}"))[:4])

	pe := provision(t, whatif.Parameterize(wide, "c50", "c50 * p", whatif.Defaults{"p": 1}))
	assert.Contains(t, heads(pe), "c50")
	assert.Equal(t, []string{"c00", "c01", "c50"}, heads(must(pe.Eval(t.Context(), whatif.Set("p", 2))))[:3])
}

func TestLongNamesStayApart(t *testing.T) {
	row, long := engine.Row{}, strings.Repeat("lifetime_value_", 9)
	for _, kind := range []string{"net", "gross"} {
		for _, days := range []int{7, 70, 700} {
			row[fmt.Sprint(long, kind, long, days, long)] = 1
		}
	}
	q := open(t).From([]engine.Row{row})
	names := texts(page(t, q).all("tr")[0].all("th"))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), 6)
	assert.Regexp(t, `^lifetime.*….*gross.*….*700.*….*value_$`, names[0])
	lines := strings.Split(render(t, must(q.Schema(t.Context())))["text/plain"], "\n")
	assert.Len(t, slices.Compact(lines), 6)
}
