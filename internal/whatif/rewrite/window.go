package rewrite

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// window stays below the cut if no scenario changes the rows that it reads, though their other columns may vary. Otherwise it
// joins the finish.
func (w *rewriter) window(n *plan.Window, r relation, need plan.Set) (relation, error) {
	window := *n
	if !n.InOrder {
		r.order = nil
	} else if plan.InSourceOrder(n.Input) {
		window.Ties = nil
	}
	if window.Calls = need.Items(n.Calls); len(window.Calls) == 0 {
		r.order = nil
		return r, nil
	}
	reads := r.only(plan.ReadBy(compose.Must(window.Complete(n.Origin())).Exprs()...))
	// A place only orders rows, so it can be counted among all those that any scenario has. The rows that stand for the values of
	// one choice then share a place, and a row number would tell them apart arbitrarily.
	ranks := window.Calls[0].Expr.Op == plan.OpPlace && len(window.Ties) == 0
	if ranks {
		reads.present = nil
	}
	r, err := w.cutUnless(reads.fixed(), n, r, "a window compares rows that vary")
	if err != nil {
		return r, err
	}
	window = compose.Must(window.Mapped(func(e *plan.Expr) (*plan.Expr, error) { return r.bind(e), nil }))
	if n.InOrder {
		window.InOrder, window.Order, window.Ties = false, slices.Concat(r.order, window.Ties), nil
		window.Calls[0].Expr = plan.Must(map[bool]plan.Op{true: "rank", false: plan.OpRowNumber}[ranks])
	}
	r.order = nil
	if ranks && len(window.Order) == 1 {
		r.columns[window.Calls[0].ID] = window.Order[0].Expr
		return r, nil
	}
	for i, call := range window.Calls {
		window.Calls[i] = plan.Compute(call.Name, call.Expr)
		r.columns[call.ID] = window.Calls[i].Ref()
		w.name(call.Column)
	}
	window.Input = r.node
	r.node, err = window.Complete(plan.Origin{})
	return r, err
}
