package table

// This file chooses among the columns of a wide table.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Weight says how much a column matters to the reader.
type Weight int

// The weights of a column that the query computes or reads, of one whose values have changed, and of one that the user asked about.
const (
	Computed Weight = iota + 1
	Differs
	Asked
)

// MostColumns is the most that a table shows.
const MostColumns = 40

// atOnce is the most columns that surely fit across a page.
const atOnce = 6

// byWeight lists the places of the columns, the first few as they are and then the weightiest first.
func (t Table) byWeight(fixed int) []int {
	places := make([]int, len(t.Columns))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places[min(fixed, len(places)):], func(a, b int) int { return int(t.Columns[b].Weight - t.Columns[a].Weight) })
	return places
}

func (t Table) only(places []int) Table {
	columns := t.Columns
	t.Columns = lists.Map(places, func(i int) Column { return columns[i] })
	t.Rows = lists.Map(t.Rows, func(row []any) []any { return lists.Map(places, func(i int) any { return row[i] }) })
	return t
}

// Foremost moves the columns that matter ahead of all but the first few, if there are too many to see at once.
func (t Table) Foremost(fixed int) Table {
	if len(t.Columns) <= atOnce || !slices.ContainsFunc(t.Columns[atOnce:], func(c Column) bool { return c.Weight > 0 }) {
		return t
	}
	return t.only(t.byWeight(fixed))
}

// Within leaves out the columns for which there is no room, and keeps the order of the others. The first two stay, which often name
// the row, then those that matter, and then the last two.
func (t Table) Within(room markup.Room) Table {
	most := min(room.After(5).For(MostColumns, 4), cmp.Or(t.Most, MostColumns))
	if len(t.Columns) <= most {
		return t
	}
	t.Columns = slices.Clone(t.Columns)
	for i := range t.Columns {
		if t.Columns[i].Weight *= 2; i >= len(t.Columns)-2 {
			t.Columns[i].Weight++
		}
	}
	places := t.byWeight(2)
	left := slices.Sorted(slices.Values(places[most:]))
	t.hidden = lists.Map(left, func(i int) string { return t.Columns[i].Name })
	names := markup.Names(lists.Map(t.Columns, func(c Column) string { return c.Name }), 60)
	cut := wording.Counted(len(left), "more column") + " not shown: " + names[left[0]]
	if len(left) > 1 {
		cut += " … " + names[left[len(left)-1]]
	}
	t.Notes = slices.Insert(slices.Clone(t.Notes), min(1, len(t.Notes)), cut)
	return t.only(slices.Sorted(slices.Values(places[:most])))
}

var word = regexp.MustCompile(`"(?:[^"]|"")+"|[\pL\pN_]+`)

// Weigh gives a weight to each column that some code names, unless it has more.
func (t Table) Weigh(code string, weight Weight) {
	named := map[string]bool{}
	for _, name := range word.FindAllString(strings.ToLower(code), -1) {
		named[strings.ReplaceAll(strings.Trim(name, `"`), `""`, `"`)] = true
	}
	for i, c := range t.Columns {
		if named[strings.ToLower(c.Name)] {
			t.Columns[i].Weight = max(c.Weight, weight)
		}
	}
}
