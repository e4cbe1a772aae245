package display

// This file sets an audit's findings: a card for each, with its message, its place, its first rows and its repair.

import (
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

const (
	shownFindings = 10
	openFindings  = 3 // the others show only their message, until they are opened
	evidenceRows  = 5
)

type findingsView struct {
	Verdict string
	Cards   []findingCard
	Notes   markup.HTML
}

type findingCard struct {
	Number                int
	Open                  bool
	Kind, Message         string
	Operator, Place, Text string
	Evidence, Repair      markup.HTML
}

var findingsHTML = markup.Template[findingsView](`
	<div style="@heading"><b>{{.Verdict}}</b></div>
	{{range .Cards}}{{"\n"}}
		<details class="wherefore-finding"{{if .Open}} open=""{{end}} style="@box;margin-bottom:8px;max-width:820px">
			<summary style="@fold;@surface;padding:7px 10px;border-radius:5px;overflow-wrap:break-word">
				<span style="@badge;background-color:@accent;margin:0 4px 0 2px">{{.Number}}</span> <b style="white-space:pre-wrap">{{.Message}}</b>
				{{" "}}<span style="@mono;@muted;margin-left:4px;white-space:nowrap">{{.Kind}}</span>
			</summary>
			<div style="padding:0 12px 10px;border-top:2px solid @accent">
				<div style="margin:10px 0 8px;overflow-wrap:break-word"><b>{{.Operator}}</b> <span style="@muted">({{.Place}})</span>
					{{with .Text}}{{" "}}<span style="@code;@blamed;padding:2px 5px;border-radius:4px">{{.}}</span>{{end}}</div>
				{{.Evidence}}
				{{with .Repair}}<div style="margin-top:10px;border-top:@rule"><div style="@note;margin-bottom:-8px">Repair</div>{{.}}</div>{{end}}
			</div>
		</details>
	{{end}}
	{{.Notes}}`)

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
	return markup.Fit(func(room markup.Room) (bundle, error) {
		return drawFindings(f, rows[:min(len(rows), room.After(3).For(shownFindings, 1))], room), nil
	})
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
	if more {
		t.Notes = []string{fmt.Sprintf("The first %d rows; Evidence gives them all", evidenceRows)}
	}
	return t, err
}

func drawFindings(f *why.Findings, rows []table.Table, room markup.Room) bundle {
	notes := f.Notes
	if len(rows) < len(f.List) {
		notes = append([]string{fmt.Sprintf("The gravest %d are shown; the field List has them all.", len(rows))}, notes...)
	}
	notes = markup.Few(notes, room)
	view := findingsView{Verdict: wording.Counted(len(f.List), "finding"), Notes: markup.Notes(notes)}
	var lines []string
	if len(f.List) == 0 {
		view.Verdict, lines = (&why.Findings{}).String(), []string{(&why.Findings{}).String()}
	}
	for i, t := range rows {
		finding := f.List[i]
		c := findingCard{
			Number: i + 1, Open: i < openFindings, Kind: markup.Clip(finding.Kind, 40), Message: markup.Clip(finding.Message, room.For(1000, 300)),
			Operator: finding.Operator.Kind, Place: placeOf(finding.Operator), Text: markup.Line(finding.Operator.Text, room.For(200, 60)),
			Evidence: markup.Notes(markup.Few(t.Notes, room)),
		}
		own := []string{fmt.Sprintf("%d. %s: %s", c.Number, c.Kind, c.Message), strings.TrimSpace(fmt.Sprintf("%s (%s) %s", c.Operator, c.Place, c.Text))}
		if len(t.Rows) > 0 {
			c.Evidence, own = t.HTML(room), append(own, strings.Split(strings.TrimSuffix(t.Text(room), "\n"), "\n")...)
		} else {
			own = append(own, markup.Few(t.Notes, room)...)
		}
		if len(finding.Repairs) > 0 {
			c.Repair = explanation(evidence{Explanation: whynot.Explanation{Repairs: finding.Repairs}}, room)
		}
		lead := "Repair: "
		for _, r := range finding.Repairs {
			own, lead = append(own, lead+markup.Clip(r.String(), room.For(2000, 200))), "or "
		}
		view.Cards, lines = append(view.Cards, c), append(lines, strings.Join(own, "\n   "))
	}
	for _, note := range notes {
		lines = append(lines, "Note: "+note)
	}
	return bundle{markup.Plain: strings.Join(lines, "\n"), markup.Rich: markup.Page(findingsHTML(view))}
}
