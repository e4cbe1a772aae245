package display

// This file sets what an explanation's card holds.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/diff"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

type repairView struct {
	Excerpts         []markup.HTML
	Omitted          int
	Verified, Fitted bool
	Wrong            string // the rows that still are, if any
	Effects          effects
	Rows             []markup.HTML
	Advice           string
	Sources          []sourceView
	Others           []repairView
}

type sourceView struct {
	Language, Use string
	Code          []diff.Run
}

type effects struct {
	Added, Removed string
	Removes        bool
}

func effectsOf(r whynot.Repair) effects {
	return effects{Added: r.Added.String(), Removed: r.Removed.String(), Removes: r.Removed.Max > 0}
}

var repairHTML = markup.Template[repairView](`
	{{define "repair"}}
		{{range .Excerpts}}{{.}}{{end}}
		{{with .Omitted}}<div style="@note">{{.}} more not shown</div>{{end}}
		<div style="margin:8px 0 2px">
			{{if .Verified}}<b>✓ Verified:</b>{{else}}<b>Not verified:</b>{{end}}
			{{" "}}adds {{.Effects.Added}} row{{if ne .Effects.Added "1"}}s{{end}}, removes {{.Effects.Removed}}{{with .Wrong}}, and leaves {{.}} wrong{{end}}
		</div>
		{{if .Fitted}}<div style="margin:2px 0"><b>This may be a coincidence.</b> The search would have met many other targets as easily.</div>{{end}}
		{{range .Rows}}{{.}}{{end}}
		{{range .Sources}}{{if .Code}}<details style="margin-top:8px"><summary style="@fold"><b>Repaired {{.Language}}</b> <span style="@muted">{{.Use}}</span></summary>
			<pre class="wherefore-source" style="@listing;@surface;margin-top:4px;padding:6px 10px;border-radius:4px;user-select:all;max-height:420px;overflow:auto">
				{{range .Code}}{{if .Changed}}<ins style="@put">{{.Text}}</ins>{{else}}{{.Text}}{{end}}{{end}}
			</pre>
		</details>{{else}}<div style="@note">The repaired {{.Language}} is too long to show here{{$.Advice}}.</div>{{end}}{{end}}
	{{end}}
	{{template "repair" .}}
	{{with .Others}}
		<details style="margin-top:6px"><summary style="@fold">{{len .}} other repair{{if gt (len .) 1}}s{{end}}</summary>
			{{range .}}<div style="@branch">{{template "repair" .}}</div>{{end}}
		</details>
	{{end}}`)

// explanation sets an explanation's repairs. The best one of the first card is the last thing in a view to be cut.
func explanation(e evidence, first bool, room markup.Room) markup.HTML {
	own := room
	if first {
		own = room.After(4)
	}
	view := repair(e.Repairs[0], own)
	view.Rows = sampleTables(e.samples, own)
	for _, other := range e.Repairs[1:] {
		view.Others = append(view.Others, repair(other, room))
	}
	return repairHTML(view)
}

func repair(r whynot.Repair, room markup.Room) repairView {
	view := repairView{Verified: r.Verified, Fitted: r.Fitted, Effects: effectsOf(r), Advice: inGo("; the repair's Source method gives it")}
	if r.Wrong > 0 {
		view.Wrong = wording.Counted(r.Wrong, "row")
	}
	for i, v := range revisions(r) {
		if i < room.For(8, 2) {
			view.Excerpts = append(view.Excerpts, v.html(room.After(2)))
		} else {
			view.Omitted++
		}
	}
	// The code is whole or left out, since a part is no use to copy.
	for _, l := range listings(r) {
		source := sourceView{Language: l.language, Use: l.use}
		if len(l.after) <= room.For(48_000, 200) {
			_, source.Code = diff.Words(strings.Trim(l.before, "\r\n"), strings.Trim(l.after, "\r\n"))
		}
		view.Sources = append(view.Sources, source)
	}
	return view
}

// sampleTables sets the rows added above those removed, in one table if they have the same columns.
func sampleTables(samples []sample, room markup.Room) []markup.HTML {
	var tables []table.Table
	for i, s := range samples {
		if i == 0 || s.wrong || !types.StructOf(s.columns...).Equal(types.StructOf(samples[i-1].columns...)) {
			tables = append(tables, table.Table{Columns: table.Of(s.columns), Untyped: true})
		}
		t := &tables[len(tables)-1]
		for j := range t.Columns {
			t.Columns[j].Weight = s.weights[j]
		}
		t.Rows, t.Marks = append(t.Rows, s.rows...), append(t.Marks, slices.Repeat([]table.Mark{s.mark}, len(s.rows))...)
		if more := s.total - int64(len(s.rows)); more > 0 {
			verb := map[table.Mark]string{table.Added: " added", table.Removed: " removed"}[s.mark]
			if s.wrong {
				verb = " still wrong"
			}
			t.Notes = []string{strings.Join(append(t.Notes, wording.Counted(more, "more row")+verb), ", ")}
		}
	}
	var all []markup.HTML
	for _, t := range tables {
		if weighChanges(t); len(t.Columns) > 0 { // the first column often names the row
			t.Columns[0].Weight = max(t.Columns[0].Weight, table.Differs)
		}
		all = append(all, t.Foremost(0).HTML(room))
	}
	return all
}

// weighChanges finds the columns in which the first row added differs from the removed row that is most like it, if they are few.
func weighChanges(t table.Table) {
	if len(t.Marks) == 0 || t.Marks[0] != table.Added {
		return
	}
	var fewest []int
	for i, row := range t.Rows {
		var differing []int
		for j := range row {
			if !types.Same(row[j], t.Rows[0][j]) {
				differing = append(differing, j)
			}
		}
		if t.Marks[i] == table.Removed && len(differing) <= len(row)/2 && (fewest == nil || len(differing) < len(fewest)) {
			fewest = differing
		}
	}
	for _, j := range fewest {
		t.Columns[j].Weight = max(t.Columns[j].Weight, table.Differs)
	}
}
