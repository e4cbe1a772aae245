package rewrite

// This file finds the conditions of the finish that some groups can meet in no scenario.

import (
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Hurdle says that the finish drops a row unless Sign times a slot is at least Least. Every factor of the slot is 0 or 1, so it is at
// most the sum of the coefficients that have that sign.
type Hurdle struct {
	Slot        int
	Sign, Least float64
}

// hurdles notes each comparison of a slot with a constant, in a filter right above the only scan of its part.
func (w *rewriter) hurdles() {
	signs := map[plan.Op]float64{plan.OpGt: 1, plan.OpGe: 1, plan.OpLt: -1, plan.OpLe: -1}
	for _, filter := range plan.Find[*plan.Filter](w.Finish) {
		for _, c := range plan.Conjuncts(filter.Condition) {
			for i := 0; signs[c.Op] != 0 && i < 2; i++ {
				constant, ok := provenance.Number(c.Args[1-i].Uncast().Value)
				if cut, slot := w.slotOf(filter.Input, c.Args[i]); ok && cut != nil && constant-constant == 0 {
					sign, scale := signs[c.Op]*float64(1-2*i), cut.Part.Columns[cut.Part.Plain()+slot].Type.Scale
					cut.Hurdles = append(cut.Hurdles, Hurdle{slot, sign, sign * constant * math.Pow10(scale)})
				}
			}
		}
	}
}

// slotOf finds the slot that a value is wherever it is not NULL, if that slot sums rows which are only present or absent.
func (w *rewriter) slotOf(node plan.Node, e *plan.Expr) (*Cut, int) {
	for e = e.Uncast(); e.Op == plan.OpCase && len(e.Args) == 3 && alwaysNull(e.Args[2].Uncast()); {
		e = e.Args[1].Uncast()
	}
	at := plan.Index(node.Columns(), e.Column)
	switch {
	case e.Op != plan.OpColumn || at < 0:
	case plan.Is[*plan.Filter](node):
		return w.slotOf(node.Inputs()[0], e)
	case plan.Is[*plan.Project](node):
		return w.slotOf(node.Inputs()[0], node.Exprs()[at])
	case plan.Is[*plan.Scan](node):
		cut := w.Cuts[slices.IndexFunc(w.Cuts, func(c *Cut) bool { return c.Part == plan.Scans(node)[0].Source })]
		if slot := at - cut.Part.Plain(); slot >= 0 && len(cut.Keys) > 0 && !cut.OfRows && w.scans(cut) == 1 && w.ofPresence(cut.Slots[slot]) {
			return cut, slot
		}
	}
	return nil, 0
}

func (w *rewriter) ofPresence(s Slot) bool {
	unbounded := func(e *plan.Expr) bool {
		return e.Op == plan.OpVariable && w.Families[strings.ToLower(e.Name)].Kind != provenance.Row
	}
	return !s.Once && len(s.Terms) > 0 && !slices.ContainsFunc(s.Terms, func(t Term) bool { return slices.ContainsFunc(t.Factors, unbounded) })
}

// Cleared gives the condition that a group may clear the hurdle, from the sum of its coefficients and that of their sizes. It leaves
// room for their rounding.
func (h Hurdle) Cleared(sum, size *plan.Expr) *plan.Expr {
	times := func(e *plan.Expr, x float64) *plan.Expr { return plan.Must(plan.OpMul, e, compose.Float(x)) }
	return plan.Must(plan.OpGe, plan.Must(plan.OpAdd, times(sum, h.Sign/2), times(size, 0.5+1e-6)), compose.Float(h.Least))
}
