package provenance

// This file holds the controls of an explorer.

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Panel is a provenance with some controls, whose positions make a scenario.
type Panel struct {
	Provenance *Provenance
	Given      []Step // which hold throughout, before the controls
	Controls   []Control
	shown      atomic.Pointer[[]float64] // the positions that were last evaluated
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

// at is the control at a position.
func (c Control) at(position float64) Step {
	if c.Options != nil {
		o := c.Options[int(position)]
		return Step{c.Name + " = " + o.Label, o.Settings}
	}
	return Step{c.Name + " = " + types.Format(position, types.Float), []Setting{{First: c.First, Count: c.Count, Value: position}}}
}

// Eval gives the outcome with each control at a position.
func (p *Panel) Eval(ctx context.Context, positions []float64) (*Outcome, error) {
	p.shown.Store(new(slices.Clone(positions)))
	return p.Provenance.Eval(ctx, Settings(p.stepsAt(positions)))
}

// Steps gives the scenario of the positions that were last evaluated, or else of the first ones.
func (p *Panel) Steps() []Step {
	if shown := p.shown.Load(); shown != nil {
		return p.stepsAt(*shown)
	}
	return p.stepsAt(lists.Map(p.Controls, func(c Control) float64 { return c.Start }))
}

// stepsAt leaves out the controls that change nothing, and the given steps that a control overrides.
func (p *Panel) stepsAt(positions []float64) []Step {
	steps := slices.Clone(p.Given)
	for i, c := range p.Controls {
		step := c.at(positions[i])
		if len(step.Settings) == 1 && step.Settings[0].Count == c.Count {
			outside := func(s Setting) bool { return s.First < c.First || s.First+s.Count > c.First+c.Count }
			steps = slices.DeleteFunc(steps, func(s Step) bool { return !slices.ContainsFunc(s.Settings, outside) })
		}
		touched := func(s Setting) bool { return s.First < c.First+c.Count && c.First < s.First+s.Count }
		idle := c.Options == nil && positions[i] == c.Default && !slices.ContainsFunc(Settings(steps), touched) ||
			c.Options != nil && positions[i] == c.Start && !slices.ContainsFunc(slices.Concat(Settings(p.Given), Settings(steps)), touched)
		if !idle && len(step.Settings) > 0 {
			steps = append(steps, step)
		}
	}
	return steps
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
