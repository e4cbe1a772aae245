package display

// This file sets what an explanation's card holds.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/diff"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

type repairView struct {
	Changes          []changeView
	Omitted          int
	Verified, Fitted bool
	Wrong            string // the rows that still are, if any
	Effects          effects
	Rows             []markup.HTML
	Language         string
	Source           [][]diff.Run // by line
	Open             bool         // the source is short enough to show at once
	Others           []repairView
}

type changeView struct {
	Operator, Place, Loss string // empty after an operator's first change
	Before, After         []diff.Run
}

type effects struct {
	Added, Removed string
	Removes        bool
}

func effectsOf(r whynot.Repair) effects {
	return effects{Added: r.Added.String(), Removed: r.Removed.String(), Removes: r.Removed.Max > 0}
}

const effectsTemplate = `{{define "effects"}}
	<span title="Rows added" style="@mono;@added;padding:1px 5px;border-radius:4px">+{{.Added}}</span>{{" "}}
	<span title="Rows removed" style="@mono;{{if .Removes}}@removed{{else}}@muted{{end}};padding:1px 5px;border-radius:4px">−{{.Removed}}</span>
{{end}}`

var repairHTML = markup.Template[repairView](`
	{{define "repair"}}
		{{range .Changes}}
			{{if .Operator}}<div style="margin-top:10px"><b>{{.Operator}}</b> <span style="@muted">({{.Place}})</span> {{.Loss}}</div>{{end}}
			<div style="@code;margin-top:4px">
				{{if .Before}}<div style="@removed;padding:2px 8px 2px 23px;text-indent:-15px">− {{range .Before}}
					{{if .Changed}}<del style="@taken">{{.Text}}</del>{{else}}{{.Text}}{{end}}{{end}}</div>{{end}}
				{{if .After}}<div style="@added;padding:2px 8px 2px 23px;text-indent:-15px">+ {{range .After}}
					{{if .Changed}}<ins style="@put">{{.Text}}</ins>{{else}}{{.Text}}{{end}}{{end}}</div>{{end}}
			</div>
		{{end}}
		{{with .Omitted}}<div style="@note">{{.}} more not shown</div>{{end}}
		<div style="margin:10px 0 2px">
			{{if .Verified}}<b>✓ Verified:</b>{{else}}<b>Not verified:</b>{{end}}
			{{" "}}adds {{.Effects.Added}} row{{if ne .Effects.Added "1"}}s{{end}}, removes {{.Effects.Removed}}{{with .Wrong}}, and leaves {{.}} wrong{{end}}
		</div>
		{{if .Fitted}}<div style="margin:2px 0"><b>This may be a coincidence.</b> The search would have met many other targets as easily.</div>{{end}}
		{{range .Rows}}{{.}}{{end}}
		<details{{if .Open}} open=""{{end}} style="margin-top:10px"><summary style="@fold">Repaired {{.Language}}</summary>
			<div class="wherefore-source" style="@code;@surface;margin-top:4px;padding:6px 10px;border-radius:4px;user-select:all;tab-size:4">
				{{range .Source}}<div style="padding-left:58px;text-indent:-58px">
					{{range .}}{{if .Changed}}<ins style="@put">{{.Text}}</ins>{{else}}{{.Text}}{{end}}{{end}}
				</div>{{end}}
			</div>
		</details>
	{{end}}
	{{template "repair" .}}
	{{with .Others}}
		<details style="margin-top:6px"><summary style="@fold">{{len .}} other repair{{if gt (len .) 1}}s{{end}}</summary>
			{{range .}}<div style="@branch">{{template "repair" .}}</div>{{end}}
		</details>
	{{end}}`)

func explanation(e evidence, room markup.Room) markup.HTML {
	view := repair(e, e.Repairs[0], room)
	view.Rows = sampleTables(e.samples, room)
	for _, other := range e.Repairs[1:] {
		v := repair(evidence{}, other, room)
		v.Open = false
		view.Others = append(view.Others, v)
	}
	return repairHTML(view)
}

func repair(e evidence, r whynot.Repair, room markup.Room) repairView {
	shown := r.Changes[:min(len(r.Changes), room.For(16, 2))]
	view := repairView{Verified: r.Verified, Fitted: r.Fitted, Effects: effectsOf(r), Omitted: len(r.Changes) - len(shown)}
	if r.Wrong > 0 {
		view.Wrong = wording.Counted(r.Wrong, "row")
	}
	for i, c := range shown {
		var v changeView
		if op := c.Operator; i == 0 || op.ID != shown[i-1].Operator.ID {
			v.Operator, v.Place = op.Kind, placeOf(op)
			_, v.Loss = e.loss(op)
		}
		v.Before, v.After = differences(c, room.For(400, 80))
		view.Changes = append(view.Changes, v)
	}
	view.Language, view.Source = source(r, room)
	view.Open = strings.Count(r.Source(), "\n") < 12 && len(r.Source()) < 800
	return view
}

// placeOf says where an operator was written.
func placeOf(op whynot.Operator) string {
	place := fmt.Sprintf("operator %d", op.ID)
	if op.SQLLine > 0 {
		place += fmt.Sprintf(", SQL line %d", op.SQLLine)
	} else if op.Position.Line > 0 {
		place += ", " + op.Position.String()
	}
	return place
}

// differences compares the sides of a change. Of long ones it takes some characters from a little before they part.
func differences(c whynot.Change, characters int) (before, after []diff.Run) {
	a, b := []rune(wording.Line(c.Before)), []rune(wording.Line(c.After))
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	lead, from := "", 0
	if max(len(a), len(b)) > characters && same > characters/2 {
		lead, from = "…", same-characters/4
	}
	return diff.Words(lead+markup.Clip(string(a[from:]), characters), lead+markup.Clip(string(b[from:]), characters))
}

// gistOf says a change in a few words: whole if it is short, and otherwise only the first part that differs.
func gistOf(c whynot.Change) string {
	if c.Before == "" {
		return "+ " + markup.Line(c.After, 40)
	}
	if c.After == "" {
		return "− " + markup.Line(c.Before, 40)
	}
	if len(c.Before)+len(c.After) <= 36 {
		return markup.Line(c.Before+" → "+c.After, 40)
	}
	first := func(runs []diff.Run) string {
		for _, r := range runs {
			if text := strings.Trim(r.Text, "(), "); r.Changed && text != "" {
				return markup.Line(text+strings.Repeat(")", max(0, strings.Count(text, "(")-strings.Count(text, ")"))), 40)
			}
		}
		return ""
	}
	before, after := differences(c, 400)
	if first(before) == "" && first(after) == "" {
		return "other brackets"
	}
	if first(before) == "" {
		return "+ " + first(after)
	}
	if first(before) == "=" && first(after) == "IN" { // the two words alone do not say what is let through
		for _, r := range slices.Backward(after) {
			if added := strings.Trim(r.Text, "(), "); r.Changed && added != "" {
				return "+ " + markup.Line(added, 40)
			}
		}
	}
	return first(before) + " → " + cmp.Or(first(after), "nothing")
}

// source gives the repaired query with its changed words marked. It is whole or left out, since a part is no use to copy.
func source(r whynot.Repair, room markup.Room) (language string, lines [][]diff.Run) {
	text, c := r.Source(), witness.Of(r)
	if c == nil {
		return "Go", [][]diff.Run{{{Text: text}}}
	}
	original, _ := witness.Texts(c.Original, (*lazy.Frame)(r.Query))
	if language = "Go"; text != (*lazy.Frame)(r.Query).Code() {
		language = "SQL"
	}
	if len(text) > room.For(16_000, 200) {
		return language, [][]diff.Run{{{Text: "Too long to show here; the repair's Source method gives it."}}}
	}
	split := func(code string) []string { return slices.Collect(strings.Lines(strings.Trim(code, "\r\n"))) }
	were, are := split(original), split(text)
	for i, line := range are {
		runs := []diff.Run{{Text: line, Changed: !slices.Contains(were, line)}}
		if runs[0].Changed && len(were) == len(are) && len(line)+len(were[i]) < 2000 {
			_, runs = diff.Words(were[i], line)
		}
		lines = append(lines, runs)
	}
	return language, lines
}

// sampleTables sets the rows added above those removed, in one table if they have the same columns.
func sampleTables(samples []sample, room markup.Room) []markup.HTML {
	var tables []table.Table
	for i, s := range samples {
		if i == 0 || s.wrong || !types.StructOf(s.columns...).Equal(types.StructOf(samples[i-1].columns...)) {
			tables = append(tables, table.Table{Columns: table.Of(s.columns), Untyped: true})
		}
		t := &tables[len(tables)-1]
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
		all = append(all, t.HTML(room))
	}
	return all
}
