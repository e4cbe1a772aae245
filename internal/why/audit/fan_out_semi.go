package audit

// This file offers the fixes of a fan-out that only ask whether a row has partners.

import (
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// uses says what becomes of some columns of a node on the way up to a top, which has the given needs of its input. It returns the
// conjuncts of the filters that read only those columns, and the columns that anything else needs.
func (c *check) uses(node plan.Node, columns []plan.Column, top plan.Node, need plan.Set) (filters []clause, rest []plan.Column) {
	var way []plan.Node
	for at := c.parents[node]; at != top; at = c.parents[at] {
		way = append(way, at)
	}
	own, movable := plan.SetOf(columns...), len(way)
	for i, at := range slices.Backward(way) {
		if join, ok := at.(*plan.Join); !at.Properties().RowByRow && (!ok || join.Type == plan.Right || join.Type == plan.Full) {
			movable = i
		}
	}
	for i, at := range slices.Backward(way) {
		filter, ok := at.(*plan.Filter)
		if !ok || i > movable {
			need = compose.NeededBelow(at, need)
			continue
		}
		need = maps.Clone(need)
		for _, e := range plan.Conjuncts(filter.Condition) {
			if restated, ok := downTo(filter, e, node); ok && own.Feeds(restated) && own.Covers(restated) && placed(filter.Origin(), e) {
				filters = append(filters, clause{filter, e})
			} else {
				need.AddReads(e)
			}
		}
	}
	slices.Reverse(filters)
	return filters, need.Columns(columns)
}

// semiJoin turns an inner join into a test for a partner, where the other side's columns serve only to choose partners.
func (c *check) semiJoin(p suspect, owners []plan.Node) []*change.Option {
	n, side := p.join, p.join.Inputs()[p.side]
	if n.Type != plan.Inner || n.Correlated {
		return nil
	}
	if inSQL(n.Origin()) {
		return []*change.Option{c.exists(p, owners)}
	}
	filters, rest := c.uses(n, side.Columns(), nil, c.needed[c.root])
	conditions, ok := respelledAll(filters, n, side)
	if p.side == 0 || len(rest) > 0 || !ok {
		return nil
	}
	options := append(c.droppedAll(filters), c.retyped(n, "Semi"))
	if len(filters) > 0 {
		options = append(options, c.reshaped(n, p.side, "", "", step{name: "Where", texts: []string{allOf(conditions)}}))
	}
	return options
}

// block returns the joins and the filters of one FROM and its WHERE, and the topmost of them.
func (c *check) block(f *from, member plan.Node) (top plan.Node, nodes []plan.Node) {
	within := func(node plan.Node) bool {
		if !node.Origin().Known() {
			return plan.Is[*plan.Project](node) || plan.Is[*plan.Join](node)
		}
		other := fromOf(node.Origin())
		return (plan.Is[*plan.Join](node) || plan.Is[*plan.Filter](node)) && other != nil && other.operator.Call == f.operator.Call && other.keyword == f.keyword
	}
	for top = member; c.parents[top] != nil && within(c.parents[top]); {
		top = c.parents[top]
	}
	var visit func(plan.Node)
	visit = func(node plan.Node) {
		if within(node) {
			for _, input := range node.Inputs() {
				visit(input)
			}
			nodes = append(nodes, node)
		}
	}
	visit(top)
	return top, nodes
}

// exists moves the other side of a join in SQL into an EXISTS, with the tables that are tied to it and serve nothing else. The owners
// stay, since each of their rows must still count.
func (c *check) exists(p suspect, owners []plan.Node) *change.Option {
	f := fromOf(p.join.Origin())
	if f == nil {
		return nil
	}
	top, nodes := c.block(f, p.join)
	entryOf, conditions := map[plan.ID]int{}, []clause(nil)
	for _, node := range nodes {
		if n, ok := node.(*plan.Join); ok && (n.Type == plan.Right || n.Type == plan.Full) {
			return nil
		}
		for _, column := range slices.Concat(node.Inputs()[0].Columns(), node.Columns()) {
			entryOf[column.ID] = f.find(column.Table)
		}
		if !plan.Is[*plan.Project](node) {
			for _, e := range slices.Concat(lists.Map(node.Exprs(), plan.Conjuncts)...) {
				conditions = append(conditions, clause{node, e})
			}
		}
	}
	tables := func(ids ...plan.ID) []int {
		return lists.Map(slices.DeleteFunc(ids, func(id plan.ID) bool { _, known := entryOf[id]; return !known }), func(id plan.ID) int { return entryOf[id] })
	}
	stay, moved := append(tables(slices.Collect(maps.Keys(c.needed[top]))...), -1), tables(p.rows.Columns()[0].ID)
	for _, owner := range owners {
		stay = append(stay, tables(owner.Columns()[0].ID)...)
	}
	tied := func(m clause) bool {
		return slices.ContainsFunc(tables(m.expr.Reads()...), func(i int) bool { return slices.Contains(moved, i) })
	}
	for before := 0; before < len(moved); {
		before = len(moved)
		for _, m := range conditions {
			for _, i := range tables(m.expr.Reads()...) {
				if tied(m) && !slices.Contains(stay, i) && !slices.Contains(moved, i) {
					moved = append(moved, i)
				}
			}
		}
	}
	if len(moved) == 0 || len(moved) == len(f.entries) || slices.ContainsFunc(moved, func(i int) bool { return slices.Contains(stay, i) }) {
		return nil
	}
	slices.Sort(moved)
	return c.intoExists(f, moved, conditions, tied)
}

// intoExists writes the fix that exists has planned. It is nil if a condition that must move is not a plain one of an inner join or WHERE.
func (c *check) intoExists(f *from, moved []int, conditions []clause, tied func(clause) bool) *change.Option {
	var edits []lazy.Edit
	var tables, tests []string
	var cut []plan.Span
	first := true
	for i, e := range f.entries {
		switch {
		case slices.Contains(moved, i):
			tables, cut = append(tables, f.table(e)), append(cut, f.Between(e.first, e.last))
			if !first {
				edits = append(edits, erased(f.Text, e.first, e.last))
			}
		case first && i > 0: // it now opens the clause, and so has no join
			edits = append(edits, lazy.Edit{Span: f.Between(f.keyword+1, e.last), Text: f.table(e)})
			cut = append(cut, f.Between(e.first, e.last))
			fallthrough
		default:
			first = false
		}
	}
	var inWhere, inOn []plan.Span
	for _, m := range conditions {
		join, joins := m.node.(*plan.Join)
		span := m.expr.Span
		gone := slices.ContainsFunc(cut, func(s plan.Span) bool { return s.Start <= span.Start && span.End <= s.End })
		switch {
		case !gone && !tied(m), joins && join.Type == plan.Inner && !span.Known() && !join.Keyword.Known(): // an OR in WHERE implies the latter
			continue
		case joins && (join.Type != plan.Inner || join.Shared && !gone), !placed(m.node.Origin(), m.expr):
			return nil
		case joins && join.Shared:
			left, _ := spell(m.expr.Args[0], join.Inputs()...)
			right, _ := spell(m.expr.Args[1], join.Inputs()...)
			tests = append(tests, right+" = "+left)
			continue
		case span.Start >= f.Tokens[f.last].Span.End:
			inWhere = append(inWhere, span)
		case !gone:
			inOn = append(inOn, span)
		}
		tests = append(tests, textOf(f.operator, span))
	}
	exists := "EXISTS (SELECT 1 FROM " + strings.Join(tables, ", ")
	if len(tests) > 0 {
		exists += " WHERE " + allOf(tests)
	}
	if exists += ")"; len(inWhere) > 0 {
		edits, inWhere = append(edits, lazy.Edit{Span: inWhere[0], Text: exists}), inWhere[1:]
	} else {
		edits = append(edits, f.where(exists)...)
	}
	return c.edited(f.operator, append(edits, removed(f.Text, slices.Concat(inOn, inWhere)...)...)...)
}

// filteredList writes an explode's list with just those members that pass some filters above it.
func filteredList(n *plan.Explode, filters []clause) (string, bool) {
	member := []plan.Column{n.Member}
	member[0].Table = ""
	conditions, ok := respelledAll(filters, n, compose.Alias(n, member, plan.Refs(member)))
	switch {
	case !ok || !placed(n.Origin(), n.List):
		return "", false
	case len(filters) == 0:
		return code(n.Origin(), n.List), true
	default:
		return "list_filter(" + code(n.Origin(), n.List) + ", " + nameOf(member[0]) + " -> " + allOf(conditions) + ")", true
	}
}

// unexploded replaces an explode whose members serve only to choose rows by a test of the list.
func (c *check) unexploded(n *plan.Explode) []*change.Option {
	operator := n.Origin()
	filters, rest := c.uses(n, []plan.Column{n.Member}, nil, c.needed[c.root])
	list, ok := filteredList(n, filters)
	if len(rest) > 0 || !ok || n.Outer && len(filters) > 0 {
		return nil
	}
	test := "len(" + list + ") > 0"
	if !inSQL(operator) {
		steps := []step{{name: "Where", texts: []string{test}}}
		if n.Outer {
			steps = nil
		}
		return append(c.droppedAll(filters), c.around(operator, "", chain(steps), func(f *lazy.Frame) *lazy.Frame { return chained(f.Call().Inputs[0], steps) }))
	}
	f := fromOf(operator)
	if f == nil {
		return nil
	}
	e := f.entries[max(0, slices.IndexFunc(f.entries, func(e entry) bool { return f.First(operator.Span) <= e.last }))]
	if e == f.entries[0] {
		return nil
	}
	option := c.edited(operator, erased(f.Text, e.first, e.last))
	switch {
	case n.Outer:
		return []*change.Option{option}
	case len(filters) == 0:
		return []*change.Option{c.edited(operator, append(f.where(test), option.Edits...)...)}
	default:
		return append(c.droppedAll(filters[1:]), option, c.replaced(filters[0].node.Origin(), filters[0].expr.Span, test))
	}
}
