package display

// This file sets a report: the query's graph, and beside it a card for each explanation. An open card lays its marks over
// the graph, so choosing one needs neither a script nor a style sheet.

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// shownExplanations keeps a report to about one screen.
const shownExplanations = 6

type reportView struct {
	Verdict, Lead, Question string
	Graph                   markup.HTML
	Group                   uint32 // the same for the cards of one report, of which a trusted page opens one at a time
	Cards                   []card
	Notes                   []string
	Footnotes               markup.HTML
}

type card struct {
	Number      int
	Operators   string
	Gist, Cause string
	Effects     effects
	Marks       markup.HTML
	Body        markup.HTML
}

var reportHTML = markup.Template[reportView](`
	<div style="@heading"><b>{{.Verdict}}</b> {{.Lead}}{{with .Question}} <span style="@mono;@surface;padding:2px 5px;border-radius:4px;white-space:pre-wrap">{{.}}</span>{{end}}</div>
	<div style="@scroll"><div style="position:relative;display:flex;flex-wrap:wrap;gap:12px 20px;align-items:flex-start">
		{{.Graph}}
		<div style="flex:1 1 270px;min-width:0;max-width:640px">
			{{range .Cards}}{{"\n"}}
				<details class="wherefore-explanation" name="wherefore-{{$.Group}}"{{if eq .Number 1}} open=""{{end}} style="@box;margin-bottom:8px">
					<summary style="@fold;@surface;padding:7px 10px;border-radius:5px;white-space:nowrap;overflow:hidden;text-overflow:ellipsis">
						<span style="float:right;margin-left:10px">{{template "effects" .Effects}}</span>
						<span style="@badge;background-color:#6b7078;margin:0 4px 0 2px">{{.Number}}</span> <b>{{.Operators}}</b>
						{{" "}}<span style="@mono;@muted;margin-left:4px;white-space:pre">{{.Gist}}</span>
					</summary>
					{{.Marks}}
					<div style="padding:0 12px 10px;border-top:2px solid @accent">{{with .Cause}}<div style="margin-top:10px;overflow-wrap:break-word">{{.}}</div>{{end}}{{.Body}}</div>
				</details>
			{{end}}
			{{range .Notes}}<div style="margin-bottom:8px;padding:1px 10px;border-left:3px solid rgba(128,128,128,.4);white-space:pre-wrap;overflow-wrap:break-word">{{.}}</div>{{end}}
		</div>
	</div></div>
	{{.Footnotes}}` + effectsTemplate)

func report(ctx context.Context, r *whynot.Report) (bundle, error) {
	if len(plan.Graph(r.Plan).Operators()) == 0 {
		return bundle{markup.Plain: markup.Cut(r.String())}, nil
	}
	found, notes, err := gather(ctx, r)
	if err != nil {
		return nil, err
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		return drawReport(ctx, r, found[:min(len(found), room.After(3).For(shownExplanations, 1))], notes, room)
	})
}

func drawReport(ctx context.Context, r *whynot.Report, found []evidence, notes []string, room markup.Room) (bundle, error) {
	g, badges := plan.Graph(r.Plan), map[int][]int{}
	for i, e := range found {
		for _, op := range e.Operators {
			badges[op.ID] = append(badges[op.ID], i+1)
		}
	}
	drawing, err := graph.Draw(ctx, g, badges, 520, room)
	if err != nil {
		return nil, err
	}
	if len(found) < len(r.Explanations) {
		notes = append([]string{fmt.Sprintf("The best %d are shown; the field Explanations has them all.", len(found))}, notes...)
	}
	view := reportView{
		Graph: drawing.HTML(), Notes: markup.Few(append(notes, r.Notes...), room), Footnotes: markup.Notes(sqlNotes(g, room)),
	}
	view.Verdict, view.Lead = heading(r)
	if r.Missing != nil {
		view.Question = markup.Clip((*pattern.Tree)(r.Missing).Text(), 300)
	}
	for i, e := range found {
		view.Cards = append(view.Cards, newCard(i+1, e, drawing, room))
	}
	text := reportText(r, found, view.Notes, badges, room)
	group := fnv.New32a()
	fmt.Fprint(group, text, view.Question, view.Graph)
	view.Group = group.Sum32()
	return bundle{markup.Plain: text, markup.Rich: markup.Page(reportHTML(view))}, nil
}

// wordings has, for each goal, what is to be explained, and the two parts of the heading where nothing is.
var wordings = map[witness.Goal][3]string{
	witness.Missing:  {"the absence of", "The answer is not missing:", "the result has a row like"},
	witness.Unwanted: {"the presence of", "No row matches:", "the result has none like"},
	witness.Expected: {"the difference from the expected table", "The result is as expected.", ""},
}

func heading(r *whynot.Report) (verdict, lead string) {
	words := wordings[witness.Missing]
	if c := witness.Of(r); c != nil {
		words = wordings[c.Goal]
	}
	switch {
	case r.Present:
		return words[1], words[2]
	case len(r.Explanations) == 0:
		return "No explanation", "was found for " + words[0]
	case !slices.ContainsFunc(r.Explanations, func(e whynot.Explanation) bool { return len(e.Repairs) == 0 || e.Repairs[0].Wrong == 0 }):
		return "No full explanation", "was found; these changes come nearest to accounting for " + words[0]
	default:
		return wording.Counted(len(r.Explanations), "explanation"), "for " + words[0]
	}
}

func newCard(number int, e evidence, drawing *graph.Drawing, room markup.Room) card {
	var kinds, gist []string
	tags := map[int]string{}
	for _, op := range e.Operators {
		kinds = append(kinds, op.Kind)
		tags[op.ID], _ = e.loss(op)
	}
	for _, c := range e.Repairs[0].Changes {
		gist = append(gist, gistOf(c))
	}
	return card{
		Number: number, Operators: strings.Join(kinds, " + "), Gist: markup.Clip(strings.Join(gist, ", "), 120),
		Cause: markup.Clip(e.Cause, room.For(600, 200)), Effects: effectsOf(e.Repairs[0]), Marks: drawing.Marks(number, tags), Body: explanation(e, room),
	}
}

// reportText lists the explanations, and then the operators with what each explanation says of them.
func reportText(r *whynot.Report, found []evidence, notes []string, badges map[int][]int, room markup.Room) string {
	shown := *r
	shown.Explanations, shown.Notes = r.Explanations[:len(found)], notes
	var lines []string
	for line := range strings.SplitSeq(shown.String(), "\n") {
		lines = append(lines, markup.Clip(line, room.For(2000, 200)))
	}
	if len(found) == 0 {
		return strings.Join(lines, "\n")
	}
	lines = append(lines, "", "The query:")
	for i, line := range operatorLines(plan.Graph(r.Plan), room) {
		for _, number := range badges[i+1] {
			line += fmt.Sprintf("   ◀ explanation %d", number)
			if _, sentence := found[number-1].loss(whynot.Operator{ID: i + 1, Kind: plan.Graph(r.Plan).Operators()[i].Kind}); sentence != "" {
				line += ": " + sentence
			}
		}
		lines = append(lines, "  "+line)
	}
	return strings.Join(lines, "\n")
}
