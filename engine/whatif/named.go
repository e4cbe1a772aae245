package whatif

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
)

// Define names a scenario, in place of any that had the name. Letter case does not tell names apart. Maps, slices, frames and
// conditions are read now, and not again.
func (p *Provenance) Define(ctx context.Context, name string, scenario ...Assignment) error {
	steps, err := p.steps(ctx, scenario)
	if err == nil {
		err = p.inner().Book().Put(provenance.Named{Name: name, Steps: steps})
	}
	if err != nil {
		return fmt.Errorf("Define(%s): %w", lazy.GoString(name), err)
	}
	return nil
}

// Forget removes the scenario of a name, if there is one.
func (p *Provenance) Forget(name string) {
	if p.inner().Check() == nil {
		p.inner().Book().Forget(name)
	}
}

// Named stands for all the assignments of a named scenario, wherever an assignment can stand.
func Named(name string) Assignment {
	return Assignment{scenario.Assignment{Variable: name, Named: true}}
}

// Scenarios lists what the named scenarios set, in the form that [Provenance.ReadScenarios] reads. Its columns are scenario, variable,
// value and default. The last two are floats, or text if any scenario sets a choice.
func (p *Provenance) Scenarios() *engine.Frame {
	return p.frame(site.Caller(), "Scenarios", func(ctx context.Context, at plan.Origin) (plan.Node, error) {
		rows, err := scenario.Assumptions(ctx, p.inner(), p.inner().Book().All())
		if err != nil {
			return nil, err
		}
		return plan.NewScan(at, rows), nil
	})
}

func (p *Provenance) steps(ctx context.Context, assignments []Assignment) ([]provenance.Step, error) {
	if err := p.inner().Check(); err != nil {
		return nil, err
	}
	return scenario.Steps(ctx, p.inner(), lists.Map(assignments, func(a Assignment) scenario.Assignment { return a.written }))
}
