// Package display shows frames, schemas, plans, patterns, reports, provenance and outcomes, as HTML for notebooks and as
// plain text. It also shows a user's own [HTML], [Markdown], [SVG], [LaTeX], images and gonum plots.
//
// Read display.go first. Each other file renders one kind of value, and internal/markup holds the look that they share.
// A view needs no script and no network, takes its colours from the page, is the same on every run, and stays under 200 KB.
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
