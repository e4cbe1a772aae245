package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
)

func isNullConstant(e *plan.Expr) bool {
	for e.Op == plan.OpCast {
		e = e.Args[0]
	}
	return e.Op == plan.OpLiteral && e.Value == nil
}

// nullComparison finds = NULL and <> NULL, which are true of no row.
//
// A NULL that is written out is wrong on any data. One that comes as an argument may be meant, as in $1 IS NULL OR x = $1, so it is
// reported only if it changes the result.
func nullComparison(c *check) {
	operator := c.node.Origin()
	for test := range c.tests() {
		i := slices.IndexFunc(test.Args, isNullConstant)
		if test.Op == plan.OpIn && i > 0 {
			c.nullInList(test)
		}
		if test.Op != plan.OpEq && test.Op != plan.OpNe || i < 0 || !placed(operator, test.Args...) || len(test.Reads()) == 0 {
			continue
		}
		operand := test.Args[1-i].Uncast()
		meant, words := isNull(operand), "NULL"
		if test.Op == plan.OpNe {
			meant, words = notNull(operand), "NOT NULL"
		}
		rows := rowsFor(c.node, test)
		counts := c.totals(rows, countIf(meant), countRows())
		name := said(operator, operand)
		f := &Finding{
			Message: fmt.Sprintf("%s %s NULL is never true, while %s IS %s holds for %s.",
				name, test.Op, name, words, share(whole(counts[0]), whole(counts[1]), tableOf(rows))),
			Evidence: shown(compose.Filter(rows, meant), rows),
			subject:  fmt.Sprint(test.Args[i].Uncast().Span),
		}
		if strings.HasPrefix(change.Written(operator, test.Args[i].Uncast().Span), "$") {
			f.without = []rewrite{{c.node: swapping(map[*plan.Expr]*plan.Expr{test: meant})}}
		}
		f.offer = func() {
			if placed(operator, test) && !strings.Contains(strings.ToUpper(code(operator, test)), "WHEN ") {
				f.fix(c.replaced(operator, test.Span, bracketed(operator, operand)+" IS "+words))
			}
		}
		c.report(c.node, f)
	}
}

// nullInList finds an IN whose list has a NULL, which does not match the rows that have one. Under a NOT that is another kind.
func (c *check) nullInList(in *plan.Expr) {
	for test := range c.tests() {
		if test.Op == plan.OpNot && contains(test, in) {
			return
		}
	}
	operator, rows, meant := c.node.Origin(), rowsFor(c.node, in), isNull(in.Args[0].Uncast())
	counts := c.totals(rows, countIf(meant), countRows())
	if whole(counts[0]) == 0 {
		return
	}
	f := &Finding{
		Message: fmt.Sprintf("The NULL in the list of IN matches nothing, while %s IS NULL holds for %s.",
			said(operator, in.Args[0]), share(whole(counts[0]), whole(counts[1]), tableOf(rows))),
		Evidence: shown(compose.Filter(rows, meant), rows), subject: fmt.Sprint(in.Span),
		without: []rewrite{{c.node: swapping(map[*plan.Expr]*plan.Expr{in: plan.Or(in, meant)})}},
	}
	f.offer = func() {
		if placed(operator, in, in.Args[0]) {
			f.fix(c.replaced(operator, in.Span, "("+code(operator, in)+" OR "+bracketed(operator, in.Args[0])+" IS NULL)"))
		}
	}
	c.report(c.node, f)
}

// bracketed returns the text of an operand with the brackets that the user put around it.
func bracketed(operator plan.Origin, e *plan.Expr) string {
	span := e.Uncast().Span
	text := tokens(operator, span)
	if first, last := text.First(span), text.Last(span); text.Key(first-1) == "(" && text.Tokens[first-1].Pair == last+1 {
		span = text.Between(first-1, last+1)
	}
	return textOf(operator, span)
}
