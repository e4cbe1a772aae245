package slip

// This file learns a condition from the rows that should stay and those that should go: one to add, or one to put in the place of
// another.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// learnConditions offers the runs from which conditions can be learnt.
func learnConditions(c *Case, b *outline.Block) {
	if s := c.Symptom; s.SameRows() && s.Many == 0 && s.Few == 0 || len(s.Amiss) == len(s.Pair) {
		return
	}
	if c.far(b) {
		eachTest(nudge)(c, b)
		return
	}
	if b.Filters() {
		for i, places := range c.batches(b.Filterable()) {
			c.offer(Edit{Cost: 5 + float64(i), Hope: 2*c.going(narrows) + promising, More: func() []Edit { return c.learn(hole{block: b}, places) }})
		}
	}
	for _, clause := range b.Clauses {
		conjuncts := clause.Split("AND")
		for _, conjunct := range conjuncts[:min(len(conjuncts), mostMembers)] {
			if t, ok := testOf(conjunct); ok && t.againstConstants() && (clause.Keyword == "WHERE" || clause.Keyword == "ON") {
				c.relearn(t)
			}
		}
	}
	eachTest(nudge)(c, b)
	if b.Groups && len(b.Keys) > 0 && c.Symptom.Extra > 0 && b.IsSQL() {
		c.boundGroups(b)
		for n := 1; n <= 3; n++ {
			c.offer(Edit{Cost: 6.5 + 0.5*float64(n), Among: 3, Tuned: true, Patch: b.AddCondition("HAVING", b.Word("COUNT(*) > ")+strconv.Itoa(n))})
		}
	}
}

// boundGroups adds a HAVING, where the wanted groups are just those in which an aggregate that they show is large, or small.
func (c *Case) boundGroups(b *outline.Block) {
	s := c.Symptom
	for i, j := range s.Pair {
		item, want := c.item(b, j), s.Wanted.Values[i]
		if item == nil || !item.Aggregates() || s.Missing > 0 || len(s.Amiss) > 0 || !want.Type.Numeric() || !s.Got.Values[j].Type.Numeric() {
			continue
		}
		got, n := s.Got.Values[j].Distinct, len(want.Distinct)
		for k := 0; k < 2 && n > 0 && n < len(got); k++ {
			op, in, out, kept := ">", got[len(got)-n], got[len(got)-n-1], got[len(got)-n:]
			if k == 1 {
				op, in, out, kept = "<", got[n-1], got[n], got[:n]
			}
			if !slices.ContainsFunc(kept, func(value any) bool { return !want.Has(value) }) {
				op, bound := roundest(op, in, out)
				c.offer(Edit{Cost: 7.5, Hope: 6, Among: len(got), Tuned: true, Patch: b.AddCondition("HAVING", item.Written()+" "+op+" "+literal(bound, want.Type))})
			}
		}
	}
}

// promising is the hope of a run that judges many conditions at once.
const promising = 1.5

// hole is the place for a condition: that of an old test, or else a new one in a block.
type hole struct {
	block *outline.Block
	old   test
	bound int // 1 or 2 for only the lower or the upper bound of a BETWEEN
}

func (h hole) replaces() bool { return h.old.Expr.Expr != nil }

// owns reports whether the old test is of a column.
func (h hole) owns(column *outline.Column) bool {
	return h.replaces() && h.old.subject.Column() != nil && h.old.subject.Column().Spelt == column.Spelt
}

func (t test) againstConstants() bool {
	return len(t.others) > 0 && !slices.ContainsFunc(t.others, func(other outline.Expr) bool {
		return other.Has(func(e outline.Expr) bool { return e.Class == "COLUMN_REF" || e.Class == "SUBQUERY" })
	})
}

// relearn offers the runs that find a test to put in another's place. Where runs are costly, it is one of the same column.
func (c *Case) relearn(t test) {
	places := []int{slices.Index(t.Block.Columns, t.subject.Column())}
	if c.Engine.Small() {
		places = slices.Concat(c.batches(t.Block.Columns)...)
	} else if places[0] < 0 {
		return
	}
	holes := []hole{{t.Block, t, 0}}
	if t.op() == "BETWEEN" && !t.negated {
		holes = []hole{{t.Block, t, 1}, {t.Block, t, 2}}
	}
	for _, h := range holes {
		c.offer(Edit{Cost: 4, Hope: promising, More: func() []Edit { return c.learn(h, places) }})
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

// learn finds tests for a hole, of the columns at some places.
func (c *Case) learn(h hole, places []int) []Edit {
	seen, offered := h.block, h.block.Filterable()
	if h.replaces() {
		rest := "true"
		if h.bound > 0 {
			rest = h.old.subject.Written() + []string{" <= ", " >= "}[h.bound-1] + h.old.others[2-h.bound].Written()
		}
		if seen = c.With(h.old.Expr, rest); seen == nil || len(seen.Columns) != len(h.block.Columns) {
			return nil
		}
		offered = seen.Columns
	}
	columns := lists.Map(places, func(i int) *outline.Column { return offered[i] })
	t, rows := c.tallied(seen.Query.Root, columns)
	learnt := &Case{Query: c.Query, Names: c.Names, rule: "missing condition"}
	if t == nil {
		return learnt.guessed(h, columns)
	}
	bar := 1
	if !h.replaces() && t.exact { // a test that halves the wrong rows may be one of two
		bar = max(1, (t.wrongWithAll()+1)/2)
	}
	for i, column := range columns {
		values := lists.Map(rows, func(row []any) any { return row[len(row)-len(columns)+i] })
		for _, p := range t.predicates(values, column.Type(), bar) {
			e := h.condition(column, p, len(offered))
			switch {
			case t.exact && p.wrong == 0:
				e.Hope = Closing
			case !t.exact && p.among > mostPaired && p.op != "=" && !h.owns(column):
				continue
			case p.wrong > 0:
				e.Hope = -3 * float64(p.wrong) / float64(bar)
			}
			learnt.offer(e)
		}
	}
	if len(learnt.edits) == 0 && !t.exact && h.block.Set != nil {
		return learnt.guessed(h, columns)
	}
	slices.SortStableFunc(learnt.edits, func(a, b Edit) int { return cmp.Compare(a.Cost-a.Hope, b.Cost-b.Hope) })
	return learnt.edits[:min(len(learnt.edits), mostLearnt)]
}

// guessed stands in where rows cannot be followed to the result, as in a subquery. It tries the values of the old test's column,
// or of the columns that have very few.
func (c *Case) guessed(h hole, columns []*outline.Column) []Edit {
	for _, column := range columns {
		op, most := "=", 4
		if h.replaces() {
			op, most = h.old.op(), 2*mostPaired
		}
		source := column.Source()
		if source == nil || len(source.Distinct) < 2 || len(source.Distinct) > most || h.replaces() && !h.owns(column) || op != "=" && op != "<>" {
			continue
		}
		for _, value := range source.Distinct {
			c.offer(h.condition(column, predicate{op: op, values: []any{value}, among: len(source.Distinct)}, len(columns)))
		}
	}
	return c.edits
}

// condition makes an edit of a test that was learnt among those of so many columns.
func (h hole) condition(column *outline.Column, p predicate, columns int) Edit {
	if where := h.block.Clause("WHERE"); !h.replaces() && where != nil && p.edge != nil {
		for _, conjunct := range where.Split("AND") { // a second bound on one side would leave the first idle
			if t, ok := testOf(conjunct); ok && t.againstConstants() && t.subject.Column() == column && t.op()[0] == p.op[0] && !t.negated {
				h.old = t
			}
		}
	}
	if h.owns(column) {
		p = p.asStrict(h.old.op())
	}
	e := Edit{Cost: 1.2 * choice(p.among), Among: p.among, Tuned: p.among > 2}
	b, old, source := h.block, h.old, column.Source()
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
	switch {
	case !h.replaces():
		e.Cost, e.Among, e.Patch = e.Cost+4.5+choice(columns), e.Among*columns, added(b, column, text)
		return e
	case h.bound > 0:
		if e.Cost += 3; h.owns(column) && p.op[0] == "><"[h.bound-1] && p.edge != nil {
			e.Patch = old.Edit(old.others[h.bound-1].Put(literal(p.inclusive(), column.Type())))
		}
		return e
	case !h.owns(column):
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
func added(b *outline.Block, column *outline.Column, text string) outline.Patch {
	for _, table := range b.Tables {
		if table.Join == "LEFT" && table.On != nil && table.Has(column) && b.IsSQL() && b.Groups {
			return table.On.And(text)
		}
	}
	return b.AddCondition("WHERE", text)
}
