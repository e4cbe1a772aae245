// Package graph draws a query's operators, from the inputs down to the result.
//
// Read graph.go first. Graphviz only places boxes of given sizes (layout.go), and never sees the user's text. The boxes
// are HTML, which follows the page's theme and can be searched and copied, and the edges are an image behind them.
package graph

import (
	"context"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Drawing is a graph that is laid out.
type Drawing struct {
	Width, Height int
	Boxes         []*Box
	Edges         template.URL
}

// Box is an operator, or a run of operators for which there is no room.
type Box struct {
	ID          int // of the operator, or of the run's last
	Run         bool
	Name, Place string
	Lines       []string
	Whole       string // the operator's text, if the lines cut it
	Source      bool
	Badges      []int

	X, Y, Width, Height int
	inputs              []*Box
}

// The measures of a box, in pixels.
const (
	lineHeight = 15
	padding    = 8
	// A heading's characters are narrower on average, so these leave some to spare.
	nameWidth, placeWidth = 7.4, 5.6
)

// Draw lays a graph out, if it can within a width. Badges are the numbers to pin on some operators, which are shown
// even where many others are not.
func Draw(ctx context.Context, g plan.Graph, badges map[int][]int, width int, room markup.Room) (*Drawing, error) {
	var d *Drawing
	for _, columns := range []int{36, 28, 22} {
		d = &Drawing{Boxes: boxes(g.Operators(), badges, columns, room)}
		if err := d.layOut(ctx); err != nil {
			return nil, fmt.Errorf("drawing the query's graph: %w", err)
		}
		if d.Width <= width {
			break
		}
	}
	return d, nil
}

func boxes(operators []plan.Operator, badges map[int][]int, columns int, room markup.Room) []*Box {
	var all []*Box
	of, ends, first := map[int]*Box{}, room.For(40, 2), 0
	for i, op := range operators {
		// IDs follow the flow of rows, so merging a run of them makes no cycle.
		if i < ends || i >= len(operators)-ends || badges[op.ID] != nil {
			all = append(all, newBox(op, columns, room))
			all[len(all)-1].Badges = badges[op.ID]
		} else {
			if !all[len(all)-1].Run {
				all, first = append(all, &Box{Run: true}), op.ID
			}
			all[len(all)-1].Name = strings.TrimSuffix(fmt.Sprintf("%d–%d", first, op.ID), fmt.Sprint("–", first)) + " not shown"
		}
		box := all[len(all)-1]
		box.ID, of[op.ID] = op.ID, box
		for _, id := range op.Inputs {
			if of[id] != box && (!box.Run && !of[id].Run || !slices.Contains(box.inputs, of[id])) {
				box.inputs = append(box.inputs, of[id])
			}
		}
	}
	for _, box := range all {
		box.measure()
	}
	// The boxes of one chain, each the first input of the next, are equally wide.
	for _, box := range all {
		if len(box.inputs) > 0 {
			box.Width = max(box.Width, box.inputs[0].Width)
		}
	}
	for _, box := range slices.Backward(all) {
		if len(box.inputs) > 0 {
			box.inputs[0].Width = max(box.Width, box.inputs[0].Width)
		}
	}
	return all
}

func newBox(op plan.Operator, columns int, room markup.Room) *Box {
	box := &Box{Name: op.Name(), Place: markup.Clip(Place(op), 30), Source: len(op.Inputs) == 0}
	text := markup.Line(op.Text, room.For(400, 100))
	if slash := strings.LastIndexAny(text, `/\`); op.Kind == "Read" && len(text) > columns && slash > 0 && slash < len(text)-1 {
		box.Whole, text = text, "…"+text[slash:]
	}
	const mostLines = 4
	if box.Lines = wrap(text, columns); len(box.Lines) > mostLines {
		box.Lines, box.Whole = box.Lines[:mostLines], text
		box.Lines[mostLines-1] += "…"
	}
	return box
}

// Place says where an operator was written.
func Place(op plan.Operator) string {
	if line, _ := lazy.PlaceInSQL(op.Origin); line > 0 {
		return fmt.Sprintf("SQL line %d", line)
	}
	return op.Position.String()
}

func (b *Box) measure() {
	width := nameWidth*float64(len(fmt.Sprint(b.ID, " ", b.Name))) + placeWidth*float64(uniseg.StringWidth(b.Place)+2)
	for _, line := range b.Lines {
		width = max(width, markup.MonoWidth*float64(uniseg.StringWidth(line)))
	}
	b.Width, b.Height = (int(width)/2+padding+2)*2, (lineHeight*(1+len(b.Lines))/2+6)*2
}

// wrap breaks text into lines, at its spaces where it can.
func wrap(text string, columns int) (lines []string) {
	if text == "" {
		return nil
	}
	for word := range strings.SplitSeq(text, " ") {
		if last := len(lines) - 1; last >= 0 && uniseg.StringWidth(lines[last]+word) < columns {
			lines[last] += " " + word
			continue
		}
		lines = append(lines, "")
		for letters := uniseg.NewGraphemes(word); letters.Next(); lines[len(lines)-1] += letters.Str() {
			if uniseg.StringWidth(lines[len(lines)-1])+letters.Width() > columns {
				lines = append(lines, "")
			}
		}
	}
	return lines
}

// HTML gives the drawing.
func (d *Drawing) HTML() markup.HTML { return drawingHTML(d) }

var drawingHTML = markup.Template[*Drawing](`
	<div style="position:relative;flex:none;width:{{.Width}}px;height:{{.Height}}px;font-size:12px;line-height:15px">
		<img alt="Arrows from each operator to the next" src="{{.Edges}}" style="display:block;max-width:none;margin:0"/>
		{{range .Boxes}}{{"\n"}}
			<div{{with .Whole}} title="{{.}}"{{end}} style="@box;position:absolute;left:{{.X}}px;top:{{.Y}}px;width:{{.Width}}px;height:{{.Height}}px;
					padding:4px 8px;overflow:hidden;white-space:nowrap{{if .Run}};border-style:dashed;text-align:center{{else if not .Source}};@surface{{end}}">
				{{if .Run}}<i>{{.Name}}</i>{{else}}
					<span style="@muted">{{.ID}}</span> <b>{{.Name}}</b> <span style="@muted;float:right;font-size:11px">{{.Place}}</span>
					<div style="@mono;clear:both;white-space:pre">{{range $i, $line := .Lines}}{{if $i}} <br/>{{end}}{{$line}}{{end}}</div>
				{{end}}
			</div>
			{{if .Badges}}<div style="position:absolute;left:{{.Left}}px;top:{{.Y}}px;width:18px;line-height:18px">
				{{range .Badges}}<span title="Explanation {{.}}" style="@badge;background-color:#6b7078;vertical-align:top">{{.}}</span>{{end}}
			</div>{{end}}
		{{end}}
	</div>`)

// Left is where the box's badges stand.
func (b *Box) Left() int { return b.X - 21 }

// mark is a box that one explanation blames.
type mark struct {
	*Box
	Number, BadgeY, TagY int
	Tag                  string
}

// Marks gives what lies over the drawing for one explanation: a frame around each of its operators, with a tag. It takes
// its place from the nearest positioned element, whose corner must be that of the drawing.
func (d *Drawing) Marks(number int, tags map[int]string) markup.HTML {
	var marks []mark
	for _, box := range d.Boxes {
		if i := slices.Index(box.Badges, number); i >= 0 {
			marks = append(marks, mark{Box: box, Number: number, BadgeY: box.Y + 18*i, TagY: box.Y + box.Height - 4, Tag: tags[box.ID]})
		}
	}
	return marksHTML(marks)
}

var marksHTML = markup.Template[[]mark](`{{range .}}
	<div class="wherefore-mark" title="Operator {{.ID}}{{with .Whole}}: {{.}}{{end}}" style="@box;@blamed;border:2px solid @accent;border-radius:6px 6px 0 0;position:absolute;
			left:{{.X}}px;top:{{.Y}}px;width:{{.Width}}px;height:{{.Height}}px"></div>
	<div style="position:absolute;left:{{.X}}px;top:{{.TagY}}px;width:{{.Width}}px;border-radius:0 0 6px 6px;background-color:@accent;
			color:#fff;font-size:11px;font-weight:bold;line-height:16px;text-align:center;white-space:nowrap;overflow:hidden">{{.Tag}}</div>
	<span style="@badge;background-color:@accent;position:absolute;left:{{.Left}}px;top:{{.BadgeY}}px">{{.Number}}</span>
{{end}}`)
