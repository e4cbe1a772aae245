package display

// This file sets a report: a card for each explanation, with the best one open, and below them the query's graph.

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/graph"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// shownExplanations keeps a report to about one screen.
const shownExplanations = 6

type headingView struct{ Verdict, Lead, Question string }

var headingHTML = markup.Template[headingView](`
	<div style="@heading"><b>{{.Verdict}}</b>{{with .Lead}} {{.}}{{end}}{{with .Question}} <code style="@inline">{{.}}</code>{{end}}</div>`)

func report(ctx context.Context, r *whynot.Report) (bundle, error) {
	if len(plan.Graph(r.Plan).Operators()) == 0 {
		return bundle{markup.Plain: markup.Cut(r.String())}, nil
	}
	found, notes, err := gather(ctx, r)
	if err != nil {
		return nil, err
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		return drawReport(r, found[:min(len(found), room.After(3).For(shownExplanations, 1))], notes, room), nil
	})
}

func drawReport(r *whynot.Report, found []evidence, notes []string, room markup.Room) bundle {
	g, marks := plan.Graph(r.Plan), map[int]graph.Mark{}
	for i, e := range found {
		for _, op := range e.Operators {
			m := marks[op.ID]
			if m.Numbers == nil {
				m.Tag, _ = e.loss(op)
			}
			m.Numbers, m.Stressed = append(m.Numbers, i+1), m.Stressed || i == 0
			marks[op.ID] = m
		}
	}
	if len(found) < len(r.Explanations) {
		notes = append([]string{fmt.Sprintf("The best %d are shown%s.", len(found), inGo("; the field Explanations has them all"))}, notes...)
	}
	notes = markup.Few(append(notes, r.Notes...), room)
	var head headingView
	head.Verdict, head.Lead = heading(r)
	if r.Missing != nil {
		head.Question = markup.Clip((*pattern.Tree)(r.Missing).Text(), 300)
	}
	text, query := reportText(r, found, notes, marks, room), sectionsHTML([]section{{"The query", drawn(g, marks, room)}})
	group := fnv.New32a()
	fmt.Fprint(group, text, head.Question, query)
	var cards []card
	for i, e := range found {
		c := newCard(i+1, e, g, room)
		c.Group = fmt.Sprint("wherefore-", group.Sum32())
		cards = append(cards, c)
	}
	return bundle{markup.Plain: text, markup.Rich: markup.Page(headingHTML(head), cardsHTML(cards), remarksHTML(notes), query)}
}

// inGo gives advice that names something of Go, unless a command asked the question.
func inGo(advice string) string {
	if asked() {
		return ""
	}
	return advice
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

func newCard(number int, e evidence, g plan.Graph, room markup.Room) card {
	best := e.Repairs[0]
	effects := effectsOf(best)
	c := card{
		Class: "wherefore-explanation", Number: number, Open: number == 1, Caveat: caveat(best), Effects: &effects,
		Sentence: markup.Clip(e.Cause, room.After(4).For(600, 200)), Body: explanation(e, number == 1, room),
	}
	if c.Sentence == "" {
		c.Sentence, c.Code = cause(e, lazy.CTEs(g.Operators())), markup.Clip(strings.Join(lists.Map(best.Changes, gistOf), "; "), 200)
	}
	return c
}

// reportText lists the explanations, and then the operators with what each explanation says of them.
func reportText(r *whynot.Report, found []evidence, notes []string, marks map[int]graph.Mark, room markup.Room) string {
	shown := *r
	shown.Explanations, shown.Notes = r.Explanations[:len(found)], notes
	var lines []string
	for line := range strings.SplitSeq(shown.String(), "\n") {
		lines = append(lines, markup.Clip(line, room.For(2000, 200)))
	}
	if len(found) == 0 {
		return strings.Join(lines, "\n")
	}
	g := plan.Graph(r.Plan)
	operators := strings.Split(g.String(), "\n")
	for i, op := range g.Operators() {
		operators[i] = "  " + markup.Name(operators[i], room.For(400, 60))
		for _, number := range marks[op.ID].Numbers {
			operators[i] += fmt.Sprintf("   ◀ explanation %d", number)
			if _, sentence := found[number-1].loss(whynot.Operator{ID: op.ID, Kind: op.Kind}); sentence != "" {
				operators[i] += ": " + sentence
			}
		}
	}
	return strings.Join(slices.Concat(lines, []string{"", "The query:"}, fitted(operators, marks, room)), "\n")
}
