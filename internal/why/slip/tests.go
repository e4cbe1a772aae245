package slip

// This file has the rules for one test, such as a comparison. It may stand in a condition, a CASE or a FILTER.

import (
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
)

// test is a comparison, an IN, a LIKE, a BETWEEN, an IS NULL or an EXISTS.
type test struct {
	outline.Expr
	operator int            // its token
	subject  outline.Expr   // the operand that is tested; none for EXISTS
	others   []outline.Expr // the other operands
	mirrored bool           // the subject stands on the right
	negated  bool           // it has NOT, or is <>
}

var operators = []string{"=", "==", "<>", "!=", "<", "<=", ">", ">=", "IN", "LIKE", "ILIKE", "BETWEEN", "IS", "EXISTS"}

// op gives the test's operator, as if its subject stood on the left.
func (t test) op() string {
	op := strings.NewReplacer("==", "=", "!=", "<>").Replace(t.Text.Key(t.operator))
	if t.mirrored {
		return mirror(op)
	}
	return op
}

func mirror(op string) string {
	if op == "<>" {
		return op
	}
	return strings.NewReplacer("<", ">", ">", "<").Replace(op)
}

func testOf(e outline.Expr) (t test, ok bool) {
	t = test{Expr: e, operator: e.Find(operators...)}
	inner := e
	if e.Type == "OPERATOR_NOT" {
		inner = e.Part(e.Children[0])
	}
	parts := inner.Parts()
	if t.operator < 0 || inner.Class == "CONJUNCTION" || inner.Class == "CASE" || inner.Class == "CAST" || inner.Class == "LAMBDA" {
		return t, false
	}
	for i, part := range parts {
		if !part.Span.Known() {
			return t, false
		} else if i == 0 {
			t.subject = e.Part(part)
		} else {
			t.others = append(t.others, e.Part(part))
		}
	}
	if inner.Class == "COMPARISON" {
		if _, constant := t.subject.Constant(); constant {
			t.subject, t.others[0], t.mirrored = t.others[0], t.subject, true
		}
	}
	t.negated = e.Find("NOT") >= 0 || t.op() == "<>"
	return t, inner.Class != "COLUMN_REF" && inner.Class != "CONSTANT" && (t.subject.Expr == nil || t.subject.Span != e.Span) && (len(parts) > 0 || t.op() == "EXISTS")
}

func eachTest(apply func(*Case, test)) func(*Case, *outline.Block) {
	return func(c *Case, b *outline.Block) {
		seen := map[[2]int]bool{} // a NOT and what it negates are one test
		eachExpr(func(c *Case, e outline.Expr) {
			if t, ok := testOf(e); ok && !seen[[2]int{e.Span.Arg, t.operator}] {
				seen[[2]int{e.Span.Arg, t.operator}] = true
				apply(c, t)
			}
		})(c, b)
	}
}

// joins reports whether the test is an equality of two tables' columns.
func (t test) joins() bool {
	if t.op() != "=" || len(t.others) != 1 {
		return false
	}
	a, b := t.subject.Column(), t.others[0].Column()
	return a != nil && b != nil && (t.Kind == "Join" || a.Alias != b.Alias)
}

// becomes gives a comparison another operator.
func (t test) becomes(op string) outline.Patch {
	if t.mirrored {
		op = mirror(op)
	}
	return t.Edit(t.PutTokens(t.operator, t.operator, op))
}

// mistaken lists the comparisons that each is mistaken for, the likelier first.
var mistaken = map[string][]string{
	"<": {"<=", ">", ">=", "="}, "<=": {"<", ">=", ">", "="}, ">": {">=", "<", "<=", "="}, ">=": {">", "<=", "<", "="},
	"=": {">=", "<=", ">", "<"}, "<>": {"<=", ">=", "<", ">"},
}

// recompare tries another comparison, and the ends of a BETWEEN exchanged or left out.
func recompare(c *Case, t test) {
	if t.op() == "BETWEEN" && !t.negated && len(t.others) == 2 {
		x, low, high := t.subject.Written(), t.others[0].Written(), t.others[1].Written()
		from, _ := t.others[0].Constant()
		if to, _ := t.others[1].Constant(); from != nil && to != nil && compare(from, to) > 0 {
			c.plain(2, t.Edit(t.others[0].Put(high), t.others[1].Put(low)))
		}
		for _, ops := range [][2]string{{" >= ", " < "}, {" > ", " <= "}, {" > ", " < "}} {
			c.offer(Edit{Cost: 4.5, Hope: c.going(narrows), Patch: t.Becomes(x + ops[0] + low + t.Block.Word(" AND ") + x + ops[1] + high)})
		}
	}
	if t.Class != "COMPARISON" && t.Class != "SUBQUERY" || t.joins() {
		return
	}
	if column := t.subject.Column(); (t.op() == "=" || t.op() == "<>") && column != nil && !column.Type().Numeric() && !column.Type().Temporal() {
		return // nobody writes = on text and means <
	}
	for i, op := range mistaken[t.op()] {
		e := Edit{Cost: 5 + 0.3*float64(i), Patch: t.becomes(op)}
		if op[0] == t.op()[0] && t.op() != "<>" {
			e.Cost, e.Hope = 3, c.going(direction(len(op)-len(t.op())))
		}
		c.offer(e)
	}
}

// opposite gives the patch that turns a test round.
func (t test) opposite() outline.Patch {
	not := t.Find("NOT")
	switch op := t.op(); {
	case not >= 0:
		edit := t.Cut(not, not)
		if first, _ := t.Tokens(); not == first {
			edit.Span.Start, edit.Span.End = t.Span.Start, t.Text.Tokens[not+1].Span.Start
		}
		return t.Edit(edit)
	case op == "=" || op == "<>":
		return t.becomes(map[string]string{"=": "<>", "<>": "="}[op])
	case op == "IS":
		return t.Edit(t.After(t.operator, t.Block.Word(" NOT")))
	case mistaken[op] != nil:
		return nil
	default:
		return t.Edit(t.Before(t.operator, t.Block.Word("NOT ")))
	}
}

// negate turns a test round, and ANY into ALL and back.
func negate(c *Case, t test) {
	if !t.joins() && (!c.traced() || t.Class != "COMPARISON") {
		c.plain(5.5, t.opposite())
	}
	if other := map[string]string{"ANY": "ALL", "SOME": "ALL", "ALL": "ANY"}[t.Text.Key(t.operator+1)]; other != "" {
		c.plain(3.5, t.Edit(t.PutTokens(t.operator+1, t.operator+1, other)))
	}
}

// admitNull lets NULL pass a test, which it otherwise never does.
func admitNull(c *Case, t test) {
	column := t.subject.Column()
	if t.op() == "IS" || t.subject.Expr == nil || column != nil && column.Source() != nil && column.Source().Nulls == 0 && column.Source().Table.Whole && !outer(t.Block) {
		return
	}
	e := Edit{Cost: 6, Hope: c.going(widens), Patch: t.Becomes("(" + t.Written() + t.Block.Word(" OR ") + t.subject.Written() + t.Block.Word(" IS NULL)"))}
	switch {
	case t.Class == "COMPARISON" && t.op() == "<>":
		e.Cost, e.Patch = 2.5, t.becomes("IS DISTINCT FROM")
	case t.joins():
		e.Cost, e.Patch = 4.5, t.becomes("IS NOT DISTINCT FROM")
	case t.negated:
		e.Cost = 3.5
	case column == nil:
		return
	}
	c.offer(e)
}

// outer reports whether a block's own joins can give NULLs.
func outer(b *outline.Block) bool {
	return !b.IsSQL() || slices.ContainsFunc(b.Tables, func(t *outline.Table) bool { return t.Join == "LEFT" || t.Join == "RIGHT" || t.Join == "FULL" })
}

// halfOpen lets a range of timestamps run to the end of its last day, or an equality cover the whole day.
func halfOpen(c *Case, t test) {
	column := t.subject.Column()
	if column == nil || column.Type().Kind != types.KindTimestamp || t.negated || len(t.others) == 0 {
		return
	}
	last := t.others[len(t.others)-1]
	value, _ := last.Constant()
	text, _ := value.(string)
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return
	}
	x, and := t.subject.Written(), t.Block.Word(" AND ")
	next := strings.Replace(last.Written(), text, day.AddDate(0, 0, 1).Format(time.DateOnly), 1)
	if last.Class == "ARGUMENT" {
		next = quote.Text(day.AddDate(0, 0, 1).Format(time.DateOnly))
	}
	switch t.op() {
	case "<=":
		c.plain(2, t.Becomes(x+" < "+next))
	case ">":
		c.plain(3, t.Becomes(x+" >= "+next))
	case "=", "BETWEEN":
		c.plain(2, t.Becomes(x+" >= "+t.others[0].Written()+and+x+" < "+next))
	}
}

// mostMembers is the longest list of which each member is tried by itself.
const mostMembers = 12

// relist takes a member out of an IN. Adding one is learnt from the data.
func relist(c *Case, t test) {
	if t.op() != "IN" || len(t.others) < 2 || len(t.others) > mostMembers {
		return
	}
	way := map[bool]direction{false: narrows, true: widens}[t.negated]
	for i, member := range t.others {
		first, last := member.Tokens()
		edit := t.Cut(first, last+1)
		if i == len(t.others)-1 {
			edit = t.Cut(first-1, last)
		}
		c.offer(Edit{Cost: 4.5 + choice(len(t.others)), Hope: c.going(way), Among: len(t.others), Patch: t.Edit(edit)})
	}
}
