package graph

// This file lays a count of rows over each box of a drawing.

import "github.com/wherefore-kernel/wherefore/display/internal/markup"

// Count is what is said of one operator's rows.
type Count struct {
	Text     string
	Stressed bool // the box is framed too
}

type counted struct {
	*Box
	Count
	Top int
}

// Counts gives a tag on the lower edge of each operator's box, by its ID. Like Marks, it takes its place from the nearest
// positioned element.
func (d *Drawing) Counts(counts map[int]Count) markup.HTML {
	var all []counted
	for _, box := range d.Boxes {
		if !box.Run {
			all = append(all, counted{box, counts[box.ID], box.Y + box.Height - 4})
		}
	}
	return countsHTML(all)
}

var countsHTML = markup.Template[[]counted](`{{range .}}{{"\n"}}
	{{if .Stressed}}<div class="wherefore-mark" title="Operator {{.ID}}{{with .Whole}}: {{.}}{{end}}" style="@box;@blamed;border:2px solid @accent;position:absolute;
			left:{{.X}}px;top:{{.Y}}px;width:{{.Width}}px;height:{{.Height}}px"></div>{{end}}
	<div style="position:absolute;left:{{.X}}px;top:{{.Top}}px;width:{{.Width}}px;text-align:right;font-size:11px;line-height:14px;white-space:nowrap">
		<b class="wherefore-count" style="display:inline-block;margin-right:5px;padding:0 6px;border-radius:7px;color:#fff;
				{{if .Stressed}}background-color:@accent{{else}}background-color:#6b7078{{end}}">{{.Text}}</b>
	</div>
{{end}}`)
