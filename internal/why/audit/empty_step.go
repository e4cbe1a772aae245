package audit

import (
	"fmt"
	"slices"
	"sort"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

const emptyKind = "empty-step"

// emptyStep finds the first operator that gives no rows from inputs that have some.
//
// Most operators have rows only if their inputs do, so one probe clears a whole stretch of the plan. A stretch starts at the result,
// and below each operator that can have rows without its input: a total, a union, an outer or an anti join.
func emptyStep(c *check) {
	parent := c.parents[c.node]
	switch {
	case parent == nil && c.rows > 0, parent != nil && slices.Contains(required(parent), c.node):
	case parent != nil && (!c.standsAlone(c.node, nil, false) || c.any(enough(c.node))):
	default:
		c.firstEmpty(c.node)
	}
}

// required lists the inputs without whose rows a node has none.
func required(node plan.Node) []plan.Node {
	inputs := node.Inputs()
	switch n := node.(type) {
	case *plan.Union:
		return nil
	case *plan.Aggregate:
		return inputs[:min(1, len(n.Keys))]
	case *plan.Recursion:
		return inputs[:1]
	case *plan.Join:
		return map[plan.JoinType][]plan.Node{
			plan.Inner: inputs, plan.Semi: inputs, plan.Right: inputs[1:],
			plan.Left: inputs[:1], plan.Anti: inputs[:1], plan.NotIn: inputs[:1], plan.Scalar: inputs[:1],
		}[n.Type]
	case *plan.Scan, *plan.Project, *plan.Filter, *plan.Flatten, *plan.Explode, *plan.Distinct, *plan.Sort, *plan.Limit, *plan.Window, *plan.LastRound:
	}
	return inputs
}

// enough returns the lowest node that has rows exactly when this one does.
func enough(node plan.Node) plan.Node {
	for len(required(node)) == 1 && !drops(node) {
		node = required(node)[0]
	}
	return node
}

// drops reports whether a node can have no rows although its required inputs have some.
func drops(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Filter:
		return true
	case *plan.Explode:
		return !n.Outer
	case *plan.Limit:
		return n.Offset > 0 || n.Count == 0
	case *plan.Join:
		return n.Type == plan.Inner || n.Type.Filters()
	case *plan.Scan, *plan.Project, *plan.Flatten, *plan.Aggregate, *plan.Union, *plan.Distinct, *plan.Sort, *plan.Window, *plan.Recursion, *plan.LastRound:
	}
	return false
}

// firstEmpty reports the operator at which the rows of an empty node end. It bisects the way down through the first inputs.
func (c *check) firstEmpty(empty plan.Node) {
	way := []plan.Node{enough(empty)}
	for inputs := required(way[0]); len(inputs) > 0; inputs = required(way[len(way)-1]) {
		way = append(way, enough(inputs[0]))
	}
	node := way[sort.Search(len(way)-1, func(i int) bool { return c.any(way[i+1]) })]
	inputs := required(node)
	if len(inputs) == 0 {
		if plan.Is[*plan.Scan](node) && node.Origin().Known() {
			c.note(fmt.Sprintf("%s has no rows, so nothing that depends on them could be checked.", named(node.Origin())))
		}
		return // the inputs of a union have checks of their own
	}
	counts := c.counts(inputs...)
	if i := slices.Index(counts, 0); i >= 0 {
		c.firstEmpty(inputs[i])
		return
	}
	if !node.Origin().Known() {
		return
	}
	for _, union := range plan.Find[*plan.Union](node) { // INTERSECT and EXCEPT filter a union of their sides
		if union.Origin() == node.Origin() {
			inputs = lists.Map(union.Inputs(), func(side plan.Node) plan.Node { return side.Inputs()[0] })
			counts = c.counts(inputs...)
		}
	}
	from := lists.Map(counts, func(n int64) string { return wording.Counted(n, "row") })
	message := fmt.Sprintf("%s gives no rows from %s.", named(node.Origin()), from[0])
	if len(from) > 1 {
		message = fmt.Sprintf("%s gives no rows from %s on the left and %s on the right.", named(node.Origin()), from[0], from[1])
	}
	c.report(node, &Finding{Message: message, Evidence: shown(inputs[0], inputs[0])})
}

// explained reports whether a finding is an empty step at or above a graver one that loses rows, and so may be its cause.
func explained(f *Finding, graver []*Finding) bool {
	return f.Kind == emptyKind && slices.ContainsFunc(graver, func(g *Finding) bool {
		at := func(node plan.Node) bool {
			return node == g.node || g.check.auditor != f.check.auditor && node.Origin() == g.Operator
		}
		return g.check.kind.loses && plan.HasNode(f.node, at)
	})
}
