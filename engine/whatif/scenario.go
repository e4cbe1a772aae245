package whatif

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// Assignment gives a value to some variables.
type Assignment struct {
	written scenario.Assignment
}

// Scenario is a list of assignments, of which the later ones win. A variable that none sets has its default.
type Scenario []Assignment

// Set assigns a value to a variable such as "p[Plan1]" or "p[10001, Plan1]", or to a whole family such as "p".
//
// A value variable takes a finite number, a choice a value of its domain, and a row variable 0 or 1, or false or true. A
// whole family also takes a slice in the order of [Provenance.Variables], a map from keys to values, or a frame with the
// key's columns and the value last. These are read when the scenario is evaluated.
func Set(variable string, value any) Assignment {
	if frame, ok := value.(*engine.Frame); ok {
		value = (*lazy.Frame)(frame)
	}
	return Assignment{scenario.Assignment{Variable: variable, Value: value}}
}

// At narrows the assignment to the family's variable with this key.
func (a Assignment) At(key ...any) Assignment {
	a.written.Key, a.written.HasKey = slices.Clone(key), true
	return a
}

// Where narrows the assignment to the variables of those rows of the parameterized frame that meet a condition, which
// sees default values. It is unanswerable if such a row shares its variable with one that does not meet it. A condition on
// the key alone needs no data; any other reads the frame. In cond, $1 and $2 stand for args.
func (a Assignment) Where(cond string, args ...any) Assignment {
	call := lazy.Call{}.WithArgs(args)
	a.written.Conditions = append(slices.Clip(a.written.Conditions), scenario.Condition{Text: cond, Args: call.Args, Err: call.Err})
	return a
}

func (p *Provenance) resolve(ctx context.Context, assignments []Assignment) ([]provenance.Setting, error) {
	return p.resolveInto(ctx, make([]provenance.Setting, 0, len(assignments)), assignments)
}

func (p *Provenance) resolveInto(ctx context.Context, settings []provenance.Setting, assignments []Assignment) ([]provenance.Setting, error) {
	if err := p.inner().Check(); err != nil {
		return nil, err
	}
	for _, a := range assignments {
		var err error
		if settings, err = scenario.Resolve(ctx, p.inner(), settings, a.written); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

// settingSpaces spares a short scenario an allocation, which shows when there are millions.
var settingSpaces = sync.Pool{New: func() any { return new([16]provenance.Setting) }}

// Eval gives the query's result under a scenario.
func (p *Provenance) Eval(ctx context.Context, scenario ...Assignment) (*Outcome, error) {
	space := settingSpaces.Get().(*[16]provenance.Setting)
	defer settingSpaces.Put(space)
	defer clear(space[:]) // it may hold the user's slices
	settings, err := p.resolveInto(ctx, space[:0], scenario)
	if err != nil {
		return nil, err
	}
	outcome, err := p.inner().Eval(ctx, settings)
	if err != nil {
		return nil, err
	}
	return (*Outcome)(outcome), nil
}

// EvalMany evaluates scenarios on all cores. If some fail, it returns the error of the first.
func (p *Provenance) EvalMany(ctx context.Context, scenarios []Scenario) (*Outcomes, error) {
	if err := p.inner().Check(); err != nil {
		return nil, err
	}
	defer progress.Step(ctx, "Evaluating "+wording.Counted(len(scenarios), "scenario"))()
	all := make([]*provenance.Outcome, len(scenarios))
	err := p.inner().Each(ctx, len(scenarios), func(i int) error {
		outcome, err := p.Eval(ctx, scenarios[i]...)
		if err != nil {
			return fmt.Errorf("scenarios[%d]: %w", i, err)
		}
		all[i] = outcome.inner()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return (*Outcomes)(provenance.NewOutcomes(all)), nil
}
