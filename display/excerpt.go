package display

// This file sets the lines of the user's own text that a repair changes, among their neighbours.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/diff"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// revision is a text before and after a change.
type revision struct {
	place, before, after string
	first                int           // the number of its first line in its cell or file, or 0 if the lines are not the user's own
	at                   site.Position // of the call or the file
	remarks              []string
}

// revisions lists the texts that a repair changes. If it changes a builder, that is the whole query as Go.
func revisions(r whynot.Repair) (all []revision) {
	c, repaired := witness.Of(r), (*lazy.Frame)(r.Query)
	if c == nil || c.Original == nil || repaired == nil {
		for _, change := range r.Changes {
			all = append(all, revision{place: change.Operator.Kind, before: change.Before, after: change.After})
		}
		return all
	}
	if slices.ContainsFunc(r.Changes, func(c whynot.Change) bool { return c.Operator.SQLLine == 0 && c.Operator.Position.Model == "" }) {
		_, before, after := pasted(r)
		return []revision{{before: before, after: after}}
	}
	originals := c.Original.Calls()
	for _, f := range repaired.Calls() {
		i := slices.IndexFunc(originals, f.SameCall)
		if i >= 0 && originals[i] != f && f.Call().Model == nil {
			if v, changed := sqlRevision(originals[i], f); changed {
				all = append(all, v)
			}
		}
	}
	return append(all, modelRevisions(repaired)...)
}

// sqlRevision compares the texts of two calls of SQL.
func sqlRevision(before, after *lazy.Frame) (v revision, changed bool) {
	if before.Call().Name != "SQL" || after.Call().Name != "SQL" {
		return v, false
	}
	v = revision{before: before.Call().Inlined().Texts[0], after: after.Call().Inlined().Texts[0], first: 1}
	v.at = site.Of(before)
	if at := v.at; site.InCommand(at) {
		v.place, v.first = fmt.Sprint("cell ", at.Cell), at.Line+1
	} else if at.Line > 0 {
		v.place = "the SQL at " + at.String()
	}
	return v, v.before != v.after
}

// modelRevisions gives the files of the models that a repair changes, or their compiled SQL where the change is to what Jinja wrote.
func modelRevisions(repaired *lazy.Frame) (all []revision) {
	for _, p := range repaired.Patches() {
		v := revision{place: p.Position.File, before: p.Before, after: p.After, first: 1, at: p.Position, remarks: p.Remarks}
		if p.Refusal != nil {
			v.first, v.remarks = 0, []string{fmt.Sprintf("This is the compiled SQL, since %s.", p.Refusal)}
		} else if !asked() {
			v.remarks = append(slices.Clip(v.remarks), "The repair's Diff method gives a patch for git apply.")
		}
		all = append(all, v)
	}
	return all
}

// places names each line that changes, or that comes before new ones.
func (v revision) places() (all []string) {
	if v.first == 0 {
		return nil
	}
	number := 1
	for _, line := range slices.Concat(diff.Lines(v.before, v.after, 1)...) {
		if number = cmp.Or(line.Number, number); line.Sign == "" {
			continue
		}
		op := whynot.Operator{Position: v.at, SQLLine: number}
		if site.InCommand(v.at) || v.at.Model != "" {
			op.Position.Line, op.SQLLine = v.first+number-1, 0
		}
		all = append(all, placeOf(op))
	}
	return all
}

// slight reports whether most of the text stays, so that the one is an edit of the other.
func (v revision) slight() bool {
	kept := 0
	was, _ := diff.Words(v.before, v.after)
	for _, r := range was {
		if !r.Changed {
			kept += len(r.Text)
		}
	}
	return 3*kept > 2*max(len(v.before), len(v.after))
}

type excerptView struct {
	Place string
	Lines []excerptLine
	Notes markup.HTML
}

type excerptLine struct {
	diff.Line
	Margin string // the number and the sign
}

// A line that wraps goes on past the margin.
var excerptHTML = markup.Template[excerptView](`
	<div class="wherefore-excerpt" style="margin-top:8px">
		{{with .Place}}<div style="@muted;font-size:12px;overflow-wrap:break-word">{{.}}</div>{{end}}
		<pre style="@listing;@surface;padding:3px 0;border-radius:4px">{{range .Lines}}
			<div style="padding:0 8px 0 66px;text-indent:-58px{{if eq .Sign "+"}};@added{{else if .Sign}};@removed{{end}}">
				<span style="@muted">{{.Margin}}</span>
				{{$sign := .Sign}}{{range .Runs}}
					{{if not .Changed}}{{.Text}}{{else if eq $sign "+"}}<ins style="@put">{{.Text}}</ins>{{else}}<del style="@taken">{{.Text}}</del>{{end}}
				{{end}}
			</div>
		{{end}}</pre>
		{{.Notes}}
	</div>`)

// screenful is the most lines of an excerpt that leave room on the screen for the rows below it.
const screenful = 12

func (v revision) html(room markup.Room) markup.HTML {
	var stretches [][]diff.Line
	for around := 2; around >= 0; around-- {
		if stretches = diff.Lines(v.before, v.after, around); len(slices.Concat(stretches...)) <= screenful {
			break
		}
	}
	view := excerptView{Place: markup.Clip(v.place, 400), Notes: markup.Notes(markup.Few(v.remarks, room))}
	for i, lines := range stretches {
		if i > 0 {
			view.Lines = append(view.Lines, excerptLine{Margin: "    ⋮"})
		}
		for _, line := range lines {
			number := ""
			if v.first > 0 && line.Number > 0 {
				number = strconv.Itoa(v.first + line.Number - 1)
			}
			line.Runs = visible(line.Runs, room)
			view.Lines = append(view.Lines, excerptLine{line, fmt.Sprintf("%5s %1s ", number, line.Sign)})
		}
	}
	if most := room.For(40, 6); len(view.Lines) > most {
		view.Lines, view.Notes = view.Lines[:most], markup.Notes([]string{wording.Counted(len(view.Lines)-most, "more line") + " not shown"})+view.Notes
	}
	return excerptHTML(view)
}

// visible spells out the characters of a line that cannot be seen. Of a long line it keeps the changes and what is near them.
func visible(runs []diff.Run, room markup.Room) (shown []diff.Run) {
	length := 0
	for _, r := range runs {
		length += len(r.Text)
	}
	for i, r := range runs[:min(len(runs), room.For(60, 8))] {
		text, near := []rune(r.Text), room.For(50, 20)
		switch {
		case r.Changed || length <= 4*near || len(text) <= 2*near:
		case len(runs) == 1 || i == len(runs)-1:
			r.Text = string(text[:2*near]) + "…"
		case i == 0:
			r.Text = "…" + string(text[len(text)-2*near:])
		default:
			r.Text = string(text[:near]) + " … " + string(text[len(text)-near:])
		}
		if !r.Changed || !strings.ContainsAny(r.Text, `'"`) {
			r.Text = strings.ReplaceAll(r.Text, "\t", "    ")
		}
		shown = append(shown, diff.Run{Text: markup.Clip(table.Spelt(r.Text), room.For(400, 100)), Changed: r.Changed})
	}
	if len(shown) < len(runs) {
		shown = append(shown, diff.Run{Text: "…"})
	}
	return shown
}
