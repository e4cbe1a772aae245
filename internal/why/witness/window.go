package witness

// This file says which rows below a window are compatible.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// belowWindow asks for the rows from which a compatible row's value is computed, if the answer depends on that value. Those are the
// rows of its partition, or just those up to it in the order. For a rank among all rows it asks only for the row itself, as below
// a Limit.
func (n need) belowWindow(node *plan.Window) need {
	calls := plan.Exprs(plan.ReadBy(n.values...).Items(node.Calls))
	below, _ := n.restate(nil, node.Input)
	if len(calls) == 0 || node.InOrder || len(node.Partition) == 0 && !slices.ContainsFunc(calls, readsValues) {
		return below
	}
	below.tests = nil
	keys := lists.Map(node.Order, func(key plan.SortKey) *plan.Expr { return key.Expr })
	if below = below.reading(slices.Concat(calls, node.Partition, keys)...); len(node.Partition) == 0 {
		return below
	}
	return below.meeting(n.narrow(node), func(rename func(*plan.Expr) *plan.Expr) []*plan.Expr {
		conditions := compose.Same(node.Partition, lists.Map(node.Partition, rename))
		if len(keys) > 0 && !slices.ContainsFunc(calls, func(call *plan.Expr) bool { return looksAhead(node, call) }) {
			conditions = append(conditions, noLater(node.Order[0], rename(keys[0])))
		}
		return conditions
	})
}

func readsValues(call *plan.Expr) bool { return call.Framed() || call.Op == "lag" || call.Op == "lead" }

// looksAhead reports whether a call may depend on rows that come later in the window's order.
func looksAhead(node *plan.Window, call *plan.Expr) bool {
	if call.Framed() {
		return node.Frame.End.Side == plan.Unbounded || node.Frame.End.Side == plan.Following
	}
	return !slices.Contains([]plan.Op{plan.OpRowNumber, "rank", "dense_rank", "lag"}, call.Op)
}

// noLater is true if a row's key does not sort after another value.
func noLater(key plan.SortKey, other *plan.Expr) *plan.Expr {
	op, extreme := plan.OpLe, other
	if key.Descending {
		op = plan.OpGe
	}
	if key.NullsFirst {
		extreme = key.Expr
	}
	return plan.Or(plan.Must(op, key.Expr, other), plan.Must(plan.OpIsNull, extreme))
}
