package display

// This file fetches what a report shows beyond its own fields, in two queries for the whole report.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// shownEffects is the most rows that a repair shows as added, and as removed.
const shownEffects = 4

// evidence is an explanation with what the data says of its best repair.
type evidence struct {
	whynot.Explanation
	losses  map[int]witness.Loss
	samples []sample
}

// sample is the first of the rows that a repair adds, or of those that it removes.
type sample struct {
	mark    table.Mark
	columns []types.Field
	weights []table.Weight // of the columns
	rows    [][]any
	total   int64
	wrong   bool // they are the rows that are still wrong
}

// gather fails only if it is interrupted. A report stands without its evidence, so any other failure becomes a note.
func gather(ctx context.Context, r *whynot.Report) (found []evidence, notes []string, err error) {
	var cases []*witness.Case
	for _, e := range r.Explanations[:min(len(r.Explanations), shownExplanations)] {
		if len(e.Repairs) == 0 || witness.Of(e.Repairs[0]) == nil {
			return nil, nil, fmt.Errorf("the explanation %s has no repair that came from Explain", e)
		}
		found, cases = append(found, evidence{Explanation: e}), append(cases, witness.Of(e.Repairs[0]))
	}
	note := func(what string, err error) {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		notes = append(notes, what+": "+reason)
	}
	if len(found) == 0 {
		if err := unchanged(ctx, witness.Of(r)); err != nil {
			note("This may no longer hold", err)
		}
		return nil, notes, ctx.Err()
	}
	if err := unchanged(ctx, cases[0]); err != nil {
		note("The rows are not shown", err)
		return found, notes, ctx.Err()
	}
	if err := measure(ctx, found, cases); err != nil {
		note("The compatible rows are not shown", err)
	}
	if err := fetchSamples(ctx, found, cases[0]); err != nil {
		note("The rows added and removed are not shown", err)
	}
	return found, notes, ctx.Err()
}

// unchanged fails if a case's files are no longer as Explain read them.
func unchanged(ctx context.Context, c *witness.Case) error {
	if c == nil {
		return nil
	}
	scan, err := c.Original.Changed(ctx, c.Root)
	if scan != nil {
		return fmt.Errorf("%s has changed since the search read it; ask again", scan.Origin().Text)
	}
	return err
}

func measure(ctx context.Context, found []evidence, cases []*witness.Case) error {
	defer progress.Step(ctx, "Counting the compatible rows")()
	losses, err := witness.Losses(ctx, cases)
	for i := range losses {
		found[i].losses = losses[i]
	}
	return err
}

// fetchSamples leaves out the repairs of a quick search, since the user asked that those not be run.
func fetchSamples(ctx context.Context, found []evidence, c *witness.Case) error {
	defer progress.Step(ctx, "Fetching the rows added and removed")()
	var roots []plan.Node
	var owners []*evidence
	var samples []sample
	made := computed(c.Root)
	for i := range found {
		r := found[i].Repairs[0]
		for j, s := range []sample{{mark: table.Added, total: r.Added.Min}, {mark: table.Removed, total: r.Removed.Min}, {total: r.Wrong, wrong: true}} {
			if !r.Verified && r.Wrong == 0 || s.total == 0 {
				continue
			}
			root, err := (*lazy.Frame)([]*engine.Frame{r.AddedRows(), r.RemovedRows(), r.WrongRows()}[j]).Plan(ctx)
			if err != nil {
				return err
			}
			match, err := c.Match(root)
			if err != nil {
				return err
			}
			// The missing answer comes first.
			values := []*plan.Expr{plan.Must(plan.OpDiffers, match, plan.Bool(true))}
			for _, c := range root.Columns() {
				if s.weights = append(s.weights, made[c.Name]); slices.Contains(match.Reads(), c.ID) || s.wrong && len(s.columns) == 0 {
					s.weights[len(s.columns)] = table.Asked
				}
				values, s.columns = append(values, c.Ref()), append(s.columns, types.Field{Name: c.Name, Type: c.Type})
			}
			root = compose.Select(root, values...)
			roots, owners, samples = append(roots, compose.Limit(root, shownEffects, 0)), append(owners, &found[i]), append(samples, s)
		}
	}
	results, err := c.Original.Session().Together(ctx, roots)
	if err != nil {
		return err
	}
	for i, s := range samples {
		for _, row := range results[i] {
			s.rows = append(s.rows, row[1:])
		}
		owners[i].samples = append(owners[i].samples, s)
	}
	return nil
}

// drops reports whether an operator can take rows away, and cannot alter them.
func drops(op whynot.Operator) bool {
	return slices.Contains([]string{"Where", "Join", "Explode", "Limit"}, op.Kind)
}

// loss words what an operator does to the compatible rows: as a tag for the graph, and as the end of a sentence.
func (e evidence) loss(op whynot.Operator) (tag, sentence string) {
	l := e.losses[op.ID]
	which := "the only compatible row"
	switch {
	case l.Lost < l.Compatible:
		which = wording.Grouped(l.Lost) + " of " + wording.Counted(l.Compatible, "compatible row")
	case l.Lost > 1:
		which = "all " + wording.Counted(l.Lost, "compatible row")
	}
	switch {
	case l.Lost > 0 && l.Extra > 0 && !drops(op):
		return "≠ " + wording.Counted(l.Lost, "row") + " altered here", "gives other values to " + which
	case l.Lost > 0 && l.Extra > 0:
		return "✕ " + wording.Counted(l.Lost, "row") + " lost here", "loses " + which + ", and lets in " + wording.Counted(l.Extra, "other")
	case l.Lost > 0:
		return "✕ " + wording.Counted(l.Lost, "row") + " lost here", "loses " + which
	case l.Extra > 0:
		return "+ " + wording.Counted(l.Extra, "row") + " too many", "gives " + wording.Counted(l.Extra, "row") + " too many"
	default:
		return "changed", ""
	}
}
