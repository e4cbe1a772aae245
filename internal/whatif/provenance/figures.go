package provenance

// This file readies the finish to give clean figures.

import (
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/interpret"
)

// Digits says what becomes of the last digits of floats.
type Digits int

// The digits. Whatever a user sees is Clean. A search needs values that move smoothly.
const (
	Clean Digits = iota
	Raw
)

// finishing is the finish for one kind of Digits.
type finishing struct {
	once sync.Once
	figure.Finish
	program *interpret.Program // if it runs in Go
}

func (p *Provenance) finishing(digits Digits) *finishing {
	f := &p.finishings[digits]
	f.once.Do(func() {
		computed := p.model.computed()
		if digits == Raw {
			computed = make([]bool, len(computed))
		}
		if f.Finish = figure.NewFinish(p.model.Finish, computed); p.FinishesInGo() {
			if f.program = p.compiled.finish; f.Node != p.model.Finish {
				f.program = interpret.Plan(f.Node)
			}
		}
	})
	return f
}

// computed falls back on what varies, for a folder that was saved before format version 3.
func (m *Model) computed() []bool {
	if m.Computed == nil {
		return m.Varying()
	}
	return m.Computed
}

// CleanPlan gives the result from a copy of the source's finish, with an expression for each of its columns.
func (o *Outcome) CleanPlan(finish plan.Node) (plan.Node, []*plan.Expr, error) {
	f := figure.NewFinish(finish, o.Source().provenance.model.computed())
	root, err := o.PlanOf(f.Node)
	if err != nil {
		return nil, nil, err
	}
	root, columns := f.Plan(root)
	return root, columns, nil
}
