package display

// This file sets the result of a dbt test: its failing rows, a card for each cause and finding, and the graph of its models.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/why/lineage"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

type reasonView struct {
	Indent          int // in pixels
	Sentence, Place string
}

type blameView struct {
	Place, Text string
	Reasons     []reasonView
	Repair      markup.HTML
}

var blameHTML = markup.Template[blameView](`
	<div style="margin:8px 0;overflow-wrap:break-word"><b>{{.Place}}</b>{{with .Text}}{{" "}}<code style="@inline;@blamed">{{.}}</code>{{end}}</div>
	{{range .Reasons}}<div style="margin:4px 0 4px {{.Indent}}px;overflow-wrap:break-word"><b>Because:</b> {{.Sentence}}
		{{with .Place}}{{" "}}<span style="@muted">({{.}})</span>{{end}}</div>{{end}}
	{{with .Repair}}<div style="margin-top:10px;border-top:@rule"><div style="margin:6px 0 -6px"><b>Repair</b></div>{{.}}</div>{{end}}`)

func tested(ctx context.Context, r *dbt.TestResult) (bundle, error) {
	var rows table.Table
	if r.Lineage != nil || r.Failures > 0 {
		preview, more, err := (*lazy.Frame)(r.Rows).Preview(ctx, evidenceRows)
		if err != nil {
			return nil, err
		}
		if rows = (table.Table{Columns: table.Of(preview.Columns), Rows: preview.Rows, Untyped: true}); more {
			rows.Notes = []string{fmt.Sprintf("The first %d rows%s", evidenceRows, inGo("; Rows gives them all"))}
		}
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		lines := strings.Split(r.String(), "\n")
		cards, marks := blameCards(r, room)
		notes := r.Notes
		if most := room.After(2).For(shownFindings, 1); len(cards) > most {
			cards, notes = cards[:most], append([]string{wording.Counted(len(cards)-most, "more cause") + " or finding left out."}, notes...)
		}
		var sections []section
		if len(rows.Rows) > 0 {
			sections = append(sections, section{"The failing rows", rows.HTML(room)})
			lines = slices.Insert(lines, 1, strings.Split(strings.TrimSuffix(rows.Text(room), "\n"), "\n")...)
		}
		if r.Lineage != nil && lineage.Of(r.Lineage) != nil {
			sections = append(sections, section{"The test and its models", drawn(lineage.Of(r.Lineage).Graph, marks, room)})
		}
		return bundle{
			markup.Plain: markup.Cut(strings.Join(lines, "\n")),
			markup.Rich: markup.Page(headingHTML(headingView{Verdict: markup.Clip(lines[0], 300)}), cardsHTML(cards),
				remarksHTML(markup.Few(notes, room)), sectionsHTML(sections)),
		}, nil
	})
}

// blameCards gives a card to each cause, with the repairs of a finding at its operator, and to each other finding.
func blameCards(r *dbt.TestResult, room markup.Room) (cards []card, marks map[int]graph.Mark) {
	marks = map[int]graph.Mark{}
	add := func(op whynot.Operator, kind, message string, because []dbt.Cause, repairs []whynot.Repair) {
		view := blameView{Place: placeOf(op), Text: markup.Line(op.Text, room.For(200, 60)), Reasons: reasons(because, 0, room)}
		if len(repairs) > 0 {
			view.Repair = explanation(evidence{Explanation: whynot.Explanation{Repairs: repairs}}, len(cards) == 0, room)
		}
		cards = append(cards, card{
			Class: "wherefore-finding", Number: len(cards) + 1, Open: len(cards) < openFindings,
			Kind: markup.Clip(kind, 40), Sentence: markup.Clip(message, room.For(1000, 300)), Body: blameHTML(view),
		})
		m := marks[op.ID]
		marks[op.ID] = graph.Mark{Numbers: append(m.Numbers, len(cards)), Stressed: m.Stressed || len(cards) == 1}
	}
	shown := map[int]bool{}
	for _, c := range r.Causes {
		var kind string
		var repairs []whynot.Repair
		for i, f := range r.Findings {
			if f.Operator.ID == c.Operator.ID && !shown[i] && kind == "" {
				kind, repairs, shown[i] = f.Kind, f.Repairs, true
			}
		}
		add(c.Operator, kind, c.Message, c.Because, repairs)
	}
	for i, f := range r.Findings {
		if !shown[i] {
			add(f.Operator, f.Kind, f.Message, nil, f.Repairs)
		}
	}
	return cards, marks
}

func reasons(causes []dbt.Cause, depth int, room markup.Room) (views []reasonView) {
	for _, c := range causes[:min(len(causes), room.For(4, 1))] {
		views = append(views, reasonView{16 * depth, markup.Clip(c.Message, room.For(600, 200)), placeOf(c.Operator)})
		views = append(views, reasons(c.Because, depth+1, room)...)
	}
	return views
}
