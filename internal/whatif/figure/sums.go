package figure

// This file keeps the noise of long sums small. Added one after another, a million amounts are off by more than Clean takes away.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// Fine gives a plain sum of floats as a fine one. It leaves any other call as it is.
func Fine(e *plan.Expr) *plan.Expr {
	if e.Op != plan.OpSum || e.Distinct || e.HasClauses() || !isDouble(e.Args[0].Type) {
		return e
	}
	return call(plan.OpFineSum, e.Args[0])
}

// finelySummed applies Fine to the aggregations of a plan.
func finelySummed(root plan.Node) plan.Node {
	coarse := func(item plan.Item) bool { return Fine(item.Expr) != item.Expr }
	hasCoarse := func(node plan.Node) bool {
		n, ok := node.(*plan.Aggregate)
		return ok && slices.ContainsFunc(n.Calls, coarse)
	}
	if !plan.HasNode(root, hasCoarse) {
		return root
	}
	return compose.Must(plan.Replace(root, func(node plan.Node) (plan.Node, error) {
		if !hasCoarse(node) {
			return node, nil
		}
		n := node.(*plan.Aggregate)
		calls := slices.Clone(n.Calls)
		for i, item := range calls {
			calls[i].Expr = Fine(item.Expr)
		}
		return plan.NewAggregate(n.Origin(), n.Input, n.Keys, calls)
	}))
}

// Tally is a fine sum in Go. It keeps apart what each addition rounds away.
type Tally struct{ sum, lost float64 }

// Add adds a term.
func (t *Tally) Add(x float64) {
	sum := t.sum + x
	taken := sum - t.sum
	t.sum, t.lost = sum, t.lost+((t.sum-(sum-taken))+(x-taken))
}

// Sum gives the sum so far.
func (t Tally) Sum() float64 {
	if t.lost-t.lost != 0 { // the sum is not finite
		return t.sum
	}
	return t.sum + t.lost
}
