package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// wrongColumn finds a filter that looks for texts in a column which has none of them, while another column of its input has them all.
// That is a name sought among codes, or a region among continents. Short texts and numbers recur by chance, and are no finding.
func wrongColumn(c *check) {
	filter, ok := c.node.(*plan.Filter)
	if !ok {
		return
	}
	for test := range c.tests() {
		g := soughtBy(test)
		if test.Op != plan.OpEq && test.Op != plan.OpIn || len(g) != len(test.Args)-1 || g[0].operand.Uncast().Op != plan.OpColumn ||
			slices.ContainsFunc(g, func(s sought) bool { return !isWord(s.text) }) || len(c.fetch(c.present(g))[0]) > 0 {
			continue
		}
		columns := slices.DeleteFunc(slices.Clone(filter.Columns()), func(c plan.Column) bool { return c.Hidden || c.Type.Kind != types.KindText })
		columns = columns[:min(len(columns), 2*mostColumns)]
		texts := lists.Map(g, func(s sought) *plan.Expr { return call("lower", plan.Text(s.text)) })
		having := func(value *plan.Expr) *plan.Expr {
			return call(plan.OpIn, append([]*plan.Expr{call("lower", value)}, texts...)...)
		}
		answers := c.fetch(lists.Map(columns, func(column plan.Column) plan.Node {
			values := valuesOf(filter.Input, column.Ref())
			value := values.Columns()[0].Ref()
			found, _, _ := compose.Group(compose.Filter(values, having(value)), []*plan.Expr{value}, countRows())
			return found
		})...)
		if own := plan.Index(columns, g[0].operand.Uncast().Column); own < 0 || len(answers[own]) > 0 { // the spelling is at fault
			continue
		}
		for i, column := range columns {
			spelt := lists.Map(g, func(s sought) int {
				return slices.IndexFunc(answers[i], func(row []any) bool { return strings.EqualFold(row[0].(string), s.text) })
			})
			if !slices.Contains(spelt, -1) {
				c.reportColumn(filter, g, column, lists.Map(spelt, func(at int) []any { return answers[i][at] }), having)
			}
		}
	}
}

// reportColumn is given, for each constant, the column's own spelling of it and the number of rows that have that.
func (c *check) reportColumn(filter *plan.Filter, g []sought, column plan.Column, found [][]any, having func(*plan.Expr) *plan.Expr) {
	operator, s, count := filter.Origin(), g[0], whole(found[0][1])
	name, spelt := spell(column.Ref(), filter.Input)
	if short, ok := scopeOf(filter.Inputs()).Spell(column.Ref()); ok && !strings.Contains(said(operator, s.operand), ".") {
		name = short
	}
	rows, value := source(filter.Input, column.Ref())
	f := &Finding{
		Message: fmt.Sprintf("No row has %s %s, but %s %s %s %s.", said(operator, s.operand), clipped(quote.Text(s.text)),
			wording.Counted(count, "row"), verb(count, "has", "have"), name, clipped(quote.Text(found[0][0].(string)))),
		Evidence: shown(compose.Filter(rows, having(value)), rows), subject: s.text,
		without: []rewrite{{filter: swapping(map[*plan.Expr]*plan.Expr{s.test: having(column.Ref())})}},
	}
	f.offer = func() {
		if !placed(operator, s.test, s.operand) {
			return
		}
		edits := []lazy.Edit{{Span: s.operand.Uncast().Span, Text: name}}
		for i, s := range g {
			if text := found[i][0].(string); text != s.text && placed(operator, s.constant) {
				edits = append(edits, lazy.Edit{Span: s.constant.Uncast().Span, Text: quote.Text(text)})
			}
		}
		f.fix(c.within(operator, s.test.Span, edits...))
	}
	if spelt {
		c.report(filter, f)
	}
}
