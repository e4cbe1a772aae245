package audit

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// countedEmptyRow finds a count of an outer join's partners that also counts the row which stands for none.
func countedEmptyRow(c *check) {
	n, ok := c.node.(*plan.Aggregate)
	if !ok || !n.Origin().Known() {
		return
	}
	var visit func(plan.Node)
	visit = func(node plan.Node) {
		inputs := node.Inputs()
		if join, ok := node.(*plan.Join); ok && join.Origin().Kind == "Join" && join.Type <= plan.Full {
			for _, side := range optional(join) {
				c.countsEmpty(n, join, side)
			}
		} else if ok {
			inputs = inputs[:1]
		}
		for _, input := range inputs {
			if !merges(node) && c.parents[input] == node {
				visit(input)
			}
		}
	}
	if c.parents[n.Input] == c.node {
		visit(n.Input)
	}
}

// countsEmpty decides from the data what the count is of. It is of the kept rows, and right, where the join only looks something up for
// them, where a filter keeps just those with no partner, and where the partners are counted beside it.
func (c *check) countsEmpty(n *plan.Aggregate, join *plan.Join, side int) {
	kept, other := join.Inputs()[1-side], join.Inputs()[side]
	ofOther := func(e *plan.Expr) bool { return c.feeds(other, n.Input, e) }
	var ofRows, ofKept, ofPartners []*plan.Expr
	for _, item := range c.needed[n].Items(n.Calls) {
		switch e := item.Expr; {
		case e.Op != plan.OpCountRows && e.Op != plan.OpCount || e.Distinct:
		case ofOther(e):
			ofPartners = append(ofPartners, e)
		case len(e.Reads()) == 0:
			ofRows = append(ofRows, e)
		case e.Args[0].Op == plan.OpColumn:
			ofKept = append(ofKept, e)
		}
	}
	keys := plan.Exprs(n.Keys)
	if len(ofRows)+len(ofKept) == 0 || len(keys) > 0 && !slices.ContainsFunc(keys, func(e *plan.Expr) bool { return !ofOther(e) }) {
		return
	}
	m := &marks{}
	partner, row := m.add(other, plan.Bool(true)), m.number(kept)
	rows := m.carry(n.Input)
	groups, values, counts := compose.Group(rows, keys, append([]*plan.Expr{countRows(), call(plan.OpCount, partner), countDistinct(row)}, ofPartners...)...)
	empty := plan.And(equals(counts[1], 0), above(counts[0], 0), call(plan.OpEq, counts[0], counts[2]))
	calls := []*plan.Expr{countIf(empty), countRows(), call(plan.OpMax, counts[0]), call(plan.OpMax, counts[2]), call(plan.OpSum, counts[1])}
	for _, count := range counts[3:] {
		calls = append(calls, call(plan.OpSum, count))
	}
	answers := c.fetch(total(groups, calls...), c.repeats(other, sideOf(keysOf(join), side)))
	totals, several := lists.Map(answers[0][0], whole), whole(answers[1][0][0]) > 0
	empties, all, largest, mostKept, partners := totals[0], totals[1], totals[2], totals[3], totals[4]
	if mostKept == 1 { // a count of the kept side's column would otherwise always be 1
		ofRows = append(ofRows, ofKept...)
	}
	if empties == 0 || len(ofRows) == 0 || !several && (largest > 1 || len(keys) == 0) || slices.Contains(totals[5:], partners) ||
		partners == 0 && c.filtersOn(other, join, n) {
		return
	}
	meant := lists.Map(n.Calls, func(item plan.Item) plan.Item {
		if slices.Contains(ofRows, item.Expr) {
			item.Expr = call(plan.OpCount, partner)
		}
		return item
	})
	items := make([]plan.Item, len(keys))
	for i, key := range n.Keys {
		items[i] = plan.Compute(key.Name, values[i])
	}
	f := &Finding{
		Message: fmt.Sprintf("%s counts the empty row that %s gives for no partner, so it is not 0 for %s with none.",
			unqualified(n.Origin(), ofRows[0]), joinNamed(join, other), share(empties, all, "groups")),
		Evidence: compose.Project(compose.Filter(groups, empty), append(items, plan.Compute("counted", counts[0]))...),
		without:  []rewrite{{n: becomes(compose.Must(plan.NewAggregate(n.Origin(), rows, n.Keys, meant)))}},
	}
	f.offer = func() { c.countPartners(f, n, join, side, ofRows) }
	c.report(n, f)
}

// filtersOn reports whether a filter between a join and a node above it reads one of its sides.
func (c *check) filtersOn(side, join, top plan.Node) bool {
	for node := c.parents[join]; node != top; node = c.parents[node] {
		if plan.Is[*plan.Filter](node) && c.feeds(side, node, node.Exprs()...) {
			return true
		}
	}
	return false
}

// countPartners offers to count a column that is NULL just where there is no partner. The join's key always is.
func (c *check) countPartners(f *Finding, n *plan.Aggregate, join *plan.Join, side int, calls []*plan.Expr) {
	other := join.Inputs()[side]
	nulls, key := plan.SetOf(other.Columns()...), plan.ReadBy(sideOf(keysOf(join), side)...)
	var keys, others []*plan.Expr
	for _, column := range n.Input.Columns() {
		if e, ok := downTo(n.Input, column.Ref(), join); ok && e.Op == plan.OpColumn && key[e.Column] {
			keys = append(keys, column.Ref())
		} else if ok && e.Op == plan.OpColumn && nulls[e.Column] && len(others) < mostColumns {
			others = append(others, column.Ref())
		}
	}
	if len(keys) == 0 {
		m := &marks{}
		partner := m.add(other, plan.Bool(true))
		counts := c.totals(m.carry(n.Input), lists.Map(append(others, partner), func(e *plan.Expr) *plan.Expr { return call(plan.OpCount, e) })...)
		if i := slices.Index(counts, counts[len(others)]); i < len(others) {
			keys = others[i : i+1]
		}
	}
	for _, column := range keys {
		if name, ok := spell(column, n.Input); ok && placed(n.Origin(), calls...) {
			f.fix(lists.Map(calls, func(e *plan.Expr) *change.Option { return c.replaced(n.Origin(), e.Span, "count("+name+")") })...)
			return
		}
	}
}
