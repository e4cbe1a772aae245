// Package table sets rows of values, as HTML and as plain text. Read table.go first, then values.go.
package table

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Table is rows to show. It shows them all, but of many columns only those that matter most.
type Table struct {
	Columns []Column
	// Rows hold values of the columns' types, or Typeset ones.
	Rows [][]any
	// Marks, if there are any, say how each row differs from what it is compared with.
	Marks []Mark
	// Notes stand below the rows.
	Notes []string
	// Untyped leaves the types out of the heading.
	Untyped bool
	// Most, if it is not 0, is the most columns to show. A view sets it to give up columns before it gives up more.
	Most int

	hidden []string // the names of the columns left out, from which the others must still be told apart
}

// Column heads a column. In HTML its name stands above its type, unless it has a title and a caption for those places.
// Neighbours with one title share it.
type Column struct {
	types.Field
	Title, Caption string
	// Aside is set for a column that only adorns the one before it. It has no heading, and plain text leaves it out.
	Aside  bool
	Weight Weight
}

// Of heads columns with their names and types.
func Of(fields []types.Field) []Column {
	columns := make([]Column, len(fields))
	for i, f := range fields {
		columns[i].Field = f
	}
	return columns
}

// Mark is the sign of a row that is added, removed or changed, and empty for any other.
type Mark string

// The marks.
const (
	Added   Mark = "+"
	Removed Mark = "−"
	Changed Mark = "≠"
)

// Typeset is a cell that brings its own text and markup. It stands on the left unless it is a number.
type Typeset struct {
	Text   string
	HTML   markup.HTML
	Number bool
}

// Absent stands for a value of a row that does not exist.
var Absent = Typeset{Text: "–", HTML: "–", Number: true}

// Bundle shows the table by itself.
func (t Table) Bundle(room markup.Room) markup.Bundle {
	return markup.Bundle{markup.Plain: t.Text(room), markup.Rich: markup.Page(t.HTML(room))}
}

// numeric reports whether a column holds numbers and no formulas.
func (t Table) numeric(i int) bool {
	return t.Columns[i].Type.Numeric() && !slices.ContainsFunc(t.Rows, func(row []any) bool {
		set, ok := row[i].(Typeset)
		return ok && !set.Number
	})
}

// Text sets the table for a terminal.
func (t Table) Text(room markup.Room) string {
	t = t.Within(room)
	lines, names := make([]string, len(t.Rows)+2), markup.Names(append(lists.Map(t.Columns, func(c Column) string { return c.Name }), t.hidden...), textWidth(room))
	for i, c := range t.Columns {
		if c.Aside {
			continue
		}
		texts := []string{names[i], ""}
		for _, row := range t.Rows {
			texts = append(texts, Text(row[i], c.Type, room))
		}
		width := 0
		for _, text := range texts {
			width = max(width, uniseg.StringWidth(text))
		}
		texts[1] = strings.Repeat("-", width)
		for j, text := range texts {
			padding := strings.Repeat(" ", width-uniseg.StringWidth(text))
			if t.numeric(i) {
				lines[j] += padding + text + "  "
			} else {
				lines[j] += text + padding + "  "
			}
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n") + "\n" + strings.Join(markup.Few(t.Notes, room), ". ")
}

type grid struct {
	Titles, Captions []head
	Rows             []gridRow
	Marked           bool
	Notes            markup.HTML
}

type head struct {
	Text  string
	Right bool
	Span  int
}

type gridRow struct {
	Mark  Mark
	Cells []gridCell
}

type gridCell struct {
	HTML  markup.HTML
	Right bool
	Pad   int // pixels on the right of a number, which bring its point under the others
}

// A notebook stripes the rows of a table and aligns its cells to the right; other pages may do neither.
var gridHTML = markup.Template[grid](`
	<div style="@scroll"><table style="margin:0;font-size:13px;border-collapse:collapse;table-layout:auto">
		<thead style="border-bottom:@rule">
			<tr>{{if .Marked}}<th></th>{{end}}{{range .Titles}}
				{{if gt .Span 1}}<th colspan="{{.Span}}" style="padding:2px 10px;white-space:nowrap;text-align:center"><div style="border-bottom:@rule">{{.Text}}</div></th>
				{{else}}<th style="padding:2px 10px;white-space:nowrap;vertical-align:top;text-align:{{if .Right}}right{{else}}left{{end}}">{{.Text}}</th>{{end}}
			{{end}}</tr>
			{{with .Captions}}<tr style="font-size:11px">{{if $.Marked}}<th></th>{{end}}{{range .}}
				<th style="@muted;padding:0 10px 4px;font-weight:normal;white-space:nowrap;text-align:{{if .Right}}right{{else}}left{{end}}">{{.Text}}</th>
			{{end}}</tr>{{end}}
		</thead>
		<tbody>{{range .Rows}}{{"\n"}}
			<tr{{if eq .Mark "+"}} style="@added"{{else if eq .Mark "−"}} style="@removed"{{end}}>
				{{if $.Marked}}<td style="@mono;padding:5px 0 5px 8px;vertical-align:baseline"><b>{{.Mark}}</b></td>{{end}}
				{{range .Cells}}
					{{if .Right}}<td style="@mono;padding:5px {{.Pad}}px 5px 10px;vertical-align:baseline;white-space:nowrap;text-align:right">
					{{else}}<td style="padding:5px 10px;vertical-align:baseline;white-space:nowrap;text-align:left">{{end}}
					{{.HTML}}</td>
				{{end}}
			</tr>
		{{end}}</tbody>
	</table></div>
	{{.Notes}}`)

// HTML sets the table for a page.
func (t Table) HTML(room markup.Room) markup.HTML {
	t = t.Within(room)
	g := grid{Rows: make([]gridRow, len(t.Rows)), Notes: markup.Notes(markup.Few(t.Notes, room))}
	for i, mark := range t.Marks {
		g.Rows[i].Mark, g.Marked = mark, g.Marked || mark != ""
	}
	cells := setter{room: room, line: t.line()}
	titles := markup.Names(append(lists.Map(t.Columns, func(c Column) string {
		if c.Caption == "" && !c.Aside {
			return c.Name
		}
		return c.Title
	}), t.hidden...), min(60, textWidth(room)))
	for i, c := range t.Columns {
		caption, right := c.Caption, t.numeric(i)
		if c.Caption == "" && !c.Aside {
			caption = c.Type.Brief()
		}
		if i > 0 && c.Title != "" && c.Title == t.Columns[i-1].Title {
			g.Titles[len(g.Titles)-1].Span++
		} else {
			g.Titles = append(g.Titles, head{Text: titles[i], Right: right, Span: 1})
		}
		if !t.Untyped {
			g.Captions = append(g.Captions, head{Text: markup.Clip(caption, 40), Right: right})
		}
		pads := t.pads(i)
		for j, row := range t.Rows {
			g.Rows[j].Cells = append(g.Rows[j].Cells, gridCell{HTML: cells.html(row[i], c.Type), Right: right, Pad: 10 + pads[j]})
		}
	}
	return gridHTML(g)
}

// line shares the width of a page among the columns, of which a nested one counts as four.
func (t Table) line() int {
	shares := 0
	for _, c := range t.Columns {
		if shares++; c.Type.Nested() {
			shares += 3
		}
	}
	return min(max(600/max(1, shares), 44), 72)
}

// pads gives, for each row, the width of the decimals that a column's number has fewer than the longest.
func (t Table) pads(i int) []int {
	pads := make([]int, len(t.Rows))
	if !t.numeric(i) || len(t.Rows) == 0 {
		return pads
	}
	for j, row := range t.Rows {
		text := Text(row[i], t.Columns[i].Type, 0)
		text = text[strings.LastIndex(text, " ")+1:] // a changed number comes after the one that it was
		if point := strings.IndexAny(text, ".e"); point >= 0 {
			pads[j] = len(text) - point
		}
	}
	most := slices.Max(pads)
	for j, decimals := range pads {
		if pads[j] = int(float64(most-decimals)*markup.MonoWidth + 0.4); t.Rows[j][i] == nil {
			pads[j] = 0
		}
	}
	return pads
}
