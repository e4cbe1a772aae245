package slip

// This file has the rules for set operations.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/why/outline"
)

// recombine tries another operation, the sides exchanged, one side alone, and one condition in place of two SELECTs.
func recombine(c *Case, b *outline.Block) {
	if b != c.Blocks[0] {
		return
	}
	for _, set := range c.Sets {
		word, _, _ := strings.Cut(set.Operation, " ")
		for _, other := range []string{"UNION", "UNION ALL", "INTERSECT", "EXCEPT"} {
			switch {
			case other == set.Operation:
			case strings.HasPrefix(other, word):
				c.plain(2.5, set.Becomes(other))
			case other != "UNION ALL":
				c.plain(4.5, set.Becomes(other))
			}
		}
		if word == "EXCEPT" {
			c.plain(4.5, set.Reversed())
		}
		if c.Symptom != nil {
			c.plain(6, set.Only(set.Left))
			c.plain(6.2, set.Only(set.Right))
		}
		if set.Twins() {
			left, right := set.Left.Clause("WHERE"), set.Right.Clause("WHERE")
			only := set.Only(set.Left)
			c.plain(5, outline.All(left.Becomes(left.Written()+b.Word(" OR ")+right.Written()), only))
			c.plain(5, outline.All(left.And(right.Loose()), only))
		}
	}
}

// splitConditions asks for what some row has and another has too, or for what no row has. A condition on one row can say neither.
func splitConditions(c *Case, b *outline.Block) {
	where := b.Clause("WHERE")
	if where == nil || b.Groups && len(b.Keys) == 0 {
		return
	}
	split := func(cost float64, operation string, left, right outline.Patch) {
		first, ok := b.Rewritten(left)
		if second, fits := b.Rewritten(right); ok && fits && len(left) > 0 && len(right) > 0 {
			c.plain(cost, b.Split(first, operation, second))
		}
	}
	conjuncts := where.Split("AND")
	for i, conjunct := range conjuncts[:min(len(conjuncts), mostMembers)] {
		t, isTest := testOf(conjunct)
		parts := conjunct.Split("OR")
		switch {
		case isTest && t.op() == "IN" && !t.negated && len(t.others) == 2:
			equal := func(member outline.Expr) outline.Patch {
				return t.Becomes(t.subject.Written() + " = " + member.Written())
			}
			split(5, "INTERSECT", equal(t.others[0]), equal(t.others[1]))
		case len(parts) == 2:
			split(5, "INTERSECT", conjunct.Becomes(parts[0].Written()), conjunct.Becomes(parts[1].Written()))
		}
		for _, earlier := range conjuncts[:i] {
			if other, ok := testOf(earlier); ok && isTest && t.subject.Expr != nil && other.subject.Expr != nil && t.subject.Same(other.subject) && !t.joins() {
				split(4.5, "INTERSECT", where.Drop(conjunct), where.Drop(earlier))
			}
		}
		for _, part := range parts {
			if t, ok := testOf(part); ok && t.negated && t.op() != "IS" && len(t.others) > 0 {
				opposite := conjunct.Becomes(t.opposite()[0].After)
				split(5, "EXCEPT", where.Drop(conjunct), opposite)
				if len(conjuncts) > 1 && !slices.ContainsFunc(conjuncts, joining) {
					split(6, "EXCEPT", where.DropAll(), opposite)
				}
			}
		}
	}
}
