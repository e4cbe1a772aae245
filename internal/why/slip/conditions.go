package slip

// This file has the rules for the way in which tests make up a condition, and for where that stands.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
)

// reconnect puts AND for OR and back, at each place by itself. It leaves the equalities that join tables.
func reconnect(c *Case, e outline.Expr) {
	if e.Class != "CONJUNCTION" {
		return
	}
	word, other, way := "AND", "OR", widens
	if e.Type == "CONJUNCTION_OR" {
		word, other, way = "OR", "AND", narrows
	}
	parts := e.Split(word)
	var all []lazy.Edit
	for i := 1; i < min(len(parts), mostMembers); i++ {
		left, right := parts[i-1].Bracketed(), parts[i].Bracketed()
		at := e.Text.Last(left) + 1
		if e.Text.Key(at) != word || at+1 != e.Text.First(right) || joining(parts[i-1]) || joining(parts[i]) {
			continue
		}
		edit := e.PutTokens(at, at, other)
		all = append(all, edit)
		if len(parts) > 2 && word == "AND" {
			c.offer(Edit{Cost: 5, Hope: c.going(way), Patch: e.Edit(e.Before(e.Text.First(left), "("), edit, e.After(e.Text.Last(right), ")"))})
		}
		cost := 4 + choice(len(parts)-1)
		if a, ok := testOf(parts[i-1]); ok && word == "AND" && a.op() == "=" {
			if b, ok := testOf(parts[i]); ok && b.op() == "=" && a.subject.Same(b.subject) {
				cost = 2 // no row passes both
			}
		}
		c.offer(Edit{Cost: cost + float64(min(1, len(parts)-2)), Hope: c.going(way), Patch: e.Edit(edit)})
	}
	if len(all) > 1 {
		c.offer(Edit{Cost: 6, Hope: c.going(way), Patch: e.Edit(all...)})
	}
}

func joining(e outline.Expr) bool {
	t, ok := testOf(e)
	return ok && t.joins()
}

// bracket makes a run of ORs bind before the ANDs beside it, or takes such brackets away.
func bracket(c *Case, e outline.Expr) {
	if e.Type == "CONJUNCTION_AND" {
		for _, part := range e.Split("AND") {
			if span := part.Bracketed(); part.Type == "CONJUNCTION_OR" && span != part.Span {
				first, last := e.Text.First(span), e.Text.Last(span)
				c.offer(Edit{Cost: 5, Hope: c.going(widens), Patch: e.Edit(e.PutTokens(first, first, ""), e.PutTokens(last, last, ""))})
			}
		}
	}
	if e.Type != "CONJUNCTION_OR" {
		return
	}
	parts := e.Split("OR")
	// inner gives the operands of a part that are next to the ORs on either side.
	inner := func(part outline.Expr) []outline.Expr {
		if part.Bracketed() != part.Span {
			return []outline.Expr{part}
		}
		return part.Split("AND")
	}
	for from := range min(len(parts), mostMembers) {
		for to := from + 1; to < len(parts); to++ {
			left, right := inner(parts[from]), inner(parts[to])
			if len(left)+len(right) > 2 {
				open, shut := e.Text.First(left[len(left)-1].Bracketed()), e.Text.Last(right[0].Bracketed())
				c.offer(Edit{Cost: 2 + float64(from+len(parts)-1-to), Hope: c.going(narrows), Patch: e.Edit(e.Before(open, "("), e.After(shut, ")"))})
			}
			if len(right) > 1 {
				break
			}
		}
	}
}

// dropCondition takes out a conjunct, or an operand of an OR.
func dropCondition(c *Case, b *outline.Block) {
	for _, clause := range b.Clauses {
		conjuncts := clause.Split("AND")
		for _, conjunct := range conjuncts {
			e := Edit{Cost: 4.5, Hope: c.going(widens), Patch: clause.Drop(conjunct)}
			if t, ok := testOf(conjunct); ok && t.joins() {
				if e.Cost = 6; !slices.ContainsFunc(conjuncts, func(other outline.Expr) bool { return other != conjunct && joining(other) }) {
					continue
				}
			} else if _, texts := t.texts(); ok && len(texts) > 0 && t.unheld(texts[0]) {
				e.Hope++
			}
			c.offer(e)
			if parts := conjunct.Split("OR"); len(parts) > 1 && len(parts) <= mostMembers {
				for _, part := range parts {
					c.offer(Edit{Cost: 5, Hope: c.going(narrows), Patch: conjunct.Without(part)})
				}
			}
		}
	}
}

// reads reports whether an expression reads a column of a table.
func reads(e outline.Expr, table *outline.Table) bool {
	return e.Has(func(part outline.Expr) bool { return table.Has(part.Column()) })
}

// moveCondition moves a conjunct between WHERE and the ON of an outer join.
func moveCondition(c *Case, b *outline.Block) {
	for _, table := range b.Tables {
		if table.On == nil || table.Join != "LEFT" && table.Join != "RIGHT" && table.Join != "FULL" {
			continue
		}
		for _, conjunct := range table.On.Split("AND") {
			if !joining(conjunct) {
				c.offer(Edit{Cost: 3, Hope: c.going(narrows), Patch: outline.All(table.On.Drop(conjunct), b.AddCondition("WHERE", conjunct.Loose()))})
			}
		}
		where := b.Clause("WHERE")
		if where == nil {
			continue
		}
		for _, conjunct := range where.Split("AND") {
			if reads(conjunct, table) || table.Join != "LEFT" {
				c.offer(Edit{Cost: 3, Hope: c.going(widens), Patch: outline.All(where.Drop(conjunct), table.On.And(conjunct.Loose()))})
			}
		}
	}
}

// liftCondition tests a group where its rows were tested, and the other way round.
func liftCondition(c *Case, b *outline.Block) {
	if where := b.Clause("WHERE"); where != nil && len(b.Keys) > 0 {
		for _, conjunct := range where.Split("AND") {
			t, ok := testOf(conjunct)
			if column := t.subject.Column(); !ok || column == nil || !column.Type().Numeric() && !column.Type().Temporal() || t.joins() {
				continue
			}
			for _, function := range []string{"avg", "sum", "max", "min"} {
				lifted := t.Edit(t.subject.Put(b.Word(function) + "(" + t.subject.Written() + ")"))[0].After
				c.plain(6, outline.All(where.Drop(conjunct), b.AddCondition("HAVING", lifted)))
			}
		}
	}
	if having := b.Clause("HAVING"); having != nil {
		for _, conjunct := range having.Split("AND") {
			if t, ok := testOf(conjunct); ok && t.subject.Expr != nil && t.subject.IsAggregate() && len(t.subject.Children) == 1 && t.subject.Called() != "count" {
				lowered := t.Edit(t.subject.Put(t.Part(t.subject.Children[0]).Written()))[0].After
				c.plain(5.5, outline.All(b.AddCondition("WHERE", lowered), having.Drop(conjunct)))
			}
		}
	}
}
