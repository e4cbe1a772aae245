package provenance

// This file holds the controls of an explorer.

import (
	"context"
	"slices"
)

// Panel is a provenance with some controls, whose positions make a scenario.
type Panel struct {
	Provenance *Provenance
	// Given holds throughout, before the controls, and Captions say what it is.
	Given    []Setting
	Captions []string
	Controls []Control
}

// Explorer hides a panel's fields from the public type that is defined from it.
type Explorer struct{ panel *Panel }

// NewExplorer wraps a panel.
func NewExplorer(p *Panel) *Explorer { return &Explorer{p} }

// Panel returns nil for an explorer that NewExplorer did not make.
func (e *Explorer) Panel() *Panel {
	if e == nil {
		return nil
	}
	return e.panel
}

// Control moves a run of variables together. It is a slider unless it has options.
type Control struct {
	Name         string
	First, Count int64
	From, To     float64
	Default      float64 // of a slider's variables
	Options      []Option
	// Start is the first position: a slider's value, or the index of an option.
	Start float64
}

// Option is one entry of a drop-down. One without settings leaves the variables as they are.
type Option struct {
	Label    string
	Settings []Setting
}

// Eval gives the outcome with each control at a position.
func (p *Panel) Eval(ctx context.Context, positions []float64) (*Outcome, error) {
	settings := slices.Clone(p.Given)
	for i, c := range p.Controls {
		if c.Options != nil {
			settings = append(settings, c.Options[int(positions[i])].Settings...)
		} else {
			settings = append(settings, Setting{First: c.First, Count: c.Count, Value: positions[i]})
		}
	}
	return p.Provenance.Eval(ctx, settings)
}

// ValueOf gives a variable's value once the settings are made.
func ValueOf(v Variable, settings []Setting) float64 {
	value := v.Default
	for _, s := range settings {
		if s.First <= v.Factor && v.Factor < s.First+s.Count {
			if value = s.Value; s.Values != nil {
				value = s.Values[v.Factor-s.First]
			}
		}
	}
	return value
}
