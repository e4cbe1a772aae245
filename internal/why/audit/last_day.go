package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// lastDay finds a timestamp that must be at most, or equal to, a bare date. That is the day's midnight, so the rest of the day is lost.
// A bound with < is the right way to end a range, and is no finding.
func lastDay(c *check) {
	for test := range c.tests() {
		switch args := test.Args; test.Op {
		case plan.OpLe:
			c.endsAt(test, args[0], args[1])
		case plan.OpGe:
			c.endsAt(test, args[1], args[0])
		case plan.OpBetween:
			c.endsAt(test, args[0], args[2])
		case plan.OpEq:
			c.endsAt(test, args[0], args[1])
			c.endsAt(test, args[1], args[0])
		}
	}
}

// dayOf returns the day that a bound names, if it is a constant with no time of day.
func dayOf(bound *plan.Expr) (day time.Time, ok bool) {
	for bound.Op == plan.OpCast {
		bound = bound.Args[0]
	}
	if text, isText := textConstant(bound); isText {
		day, err := time.Parse(time.DateOnly, text)
		return day, err == nil
	}
	day, ok = bound.Value.(time.Time)
	return day, ok && bound.Op == plan.OpLiteral && day.Equal(day.Truncate(24*time.Hour)) && day.Year() < 9999 && day.Year() > 0
}

// timed reports whether the user gave a bound a time of day, and so meant midnight.
func timed(operator plan.Origin, bound *plan.Expr) bool {
	if !placed(operator, bound) {
		return false
	}
	written := change.Written(operator, bound.Uncast().Span)
	if n, err := strconv.Atoi(strings.TrimPrefix(written, "$")); err == nil && written[0] == '$' {
		written, _ = change.Call(operator).Call().Args[n-1].Value.(string)
	}
	return strings.Contains(strings.ReplaceAll(written, "::", ""), ":")
}

func (c *check) endsAt(test, moment, bound *plan.Expr) {
	operator := c.node.Origin()
	day, constant := dayOf(bound)
	var later *plan.Expr
	switch kind := moment.Uncast().Type.Kind; {
	case len(moment.Reads()) == 0 || timed(operator, bound):
		return
	case kind == types.KindText && constant: // timestamps that are kept as text sort after their date
		later = call(plan.OpLike, moment, plan.Text(day.Format(time.DateOnly)+"___:__%"))
	case kind == types.KindTimestamp && (len(bound.Reads()) == 0 || bound.Uncast().Type.Kind == types.KindDate):
		later = plan.And(call(plan.OpGt, moment, bound), call(plan.OpEq, call("date_trunc", plan.Text("day"), moment), bound))
	default:
		return
	}
	if test.Op == plan.OpBetween {
		later = plan.And(later, call(plan.OpGe, moment, test.Args[1]))
	}
	rows := rowsFor(c.node, test)
	if plan.SetOf(rows.Columns()...).Covers(later) && !c.any(compose.Filter(source(rows, later))) {
		return
	}
	lost := compose.Filter(rows, later)
	count := c.count(lost)
	if count == 0 {
		return
	}
	f := &Finding{
		Message: fmt.Sprintf("%s stands for midnight, so %s misses %s with %s later on that day.", said(operator, bound),
			map[bool]string{true: "=", false: "the range"}[test.Op == plan.OpEq], wording.Counted(count, "row"), unqualified(operator, moment.Uncast())),
		Evidence: shown(lost, rows), subject: fmt.Sprint(bound.Uncast().Span),
		without: []rewrite{{c.node: swapping(map[*plan.Expr]*plan.Expr{test: plan.Or(test, later)})}},
	}
	f.offer = func() {
		if !placed(operator, test.Args...) {
			return
		}
		next := bracketed(operator, bound) + " + INTERVAL 1 DAY"
		if constant {
			next = "'" + day.AddDate(0, 0, 1).Format(time.DateOnly) + "'"
			if own := code(operator, bound); strings.Contains(own, day.Format(time.DateOnly)) && !strings.Contains(own, " 00:") {
				next = strings.Replace(own, day.Format(time.DateOnly), strings.Trim(next, "'"), 1)
			}
		}
		f.fix(c.untilNextDay(test, moment, bound, next))
	}
	c.report(c.node, f)
}

// untilNextDay rewrites a test so that it ends before the next day.
func (c *check) untilNextDay(test, moment, bound *plan.Expr, next string) *change.Option {
	operator, name := c.node.Origin(), bracketed(c.node.Origin(), moment)
	text, span := name+" < "+next, test.Span
	if start := map[plan.Op]*plan.Expr{plan.OpBetween: test.Args[1], plan.OpEq: bound}[test.Op]; start != nil {
		text = name + " >= " + bracketed(operator, start) + " AND " + text
	}
	for _, e := range c.node.Exprs() {
		for part := range e.All() {
			if !slices.Contains(part.Args, test) || part.Op == plan.OpAnd || part.Op == plan.OpOr || part.Op == plan.OpCase {
				continue
			}
			if text = "(" + text + ")"; part.Op == plan.OpNot && part.Span.Known() { // NOT BETWEEN has one span
				text, span = "NOT "+text, part.Span
			}
		}
	}
	if !span.Known() {
		return nil
	}
	return c.replaced(operator, span, text)
}
