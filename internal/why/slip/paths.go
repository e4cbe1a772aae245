package slip

// This file has the rules that find joins in the data, along keys whose values lie among each other's.

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// way leads from a column of a block through some other tables.
type way struct {
	from  *outline.Column
	steps []outline.Step
	cost  float64
}

func (w way) last() outline.Step { return w.steps[len(w.steps)-1] }

// mostWays bounds the ways of each length that are followed.
const mostWays = 24

// ways lists those through one other table, and through two.
func (c *Case) ways(b *outline.Block, columns []*outline.Column) (all []way) {
	others := b.Others(c.Others)
	extend := func(w way, from *profile.Column, into *[]way) {
		for _, other := range others {
			for in, column := range other.Columns {
				link := c.Data.Link(from, column)
				if link < profile.NoLink && !slices.ContainsFunc(w.steps, func(s outline.Step) bool { return s.Table == other }) {
					*into = append(*into, way{w.from, append(slices.Clone(w.steps), outline.Step{Table: other, In: in}), w.cost + link})
				}
			}
		}
	}
	best := func(ways []way) []way {
		slices.SortStableFunc(ways, func(a, b way) int { return cmp.Compare(a.cost, b.cost) })
		return ways[:min(len(ways), mostWays)]
	}
	var short, long []way
	for _, column := range columns {
		if column.Alias != "" {
			extend(way{from: column}, column.Source(), &short)
		}
	}
	for _, w := range best(short) {
		for out, column := range w.last().Table.Columns {
			w.steps = []outline.Step{{Table: w.steps[0].Table, In: w.steps[0].In, Out: out}}
			extend(w, column, &long)
		}
	}
	return slices.Concat(best(short), best(long))
}

// rejoin joins a table on other keys, directly or by way of tables that were left out.
func rejoin(c *Case, b *outline.Block) {
	if len(b.Tables) > 1 && !c.Engine.Small() && !c.deferred {
		c.later(6, rejoin, b)
		return
	}
	for _, table := range b.Tables {
		for _, k := range keys(table) {
			doubt := c.doubt(k)
			var found []Edit
			for _, own := range table.Columns() {
				for _, earlier := range table.Earlier() {
					if link := c.Data.Link(earlier.Source(), own.Source()); link < profile.NoLink && (own != k.own.Column() || earlier != k.earlier.Column()) {
						found = append(found, Edit{Cost: 7.5 + link, Patch: k.Edit(k.earlier.Put(earlier.Spelt), k.own.Put(own.Spelt))})
					}
				}
			}
			if table.On != nil && b.IsSQL() {
				found = append(found, c.detours(table, k)...)
			}
			slices.SortStableFunc(found, func(a, b Edit) int { return cmp.Compare(a.Cost, b.Cost) })
			for i, e := range found[:min(len(found), 8)] {
				e.Cost, e.Hope, e.Among = e.Cost-doubt*0.6, doubt/3, i+1
				c.offer(e)
			}
		}
	}
}

// detours lists the ways to reach a table through others, in place of one of its keys.
func (c *Case) detours(table *outline.Table, k key) (found []Edit) {
	for _, w := range c.ways(table.Block, table.Earlier()) {
		for out, column := range w.last().Table.Columns {
			for _, own := range table.Columns() {
				link := c.Data.Link(column, own.Source())
				if link+w.cost > 6 || len(w.steps) > 1 && (w.steps[0].In == w.steps[0].Out || out == w.last().In) {
					continue
				}
				steps := slices.Clone(w.steps)
				steps[len(steps)-1].Out = out
				patch, end := table.Block.Through(w.from, steps, table)
				patch = slices.DeleteFunc(patch, func(p outline.Piece) bool {
					return p.After == "" && p.At.Start >= k.Span.Start && p.At.End <= k.Span.End
				})
				found = append(found, Edit{Cost: 7 + float64(len(steps)) + w.cost + link, Patch: outline.All(patch, k.Edit(k.earlier.Put(end), k.own.Put(own.Spelt)))})
			}
		}
	}
	return found
}

// addJoin joins one more table, or two. It is hopeful of a table that has values which the block lacks.
func addJoin(c *Case, b *outline.Block) {
	if !b.IsSQL() || len(b.Tables) == 0 {
		return
	}
	if !c.Engine.Small() && !c.deferred {
		c.later(7, addJoin, b)
		return
	}
	reached, hopes := map[*outline.Other]int{}, map[*outline.Other]float64{}
	for i, w := range c.ways(b, b.Columns) {
		if reached[w.last().Table] == 0 {
			hopes[w.last().Table] = c.supplies(b, w.last().Table)
		}
		if reached[w.last().Table]++; reached[w.last().Table] > 3 || len(w.steps) > 1 && (reached[w.last().Table] > 1 || w.cost > 3) {
			continue
		}
		patch, _ := b.Through(w.from, w.steps, nil)
		c.offer(Edit{Cost: 3.5 + 2.5*float64(len(w.steps)) + w.cost, Hope: hopes[w.last().Table], Among: i + 1, Patch: patch})
	}
}

// supplies is the hope that comes from a table's having a wanted column, or a text that the block seeks in vain.
func (c *Case) supplies(b *outline.Block, other *outline.Other) (hope float64) {
	for _, column := range other.Columns {
		for _, i := range c.Symptom.Amiss {
			want := c.Symptom.Wanted.Values[i]
			if b.Top && column.Holds(want) && !slices.ContainsFunc(b.Columns, func(own *outline.Column) bool { return own.Source() != nil && own.Source().Holds(want) }) {
				hope = 7
			}
		}
	}
	eachTest(func(_ *Case, t test) {
		if _, texts := t.texts(); len(texts) > 0 && t.unheld(texts[0]) {
			for _, column := range other.Columns {
				if near := spellings(column, texts[0]); len(near) > 0 && near[0].cost <= 1 {
					hope = max(hope, 5)
				}
			}
		}
	})(c, b)
	return hope
}

// later puts a rule off until edits of some cost have their turn, since it reads other tables, which may be large.
func (c *Case) later(cost float64, apply func(*Case, *outline.Block), b *outline.Block) {
	deferred := *c
	deferred.deferred, deferred.edits = true, nil
	c.offer(Edit{Cost: cost, More: func() []Edit {
		apply(&deferred, b)
		return deferred.edits
	}})
}
