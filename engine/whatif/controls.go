package whatif

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/whatif/explore"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Control is a [Slider], a [Dropdown], or an [Assignment] that holds throughout.
type Control interface {
	control()
}

type movable explore.Request

func (movable) control()    {}
func (Assignment) control() {}

// Slider moves a value variable, or a whole family at once, over a range.
func Slider(variable string, from, to float64) Control {
	return movable{Variable: variable, Slides: true, From: from, To: to}
}

// Dropdown picks a value for a variable, or for a whole family at once. Without values it offers a choice's domain, or
// that a row is present or deleted.
func Dropdown(variable string, values ...any) Control {
	return movable{Variable: variable, Values: slices.Clone(values)}
}

// Explorer displays as controls with an outcome below them, which follows as they move. Where there are no widgets, it
// displays as the outcome at which the controls start.
type Explorer provenance.Explorer

// Explore makes controls for some variables. Each kind of argument gives:
//
//   - `Slider(variable, from, to)`: a slider for a value variable or a whole family, which stops at both ends, at the default,
//     at its start and at about 100 round numbers
//   - `Dropdown(variable, values...)`: a list of up to 1,000 values; with none, a choice's domain, or present and deleted for a
//     row
//   - an assignment: holds throughout, and the controls take effect after it
//   - no slider or drop-down: a control for each variable, or for each family if there are more than 12 variables. A slider
//     runs from 0 to twice its value, or from −1 to 1 around 0.
//
// A control starts at its variable's present value, or at the nearer end of its range. The outcome states its own scenario, and
// a scenario that fails shows its error in the outcome's place. Controls answer between cells, not while one runs. They are
// standard Jupyter widgets, for which JupyterLab needs `jupyterlab_widgets`; without it only the outcome shows. In a page that
// is loaded anew, the outcome that follows the controls appears above the saved one.
//
// After a restart, a shutdown, `%reset`, or Close on the provenance's session, a notice takes the place of the controls. The
// last outcome stays.
func (p *Provenance) Explore(ctx context.Context, controls ...Control) (*Explorer, error) {
	panel := &provenance.Panel{Provenance: p.inner()}
	var given []Assignment
	var requests []explore.Request
	for _, c := range controls {
		switch c := c.(type) {
		case Assignment:
			given = append(given, c)
		case movable:
			requests = append(requests, explore.Request(c))
		default:
			return nil, errors.New("Explore takes what Slider, Dropdown and Set return")
		}
	}
	var err error
	if panel.Given, err = p.steps(ctx, given); err != nil {
		return nil, err
	}
	if panel.Controls, err = explore.Controls(ctx, p.inner(), requests, provenance.Settings(panel.Given)); err != nil {
		return nil, fmt.Errorf("Explore: %w", err)
	}
	return (*Explorer)(provenance.NewExplorer(panel)), nil
}

// Keep names the scenario at which the controls stand, as [Provenance.Define] would.
func (e *Explorer) Keep(name string) error {
	panel := (*provenance.Explorer)(e).Panel()
	if panel == nil {
		return errors.New("the explorer is nil; get one from Explore, and check its error")
	}
	return panel.Provenance.Book().Put(provenance.Named{Name: name, Steps: panel.Steps()})
}
