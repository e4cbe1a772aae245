package audit

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/wording"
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
		for _, o := range outersOf(node) {
			c.countsEmpty(n, o)
		}
		if join, ok := node.(*plan.Join); ok && (join.Type > plan.Full || !join.Origin().Known()) {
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
func (c *check) countsEmpty(n *plan.Aggregate, o outer) {
	ofOther := func(e *plan.Expr) bool { return c.feeds(o.nulls, o.node, n.Input, e) }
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
	partner, row := o.partner(m), m.number(o.kept)
	rows := m.carry(n.Input)
	groups, values, counts := compose.Group(rows, keys, append([]*plan.Expr{countRows(), call(plan.OpCount, partner), countDistinct(row)}, ofPartners...)...)
	empty := plan.And(equals(counts[1], 0), above(counts[0], 0), call(plan.OpEq, counts[0], counts[2]))
	calls := []*plan.Expr{countIf(empty), countRows(), call(plan.OpMax, counts[0]), call(plan.OpMax, counts[2]), call(plan.OpSum, counts[1])}
	for _, count := range counts[3:] {
		calls = append(calls, call(plan.OpSum, count))
	}
	totals := lists.Map(c.totals(groups, calls...), whole)
	empties, all, largest, mostKept, partners := totals[0], totals[1], totals[2], totals[3], totals[4]
	if mostKept == 1 { // a count of the kept side's column would otherwise always be 1
		ofRows = append(ofRows, ofKept...)
	}
	if empties == 0 || len(ofRows) == 0 || slices.Contains(totals[5:], partners) || partners == 0 && c.filtersOn(o, n) ||
		(largest > 1 || len(keys) == 0) && c.looksUp(o) || mostKept > 1 && c.sharesKeys(o) {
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
		Message: fmt.Sprintf("%s finds no partner for %s, but %s counts the empty row there and does not give 0.",
			o.name(), wording.Grouped(empties)+" of "+wording.Counted(all, "group"), unqualified(n.Origin(), ofRows[0])),
		Evidence: compose.Project(compose.Filter(groups, empty), append(items, plan.Compute("counted", counts[0]))...),
		without:  []rewrite{{n: becomes(compose.Must(plan.NewAggregate(n.Origin(), rows, n.Keys, meant)))}},
	}
	f.offer = func() { c.countPartners(f, n, o, ofRows) }
	c.report(n, f)
}

// looksUp reports whether no row can have several partners.
func (c *check) looksUp(o outer) bool {
	return o.join != nil && whole(c.fetch(c.repeats(o.join.Inputs()[o.side], sideOf(keysOf(o.join), o.side)))[0][0][0]) == 0
}

// sharesKeys reports whether several kept rows seek the same partners. The join then looks something up for them, even if it finds it twice.
func (c *check) sharesKeys(o outer) bool {
	return o.join != nil && len(keysOf(o.join)) > 0 && whole(c.fetch(c.repeats(o.join.Inputs()[1-o.side], sideOf(keysOf(o.join), 1-o.side)))[0][0][0]) > 0
}

// filtersOn reports whether a filter below a node reads the partners.
func (c *check) filtersOn(o outer, top plan.Node) bool {
	for node := c.parents[o.node]; node != top; node = c.parents[node] {
		if plan.Is[*plan.Filter](node) && c.feeds(o.nulls, o.node, node, node.Exprs()...) {
			return true
		}
	}
	return false
}

// countPartners offers to count a column that is NULL just where there is no partner. The join's key always is.
func (c *check) countPartners(f *Finding, n *plan.Aggregate, o outer, calls []*plan.Expr) {
	nulls, key := plan.SetOf(o.nulls...), plan.Set{}
	if o.join != nil && o.join.Type != plan.Full {
		key.AddReads(sideOf(keysOf(o.join), o.side)...)
	}
	var keys, others []*plan.Expr
	for _, column := range n.Input.Columns() {
		if e, ok := downTo(n.Input, column.Ref(), o.node); ok && e.Op == plan.OpColumn && key[e.Column] {
			keys = append(keys, column.Ref())
		} else if ok && e.Op == plan.OpColumn && nulls[e.Column] && len(others) < mostColumns {
			others = append(others, column.Ref())
		}
	}
	if len(keys) == 0 {
		m := &marks{}
		partner := o.partner(m)
		counts := c.totals(m.carry(n.Input), lists.Map(append(others, partner), func(e *plan.Expr) *plan.Expr { return call(plan.OpCount, e) })...)
		if i := slices.Index(counts, counts[len(others)]); i < len(others) {
			keys = others[i : i+1]
		}
	}
	counting := func(name string) []*change.Option {
		return slices.Concat(lists.Map(calls, func(e *plan.Expr) []*change.Option { return c.recalled(n, e, "", name, "") })...)
	}
	for _, column := range keys {
		if name, ok := spell(column, n.Input); ok {
			f.fix(counting(name)...)
			return
		}
	}
	// No such column gets as far as the count, so the select list of the join is given the key.
	for node := c.parents[o.node]; node != n && len(key) > 0; node = c.parents[node] {
		if operator := node.Origin(); operator.Kind == "Select" && inSQL(operator) && operator.Span.Known() {
			if name, ok := spell(key.Columns(o.nulls)[0].Ref(), node.Inputs()...); ok {
				f.fix(append(counting("partner_key"), c.replaced(operator, operator.Span, textOf(operator, operator.Span)+", "+name+" AS partner_key"))...)
			}
			return
		}
	}
}
