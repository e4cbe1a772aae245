package display

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// attribute is a vertex of a schema's tree, or with no type a run of siblings that fold together.
type attribute struct {
	Name, Type, Size string
	Open             bool
	Below            []attribute
	Omitted          int
}

const (
	// openAttributes is the size up to which a schema starts unfolded.
	openAttributes = 30
	// mostSiblings is the most attributes that stand in one list.
	mostSiblings = 40
)

var schemaHTML = markup.Template[attribute](`
	{{define "line"}}{{.Name}} <span style="@muted">{{.Type}}{{with .Size}} <i>{{.}}</i>{{end}}</span>{{end}}
	{{define "below"}}
		{{range .Below}}
			{{if .Below}}
				<details{{if .Open}} open=""{{end}}><summary style="@fold">{{template "line" .}}</summary>
				<blockquote style="@indent;@branch">{{template "below" .}}</blockquote></details>
			{{else}}<div style="margin-left:13px">{{template "line" .}}</div>{{end}}
		{{end}}
		{{with .Omitted}}<i style="@muted;margin-left:13px">{{.}} more not shown</i>{{end}}
	{{end}}
	<div style="@mono;@scroll;line-height:1.7;white-space:nowrap">{{template "below" .}}</div>`)

func schema(s engine.Schema) (bundle, error) {
	total := attributesIn(s.Columns)
	size := wording.Counted(len(s.Columns), "column")
	if total > len(s.Columns) {
		size += ", " + wording.Counted(total, "attribute") + " in all"
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		kept := engine.Schema{Columns: prune(s.Columns, room.For(2048, 16), room), Notes: markup.Few(s.Notes, room)}
		notes := append([]string{size}, kept.Notes...)
		if left := total - attributesIn(kept.Columns); left > 0 {
			cut := wording.Counted(left, "attribute") + " not shown; the field Columns has them all"
			kept.Notes, notes = append(kept.Notes, cut), append(notes, cut)
		}
		root := branchOut(attribute{}, kept.Columns, s.Columns, total <= openAttributes)
		return bundle{markup.Plain: kept.String(), markup.Rich: markup.Page(schemaHTML(root), markup.Notes(notes))}, nil
	})
}

func attributesIn(fields []engine.Field) int {
	n := len(fields)
	for _, f := range fields {
		n += attributesIn(f.Fields)
	}
	return n
}

// prune keeps so many attributes, the outer ones first, and clips their names.
func prune(fields []engine.Field, most int, room markup.Room) []engine.Field {
	var kept []engine.Field
	type level struct {
		from []engine.Field
		into *[]engine.Field
	}
	for queue := []level{{fields, &kept}}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		*next.into = make([]engine.Field, min(most, len(next.from)))
		most -= len(*next.into)
		width := room.For(120, 40)
		names := markup.Names(lists.Map(next.from[:len(*next.into)], func(f engine.Field) string { return f.Name }), width)
		for i := range *next.into {
			f := &(*next.into)[i]
			f.Name, f.Type = names[i], markup.Clip(next.from[i].Type, width)
			queue = append(queue, level{next.from[i].Fields, &f.Fields})
		}
	}
	return kept
}

// branchOut puts below an attribute those of its fields that are kept.
func branchOut(parent attribute, kept, all []engine.Field, open bool) attribute {
	for i, f := range kept {
		a := attribute{Name: f.Name, Type: f.Type, Open: open}
		if len(all[i].Fields) > 0 {
			a.Size = wording.Counted(len(all[i].Fields), "field")
		}
		parent.Below = append(parent.Below, branchOut(a, f.Fields, all[i].Fields, open))
	}
	if parent.Omitted = len(all) - len(kept); len(kept) > mostSiblings {
		var runs []attribute
		for run := range slices.Chunk(parent.Below, mostSiblings) {
			runs = append(runs, attribute{Name: run[0].Name + " … " + run[len(run)-1].Name, Size: wording.Counted(len(run), "attribute"), Below: run})
		}
		parent.Below = runs
	}
	return parent
}
