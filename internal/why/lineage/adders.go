package lineage

// This file finds the sums, means and counts that take in each copy of a repeated row.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// adder is a call that the user wrote, that the matching rows read, and whose value a repeated row changes.
type adder struct {
	class *class // a grouping or a window
	call  *plan.Expr
	text  string
}

// noteAdders takes the calls of a class that are read.
func (t *tracer) noteAdders(c *class, calls []plan.Item) {
	for _, call := range plan.Exprs(calls) {
		text := written(c.node, call)
		counts := call.Op == plan.OpCount && strings.HasPrefix(strings.ToLower(text), "count") // a subquery is planned with counts too
		if text != "" && !call.Distinct && (call.Op == plan.OpSum || call.Op == plan.OpAvg || counts) {
			t.adders = append(t.adders, adder{c, call, text})
		}
	}
}

// addsAll reports whether each row that some calls of a window come from is in the frame of one of the rows asked for. The frame
// must then have the row itself, and no call may read beyond it.
func addsAll(n *plan.Window, calls []plan.Item) bool {
	return n.Frame.Start.Side != plan.Following && n.Frame.End.Side != plan.Preceding && n.Frame.Exclude == "" &&
		!slices.ContainsFunc(calls, func(call plan.Item) bool { return !call.Expr.Framed() })
}

// addersOf lists the calls that add up values of one input of a class alone, over all the rows that the class has in the lineage.
func (t *tracer) addersOf(c *class, input int) (texts []string) {
	const most = 4
	for _, a := range t.adders {
		others := slices.ContainsFunc(a.class.inputs[0].received, func(u use) bool { return u.reader != a.class })
		if slices.Contains(texts, a.text) || others && !a.class.takesAll(0) || !t.addsOnly(a.class.node.Inputs()[0], plan.ReadBy(a.call), c, input) {
			continue
		}
		if len(texts) == most {
			return append(texts[:most-1], "others")
		}
		texts = append(texts, a.text)
	}
	return texts
}

// takesAll reports whether the rows of a class are made of all that an input has in the lineage. They are not if a window or a
// subquery has looked at further rows, as when it chooses one of the copies.
func (c *class) takesAll(input int) bool {
	in := c.inputs[input]
	return slices.ContainsFunc(in.received, func(u use) bool { return u.reader == c && u.input == input && u.count == in.total.count })
}

// addsOnly reports whether some columns of a node are computed from one input of a class below it and from nothing else, and whether
// each row of that class gets to the node. It looks through no grouping.
func (t *tracer) addsOnly(node plan.Node, columns plan.Set, c *class, input int) bool {
	own := t.classes[node]
	if own.opaque || plan.Is[*plan.Aggregate](node) || plan.Is[*plan.Distinct](node) {
		return false
	}
	for i, below := range plan.Feeds(node) {
		read := computedFrom(node, i, columns)
		if len(read) > 0 && len(read.Columns(below.Columns())) == len(read) &&
			(own == c && i == input || own.takesAll(i) && t.addsOnly(below, read, c, input)) {
			return true
		}
	}
	return false
}
