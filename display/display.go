// Package display shows frames, plans, patterns, reports and provenance, as HTML for notebooks and as plain text.
//
// Read display.go first. Each other file renders one kind of value. The output needs no script and no network, takes
// its colours from the page, and is the same on every run.
package display

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/pattern"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/sink"
)

// bundle is one value as text, by MIME type.
type bundle = map[string]string

const (
	plainText = "text/plain"
	htmlText  = "text/html"
)

// Show displays values in the middle of a cell. A value that cannot be shown, such as a query with a mistake, fails the
// cell. Outside a notebook, Show prints each value's text, or the error.
func Show(values ...any) {
	for _, value := range values {
		out := sink.Get()
		if out == nil {
			out = terminal{}
		}
		shown, err := Render(out.Context(), value)
		if err != nil {
			out.Fail(err)
			return
		}
		out.Display(shown)
	}
}

type terminal struct{}

func (terminal) Context() context.Context { return context.Background() }
func (terminal) Display(shown bundle)     { fmt.Println(shown[plainText]) }
func (terminal) Fail(err error)           { fmt.Println("error:", err) }

// Render returns what a notebook shows for a value, by MIME type. There is always a "text/plain" form. For a frame it
// runs the query, and fetches only the rows that it shows.
func Render(ctx context.Context, value any) (map[string]string, error) {
	switch v := value.(type) {
	case *engine.Frame:
		return frame(ctx, v)
	case engine.Plan:
		return planGraph(ctx, v)
	case *whatif.Provenance:
		return polynomials(ctx, (*provenance.Provenance)(v))
	case *whatif.Outcome:
		return outcome(ctx, (*provenance.Outcome)(v))
	case *whatif.Outcomes:
		return outcomes(ctx, (*provenance.Outcomes)(v).All())
	case *whatif.Series:
		if v != nil {
			return series(ctx, v)
		}
	case *whatif.Ranking:
		if v != nil {
			return ranking(v), nil
		}
	case *whynot.Tree:
		return bundle{plainText: v.String()}, (*pattern.Tree)(v).Err()
	case *whynot.Report:
		if v != nil {
			return report(ctx, v)
		}
	}
	return bundle{plainText: fmt.Sprint(value)}, nil
}
