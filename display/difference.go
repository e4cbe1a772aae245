package display

// This file sets what differs between two results: the counts, the columns, and the first rows.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/diff"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

type differenceView struct {
	Verdict, Scope    string
	Columns           []columnView
	Edit, Rows, Notes markup.HTML
}

type columnView struct{ Name, Summary string }

var differenceHTML = markup.Template[differenceView](`
	<div style="@heading"><b>{{.Verdict}}</b> <span style="@muted">{{.Scope}}</span></div>
	{{with .Columns}}<div style="@branch;margin-bottom:10px">
		{{range .}}<div style="overflow-wrap:break-word">{{with .Name}}<b>{{.}}</b>: {{end}}{{.Summary}}</div>{{end}}
	</div>{{end}}
	{{.Rows}}{{.Notes}}{{.Edit}}`)

var changedValueHTML = markup.Template[[2]string](`<del style="@removed;padding:1px 3px;border-radius:3px;text-decoration:none;white-space:pre">{{index . 0}}</del>
	{{" → "}}<ins style="@put;padding:1px 3px;border-radius:3px;white-space:pre">{{index . 1}}</ins>`)

func difference(ctx context.Context, d *why.Difference) (bundle, error) {
	r := diff.Of(d)
	if r == nil {
		return bundle{markup.Plain: d.String()}, nil
	}
	notes := d.Notes
	sample, err := r.Sample(ctx, previewRows)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil { // the counts stand without the rows
		reason, _, _ := strings.Cut(err.Error(), "\n")
		notes = append([]string{"The rows are not shown: " + reason}, notes...)
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		verdict, scope := r.Verdict()
		view := differenceView{Verdict: verdict, Scope: markup.Clip(scope, 300), Notes: markup.Notes(markup.Few(notes, room))}
		if v, changed := sqlRevision(r.Frames[0], r.Frames[1]); changed && v.slight() {
			view.Edit = sectionsHTML([]section{{"From the first query to the second", v.html(room)}})
		}
		lines := []string{view.Verdict + " " + view.Scope}
		columns, most := foremostColumns(r)
		names := markup.Names(lists.Map(columns, diff.Column.Label), 60)
		for i, c := range columns {
			if i == min(most, room.After(2).For(40, 4)) {
				more := wording.Counted(len(columns)-i, "more column") + " not shown" + inGo("; the field Columns has them all")
				view.Columns, lines = append(view.Columns, columnView{Summary: more}), append(lines, "  "+more)
				break
			}
			shown := columnView{names[i], markup.Clip(c.Summary(), room.For(400, 150))}
			view.Columns, lines = append(view.Columns, shown), append(lines, "  "+shown.Name+": "+shown.Summary)
		}
		if len(sample.Rows) > 0 {
			t := differingRows(sample, room)
			if total := r.Added + r.Removed + r.Changed; total > int64(len(t.Rows)) {
				t.Notes = []string{fmt.Sprintf("%d of the %s that differ%s", len(t.Rows), wording.Counted(total, "row"), inGo("; Rows gives them all"))}
			}
			view.Rows, lines = t.HTML(room), append(lines, "", markedText(t, room))
		}
		return bundle{markup.Plain: strings.Join(append(lines, markup.Few(notes, room)...), "\n"), markup.Rich: markup.Page(differenceHTML(view))}, nil
	})
}

// foremostColumns lists the columns that differ, and says how many to show. Where rows come and go every sum moves, so columns of
// which there is no more to say come last, and few are shown.
func foremostColumns(r *diff.Result) (columns []diff.Column, most int) {
	var sums []diff.Column
	for _, c := range r.Differing() {
		if c.Changed == 0 && c.TypeName(0) == c.TypeName(1) {
			sums = append(sums, c)
		} else {
			columns = append(columns, c)
		}
	}
	return append(columns, sums...), len(columns) + 5
}

// differingRows sets each row once. If there are too many columns to see at once, those that changed follow the keys.
func differingRows(s diff.Sample, room markup.Room) table.Table {
	t := table.Table{Untyped: true, Rows: make([][]any, len(s.Rows)), Most: room.For(table.MostColumns, table.MostColumns/2)}
	for _, row := range s.Rows {
		t.Marks = append(t.Marks, map[string]table.Mark{diff.Added: table.Added, diff.Removed: table.Removed, diff.Changed: table.Changed}[row.Change])
	}
	for i, c := range s.Columns {
		t.Columns = append(t.Columns, table.Column{Field: types.Field{Name: c.Name, Type: c.Types[1]}})
		for j, row := range s.Rows {
			if row.Differs[i] {
				t.Columns[i].Weight = table.Differs
			}
			cell := differingCell(row, i, c.Types, room)
			if s.Keys == 0 && slices.ContainsFunc(s.Rows, func(other diff.Row) bool { return passesFor(cell, other.Values[i][1], c.Types[1]) }) {
				cell = verbatim(markup.Clip(types.Format(cell, c.Types[1]), room.For(280, 24)))
			}
			t.Rows[j] = append(t.Rows[j], cell)
		}
	}
	return t.Foremost(s.Keys)
}

// differingCell gives a value for a column of the type that the side after has.
func differingCell(row diff.Row, i int, both [2]*types.Type, room markup.Room) any {
	values := row.Values[i]
	switch {
	case row.Differs[i]:
		texts := [2]string{table.Text(values[0], both[0], room), table.Text(values[1], both[1], room)}
		if texts[0] == texts[1] || strings.HasSuffix(texts[0], "…") || strings.HasSuffix(texts[1], "…") { // they part in a late digit, or may do so after the cut
			texts[0], texts[1] = fromWhereTheyPart(types.Format(values[0], both[0]), types.Format(values[1], both[1]), room.For(60, 24))
			texts = [2]string{markup.Clip(texts[0], room.For(60, 24)), markup.Clip(texts[1], room.For(60, 24))}
		}
		return table.Typeset{Text: texts[0] + " → " + texts[1], HTML: changedValueHTML(texts), Number: true}
	case row.Change != diff.Removed:
		return values[1]
	case both[0].Equal(both[1]) || values[0] == nil:
		return values[0]
	default:
		return verbatim(table.Text(values[0], both[0], room))
	}
}

var plainValueHTML = markup.Template[string](`{{.}}`)

func verbatim(text string) table.Typeset {
	return table.Typeset{Text: text, HTML: plainValueHTML(text), Number: true}
}

// passesFor reports whether two values differ only in the digits that a table leaves out.
func passesFor(a, b any, t *types.Type) bool {
	return t.Has(types.Float.Equal) && !types.Same(a, b) && types.Show(a, t) == types.Show(b, t)
}

// fromWhereTheyPart drops the start of two texts, if their first difference would lie beyond some characters.
func fromWhereTheyPart(before, after string, characters int) (string, string) {
	a, b := []rune(before), []rune(after)
	same := markup.Shared(a, b)
	if max(len(a), len(b)) <= characters || same <= characters/2 {
		return before, after
	}
	return "…" + string(a[same-characters/4:]), "…" + string(b[same-characters/4:])
}

// markedText sets a table for a terminal, with each row's mark before it.
func markedText(t table.Table, room markup.Room) string {
	lines := strings.Split(strings.TrimRight(t.Text(room), "\n"), "\n")
	for i := range len(t.Rows) + 2 {
		mark := table.Mark(" ")
		if i >= 2 {
			mark = t.Marks[i-2]
		}
		lines[i] = string(mark) + " " + lines[i]
	}
	return strings.Join(lines, "\n")
}
