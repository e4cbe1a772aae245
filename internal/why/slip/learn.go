package slip

// This file learns a condition from the rows that should stay and those that should go: one to add, or one to put in the place of
// another.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// learnConditions offers the runs from which conditions can be learnt.
func learnConditions(c *Case, b *outline.Block) {
	if s := c.Symptom; s.SameRows() && s.Many == 0 && s.Few == 0 || len(s.Amiss) == len(s.Pair) {
		return
	}
	if b.Filters() {
		c.offer(Edit{Cost: 5, Hope: 2 * c.going(narrows), More: func() []Edit { return c.learn(b, test{}) }})
	}
	for _, clause := range b.Clauses {
		conjuncts := clause.Split("AND")
		for _, conjunct := range conjuncts[:min(len(conjuncts), mostMembers)] {
			t, ok := testOf(conjunct)
			if !ok || len(t.others) == 0 || t.joins() {
				continue
			}
			if _, constant := t.others[0].Constant(); constant && (clause.Keyword == "WHERE" || clause.Keyword == "ON") {
				c.offer(Edit{Cost: 4, More: func() []Edit { return c.learn(b, t) }})
			}
		}
	}
	eachTest(nudge)(c, b)
	if b.Groups && len(b.Keys) > 0 && c.Symptom.Extra > 0 && b.IsSQL() {
		for n := 1; n <= 3; n++ {
			c.offer(Edit{Cost: 6.5 + 0.5*float64(n), Among: 3, Tuned: true, Patch: b.AddCondition("HAVING", b.Word("COUNT(*) > ")+strconv.Itoa(n))})
		}
	}
}

// nudge moves a small whole number by one or two. That reaches the counts and the ranks, which no row shows.
func nudge(c *Case, t test) {
	if len(t.others) != 1 || t.others[0].Class == "CAST" {
		return
	}
	value, _ := t.others[0].Constant()
	if n, ok := value.(float64); ok && n == float64(int(n)) && n <= 3000 {
		for _, by := range []int{1, -1, 2, -2} {
			if int(n)+by >= 0 {
				c.offer(Edit{Cost: 4.5 + float64(by*by)/2, Among: 4, Tuned: true, Patch: t.Edit(t.others[0].Put(strconv.Itoa(int(n) + by)))})
			}
		}
	}
}

// mostLearnt bounds the edits that one run gives.
const mostLearnt = 10

// learn finds tests to add to a block or, if there is an old one, to put in its place.
func (c *Case) learn(b *outline.Block, old test) []Edit {
	seen, columns := b, b.Filterable()
	if old.Expr.Expr != nil {
		if seen = c.Without(old.Expr); seen == nil {
			return nil
		}
		columns = seen.Columns
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(column *outline.Column) bool { return !profile.Plain(column.Type()) })
	refs := lists.Map(columns, func(column *outline.Column) *plan.Expr { return column.Ref })
	t, rows := c.tallied(seen.Query.Root, refs)
	learnt := &Case{Query: c.Query, Names: c.Names, rule: "missing condition"}
	if t == nil {
		return learnt.guessed(b, old, columns)
	}
	for row := range rows {
		t.pass(row, 1)
	}
	bar := max(1, (t.wrong+1)/2)
	if old.Expr.Expr != nil || !t.exact {
		bar = 1
	}
	for row := range rows {
		t.pass(row, -1)
	}
	for i, column := range columns {
		values := lists.Map(rows, func(row []any) any { return row[len(row)-len(columns)+i] })
		for _, p := range t.predicates(values, column.Type(), bar) {
			e := learnt.condition(b, old, column, p, len(columns))
			switch {
			case t.exact && p.wrong == 0:
				e.Hope = Closing
			case !t.exact && p.among > mostPaired && p.op != "=" && (old.Expr.Expr == nil || old.subject.Column() == nil || old.subject.Column().Spelt != column.Spelt):
				continue
			case p.wrong > 0:
				e.Hope = -3 * float64(p.wrong) / float64(bar)
			}
			learnt.offer(e)
		}
	}
	slices.SortStableFunc(learnt.edits, func(a, b Edit) int { return cmp.Compare(a.Cost-a.Hope, b.Cost-b.Hope) })
	return learnt.edits[:min(len(learnt.edits), mostLearnt)]
}

// tallied fetches the rows that a condition on some columns would test. Those columns come last in each.
func (c *Case) tallied(root plan.Node, columns []*plan.Expr) (t *tally, rows [][]any) {
	var err error
	defer compose.Recover(&err) // a plan that cannot be spread teaches nothing
	sp, ok := spreadOf(root, plan.ReadBy(columns...))
	if !ok || len(columns) == 0 {
		return nil, nil
	}
	l, values := newLesson(sp, c.Symptom)
	if len(values) == 0 {
		return nil, nil
	}
	wanted := make([]*plan.Expr, len(c.Symptom.Pair))
	for k, i := range l.keys {
		wanted[i] = values[k]
	}
	if rows = c.Fetch(sp.node, wanted, append(values, columns...)); len(rows) == 0 {
		return nil, nil
	}
	return newTally(l, c.Symptom, rows), rows
}

// guessed stands in where rows cannot be followed to the result, as in a subquery. It tries the values of the old test's column,
// or of the columns that have very few.
func (c *Case) guessed(b *outline.Block, old test, columns []*outline.Column) []Edit {
	for _, column := range columns {
		source := column.Source()
		own := old.Expr.Expr != nil && old.subject.Column() != nil && old.subject.Column().Spelt == column.Spelt && (old.op() == "=" || old.op() == "<>")
		if source == nil || len(source.Distinct) < 2 || old.Expr.Expr != nil && !own || len(source.Distinct) > 4 && !own || len(source.Distinct) > 2*mostPaired {
			continue
		}
		for _, value := range source.Distinct {
			p := predicate{op: "=", values: []any{value}, among: len(source.Distinct)}
			if own {
				p.op = old.op()
			}
			c.offer(c.condition(b, old, column, p, len(columns)))
		}
	}
	return c.edits
}

// condition makes an edit of a test that was learnt among those of so many columns.
func (c *Case) condition(b *outline.Block, old test, column *outline.Column, p predicate, columns int) Edit {
	e := Edit{Cost: 1.2 * choice(p.among), Among: p.among, Tuned: p.among > 2}
	source := column.Source()
	switch {
	case p.op == "=" && source != nil && source.Unique() && source.Type.Kind != types.KindText:
		e.Cost += 2 // it names one row
	case p.op == "=" || len(p.values) == 0:
	case source != nil && source.Unique() || strings.HasSuffix(p.op, "IN") && column.Type().Numeric():
		e.Cost += 2.5
	default:
		e.Cost++
	}
	text := p.text(column.Spelt, column.Type(), b.Word)
	if old.Expr.Expr == nil {
		e.Cost, e.Among, e.Patch = e.Cost+4.5+choice(columns), e.Among*columns, c.added(b, column, text)
		return e
	}
	own := old.subject.Column()
	if own == nil || own.Spelt != column.Spelt {
		e.Cost, e.Among, e.Patch = e.Cost+6.5+choice(columns), e.Among*columns, old.Becomes(text)
		return e
	}
	written := lists.Map(old.others, func(other outline.Expr) string {
		value, _ := other.Constant()
		return profile.Key(value)
	})
	isNew := func(value any) bool { return !slices.Contains(written, profile.Key(value)) }
	both := slices.DeleteFunc(slices.Clone(p.values), isNew)
	kept := len(both)
	p.values = append(both, slices.DeleteFunc(slices.Clone(p.values), func(value any) bool { return !isNew(value) })...)
	e.Cost, e.Patch = e.Cost+4.5, old.Becomes(p.text(old.subject.Written(), column.Type(), b.Word))
	switch {
	case strings.HasSuffix(p.op, "IN") && kept == len(written) && old.negated == (p.op != "IN"):
		e.Cost = 3.5 + choice(p.among)*float64(len(p.values)-kept)/float64(len(p.values))
	case len(written) == 1 && len(p.values) == 1 && p.op[0] == old.op()[0] && (p.op == "<>") == old.negated:
		e.Cost -= 1.5
	}
	return e
}

// added puts a test of a table that an outer join brings in into that join's ON, and any other into WHERE.
func (*Case) added(b *outline.Block, column *outline.Column, text string) outline.Patch {
	for _, table := range b.Tables {
		if table.Join == "LEFT" && table.On != nil && table.Has(column) && b.IsSQL() && b.Groups {
			return table.On.And(text)
		}
	}
	return b.AddCondition("WHERE", text)
}
