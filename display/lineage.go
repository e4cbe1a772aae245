package display

// This file sets a lineage: the query's graph with a count at each operator, what was found beside it, and the source rows below.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/formula"
	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/why/lineage"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

type lineageView struct {
	Verdict, Question string
	Graph, Counts     markup.HTML
	Stressed, Notes   []string
	Beside, Below     []section
	Legend, Footnotes markup.HTML
}

// section is a part of a view under a heading.
type section struct {
	Heading string
	Body    markup.HTML
}

var lineageHTML = markup.Template[lineageView](`
	{{define "section"}}<div style="margin-bottom:12px"><div style="font-weight:bold;margin-bottom:3px;overflow-wrap:break-word">{{.Heading}}</div>{{.Body}}</div>{{end}}
	<div style="@heading">
		{{with .Question}}<span style="@mono;@surface;padding:2px 5px;border-radius:4px;white-space:pre-wrap">{{.}}</span> {{end}}<b>{{.Verdict}}</b>
	</div>
	<div style="@scroll"><div style="position:relative;display:flex;flex-wrap:wrap;gap:12px 24px;align-items:flex-start;padding-bottom:14px">
		{{.Graph}}{{.Counts}}
		<div style="flex:1 1 270px;min-width:0;max-width:640px">
			{{range .Stressed}}<div style="@blamed;margin-bottom:10px;padding:5px 10px;border-left:3px solid @accent;overflow-wrap:break-word">{{.}}</div>{{end}}
			{{range .Beside}}{{"\n"}}{{template "section" .}}{{end}}
			{{range .Notes}}<div style="margin-bottom:8px;padding:1px 10px;border-left:3px solid rgba(128,128,128,.4);overflow-wrap:break-word">{{.}}</div>{{end}}
			{{.Legend}}
		</div>
	</div></div>
	{{range .Below}}{{"\n"}}{{template "section" .}}{{end}}
	{{.Footnotes}}`)

func traced(ctx context.Context, l *why.Lineage) (bundle, error) {
	r := lineage.Of(l)
	if r == nil || len(r.Graph.Operators()) == 0 {
		return bundle{markup.Plain: markup.Cut(l.String())}, nil
	}
	if err := r.Describe(ctx); err != nil {
		return nil, err
	}
	counts, pinned := map[int]graph.Count{}, map[int][]int{}
	var stressed, others []string
	for _, repeat := range r.Repeats {
		if len(repeat.Sums) == 0 && (r.Sum != nil || len(r.Repeats[0].Sums) > 0) { // the user came for a sum, which this may leave alone
			others = append(others, repeat.String())
		} else {
			stressed, pinned[repeat.Operator.ID] = append(stressed, repeat.String()), []int{}
		}
	}
	for i, op := range r.Graph.Operators() {
		counts[op.ID] = graph.Count{Text: r.Count(i), Stressed: pinned[op.ID] != nil}
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		shown := pinned
		if len(pinned) > room.For(40, 2) {
			shown = nil
		}
		drawing, err := graph.Draw(ctx, r.Graph, shown, 520, room)
		if err != nil {
			return nil, err
		}
		view := lineageView{
			Verdict: markup.Clip(r.Verdict(), 600), Question: markup.Clip(r.Question, 300), Graph: drawing.HTML(), Counts: drawing.Counts(counts),
			Stressed: markup.Few(stressed, room), Notes: markup.Few(slices.Concat(l.Notes, others), room),
			Footnotes: markup.Notes(sqlNotes(r.Graph, room)),
		}
		if r.Polynomial != nil {
			view.Beside = append(view.Beside, section{"Polynomial", typeset(r.Polynomial, room)})
		}
		if r.Sum != nil {
			view.Beside = append(view.Beside, section{markup.Clip(r.Sum.Heading(), 300), contributors(r.Sum, room)})
		}
		if legend := r.Legend(); legend != "" {
			view.Legend = markup.Notes(markup.Few([]string{legend}, room))
		}
		view.Below = sourceRows(r, room)
		return bundle{markup.Plain: fitted(l.String(), room), markup.Rich: markup.Page(lineageHTML(view))}, nil
	})
}

// fitted clips each line of a text, and leaves out the middle of one that has too many.
func fitted(text string, room markup.Room) string {
	lines := strings.Split(text, "\n")
	if ends := room.For(200, 10); len(lines) > 2*ends+1 {
		lines = slices.Replace(lines, ends, len(lines)-ends, "… "+wording.Counted(len(lines)-2*ends, "more line"))
	}
	return strings.Join(lists.Map(lines, func(line string) string { return markup.Clip(line, room.For(2000, 100)) }), "\n")
}

// typeset sets each row of a term as a variable, with its key as the subscript.
func typeset(term *lineage.Term, room markup.Room) markup.HTML {
	f := provenance.Formula(lists.Map(term.Pieces(), func(p lineage.Piece) provenance.Piece {
		if p.Row {
			return provenance.Piece{Role: provenance.Symbol, Text: p.Text, Key: p.Key}
		}
		return provenance.Piece{Role: provenance.Sign, Text: p.Text}
	}))
	return formula.HTML(formula.Within(f, room))
}

func contributors(sum *lineage.Sum, room markup.Room) markup.HTML {
	t := table.Table{Columns: table.Of([]types.Field{{Name: "term", Type: sum.Type}, {Name: "from", Type: types.Text}}), Untyped: true}
	for _, c := range sum.Largest {
		t.Rows = append(t.Rows, []any{c.Value, table.Typeset{Text: c.Row.String(), HTML: typeset(c.Row, room)}})
	}
	return t.HTML(room)
}

// sourceRows gives the first rows of each table. Their times come first, so that a wide table does not hide them.
func sourceRows(r *lineage.Result, room markup.Room) (sections []section) {
	used := slices.DeleteFunc(slices.Clone(r.Tables), func(t *lineage.Table) bool { return t.Count == 0 })
	for _, source := range used[:min(len(used), room.After(1).For(12, 1))] {
		t := table.Table{Columns: table.Of(lastFirst(source.Columns)), Rows: lists.Map(source.First, lastFirst), Untyped: true}
		if len(sections) == room.After(1).For(12, 1)-1 && len(used) > len(sections)+1 {
			t.Notes = []string{wording.Counted(len(used)-len(sections)-1, "more table") + " not shown; Source gives the rows of each"}
		}
		sections = append(sections, section{markup.Clip(source.Heading(), 200), t.HTML(room)})
	}
	return sections
}

func lastFirst[T any](all []T) []T { return slices.Concat(all[len(all)-1:], all[:len(all)-1]) }
