package audit

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// selfComparison finds a column that a filter or a join compares with itself, so that the test chooses nothing. It comes of a wrong alias,
// or of a name in a subquery that means another table's column than its writer thinks. In x IN (SELECT x FROM t), where t has no x, both
// are the outer row's.
func selfComparison(c *check) {
	if !plan.Is[*plan.Filter](c.node) && !plan.Is[*plan.Join](c.node) {
		return
	}
	operator := c.node.Origin()
	for test := range c.tests() {
		if !comparesItself(test) || !placed(operator, test.Args[0]) {
			continue
		}
		column := test.Args[0].Uncast()
		rows := rowsFor(c.node, test)
		passing := compose.Filter(rows, test)
		count := c.count(passing)
		if count == 0 {
			continue
		}
		f := &Finding{
			Message: fmt.Sprintf("%s compares %s with itself, which is true of %s that %s a value.", named(operator), said(operator, column),
				verb(count, "the 1 row", "all "+wording.Counted(count, "row")), verb(count, "has", "have")),
			Evidence: shown(passing, rows), subject: fmt.Sprint(column.Span),
		}
		f.offer = func() {
			for _, other := range c.counterparts(rows, column) {
				if name, ok := spell(other.Ref(), c.node.Inputs()...); ok {
					f.fix(c.replaced(operator, column.Span, name))
				}
			}
		}
		c.report(c.node, f)
	}
}

func comparesItself(test *plan.Expr) bool {
	if test.Op != plan.OpEq {
		return false
	}
	_, _, isPath := test.Args[0].Uncast().Path()
	return isPath && test.Args[0].Uncast().Key() == test.Args[1].Uncast().Key()
}

// counterparts lists what a column of some rows may be meant to equal: the foreign keys to it, or else its namesakes.
func (c *check) counterparts(rows plan.Node, column *plan.Expr) []plan.Column {
	var keys, namesakes []plan.Column
	for _, input := range c.node.Inputs() {
		for _, other := range input.Columns() {
			if i := plan.Index(rows.Columns(), column.Column); i >= 0 && refers(other, rows.Columns()[i], rows) {
				keys = append(keys, other)
			} else if other.ID != column.Column && strings.EqualFold(other.Name, column.Name) {
				namesakes = append(namesakes, other)
			}
		}
	}
	if len(keys) > 0 {
		return keys
	}
	return namesakes
}
