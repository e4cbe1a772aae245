package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// notInNull finds a NOT IN whose subquery or list has a NULL, and which is so true of no row.
func notInNull(c *check) {
	if n, ok := c.node.(*plan.Join); ok && n.Origin().Known() {
		c.notInAsJoin(n)
	}
	for test := range c.tests() {
		if test.Op == plan.OpNot {
			c.negated(test, test.Args[0])
		}
	}
}

// negated looks for an IN in what a NOT applies to.
func (c *check) negated(not, e *plan.Expr) {
	switch {
	case e.Op == plan.OpAnd || e.Op == plan.OpOr:
		for _, arg := range e.Args {
			c.negated(not, arg)
		}
	case e.Op == plan.OpIn:
		c.notInList(not, e)
	case e.Op == plan.OpColumn && e.Lifted:
		c.notInAsValue(not, e)
	}
}

// certain is the rewrite under which an IN is false where some test is true.
func (c *check) certain(in, doubted *plan.Expr) []rewrite {
	return []rewrite{{c.node: swapping(map[*plan.Expr]*plan.Expr{in: plan.Must(plan.OpCase, doubted, plan.Bool(false), in)})}}
}

// notInAsJoin takes a NOT IN that is a whole condition of WHERE. One that reads the outer row deep inside is an anti join on
// coalesce(x = y, true).
func (c *check) notInAsJoin(n *plan.Join) {
	if n.Type != plan.NotIn && (n.Type != plan.Anti || len(n.Conditions) == 0 || n.Conditions[0].Op != plan.OpCoalesce || n.Conditions[0].Span.Known()) {
		return
	}
	equal, others := n.Conditions[0], slices.Clip(n.Conditions[1:])
	if n.Type == plan.Anti {
		equal = equal.Args[0]
	}
	listed := equal.Args[1].Uncast()
	if plan.SetOf(n.Right.Columns()...).Covers(listed) && !c.any(compose.Filter(source(n.Right, isNull(listed)))) {
		return
	}
	meant := append([]*plan.Expr{equal}, others...)
	lost := compose.Join(plan.Semi, rejoined(n, plan.Anti, meant), n.Right, append(others, isNull(listed))...)
	lost = compose.Filter(lost, notNull(equal.Args[0]))
	if count := c.count(lost); count > 0 {
		f := c.reportNotIn(n.Origin().Span, "subquery", count, shown(lost, n.Left))
		f.without = []rewrite{{n: func(node plan.Node) plan.Node { return rejoined(node.(*plan.Join), plan.Anti, meant) }}}
		f.offer = func() { c.notExists(f, "NOT EXISTS ", n.Origin().Span, equal.Args[0], n.Left, n.Right) }
	}
}

// notInAsValue takes a NOT IN within a larger expression. Its IN is a column that a node below computes as
// CASE WHEN found THEN true WHEN rows > if(the value is whole, whole rows, 0) THEN NULL ELSE false END.
func (c *check) notInAsValue(test, in *plan.Expr) {
	rows := rowsFor(c.node, test)
	node, value := rows, in
	for value.Op == plan.OpColumn {
		var ok bool
		if node, value, ok = below(node, value); !ok {
			return
		}
	}
	if value.Op != plan.OpCase || len(value.Args) != 5 || !value.Args[1].Is(true) || value.Args[2].Op != plan.OpGt || value.Args[2].Args[1].Op != plan.OpCase {
		return
	}
	m := &marks{}
	doubted := plan.And(isNull(in), m.add(node, value.Args[2].Args[1].Args[0]))
	lost := compose.Filter(m.carry(rows), doubted)
	if count := c.count(lost); count > 0 {
		f := c.reportNotIn(in.Span, "subquery", count, shown(lost, rows))
		f.without = c.certain(in, isNull(in))
		f.offer = func() {
			if test.Args[0] == in {
				c.notExists(f, "NOT EXISTS ", test.Span, nil, rows, nil)
			} else {
				c.notExists(f, "EXISTS ", in.Span, nil, rows, nil)
			}
		}
	}
}

func (c *check) notInList(test, in *plan.Expr) {
	operator := c.node.Origin()
	if !slices.ContainsFunc(in.Args[1:], isNullConstant) {
		return
	}
	rows := rowsFor(c.node, test)
	doubted := plan.And(isNull(in), notNull(in.Args[0]))
	lost := compose.Filter(rows, doubted)
	count := c.count(lost)
	if count == 0 {
		return
	}
	f := c.reportNotIn(in.Span, "list", count, shown(lost, rows))
	f.without = c.certain(in, doubted)
	f.offer = func() {
		members := slices.DeleteFunc(slices.Clone(in.Args[1:]), isNullConstant)
		if span, texts := membersOf(operator, in, members); span.Known() && len(members) > 0 {
			f.fix(c.replaced(operator, span, strings.Join(texts, ", ")))
		}
	}
}

func (c *check) reportNotIn(span plan.Span, what string, lost int64, evidence plan.Node) *Finding {
	f := &Finding{
		Message: fmt.Sprintf("The %s of NOT IN has a NULL, so the test is not true of %s that %s no match in it.",
			what, wording.Counted(lost, "row"), verb(lost, "has", "have")),
		Evidence: evidence, subject: fmt.Sprint(span),
	}
	c.report(c.node, f)
	return f
}

// notExists offers an EXISTS for the test in a span, and to leave the NULLs out of its subquery. The two differ for a NULL that is sought.
func (c *check) notExists(f *Finding, exists string, span plan.Span, sought *plan.Expr, outer, inner plan.Node) {
	operator := c.node.Origin()
	if !inSQL(operator) || !span.Known() {
		return
	}
	text := tokens(operator, span)
	first, last, open := text.First(span), text.Last(span), -1
	for i := first; i <= last && open < 0; i++ {
		if key := text.Key(i - 1); text.Key(i) == "(" && (key == "IN" || key == "ALL" || key == "ANY" || key == "SOME") {
			open = i
		}
	}
	if open < 0 {
		return
	}
	closing, end := text.Tokens[open].Pair, open-2
	for slices.Contains([]string{"NOT", "<>", "!=", "="}, text.Key(end)) {
		end--
	}
	for text.Key(first) == "NOT" || text.Key(first) == "(" && text.Tokens[first].Pair > end {
		first++
	}
	item, clause := plainSelect(text, operator, open)
	if clause != nil {
		// Inside the subquery, the value must be named by a table that the subquery lacks.
		if name, ok := outerName(sought, outer, inner); ok {
			edits := append(clause.where(textOf(operator, item)+" = "+name),
				lazy.Edit{Span: text.Span(span.Start, text.Tokens[open].Span.Start), Text: exists},
				lazy.Edit{Span: text.Span(text.Tokens[open+1].Span.End, text.Tokens[clause.keyword-1].Span.End), Text: " 1"},
				lazy.Edit{Span: text.Span(text.Tokens[closing].Span.End, span.End)})
			f.fix(c.within(operator, span, edits...))
		}
	}
	if len(f.Fixes) == 0 {
		var names, tests []string
		for i, value := range valuesIn(text, first, end) {
			names = append(names, fmt.Sprint("listed_", i+1))
			tests = append(tests, names[i]+" = "+textOf(operator, value))
		}
		query := textOf(operator, text.Between(open, closing)) + " AS listed(" + strings.Join(names, ", ") + ")"
		f.fix(c.replaced(operator, span, exists+"(SELECT 1 FROM "+query+" WHERE "+allOf(tests)+")"))
	}
	if clause != nil && len(valuesIn(text, first, end)) == 1 {
		f.fix(c.within(operator, span, clause.where(textOf(operator, item)+" IS NOT NULL")...))
	}
}

// valuesIn splits some tokens into the values that they list, if they are a row in brackets.
func valuesIn(text *syntax.Text, first, last int) (values []plan.Span) {
	if text.Key(first) != "(" || text.Tokens[first].Pair != last {
		return []plan.Span{text.Between(first, last)}
	}
	for start, i := first+1, first+1; i <= last; i++ {
		if i == last || text.Key(i) == "," && text.Tokens[i].Inside == first {
			values, start = append(values, text.Between(start, i-1)), i+1
		}
	}
	if len(values) == 1 {
		return []plan.Span{text.Between(first, last)}
	}
	return values
}

// plainSelect returns the one item and the FROM of the subquery after a bracket, if it has no other clause than WHERE.
func plainSelect(text *syntax.Text, operator plan.Origin, open int) (item plan.Span, clause *from) {
	if text.Key(open+1) != "SELECT" {
		return item, nil
	}
	item = text.Clause(open + 1)
	operator.Span = text.Tokens[text.Last(item)+1].Span
	if clause = fromOf(operator); clause == nil {
		return item, nil
	}
	end := clause.last
	if text.Key(end+1) == "WHERE" {
		end = text.Last(text.Clause(end + 1))
	}
	if last := text.Last(item); text.Key(last-1) == "AS" {
		item = text.Between(text.First(item), last-2)
	}
	if end+1 != text.Tokens[open].Pair || strings.HasSuffix(change.Written(operator, item), "*") {
		return item, nil
	}
	return item, clause
}

func outerName(sought *plan.Expr, outer, inner plan.Node) (string, bool) {
	if sought == nil {
		return "", false
	}
	name, ok := spell(sought, outer)
	table := ""
	if ok {
		table = outer.Columns()[plan.Index(outer.Columns(), sought.Reads()[0])].Table
	}
	hides := func(node plan.Node) bool {
		return !plan.Is[*plan.Scan](node) && slices.ContainsFunc(node.Columns(), func(c plan.Column) bool { return strings.EqualFold(c.Table, table) }) ||
			strings.EqualFold(aliasOf(node), table)
	}
	return name, table != "" && !plan.HasNode(inner, hides)
}
