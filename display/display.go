// Package display shows frames, schemas, plans, patterns, reports, provenance and outcomes, as HTML for notebooks and as
// plain text. It also shows a user's own [HTML], [Markdown], [SVG], [LaTeX], images and gonum plots.
//
// Read display.go first. Each other file renders one kind of value, and internal/markup holds the look that they share.
// A view needs no script and no network, takes its colours from the page, is the same on every run, and stays under 200 KB.
//
// # What is shown at most
//
//   - a frame: 20 rows, 40 columns; 280 characters of a text; 50 parts of a nested value, which folds
//   - a schema: 2,048 attributes
//   - a plan: 400 characters of an operator
//   - a pattern: 256 parts
//   - a report: 6 explanations, and all their operators
//   - findings: 10 findings, of which 3 start open; 5 rows each
//   - a difference: 20 rows, shared among added, removed and changed
//   - a provenance: 20 rows; the 12 largest monomials of each polynomial, and its size
//   - an outcome: 20 rows, those that change first
//   - a sweep: 8 lines; 201 points, or 21 where each takes a query
//   - a sensitivity ranking: 20 bars
//   - an explorer: 40 controls
//   - anything else: 190 KB
//
// # Tables and charts
//
// In a table, NULL is in italics, and text that could be mistaken for something else is quoted: `""`, `"NULL"`, `" a"`. Control
// characters are spelt out, and so are no-break and zero-width spaces: `"New\u00a0York"`. Floats show 12 significant digits, so
// from 10¹² on they have an exponent. An outcome, a sweep and a ranking still count a change that lies beyond those digits,
// down to the 14th, where the order of a summation begins to tell. Between whole numbers up to 10¹⁵ they count any change.
//
// In charts and outcomes, figures that reach 10,000 have their thousands set apart, except in plain text. Years and keys never
// have: those are whole numbers with a name such as `order_id`, and those that do not vary, unless they have a name such as
// `total`.
//
// A sweep puts lines of very different sizes in panels of their own, one above another. It names a line by its row's columns
// that do not vary. Rows that agree on those cannot be followed from one point to the next, so they are drawn as marks without
// a line. Select a key to join them.
//
// Of more than 40 columns, a table keeps the first two, the last two, and those that the query computes or a scenario changes.
// A note names the range that it leaves out. A wide table that would pass 200 KB shows 10 rows before it cuts anything else. In
// reports, findings, differences and outcomes, the columns that were asked about or that changed also move to the front, and a
// difference lists changed values before sums that moved only with the rows. A long name loses its middle, but never the part
// that tells it from its neighbours.
//
// # The graph
//
// Plans, reports, findings and lineages draw a query as one column of boxes, which is never wider than the page. The other
// inputs of a join or a union are indented beside the line from its first. What is read twice is drawn once, and named after
// "from" where it is read again.
//
// Each dbt model, each CTE and each SQL query that another reads is one box under its name, and opens on a click. Those around
// the best explanation, the gravest finding or a repeating join start open. Long runs of other operators fold too. In a query
// of some hundred operators a closed box holds a list in place of boxes, and in one of about 2,000 only the operators' kinds.
//
// A report's marks count the compatible rows: those that an operator gives once repaired, and that could be part of the answer.
// Showing a report takes two more queries, one for these counts and one for the rows. A Quick report takes only the first. If
// an input file has changed since Explain, the report says so and shows neither. One with no explanation says so too.
//
// # Progress
//
// Work that lasts over a second shows its step, its time and a bar, which go when it ends. The bar is the engine's estimate for
// the query in hand, or the share of scenarios that are done. Where there is no estimate it runs to and fro. A cell shows no
// more progress once it has shown an explorer, because taking a bar away clears the cell, and that can cut the controls off
// from their outcome.
//
// # Front ends
//
//   - JupyterLab, with an untrusted notebook: opening an explanation does not close the one before, and a click does not select
//     its code; an explorer shows its outcome and no controls
//   - a trusted notebook whose kernel is gone: JupyterLab puts "model not found" where an explorer's controls were; the outcome
//     stays
//   - nbconvert's HTML: an explorer shows its outcome. Execute with `--ExecutePreprocessor.store_widget_state=False`, or the
//     page loads idle controls from the network.
//   - JupyterLab's "Save and Export as HTML" with sanitising on, or `nbconvert --sanitize-html`: tables are aligned text, cards
//     are all open, and a graph is a list. A what-if chart gives way to its numbers, and a display.SVG or a GIF to a note. Turn
//     sanitising off to keep those.
//   - a viewer that strips styles and scripts: there are no colours, and a graph is an indented list that still folds
package display

import (
	"context"
	"fmt"
	"image"
	"reflect"

	"gonum.org/v1/plot"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
)

type bundle = markup.Bundle

// Show displays values in the middle of a cell. A value that cannot be shown, such as a query with a mistake, fails the
// cell. Outside a notebook, Show prints each value's text, or the error.
func Show(values ...any) {
	for _, value := range values {
		out := sink.Get()
		if out == nil {
			out = terminal{}
		}
		shown, err := present(out.Context(), value)
		if err != nil {
			out.Fail(err)
			return
		}
		if shown.Data != nil {
			out.Display(shown.Data)
		}
	}
}

func init() { sink.Renderer = present }

// present renders a value, or gives nothing if the value is live and has put its own outputs in the notebook.
func present(ctx context.Context, value any) (sink.Output, error) {
	if explorer, ok := value.(*whatif.Explorer); ok && sink.Live() != nil {
		return sink.Output{}, explore(ctx, sink.Live(), (*provenance.Explorer)(explorer).Panel())
	}
	shown, err := Render(ctx, value)
	return sink.Output{Data: shown}, err
}

type terminal struct{}

func (terminal) Context() context.Context { return context.Background() }
func (terminal) Display(shown bundle)     { fmt.Println(shown[markup.Plain]) }
func (terminal) Fail(err error)           { fmt.Println("error:", err) }

// Render returns what a notebook shows for a value, by MIME type. There is always a "text/plain" form, and an image is in
// base64. For a frame it runs the query, and fetches only the rows that it shows.
func Render(ctx context.Context, value any) (map[string]string, error) {
	ctx, end := lazy.Begin(ctx)
	defer end()
	switch v := value.(type) {
	case *engine.Frame:
		return frame(ctx, v)
	case *whynot.Tree:
		return tree((*pattern.Tree)(v))
	case *whatif.Provenance:
		return polynomials(ctx, (*provenance.Provenance)(v))
	case *whatif.Outcome:
		t, err := outcome(ctx, (*provenance.Outcome)(v))
		if err != nil {
			return nil, err
		}
		return tabled(t)
	case *whatif.Explorer:
		e, err := newExploration((*provenance.Explorer)(v).Panel())
		if err != nil {
			return nil, err
		}
		return e.outcome(ctx)
	case *whatif.Comparison:
		return compared(v)
	case *whatif.Outcomes:
		return outcomes(ctx, (*provenance.Outcomes)(v).All())
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return bundle{markup.Plain: fmt.Sprint(value)}, nil
	}
	switch v := value.(type) {
	case engine.Schema:
		return schema(v)
	case engine.Plan:
		return planGraph(plan.Graph(v))
	case *whynot.Report:
		return report(ctx, v)
	case *why.Findings:
		return findings(ctx, v)
	case why.Finding:
		return findings(ctx, &why.Findings{List: []why.Finding{v}})
	case *dbt.TestResult:
		return tested(ctx, v)
	case *why.Lineage:
		return traced(ctx, v)
	case *why.Difference:
		return difference(ctx, v)
	case *whatif.Series:
		return series(ctx, v)
	case *whatif.Ranking:
		return ranking(v)
	case *whatif.Waterfall:
		return waterfall(v)
	case HTML:
		return bundle{markup.Plain: string(v), markup.Rich: string(v)}, nil
	case Markdown:
		return bundle{markup.Plain: string(v), "text/markdown": string(v)}, nil
	case LaTeX:
		return latex(string(v)), nil
	case SVG:
		return vector(string(v))
	case Image:
		return encoded(v)
	case *plot.Plot:
		return gonum(v)
	case image.Image:
		return raster(v)
	default:
		return bundle{markup.Plain: markup.Cut(fmt.Sprint(value))}, nil
	}
}
