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

// revenues has 20 rows of so many columns, whose long names differ in three places.
func revenues(t *testing.T, columns int) *engine.Frame {
	var items []string
	for i := range columns {
		items = append(items, fmt.Sprintf("n * 1234567.25 + %d AS total_recognised_revenue_%s_in_the_books_of_the_group_for_q%d_of_the_year_%d_in_usd",
			i, []string{"gross", "net", "deferred"}[i%3], i/3%4, 2020+i/12))
	}
	db := open(t)
	rows := must(db.SQL("SELECT n, "+strings.Join(items, ", ")+" FROM range(20) t(n)", nil).Collect(t.Context()))
	return db.From(rows)
}

func TestAFullWideTableGivesUpRowsFirst(t *testing.T) {
	shown := page(t, revenues(t, 45))
	names := texts(shown.all("tr")[0].all("th"))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), 40)
	assert.Contains(t, shown.text(), "The first 10 rows; there are more")
}

func TestADifferenceListsChangedValuesBeforeSums(t *testing.T) {
	const name = "total_recognised_revenue_net_in_the_books_of_the_group_for_q3_of_the_year_2022_in_usd"
	before := revenues(t, 45)
	d := must(why.Diff(t.Context(), before, before.Where("n > 1").With(name, name+" + 1"), "n"))
	lines := strings.Split(render(t, d)["text/plain"], "\n")
	assert.Contains(t, lines[1], "18 values changed")
	assert.Contains(t, lines[7], "39 more columns not shown")
}

func TestFindingsOutlastTheColumnsOfTheirRows(t *testing.T) {
	wide := revenues(t, 45)
	q := wide.Where("n < 0")
	for i := 1; i < 6; i++ {
		q = q.Union(wide.Where(fmt.Sprint("n < -", i)))
	}
	found := must(why.Audit(t.Context(), q))
	assert.Len(t, found.List, 6)
	assert.Contains(t, render(t, found)["text/plain"], "\n6. ")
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
