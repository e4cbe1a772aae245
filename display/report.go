package display

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/pattern"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// shownExplanations keeps a report to about one screen. Its plain text has them all.
const shownExplanations = 6

// report sets the query's graph beside the explanations, whose numbers mark their operators.
func report(ctx context.Context, r *whynot.Report) (bundle, error) {
	shown := r.Explanations[:min(len(r.Explanations), shownExplanations)]
	ranks := map[int][]string{}
	for i, e := range shown {
		for _, op := range e.Operators {
			ranks[op.ID] = append(ranks[op.ID], strconv.Itoa(i+1))
		}
	}
	marks := map[int]string{}
	for id, numbers := range ranks {
		marks[id] = "explanation " + strings.Join(numbers, ", ")
	}
	image, err := graph(ctx, plan.Graph(r.Plan), marks)
	if err != nil {
		return nil, err
	}
	var b strings.Builder
	b.WriteString(noMath + ` style="display:flex;flex-wrap:wrap;gap:12px 28px;align-items:flex-start">`)
	b.WriteString(`<div style="flex:0 1 auto">` + image + `</div><div style="flex:1 1 340px;max-width:680px;min-width:0">`)
	question := code((*pattern.Tree)(r.Missing).Text())
	switch {
	case r.Present:
		fmt.Fprintf(&b, "<div><b>The answer is not missing:</b> the result has a row like %s.</div>", question)
	case len(shown) == 0:
		fmt.Fprintf(&b, "<div><b>No explanation</b> was found for the absence of %s.</div>", question)
	default:
		fmt.Fprintf(&b, "<div><b>%s</b> for the absence of %s</div>", plural(int64(len(r.Explanations)), "explanation"), question)
	}
	for i, e := range shown {
		explanation(&b, i+1, e, plan.Graph(r.Plan))
	}
	notes := r.Notes
	if len(shown) < len(r.Explanations) {
		notes = append([]string{fmt.Sprintf("The best %d are shown; the field Explanations has them all.", len(shown))}, notes...)
	}
	for _, note := range notes {
		fmt.Fprintf(&b, "\n"+`<div style="margin-top:10px">Note: %s</div>`, escape(clip(note, 600)))
	}
	b.WriteString("</div></div>")
	text := r.String()
	if len(shown) > 0 {
		text += "\n\n" + markedText(plan.Graph(r.Plan), marks)
	}
	return bundle{plainText: text, htmlText: b.String()}, nil
}

func markedText(g plan.Graph, marks map[int]string) string {
	lines := strings.Split(g.String(), "\n")
	for id, mark := range marks {
		lines[id-1] += "   ◀ " + mark
	}
	return "The query:\n  " + strings.Join(lines, "\n  ")
}

func code(text string) string {
	return `<span style="` + mono + `;overflow-wrap:anywhere">` + escape(clip(strings.Join(strings.Fields(text), " "), 300)) + "</span>"
}

func explanation(b *strings.Builder, rank int, e whynot.Explanation, g plan.Graph) {
	names := make([]string, len(e.Operators))
	for i, op := range e.Operators {
		where := fmt.Sprintf("operator %d", op.ID)
		if position := place(g.Operators()[op.ID-1]); position != "" {
			where += ", " + escape(position)
		}
		names[i] = fmt.Sprintf(`<b>%s</b> <span style="%s">(%s)</span>`, escape(op.Kind), muted, where)
	}
	fmt.Fprintf(b, "\n"+`<div style="margin-top:12px;padding:2px 0 2px 12px;border-left:3px solid %s">`, accent)
	fmt.Fprintf(b, `<div><b style="color:%s">%d.</b> %s</div>`, accent, rank, strings.Join(names, " and "))
	for i, r := range e.Repairs {
		if i == 1 {
			fmt.Fprintf(b, `<details style="margin-top:4px"><summary style="cursor:pointer;%s">%s</summary>`,
				muted, plural(int64(len(e.Repairs)-1), "other repair"))
		}
		repair(b, r)
	}
	if len(e.Repairs) > 1 {
		b.WriteString("</details>")
	}
	b.WriteString("</div>")
}

func repair(b *strings.Builder, r whynot.Repair) {
	b.WriteString("\n" + `<div style="margin-top:6px">`)
	for _, c := range r.Changes {
		fmt.Fprintf(b, `<div><span style="%s">%s</span> → <b>%s</b></div>`, muted, code(c.Before), code(c.After))
	}
	status := "Not verified"
	if r.Verified {
		status = "✓ Verified"
	}
	rows := "rows"
	if r.Added.Max == 1 && r.Added.Min == 1 {
		rows = "row"
	}
	fmt.Fprintf(b, `<div style="margin-top:2px">%s: adds %s %s, removes %s</div></div>`, status, r.Added, rows, r.Removed)
}
