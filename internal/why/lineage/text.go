package lineage

// This file writes a lineage as plain text.

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Verdict says how many rows were traced, and to which tables.
func (r *Result) Verdict() string {
	var tables []string
	for _, table := range r.Tables {
		if table.Count > 0 {
			tables = append(tables, wording.Counted(table.Count, "row")+" of "+table.Name)
		}
	}
	const mostTables = 8
	if len(tables) > mostTables {
		tables = append(tables[:mostTables-1], wording.Counted(len(tables)-mostTables+1, "more table"))
	}
	verb := " come from "
	if r.Matches == 1 {
		verb = " comes from "
	}
	switch {
	case r.Matches == 0:
		return "0 rows"
	case len(tables) == 0:
		return wording.Counted(r.Matches, "row") + verb + "no traced source row"
	default:
		return wording.Counted(r.Matches, "row") + verb + joined(tables)
	}
}

// joined lists one phrase or more, as in "a, b and c".
func joined(phrases []string) string {
	last := len(phrases) - 1
	if last == 0 {
		return phrases[0]
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}

// Count gives the rows of the i-th operator in words.
func (r *Result) Count(i int) string {
	switch {
	case !r.Untraced[i]:
		return wording.Counted(r.Rows[i], "row")
	case r.Rows[i] == 0:
		return "not traced"
	default:
		return wording.Counted(r.Rows[i], "row") + " or more"
	}
}

// Legend says which columns name the rows in the polynomial and in the sum. It is empty if there is neither.
func (r *Result) Legend() string {
	var keys []string
	for _, table := range r.Tables {
		if table.Count > 0 && (r.Polynomial != nil || r.Sum != nil) {
			keys = append(keys, table.Name+"["+strings.Join(table.Key, ", ")+"]")
		}
	}
	if len(keys) == 0 {
		return ""
	}
	return "Rows are named as " + strings.Join(keys, ", ") + "."
}

// Heading says which of the table's rows First has.
func (table *Table) Heading() string {
	if int64(len(table.First)) == table.Count {
		return table.Name + ": " + wording.Counted(table.Count, "row")
	}
	return fmt.Sprintf("%s: the first %d of %s", table.Name, len(table.First), wording.Counted(table.Count, "row"))
}

// Heading says what the contributors are.
func (s *Sum) Heading() string {
	heading := fmt.Sprintf("The largest of the %s in %s", wording.Counted(s.Terms, "term"), s.Text)
	if s.Column != s.Text {
		heading += ", for " + s.Column
	}
	return heading
}

// String gives the findings, the counts along the graph, and the first rows of each table. The notes are not part of it.
func (r *Result) String() string {
	if r.Matches == 0 {
		return "No rows were traced."
	}
	lines := append([]string{r.Verdict() + "."}, lists.Map(r.Repeats, Repeat.String)...)
	if r.Polynomial != nil {
		lines = append(lines, "", "  "+r.Polynomial.String())
	}
	if r.Sum != nil {
		lines = append(lines, "", r.Sum.Heading()+":")
		values := lists.Map(r.Sum.Largest, func(c Contributor) string { return types.Show(c.Value, r.Sum.Type) })
		for i, value := range aligned(values) {
			lines = append(lines, "  "+value+"  "+r.Sum.Largest[i].Row.String())
		}
	}
	if legend := r.Legend(); legend != "" {
		lines = append(lines, "", legend)
	}
	lines = append(lines, "", "Along the query:")
	counts := aligned(lists.Map(stretch(0, len(r.Rows)), r.Count))
	for i, operator := range strings.Split(r.Graph.String(), "\n")[:len(counts)] {
		lines = append(lines, "  "+counts[i]+"  "+operator)
	}
	for _, table := range r.Tables {
		if len(table.First) > 0 {
			lines = append(lines, "", table.Heading())
			lines = append(lines, lists.Map(table.First, table.line)...)
		}
	}
	return strings.Join(lines, "\n")
}

// line writes a row after its times.
func (table *Table) line(row []any) string {
	const mostColumns = 8
	own := table.Columns[:len(table.Columns)-1]
	var cells []string
	for i, f := range own[:min(len(own), mostColumns)] {
		cells = append(cells, f.Name+": "+brief(row[i], f.Type))
	}
	if len(own) > mostColumns {
		cells = append(cells, "…")
	}
	times := wording.Grouped(row[len(own)].(int64))
	if row[len(own)].(int64) == mostTimes {
		times = "over " + times
	}
	return fmt.Sprintf("  %s × {%s}", times, strings.Join(cells, ", "))
}

// aligned pads texts on the left to one width.
func aligned(texts []string) []string {
	width := 0
	for _, text := range texts {
		width = max(width, len(text))
	}
	return lists.Map(texts, func(text string) string { return fmt.Sprintf("%*s", width, text) })
}
