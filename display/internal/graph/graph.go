// Package graph draws a query's operators, from the inputs down to the result.
//
// Read graph.go first, then groups.go. The boxes stand in one column, and the other inputs of a join are indented beside the
// line from its first. So the page lays the drawing out: it is never wider than that, and makes room when a fold is opened.
// What is read twice is drawn once, and named where it is read again.
package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Mark is what a view says of one operator.
type Mark struct {
	Numbers  []int  // of the cards that are about it
	Tag      string // what it does wrong
	Stressed bool   // its box is framed, and the folds around it start open
	Count    string // its rows
}

// step is a box as it is drawn, below the side branches that flow into it.
type step struct {
	Mark
	Sides                   [][]*step
	Arrow                   bool // something flows into it from above
	Joins                   bool // it ends a side branch
	ID                      int  // 0 for a fold
	Name, Text, From, Place string
	Source, Open            bool
	Inside                  []*step  // of a fold
	Lines                   []string // in place of Inside, where there is no room for boxes

	box *box
}

var drawingHTML = markup.Template[[]*step](`
	{{define "head"}}
		{{with .ID}}<span style="@muted">{{.}}</span> {{end}}<b>{{.Name}}</b>
		{{with .Text}} <span style="{{if $.ID}}@mono;white-space:pre-wrap{{else}}@muted{{end}}">{{.}}</span>{{end}}
		{{with .From}} <i style="@muted">from {{.}}</i>{{end}}
		{{range .Numbers}} <b class="wherefore-number" style="@badge;background-color:{{if $.Stressed}}@accent{{else}}#6b7078{{end}}">{{.}}</b>{{end}}
		{{with .Tag}} <b class="wherefore-tag" style="@pill;background-color:{{if $.Stressed}}@accent{{else}}#6b7078{{end}}">{{.}}</b>{{end}}
		{{with .Count}} <b class="wherefore-count" style="@pill;float:right;margin-left:8px;background-color:{{if $.Stressed}}@accent{{else}}#6b7078{{end}}">{{.}}</b>{{end}}
		{{with .Place}} <span style="@muted;float:right;margin-left:12px">({{.}})</span>{{end}}
	{{end}}
	{{define "steps"}}{{range $i, $step := .}}
		{{with .Sides}}<blockquote style="@indent;margin-left:13px;padding:1px 0 0 16px;border-left:2px solid @grey">
			{{range .}}<div style="margin-top:7px">{{template "steps" .}}</div>{{end}}
		</blockquote>{{end}}
		{{if .Arrow}}<div style="margin-left:13px;height:4px;border-left:2px solid @grey"></div>
			<div style="margin-left:10px;width:0;border:4px solid transparent;border-top:5px solid @grey;border-bottom:0"></div>{{end}}
		{{if .Joins}}<div style="float:left;margin:12px 0 0 -16px;width:16px;border-top:2px solid @grey"></div>{{end}}
		{{if .ID}}
			<div class="{{if .Stressed}}wherefore-mark{{else}}wherefore-operator{{end}}" style="@vertex
				{{if .Stressed}};@blamed;border:2px solid @accent{{else if not .Source}};@surface{{end}}">{{template "head" .}}</div>
		{{else}}
			<details class="wherefore-aside"{{if .Open}} open=""{{end}} style="@vertex;border-color:@blue{{if not .Name}};border-style:dashed{{end}}">
				<summary style="@fold">{{template "head" .}}</summary>
				<div style="clear:both;padding:5px 0{{if .Lines}};@mono{{end}}">{{template "steps" .Inside}}{{range .Lines}}{{.}}<br>{{end}}</div>
			</details>
		{{end}}
	{{end}}{{end}}
	<div class="wherefore-graph" style="max-width:860px;font-size:12px;line-height:18px;overflow-wrap:break-word">{{template "steps" .}}</div>`)

// detail says how much a drawing shows of what is not involved.
type detail int

const (
	boxes     detail = iota // a closed fold holds boxes
	longLines               // it holds a line for each operator
	shortLines
	kinds   // it names only their kinds
	nothing // from here on, even models and CTEs fold into runs, and texts grow shorter
	least   = nothing + 4
)

// The sizes, in operators, up to which a whole graph starts open, and from which a run of them is worth a fold.
const smallGraph, shortRun = 12, 4

// drawing holds what the parts of one drawing share.
type drawing struct {
	operators []plan.Operator
	marks     map[int]Mark
	names     map[int]string // of the operators that give a table, a CTE or a model its rows
	stresses  bool
	detail    detail
}

// Draw gives a graph with the marks of its operators, by ID. Each model and CTE is a fold.
func Draw(g plan.Graph, marks map[int]Mark, room markup.Room) markup.HTML {
	d := &drawing{operators: g.Operators(), marks: marks}
	for _, m := range marks {
		d.stresses = d.stresses || m.Stressed
	}
	var top []*box
	top, d.names = group(d.operators)
	for ; ; d.detail++ {
		drawn := drawingHTML(d.level(top))
		if d.detail == least || markup.Size(markup.Bundle{markup.Rich: string(drawn)}) <= room.For(140_000, 8_000) {
			return drawn
		}
	}
}

// level draws the boxes that stand in one fold, or in none. Each stands above the first box that reads it.
func (d *drawing) level(all []*box) (steps []*step) {
	owner, drawn := map[int]*box{}, map[*box]bool{}
	for _, b := range all {
		for _, id := range b.ids {
			owner[id] = b
		}
	}
	// chain also gives how deeply the steps are indented.
	var chain func(b *box) ([]*step, int)
	chain = func(b *box) (above []*step, depth int) {
		drawn[b] = true
		s := d.step(b)
		var depths []int
		for _, id := range b.inputs {
			if input := owner[id]; input != nil && !drawn[input] {
				side, depth := chain(input)
				s.Sides, depths = append(s.Sides, side), append(depths, depth)
			}
		}
		if s.Arrow = depths != nil; len(b.inputs) > len(depths) || len(depths) > 1 && s.ID > 0 {
			s.From = d.from(b.inputs)
		}
		if s.Arrow {
			// The first input goes straight down, unless another is so deep that it should.
			main := 0
			if deepest := slices.Max(depths); deepest >= 4 {
				main = slices.Index(depths, deepest)
			}
			above, depth = s.Sides[main], depths[main]
			s.Sides, depths = slices.Delete(s.Sides, main, main+1), slices.Delete(depths, main, main+1)
		}
		for i, side := range s.Sides {
			s.Sides[i], depth = d.runs(side, len(all)), max(depth, depths[i]+1)
			s.Sides[i][len(s.Sides[i])-1].Joins = true
		}
		return append(above, s), depth
	}
	for _, b := range slices.Backward(all) {
		if !drawn[b] {
			above, _ := chain(b)
			steps = append(d.runs(above, len(all)), steps...)
		}
	}
	return steps
}

func (d *drawing) step(b *box) *step {
	last := d.operators[b.ids[len(b.ids)-1]-1]
	if b.members == nil {
		text := markup.Line(last.Text, 400>>max(0, d.detail-nothing))
		if last.Kind == "Read" {
			text = markup.Name(last.Text, 100)
		}
		return &step{Mark: d.marks[last.ID], ID: last.ID, Name: last.Name(), Text: text, Place: place(last.Origin), Source: last.Inputs == nil, box: b}
	}
	s := &step{Name: markup.Name(b.name, 200), Text: wording.Counted(len(b.ids), "operator"), Place: b.place, box: b}
	for _, id := range b.ids {
		s.Numbers, s.Open = append(s.Numbers, d.marks[id].Numbers...), s.Open || d.marks[id].Stressed
	}
	slices.Sort(s.Numbers)
	s.Numbers, s.Count = slices.Compact(s.Numbers), d.marks[last.ID].Count
	s.Open = s.Open || !d.stresses && (len(d.operators) <= smallGraph || last.ID == len(d.operators))
	if s.Open && d.detail < least || d.detail == boxes || s.Numbers != nil && d.detail <= nothing {
		s.Inside = d.level(b.members)
	} else {
		s.Lines = d.lines(b.ids)
	}
	return s
}

// from names the inputs of a box.
func (d *drawing) from(inputs []int) string {
	const most = 8
	names := markup.Names(lists.Map(inputs[:min(len(inputs), most)], func(id int) string {
		if name := d.names[id]; name != "" {
			return name
		}
		return fmt.Sprint(id)
	}), 60)
	if len(inputs) > most {
		names = append(names, fmt.Sprint(len(inputs)-most, " more"))
	}
	if len(names) == 1 {
		return names[0]
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// lines lists the operators of a closed fold.
func (d *drawing) lines(ids []int) []string {
	if d.detail >= nothing {
		return []string{"The query is too large to show these too."}
	}
	lines := lists.Map(ids, func(id int) string {
		op := d.operators[id-1]
		if d.detail == kinds {
			return op.Name()
		}
		text := markup.Line(op.Text, map[detail]int{longLines: 160, shortLines: 36}[d.detail])
		return strings.TrimSuffix(fmt.Sprintf("%d %s %s · %s", id, op.Name(), text, d.marks[id].Count), " · ")
	})
	if d.detail == kinds {
		return []string{strings.Join(lines, ", ")}
	}
	return lines
}

// runs folds each stretch of a chain in which nothing is marked or named, on a level that has many boxes.
func (d *drawing) runs(chain []*step, boxesOnLevel int) (steps []*step) {
	most := len(d.operators)
	if !d.stresses && d.detail <= nothing { // the reader came for the operators, so they fold only where they are very many
		most, boxesOnLevel = 25, boxesOnLevel/5
	}
	if boxesOnLevel <= smallGraph {
		return chain
	}
	for len(chain) > 0 {
		var ids []int
		n := 0
		for ; n < len(chain) && len(ids) < most && d.quiet(chain[n]); n++ {
			ids = append(ids, idsOf(chain[n])...)
		}
		if len(ids) < shortRun || n == 1 && chain[0].Sides == nil {
			steps, chain = append(steps, chain[:max(n, 1)]...), chain[max(n, 1):]
			continue
		}
		run := &step{Arrow: len(steps) > 0, Text: d.gist(ids), Mark: Mark{Count: chain[n-1].Count}, box: &box{ids: ids}}
		if d.detail == boxes {
			run.Inside = chain[:n]
		} else {
			run.Lines = d.lines(ids)
		}
		steps, chain = append(steps, run), chain[n:]
	}
	return steps
}

// quiet reports whether a step and its side branches may be folded into a run.
func (d *drawing) quiet(s *step) bool {
	return !s.Stressed && !s.Open && s.Numbers == nil && (s.box.members == nil || d.detail > nothing) &&
		!slices.ContainsFunc(slices.Concat(s.Sides...), func(side *step) bool { return !d.quiet(side) })
}

func idsOf(s *step) []int {
	return append(slices.Concat(lists.Map(slices.Concat(s.Sides...), idsOf)...), s.box.ids...)
}

// gist counts the operators of a run by kind.
func (d *drawing) gist(ids []int) string {
	var names []string
	counts := map[string]int{}
	for _, id := range ids {
		name := d.operators[id-1].Kind
		if counts[name]++; counts[name] == 1 {
			names = append(names, name)
		}
	}
	return wording.Counted(len(ids), "operator") + ": " + strings.Join(lists.Map(names, func(name string) string {
		return strings.TrimSuffix(fmt.Sprint(name, " × ", counts[name]), " × 1")
	}), ", ")
}

// place says where an operator was written. Within a text that Go gave to SQL, it can only count that text's lines.
func place(op plan.Origin) string {
	if line, _ := lazy.PlaceInSQL(op); line > 0 && !site.InCommand(op.Position) {
		return fmt.Sprintf("SQL line %d", line)
	}
	return markup.Name(op.Position.String(), 100)
}
