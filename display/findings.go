package display

// This file sets an audit's findings: a card for each, with its message, its place, its first rows and its repair, and then the graph.

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

const (
	shownFindings = 10
	openFindings  = 3 // the others show only their message, until they are opened
	evidenceRows  = 5
)

type findingView struct {
	Operator, Place, Text string
	Evidence, Repair      markup.HTML
}

var findingHTML = markup.Template[findingView](`
	<div style="margin:8px 0;overflow-wrap:break-word"><b>{{.Operator}}</b> <span style="@muted">({{.Place}})</span>
		{{with .Text}}{{" "}}<code style="@inline;@blamed">{{.}}</code>{{end}}</div>
	{{.Evidence}}
	{{with .Repair}}<div style="margin-top:10px;border-top:@rule"><div style="margin:6px 0 -6px"><b>Repair</b></div>{{.}}</div>{{end}}`)

func findings(ctx context.Context, f *why.Findings) (bundle, error) {
	defer progress.Step(ctx, "Fetching the rows that show each finding")()
	ctx, end := lazy.Begin(ctx)
	defer end()
	rows := make([]table.Table, min(len(f.List), shownFindings))
	for i := range rows {
		var err error
		if rows[i], err = firstEvidence(ctx, f.List[i].Evidence); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil { // a finding stands without its rows
			reason, _, _ := strings.Cut(err.Error(), "\n")
			rows[i].Notes = []string{"The rows are not shown: " + reason}
		}
	}
	g := audited(ctx, f.List)
	return markup.Fit(func(room markup.Room) (bundle, error) {
		return drawFindings(f, g, rows[:min(len(rows), room.After(8).For(shownFindings, 1))], room), nil
	})
}

// audited gives the graph of the query that some findings are about. It is empty unless they all have their operators in one.
func audited(ctx context.Context, found []why.Finding) plan.Graph {
	if len(found) == 0 || found[0].Evidence == nil || (*lazy.Frame)(found[0].Evidence).Call().Name != "Evidence" {
		return plan.Graph{}
	}
	root, err := (*lazy.Frame)(found[0].Evidence).Call().Inputs[0].Plan(ctx)
	if err != nil {
		return plan.Graph{}
	}
	g := plan.NewGraph(root)
	for _, f := range found {
		if i := f.Operator.ID - 1; i < 0 || i >= len(g.Operators()) || g.Operators()[i].Text != f.Operator.Text {
			return plan.Graph{}
		}
	}
	return g
}

// firstEvidence fetches the first rows of a finding. They are those of the files as Audit read them, or none.
func firstEvidence(ctx context.Context, evidence *engine.Frame) (table.Table, error) {
	if evidence == nil {
		return table.Table{}, nil
	}
	rows := (*lazy.Frame)(evidence)
	then, err := rows.Plan(ctx)
	if err != nil {
		return table.Table{}, err
	}
	if call := rows.Call(); call.Name == "Evidence" {
		scan, err := call.Inputs[0].Changed(ctx, then)
		if err != nil {
			return table.Table{}, err
		}
		if scan != nil {
			return table.Table{}, fmt.Errorf("%s has changed since Audit read it; call Audit again", scan.Origin().Text)
		}
	}
	preview, more, err := rows.Preview(ctx, evidenceRows)
	t := table.Table{Columns: table.Of(preview.Columns), Rows: preview.Rows, Untyped: true}
	weighComputed(t, then)
	if more {
		t.Notes = []string{fmt.Sprintf("The first %d rows%s", evidenceRows, inGo("; Evidence gives them all"))}
	}
	return t, err
}

func drawFindings(f *why.Findings, g plan.Graph, rows []table.Table, room markup.Room) bundle {
	notes := f.Notes
	if len(rows) < len(f.List) {
		notes = append([]string{fmt.Sprintf("The gravest %d are shown%s.", len(rows), inGo("; the field List has them all"))}, notes...)
	}
	notes = markup.Few(notes, room)
	head, marks := headingView{Verdict: wording.Counted(len(f.List), "finding")}, map[int]graph.Mark{}
	var lines []string
	var cards []card
	if len(f.List) == 0 {
		head.Verdict, lines = (&why.Findings{}).String(), []string{(&why.Findings{}).String()}
	}
	for i, t := range rows {
		finding, op := f.List[i], f.List[i].Operator
		outer := card{
			Class: "wherefore-finding", Number: i + 1, Open: i < openFindings,
			Kind: markup.Clip(finding.Kind, 40), Sentence: markup.Clip(finding.Message, room.For(1000, 300)),
		}
		c := findingView{
			Operator: op.Kind, Place: strings.TrimSuffix(fmt.Sprintf("operator %d, %s", op.ID, placeOf(op)), ", "),
			Text: markup.Line(op.Text, room.For(200, 60)), Evidence: markup.Notes(markup.Few(t.Notes, room)),
		}
		m := marks[op.ID]
		marks[op.ID] = graph.Mark{Numbers: append(m.Numbers, i+1), Tag: cmp.Or(m.Tag, outer.Kind), Stressed: m.Stressed || i == 0}
		own := []string{fmt.Sprintf("%d. %s: %s", i+1, outer.Kind, outer.Sentence), strings.TrimSpace(fmt.Sprintf("%s (%s) %s", c.Operator, c.Place, c.Text))}
		if len(t.Rows) > 0 {
			t.Weigh(op.Text, table.Asked)
			t.Weigh(finding.Message, table.Differs)
			t = t.Foremost(0)
			t.Most = room.For(table.MostColumns, 8)
			c.Evidence, own = t.HTML(room), append(own, strings.Split(strings.TrimSuffix(t.Text(room), "\n"), "\n")...)
		} else {
			own = append(own, markup.Few(t.Notes, room)...)
		}
		if len(finding.Repairs) > 0 {
			c.Repair = explanation(evidence{Explanation: whynot.Explanation{Repairs: finding.Repairs}}, i == 0, room)
		}
		lead := "Repair: "
		for _, r := range finding.Repairs {
			own, lead = append(own, lead+markup.Clip(r.String(), room.For(2000, 200))), "or "
		}
		outer.Body = findingHTML(c)
		cards, lines = append(cards, outer), append(lines, strings.Join(own, "\n   "))
	}
	for _, note := range notes {
		lines = append(lines, "Note: "+note)
	}
	var query []section
	if len(g.Operators()) > 0 {
		query = []section{{"The query", drawn(g, marks, room)}}
	}
	return bundle{markup.Plain: strings.Join(lines, "\n"), markup.Rich: markup.Page(headingHTML(head), cardsHTML(cards), remarksHTML(notes), sectionsHTML(query))}
}
