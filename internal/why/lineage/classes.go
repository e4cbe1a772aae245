package lineage

// This file finds the parts of a plan that are the same. A frame or a CTE is traced once, however often it is used.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// class stands for all the nodes of one origin that compute the same from the same inputs. Their columns and identities match by
// position.
type class struct {
	node   plan.Node // the first of them
	number int
	origin plan.Origin // of the operator that it is a part of
	inputs []*class    // none if the class is opaque

	opaque  bool // it is a recursion, or takes a recursion's rows as they come
	domain  bool // it only lists the values that a subquery is computed for
	last    bool // it gives the output of the operator that the user wrote
	reread  bool // tracing computes it more than once
	plain   bool // it only filters and maps the rows of one source
	windows bool // there is a window in it

	settled  *relation // its rows, if they were kept so that its floats stay the same
	received []use
	total    share  // of all its uses
	links    []link // from its rows to the rows of an input that their identities do not hold
	linked   bool   // the links are too many to be shown
}

type classKey struct {
	origin plan.Origin
	shape  string
}

// classify sorts a plan's nodes into classes, and returns that of the root.
func (t *tracer) classify(root plan.Node) *class {
	known := map[classKey]*class{}
	var visit func(plan.Node) *class
	visit = func(node plan.Node) *class {
		if c := t.classes[node]; c != nil {
			return c
		}
		inputs := lists.Map(plan.Feeds(node), visit)
		key := classKey{node.Origin(), fmt.Sprint(lists.Map(inputs, func(c *class) int { return c.number }), shape(node))}
		if known[key] == nil {
			known[key] = newClass(node, len(t.order), inputs)
			t.order = append(t.order, known[key])
		}
		t.classes[node] = known[key]
		return known[key]
	}
	top := visit(root)

	above := map[*class]map[plan.Origin]bool{top: {}}
	for _, c := range slices.Backward(t.order) {
		origin := c.origin
		c.last = origin.Known() && !above[c][origin]
		join, joins := c.node.(*plan.Join)
		rereads := c.reread || joins && (join.Type == plan.Semi || join.Domain) ||
			plan.Is[*plan.Aggregate](c.node) || plan.Is[*plan.Distinct](c.node) || plan.Is[*plan.Window](c.node)
		for _, input := range c.inputs {
			if stage := plan.StageOf(c.node); stage != nil { // no operator reaches into it, and one that is kept is computed once
				above[input], input.reread = map[plan.Origin]bool{}, input.reread || rereads && stage.Light
				continue
			}
			if above[input] == nil {
				above[input] = map[plan.Origin]bool{}
			}
			for o := range above[c] {
				above[input][o] = true
			}
			above[input][origin], input.reread = true, input.reread || rereads
		}
	}
	return top
}

func newClass(node plan.Node, number int, inputs []*class) *class {
	c := &class{node: node, number: number, origin: node.Origin(), inputs: inputs}
	if join, ok := node.(*plan.Join); ok && join.Type == plan.Full && !c.origin.Known() { // it adds a rollup's total of no rows
		c.origin = join.Left.Origin()
	}
	limit, limits := node.(*plan.Limit)
	window, numbers := node.(*plan.Window)
	if inOrder := limits && limit.InOrder || numbers && window.InOrder; plan.Is[*plan.Recursion](node) || inOrder && plan.InRounds(node.Inputs()[0]) {
		c.opaque, c.inputs = true, nil
	}
	if groups, ok := node.(*plan.Aggregate); ok && !node.Origin().Known() && len(groups.Calls) == 0 && len(plan.Visible(node.Columns())) == 0 {
		c.domain = true
	}
	p := node.Properties()
	c.plain = plan.Is[*plan.Scan](node) || p.RowByRow && p.AddsNoRows && inputs[0].plain
	if stage := plan.StageOf(node); stage != nil {
		c.plain = stage.Light && inputs[0].plain
	}
	c.windows = numbers || slices.ContainsFunc(c.inputs, func(input *class) bool { return input.windows })
	return c
}

// shape spells what a node does, with each column that it reads known by its place.
func shape(node plan.Node) string {
	const firstPlace = 1 << 60 // no column has such an ID
	places := map[plan.ID]plan.ID{}
	for _, input := range node.Inputs() {
		for _, c := range input.Columns() {
			places[c.ID] = plan.ID(firstPlace + len(places))
		}
	}
	var placed func(*plan.Expr) *plan.Expr
	placed = func(e *plan.Expr) *plan.Expr {
		copied := *e
		if copied.Args = lists.Map(e.Args, placed); e.Op == plan.OpColumn && places[e.Column] != 0 {
			copied.Column = places[e.Column]
		}
		return &copied
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%T %q", node, lists.Map(node.Exprs(), func(e *plan.Expr) string { return placed(e).Key() }))
	fmt.Fprint(&b, lists.Map(node.Columns(), func(c plan.Column) bool { return c.Hidden }))
	directions := func(keys []plan.SortKey) [][2]bool {
		return lists.Map(keys, func(key plan.SortKey) [2]bool { return [2]bool{key.Descending, key.NullsFirst} })
	}
	switch n := node.(type) {
	case *plan.Scan:
		fmt.Fprint(&b, sourceKey(n))
	case *plan.Join:
		fmt.Fprint(&b, uint8(n.Type))
	case *plan.Explode:
		fmt.Fprint(&b, n.Outer)
	case *plan.Aggregate:
		fmt.Fprint(&b, len(n.Keys))
	case *plan.Sort:
		fmt.Fprint(&b, directions(n.Keys))
	case *plan.Limit:
		fmt.Fprint(&b, n.Count, n.Offset, n.InOrder)
	case *plan.Window:
		fmt.Fprint(&b, len(n.Partition), directions(n.Order), n.InOrder, n.Frame.Unit, n.Frame.Start.Side, n.Frame.End.Side)
	case *plan.Project, *plan.Filter, *plan.Flatten, *plan.Union, *plan.Distinct, *plan.Recursion, *plan.LastRound:
	}
	return b.String()
}

// sourceKey is equal for two scans of one table. Rows that SQL text spells are made anew for each use, so they go by their place.
func sourceKey(scan *plan.Scan) string {
	origin := scan.Origin()
	switch from := scan.Source.(type) {
	case *source.Rows:
		if !origin.Known() {
			return fmt.Sprint(from.Values)
		}
		if origin.Span.Known() {
			return fmt.Sprintf("%p %v", origin.Call, origin.Span)
		}
	case *source.Range:
		return fmt.Sprintf("%p %v %d", origin.Call, origin.Span, from.Count)
	case *source.File:
		return fmt.Sprintf("%p %q %v", from.Probed(), from.Paths(), lists.Map(from.Columns, func(f types.Field) string { return f.Type.String() }))
	}
	return fmt.Sprintf("%p", scan.Source)
}
