package slip

// This file has the rules for which table a block reads, and for how a subquery hangs on the SELECT around it.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// swapTable reads another table that has all the columns which the block names of this one, or an earlier CTE.
func swapTable(c *Case, b *outline.Block) {
	if !b.IsSQL() {
		return
	}
	if !c.Engine.Small() && !c.deferred {
		c.later(6, swapTable, b)
		return
	}
	for _, table := range b.Tables {
		if table.Name == "" {
			continue
		}
		needed := slices.Clone(table.Using)
		eachExpr(func(_ *Case, e outline.Expr) {
			if table.Has(e.Column()) {
				needed = append(needed, e.Column().Path[0])
			}
		})(c, b)
		others := slices.DeleteFunc(b.Others(c.Others), func(other *outline.Other) bool {
			return slices.ContainsFunc(needed, func(name string) bool {
				return !slices.ContainsFunc(other.Names, func(has string) bool { return strings.EqualFold(has, name) })
			})
		})
		for _, other := range others {
			c.offer(Edit{Cost: 5.5 + choice(len(others)), Among: len(others), Patch: table.Becomes(quote.Path(strings.Split(other.Name, ".")...))})
		}
		// A CTE that nothing reads was most likely meant to be read.
		unread, read := b.CTEs()
		for _, name := range unread {
			c.offer(Edit{Cost: 3, Among: len(unread), Patch: table.Becomes(name)})
		}
		for _, name := range read[max(0, len(read)-mostMembers):] {
			c.offer(Edit{Cost: 6.5 + choice(len(read)), Among: len(read), Patch: table.Becomes(name)})
		}
	}
}

// correlate ties a subquery to the row that it is asked about: by a foreign key or, where both read one table, by a column of that.
func correlate(c *Case, b *outline.Block) {
	around, asked := b.Around()
	if around == nil || asked.SubqueryType == "ANY" || slices.ContainsFunc(b.Exprs(), func(whole outline.Expr) bool {
		return whole.Has(func(e outline.Expr) bool { return e.Class == "COLUMN_REF" && e.Column() == nil && e.Meant() == nil })
	}) {
		return
	}
	var found []Edit
	for _, own := range b.Columns {
		for _, outer := range around.Columns {
			source, cost := own.Source(), 4+c.Data.Link(own.Source(), outer.Source())
			if source != nil && source == outer.Source() {
				if cost = 5; source.Unique() || !profile.Plain(source.Type) {
					continue
				}
			}
			if cost > 6 || own.Alias == "" || outer.Alias == "" {
				continue
			}
			alias, patch := own.Alias, outline.Patch{}
			if strings.EqualFold(alias, outer.Alias) { // the subquery's table hides the other
				if len(b.Tables) != 1 {
					continue
				}
				alias += "2"
				patch = b.Tables[0].Aliased(alias)
			}
			text := quote.Path(append([]string{alias}, own.Path...)...) + " = " + quote.Path(append([]string{outer.Alias}, outer.Path...)...)
			found = append(found, Edit{Cost: cost, Patch: append(patch, b.AddCondition("WHERE", text)...)})
		}
	}
	for _, e := range found {
		e.Cost, e.Among = e.Cost+choice(len(found)), len(found)
		c.offer(e)
	}
}

// rekeySubquery gives both sides of x IN (SELECT y ...) other columns, which are keys to each other.
func rekeySubquery(c *Case, b *outline.Block) {
	around, asked := b.Around()
	if around == nil || asked.Child == nil || len(b.Items) != 1 || b.Groups || b.Set != nil {
		return
	}
	x, y := asked.Part(asked.Child), b.Items[0].Expr
	if x.Column() == nil || y.Column() == nil || c.Data.Link(x.Column().Source(), y.Column().Source()) == 0 {
		return
	}
	for _, outer := range around.Columns {
		for _, own := range b.Columns {
			link := c.Data.Link(outer.Source(), own.Source())
			if link > 1.5 || outer.Source() == own.Source() {
				continue
			}
			var patch outline.Patch
			if outer != x.Column() {
				patch = x.Becomes(outer.Spelt)
			}
			if own != y.Column() {
				patch = append(patch, y.Becomes(own.Spelt)...)
			}
			c.offer(Edit{Cost: 3 + link + float64(len(patch)), Hope: 1, Among: 2, Patch: patch})
		}
	}
}

// reuse adds a column to a USING, takes one out or exchanges it.
func reuse(c *Case, b *outline.Block) {
	for _, table := range b.Tables {
		if len(table.Using) == 0 {
			continue
		}
		var shared []string
		for _, own := range table.Columns() {
			namesake := func(name string) bool { return strings.EqualFold(name, own.Name()) }
			if len(own.Path) == 1 && !slices.ContainsFunc(table.Using, namesake) &&
				slices.ContainsFunc(table.Earlier(), func(earlier *outline.Column) bool { return len(earlier.Path) == 1 && namesake(earlier.Name()) }) {
				shared = append(shared, own.Name())
			}
		}
		for _, name := range shared {
			c.offer(Edit{Cost: 3.5 + choice(len(shared)), Hope: c.going(narrows), Among: len(shared), Patch: table.Uses(append(slices.Clone(table.Using), name))})
		}
		for i := range table.Using {
			if len(table.Using) > 1 {
				c.offer(Edit{Cost: 5.5, Hope: c.going(widens), Patch: table.Uses(slices.Delete(slices.Clone(table.Using), i, i+1))})
			}
			for _, name := range shared {
				c.offer(Edit{Cost: 5 + choice(len(shared)), Among: len(shared), Patch: table.Uses(slices.Replace(slices.Clone(table.Using), i, i+1, name))})
			}
		}
	}
}
