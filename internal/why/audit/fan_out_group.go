package audit

// This file offers the fix of a fan-out that sums up each row's partners before the join.

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

// regrouping is what aggregating one side first does to the aggregates above it.
type regrouping struct {
	partials []string         // the items that compute their partial results
	options  []*change.Option // which make them read those
	summed   plan.Set         // the columns whose sums take their names, so that their aggregates need no change
	need     plan.Set         // what the aggregation still reads as it is
}

// partialsOf splits each aggregate of one side's own values. It reports false if one that weighs that side's rows cannot be split.
func (c *check) partialsOf(top *plan.Aggregate, repeated plan.ID, n *plan.Join, side plan.Node) (r regrouping, ok bool) {
	r = regrouping{summed: plan.Set{}, need: plan.ReadBy(plan.Exprs(top.Keys)...)}
	for _, item := range c.needed[top].Items(top.Calls) {
		e := item.Expr
		if len(e.Args) == 0 || !c.feeds(side.Columns(), n, top.Input, e) {
			r.need.AddReads(e)
			continue
		}
		value, found := downTo(top.Input, e.Args[0].Uncast(), n)
		text, spelt := clause{top, e.Args[0]}.respelled(n, side)
		splits := slices.Contains([]plan.Op{plan.OpSum, plan.OpCount, plan.OpAvg, plan.OpMin, plan.OpMax}, e.Op) && !e.Distinct && len(e.Args) == 1
		if !found || !spelt || !splits || !plan.SetOf(side.Columns()...).Covers(value) {
			if r.need.AddReads(e); weighs(e) && item.ID != repeated {
				return r, false
			}
			continue
		}
		partial := func(op plan.Op) string {
			name := string(op) + "_" + strings.Map(func(r rune) rune {
				return map[bool]rune{true: r, false: '_'}[unicode.IsLetter(r) || unicode.IsDigit(r)]
			}, unqualified(top.Origin(), e.Args[0].Uncast()))
			if value.Op == plan.OpColumn && op == plan.OpSum {
				name, r.summed[value.Column] = side.Columns()[plan.Index(side.Columns(), value.Column)].Name, true
			}
			if item := string(op) + "(" + text + ") AS " + quote.Path(name); !slices.Contains(r.partials, item) {
				r.partials = append(r.partials, item)
			}
			return quote.Path(name)
		}
		switch {
		case e.Op == plan.OpSum && value.Op == plan.OpColumn:
			partial(e.Op)
		case e.Op == plan.OpCount:
			r.options = append(r.options, c.recalled(top, e, "coalesce(sum", partial(e.Op), ", 0)")...)
		case e.Op == plan.OpAvg && value.Op == plan.OpColumn:
			partial(plan.OpSum)
			r.options = append(r.options, c.recalled(top, e, "(sum", code(top.Origin(), e.Args[0]), " / sum("+partial(plan.OpCount)+"))")...)
		case e.Op == plan.OpAvg:
			r.options = append(r.options, c.recalled(top, e, "(sum", partial(plan.OpSum), " / sum("+partial(plan.OpCount)+"))")...)
		default:
			r.options = append(r.options, c.recalled(top, e, "", partial(e.Op), "")...)
		}
	}
	return r, true
}

// groupedFirst gives the other side one row for each key before the join. The aggregates of its own values are then made of partial
// results, and the columns that anything else reads join the key.
func (c *check) groupedFirst(to consumer, p suspect) []*change.Option {
	n, side := p.join, p.join.Inputs()[p.side]
	var top plan.Node
	r := regrouping{need: c.needed[c.root]}
	if to.call != nil {
		aggregate, ok := to.node.(*plan.Aggregate)
		if ok {
			r, ok = c.partialsOf(aggregate, to.call.ID, n, side)
		}
		if top = to.node; !ok {
			return nil
		}
	}
	partials, summed := r.partials, r.summed
	filters, rest := c.uses(n, side.Columns(), top, r.need)
	if n.Type != plan.Inner { // a filter above an outer join does more than choose partners
		for _, m := range filters {
			restated, _ := downTo(m.node, m.expr, n)
			rest = append(rest, plan.ReadBy(restated).Columns(side.Columns())...)
		}
		filters = nil
	}
	grouped := plan.ReadBy(n.Conditions...).Add(rest...).Columns(side.Columns())
	conditions, ok := respelledAll(filters, n, side)
	if !ok || len(grouped) == 0 || len(summed.Columns(grouped)) > 0 {
		return nil
	}
	for _, column := range c.selected(n).Columns(side.Columns()) { // the result does not depend on it, but the text must find it
		if plan.Index(grouped, column.ID) < 0 && !summed[column.ID] {
			partials = append(partials, "min("+nameOf(column)+") AS "+nameOf(column))
		}
	}
	keys := lists.Map(grouped, nameOf)
	head, tail := "SELECT DISTINCT "+strings.Join(keys, ", "), ""
	steps := []step{{name: "Select", texts: keys}, {name: "Distinct"}}
	if len(partials) > 0 {
		head, tail = "SELECT "+strings.Join(slices.Concat(keys, partials), ", "), "GROUP BY "+strings.Join(keys, ", ")
		steps = []step{{"Agg", slices.Concat(keys, partials), len(keys)}}
	}
	if len(filters) > 0 {
		tail, steps = "WHERE "+allOf(conditions)+" "+tail, slices.Insert(steps, 0, step{name: "Where", texts: []string{allOf(conditions)}})
	}
	return slices.Concat(r.options, c.droppedAll(filters), []*change.Option{c.reshaped(n, p.side, head, tail, steps...)})
}

// selected returns the columns of a node that a select list above it names.
func (c *check) selected(node plan.Node) plan.Set {
	columns := plan.Set{}
	for at := c.parents[node]; at != nil && !merges(at); at = c.parents[at] {
		for _, item := range at.Properties().Computes {
			for _, id := range item.Expr.Reads() {
				input := at.Inputs()[0]
				if e, ok := downTo(input, input.Columns()[plan.Index(input.Columns(), id)].Ref(), node); ok && placed(at.Origin(), item.Expr) {
					columns.AddReads(e)
				}
			}
		}
	}
	return columns
}
