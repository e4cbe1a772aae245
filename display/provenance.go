package display

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/formula"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// shownTerms is the most monomials that one polynomial shows.
const shownTerms = 12

// polynomials shows each table of a provenance, and then what is done with them for each scenario.
func polynomials(ctx context.Context, p *provenance.Provenance) (bundle, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	defer progress.Step(ctx, "Fetching the largest monomials")()
	sheets, err := p.Preview(ctx, max(3, previewRows/len(p.Model().Parts)), shownTerms)
	if err != nil {
		return nil, err
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		var texts, arrays []string
		var pages []markup.HTML
		shown := sheets[:min(len(sheets), room.After(2).For(8, 1))]
		for i, sheet := range shown {
			t, array := sheetTable(sheet, room)
			if len(sheets) > 1 {
				t.Notes = append([]string{"Kept for " + sheet.Name}, t.Notes...)
			}
			if i == len(shown)-1 {
				t.Notes = append(t.Notes, closing(p, len(sheets)-len(shown))...)
			}
			texts, pages, arrays = append(texts, t.Text(room)), append(pages, t.HTML(room)), append(arrays, array)
			for _, note := range markup.Few(t.Notes, room) {
				arrays = append(arrays, "$$"+formula.Text(note)+"$$")
			}
		}
		return bundle{markup.Plain: strings.Join(texts, "\n\n"), markup.Rich: markup.Page(stacked(pages)), markup.LaTeX: strings.Join(arrays, "\n")}, nil
	})
}

var stacked = markup.Template[[]markup.HTML](`{{range $i, $part := .}}<div{{if $i}} style="margin-top:14px"{{end}}>{{.}}</div>{{end}}`)

// closing gives the notes below the last table.
func closing(p *provenance.Provenance, omitted int) (notes []string) {
	if omitted > 0 {
		notes = append(notes, wording.Counted(omitted, "more table")+" not shown")
	}
	if steps := p.Model().Steps; len(steps) > 0 {
		notes = append(notes, "After evaluation: "+strings.Join(steps, ", "))
	}
	return append(append(notes, p.Method()...), p.Summary())
}

// sheetTable typesets a sheet as a table, and as an array of LaTeX.
func sheetTable(sheet provenance.Sheet, room markup.Room) (table.Table, string) {
	t := table.Table{Columns: table.Of(sheet.Columns)}
	for _, row := range sheet.Rows[:min(len(sheet.Rows), room.After(1).For(previewRows, 3))] {
		t.Rows = append(t.Rows, slices.Clone(row))
	}
	if int64(len(t.Rows)) < sheet.Total {
		t.Notes = []string{fmt.Sprintf("The first %d of %s", len(t.Rows), wording.Counted(sheet.Total, "row"))}
	}
	for j := range t.Columns {
		if slices.ContainsFunc(t.Rows, func(row []any) bool { _, varies := row[j].(provenance.Formula); return varies }) {
			t.Columns[j].Weight = table.Computed
		}
	}
	t = t.Within(room)
	array := make([][]string, len(t.Rows)+1)
	for j, c := range t.Columns {
		array[0] = append(array[0], formula.Text(markup.Clip(c.Name, 60)))
		for i, row := range t.Rows {
			f, varies := row[j].(provenance.Formula)
			if !varies {
				array[i+1] = append(array[i+1], formula.Text(table.Text(row[j], c.Type, room)))
				continue
			}
			f = formula.Within(f, room.After(2))
			array[i+1], row[j] = append(array[i+1], formula.LaTeX(f)), table.Typeset{Text: f.String(), HTML: formula.HTML(f)}
		}
	}
	return t, formula.Array(array)
}
