package explore

// This file makes the controls of Explore.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
)

// Request is what the user wrote for one control.
type Request struct {
	Variable string
	Slides   bool
	From, To float64
	Values   []any
}

const (
	mostUnasked  = 12 // controls that are made without being asked for
	mostControls = 40
	mostOptions  = 1000
)

// Controls makes the controls that are asked for, or else its own.
func Controls(ctx context.Context, p *provenance.Provenance, requests []Request, given []provenance.Setting) ([]provenance.Control, error) {
	if len(requests) == 0 {
		return unasked(ctx, p, given)
	}
	if len(requests) > mostControls {
		return nil, fmt.Errorf("there are %d controls, and at most %d are shown", len(requests), mostControls)
	}
	var controls []provenance.Control
	for _, r := range requests {
		c, err := asked(ctx, p, r, given)
		if err != nil {
			builder := map[bool]string{true: "Slider", false: "Dropdown"}[r.Slides]
			return nil, fmt.Errorf("%s(%s): %w", builder, lazy.GoString(r.Variable), err)
		}
		for _, earlier := range controls {
			if c.First <= earlier.First && earlier.First+earlier.Count <= c.First+c.Count {
				return nil, fmt.Errorf("the control for %s would do nothing, since the later one for %s wins", earlier.Name, c.Name)
			}
		}
		controls = append(controls, c)
	}
	return controls, nil
}

func asked(ctx context.Context, p *provenance.Provenance, r Request, given []provenance.Setting) (provenance.Control, error) {
	f, first, count, err := scenario.Named(ctx, p, r.Variable)
	if err != nil {
		return provenance.Control{}, err
	}
	c := provenance.Control{Name: strings.TrimSpace(r.Variable), First: first, Count: count, From: r.From, To: r.To, Default: f.Default}
	v, err := leader(ctx, p, f, first)
	switch span := r.To - r.From; {
	case err != nil:
		return c, err
	case r.Slides && f.Kind != provenance.Value:
		return c, fmt.Errorf("%s is a %s variable, and has no range; use Dropdown", f.Name, f.Kind)
	case r.Slides && !(span > 1e-12 && span < 1e15):
		return c, fmt.Errorf("the range must rise, by more than 1e-12 and less than 1e15; it is %v to %v", r.From, r.To)
	case r.Slides:
		c.Start = min(max(provenance.ValueOf(v, given), r.From), r.To)
		return c, nil
	case len(r.Values) == 0 && f.Kind == provenance.Value:
		return c, fmt.Errorf("%s takes any number; give the values to offer, or use Slider", f.Name)
	case len(r.Values) == 0:
		return dropdown(c, v, given, ownOptions(c, v))
	}
	var options []provenance.Option
	for _, value := range r.Values {
		settings, err := scenario.Resolve(ctx, p, nil, scenario.Assignment{Variable: r.Variable, Value: value})
		if err != nil {
			return c, errors.Unwrap(err) // without the name of Set, which the user did not call
		}
		options = append(options, provenance.Option{Label: scenario.Spell(value, fmt.Sprint("values ", len(options)+1)), Settings: settings})
	}
	return dropdown(c, v, given, options)
}

// leader fetches the first variable of a run.
func leader(ctx context.Context, p *provenance.Provenance, f *provenance.Family, first int64) (v provenance.Variable, err error) {
	if f.Table.Count == 0 {
		return v, fmt.Errorf("%s has no variables, since its frame has no rows", f.Name)
	}
	err = p.Variables(ctx, f, []int64{first}, func(found provenance.Variable) error {
		v = found
		return nil
	})
	return v, err
}

func unasked(ctx context.Context, p *provenance.Provenance, given []provenance.Setting) (controls []provenance.Control, err error) {
	add := func(name string, count int64, v provenance.Variable) (err error) {
		c := provenance.Control{Name: name, First: v.Factor, Count: count, Default: v.Family.Default}
		if v.Family.Kind != provenance.Value {
			c, err = dropdown(c, v, given, ownOptions(c, v))
		} else if c.Start = provenance.ValueOf(v, given); math.Abs(c.Start) > 1e-12 {
			c.From, c.To = min(0, 2*c.Start), max(0, 2*c.Start)
		} else {
			c.From, c.To = -1, 1
		}
		controls = append(controls, c)
		return err
	}
	for _, f := range p.Model().Families {
		var v provenance.Variable
		if p.Model().Variables()-1 <= mostUnasked {
			err = p.Variables(ctx, f, nil, func(v provenance.Variable) error { return add(v.Name(), 1, v) })
		} else if f.Table.Count > 0 {
			if v, err = leader(ctx, p, f, f.First); err == nil {
				err = add(f.Name, f.Table.Count, v)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("for %s: %w", f.Name, err)
		}
	}
	switch {
	case len(controls) == 0:
		return nil, errors.New("the query has no variables; declare some with Parameterize, Choice or Optional")
	case len(controls) > mostControls:
		return nil, fmt.Errorf("there are %d families; pick some with Slider or Dropdown", len(controls))
	}
	return controls, nil
}

// ownOptions lists the values of a choice or of a row variable.
func ownOptions(c provenance.Control, v provenance.Variable) (options []provenance.Option) {
	option := func(label string, value float64) provenance.Option {
		return provenance.Option{Label: label, Settings: []provenance.Setting{{First: c.First, Count: c.Count, Value: value}}}
	}
	if v.Family.Kind == provenance.Row {
		return []provenance.Option{option("present", 1), option("deleted", 0)}
	}
	for i := range v.Family.Domain {
		options = append(options, option(v.Chosen(float64(i+1)), float64(i+1)))
	}
	return options
}

// dropdown starts at the option that changes nothing, and adds one if there is none.
func dropdown(c provenance.Control, v provenance.Variable, given []provenance.Setting, options []provenance.Option) (provenance.Control, error) {
	if len(options) > mostOptions {
		return c, fmt.Errorf("there are %d values, and a drop-down takes at most %d; give Dropdown those to offer", len(options), mostOptions)
	}
	touches := func(s provenance.Setting) bool { return s.First < c.First+c.Count && c.First < s.First+s.Count }
	alike := c.Count == 1 || v.Family.Kind != provenance.Choice && !slices.ContainsFunc(given, touches)
	start := slices.IndexFunc(options, func(o provenance.Option) bool {
		whole := len(o.Settings) == 1 && o.Settings[0].Count == c.Count && o.Settings[0].Values == nil
		return alike && whole && o.Settings[0].Value == provenance.ValueOf(v, given)
	})
	if start < 0 {
		options, start = slices.Insert(options, 0, provenance.Option{Label: "unchanged"}), 0
	}
	c.Options, c.Start = options, float64(start)
	return c, nil
}
