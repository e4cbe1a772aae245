package provenance

// This file readies the finish to give clean figures.

import (
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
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
}

func (p *Provenance) finishing(digits Digits) *finishing {
	f := &p.finishings[digits]
	f.once.Do(func() {
		noise := p.model.noise()
		if digits == Raw {
			noise = make([]figure.Noise, len(noise))
		}
		f.Finish = figure.NewFinish(p.model.Finish, noise)
	})
	return f
}

// noise falls back on what varies, for a folder that was saved before format version 3.
func (m *Model) noise() []figure.Noise {
	if m.Noise == nil {
		return lists.Map(m.Varying(), func(varies bool) figure.Noise { return map[bool]figure.Noise{true: figure.Own}[varies] })
	}
	return m.Noise
}

// CleanPlan gives the result from a copy of the source's finish, with an expression for each of its columns.
func (o *Outcome) CleanPlan(finish plan.Node) (plan.Node, []*plan.Expr, error) {
	f := figure.NewFinish(finish, o.Source().provenance.model.noise())
	root, err := o.PlanOf(f.Node)
	if err != nil {
		return nil, nil, err
	}
	root, columns := f.Plan(root)
	return root, columns, nil
}
