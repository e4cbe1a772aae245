package display

// This file sets a lineage: what was found, the query's graph with a count at each operator, and the source rows.

import (
	"context"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/formula"
	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/why/lineage"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

type lineageView struct {
	Verdict, Question string
	Repeats           []repeatView
}

type repeatView struct{ Sentence, Place, Text string }

var lineageHTML = markup.Template[lineageView](`
	<div style="@heading">{{with .Question}}<code style="@inline">{{.}}</code> {{end}}<b>{{.Verdict}}</b></div>
	{{range .Repeats}}<div style="@remark;@blamed;padding:5px 10px;border-left:3px solid @accent">
		<b>{{.Sentence}}</b>
		<div>{{with .Text}}<code style="@inline">{{.}}</code> {{end}}{{with .Place}}<span style="@muted">({{.}})</span>{{end}}</div>
	</div>{{end}}`)

func traced(ctx context.Context, l *why.Lineage) (bundle, error) {
	r := lineage.Of(l)
	if r == nil || len(r.Graph.Operators()) == 0 {
		return bundle{markup.Plain: markup.Cut(l.String())}, nil
	}
	if err := r.Describe(ctx); err != nil {
		return nil, err
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		marks := map[int]graph.Mark{}
		for i, op := range r.Graph.Operators() {
			marks[op.ID] = graph.Mark{Count: r.Count(i)}
		}
		view := lineageView{Verdict: markup.Clip(r.Verdict(), 600), Question: markup.Clip(r.Question, 300)}
		var others []string
		for _, repeat := range r.Repeats {
			// The user came for a sum, which this may leave alone.
			if len(repeat.Sums) == 0 && (r.Sum != nil || len(r.Repeats[0].Sums) > 0) || len(view.Repeats) == room.For(3, 1) {
				others = append(others, repeat.String())
				continue
			}
			op := repeat.Operator
			line, _ := lazy.PlaceInSQL(op.Origin)
			marks[op.ID] = graph.Mark{Count: marks[op.ID].Count, Stressed: true}
			view.Repeats = append(view.Repeats, repeatView{
				markup.Clip(repeat.String(), 600), placeOf(whynot.Operator{Position: op.Position, SQLLine: line}), markup.Line(op.Text, 200),
			})
		}
		var found []section
		if r.Polynomial != nil {
			found = append(found, section{"Polynomial", typeset(r.Polynomial, room)})
		}
		if r.Sum != nil {
			found = append(found, section{markup.Clip(r.Sum.Heading(), 300), contributors(r.Sum, room)})
		}
		if legend := r.Legend(); legend != "" {
			found[len(found)-1].Body += markup.Notes(markup.Few([]string{legend}, room))
		}
		found = append(append(found, section{"Along the query", drawn(r.Graph, marks, room) + markup.Notes(markup.Few(others, room))}), sourceRows(r, room)...)
		return bundle{
			markup.Plain: strings.Join(fitted(strings.Split(l.String(), "\n"), nil, room), "\n"),
			markup.Rich:  markup.Page(lineageHTML(view), remarksHTML(markup.Few(l.Notes, room)), sectionsHTML(found)),
		}, nil
	})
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

// sourceRows gives the first rows of each table. Their times come first, and the columns that the query names soon after.
func sourceRows(r *lineage.Result, room markup.Room) (sections []section) {
	used := slices.DeleteFunc(slices.Clone(r.Tables), func(t *lineage.Table) bool { return t.Count == 0 })
	code := r.Graph.String()
	for _, source := range used[:min(len(used), room.After(1).For(12, 1))] {
		t := table.Table{Columns: table.Of(lastFirst(source.Columns)), Rows: lists.Map(source.First, lastFirst), Untyped: true}
		t.Weigh(code, table.Computed)
		t = t.Foremost(2)
		if len(sections) == room.After(1).For(12, 1)-1 && len(used) > len(sections)+1 {
			t.Notes = []string{wording.Counted(len(used)-len(sections)-1, "more table") + " not shown" + inGo("; Source gives the rows of each")}
		}
		sections = append(sections, section{markup.Clip(source.Heading(), 200), t.HTML(room)})
	}
	return sections
}

func lastFirst[T any](all []T) []T { return slices.Concat(all[len(all)-1:], all[:len(all)-1]) }
