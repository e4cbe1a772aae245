package slip

// This file has the rules for the columns of the result.

import (
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// dropColumns takes out the columns that are not wanted. It comes last, unless they have a bearing on the rows.
func dropColumns(c *Case, b *outline.Block) {
	s := c.Symptom
	if b != c.Blocks[0] || len(s.Surplus) == 0 || len(s.Amiss) > 0 {
		return
	}
	e := Edit{Cost: 1.5, Hope: Closing}
	tops := slices.DeleteFunc(slices.Clone(c.Blocks), func(b *outline.Block) bool { return !b.Top })
	if !s.SameRows() {
		if e.Hope = 0; len(c.Sets) == 0 {
			return
		}
	}
	if len(tops) > 1 && b.IsSQL() && c.top().Set == nil { // a SELECT * passes on the columns of a CTE
		c.offer(Edit{Cost: e.Cost - 0.1, Hope: e.Hope, Patch: c.withoutSurplus(c.top())})
	}
	if len(tops) > 0 && tops[0].Set == nil {
		tops = tops[:1]
	}
	var patches []outline.Patch
	for _, top := range tops {
		patches = append(patches, c.withoutSurplus(top))
	}
	if e.Patch = outline.All(patches...); !b.IsSQL() && (len(tops) == 0 || tops[0] != b || b.Name() != "Select" && b.Groups && len(b.Keys) > 0) {
		e.Patch = b.DropColumns(lists.Map(s.Surplus, func(j int) string { return s.Got.Columns[j].Name }))
	}
	c.offer(e)
}

func (c *Case) withoutSurplus(b *outline.Block) outline.Patch {
	s := c.Symptom
	var items []*outline.Item
	var spelt outline.Patch
	for _, item := range b.Items {
		var kept []string
		for k, column := range item.Gives {
			if !slices.Contains(s.Surplus, item.Shown+k) {
				kept = append(kept, spell(b, column))
			}
		}
		if len(kept) == 0 {
			items = append(items, item)
		} else if len(kept) < len(item.Gives) {
			spelt = append(spelt, item.Becomes(strings.Join(kept, ", "))...)
		}
	}
	return append(b.Drop(items, nil), spelt...)
}

// spell writes a column that a * stands for.
func spell(b *outline.Block, column plan.Column) string {
	for _, own := range b.Columns {
		if b.Query.Sources.Copies(column.ID, own.Ref.Column) && len(own.Path) == 1 {
			return own.Spelt
		}
	}
	return quote.Path(column.Name)
}

// reorderColumns exchanges two items of one type where their places matter: in a later side of a set operation, or under each
// other's names. It also puts the result's columns in the wanted order.
func reorderColumns(c *Case, b *outline.Block) {
	if s := c.Symptom; s != nil && s.Distance == 0 && s.Shuffled() && b == c.top() {
		c.offer(Edit{Cost: 0.5, Hope: Closing, Patch: shuffled(b, s.Pair)})
	}
	later := b.Set != nil && b != b.Set.Sides()[0]
	for i, item := range b.Items[:min(len(b.Items), mostMembers)] {
		for _, other := range b.Items[:i] {
			if len(item.Gives) != 1 || len(other.Gives) != 1 || !profile.Alike(item.Gives[0].Type, other.Gives[0].Type) && !later {
				continue
			}
			cost := 5.0
			if first := b.Set.Sides(); later && len(first[0].Items) == len(b.Items) && len(first[0].Items[i].Gives) == 1 && strings.EqualFold(first[0].Items[i].Gives[0].Name, other.Gives[0].Name) {
				cost = 2
			}
			if later || item.Alias != "" && other.Alias != "" && c.crossed(item, other) {
				c.plain(cost, outline.All(other.Becomes(item.Written()), item.Becomes(other.Written())))
			}
		}
	}
}

// shuffled gives a block, or each side of its set operation, the items at some places in turn.
func shuffled(b *outline.Block, places []int) outline.Patch {
	if b.Set == nil {
		return b.Reordered(places)
	}
	return outline.All(lists.Map(b.Set.Sides(), func(side *outline.Block) outline.Patch { return side.Reordered(places) })...)
}

// crossed reports whether one item has the values that are wanted of another.
func (c *Case) crossed(a, b *outline.Item) bool {
	if c.Symptom == nil || a.Shown < 0 {
		return false
	}
	i := slices.Index(c.Symptom.Pair, b.Shown)
	return b.Shown >= 0 && i >= 0 && c.Symptom.Got.Values[a.Shown].Shared(c.Symptom.Wanted.Values[i]) > c.Symptom.Got.Values[b.Shown].Shared(c.Symptom.Wanted.Values[i])
}

// toggleDistinct puts DISTINCT in, or takes it out. At the top that changes only how often a row comes.
func toggleDistinct(c *Case, b *outline.Block) {
	s := c.Symptom
	e := Edit{Cost: 3, Patch: b.SetDistinct(!b.Distinct)}
	last := b.Top && b.Set == nil && b.Limit.Expr == nil || !b.IsSQL() && b == c.Blocks[0]
	switch {
	case !b.Distinct && !b.IsSQL() && b.Name() != "Select" && b.Name() != "Union" && b != c.Blocks[0]:
		return
	case !last:
		e.Cost = 4.5
	case s == nil || !s.SameRows() || len(s.Surplus) > 0 || s.Few > 0 != b.Distinct || s.Many > 0 == b.Distinct:
		return
	default:
		if e.Hope = Closing; b.IsSQL() && b != c.top() { // it belongs in the CTE that a SELECT * passes on
			e.Cost += 0.1
		}
	}
	c.offer(e)
}

// fillNull shows a constant where an item is NULL, and counts NULL as 0 in a sum of two values or in an average.
func fillNull(c *Case, b *outline.Block) {
	filled := func(e outline.Expr, constant string) outline.Patch {
		return e.Becomes(b.Word("COALESCE(") + e.Written() + ", " + constant + ")")
	}
	for _, item := range b.Items {
		for _, constant := range c.fillers(item) {
			c.offer(Edit{Cost: 3, Hope: 2, Patch: append(filled(item.Expr, constant), c.keptPath(item)...)})
		}
	}
	eachExpr(func(c *Case, e outline.Expr) {
		if e.Called() == "+" || e.Called() == "-" || e.Called() == "avg" {
			for _, child := range e.Children {
				if column := e.Part(child).Column(); column != nil && column.Type().Numeric() && (column.Source() == nil || c.mayBeNull(column.Source()) || outer(b)) {
					c.offer(Edit{Cost: 3.5, Hope: c.suspect(e), Patch: filled(e.Part(child), "0")})
				}
			}
		}
		if e.Type == "OPERATOR_COALESCE" && len(e.Children) == 2 && e.Children[0].Span.Known() && e.Text.Key(e.Text.First(e.Span)+1) == "(" && e.Text.Tokens[e.Text.First(e.Span)+1].Pair == e.Text.Last(e.Span) {
			c.offer(Edit{Cost: 5, Hope: c.suspect(e), Patch: e.Becomes(e.Part(e.Children[0]).Written())})
		}
	})(c, b)
}

// keptPath keeps the name of an item that is a column, where offer would not.
func (c *Case) keptPath(item *outline.Item) outline.Patch {
	if item.Class != "COLUMN_REF" || !item.Block.Top || c.Names(item.Gives[0].Name) {
		return nil
	}
	return item.KeepName()
}

// fillers lists the constants that may be wanted in place of an item's NULLs.
func (c *Case) fillers(item *outline.Item) []string {
	s := c.Symptom
	if item.Shown < 0 || item.Class == "STAR" {
		return nil
	}
	if s == nil {
		if item.Gives[0].Type.Numeric() && c.Names(item.Gives[0].Name) {
			return []string{"0"}
		}
		return nil
	}
	i, got := slices.Index(s.Pair, item.Shown), s.Got.Values[item.Shown]
	if i < 0 || got.Nulls == 0 || s.Wanted.Values[i].Nulls > 0 {
		return nil
	}
	want := s.Wanted.Values[i]
	more := slices.DeleteFunc(slices.Clone(want.Distinct), func(value any) bool {
		// Any other number, or a constant in place of a whole column, would only spell out the answer.
		x, isNumber := profile.Number(value)
		return want.Counts[profile.Key(value)]-got.Counts[profile.Key(value)] < got.Nulls ||
			(!isNumber || x != 0) && (len(got.Distinct) == 0 || isNumber && math.Abs(x) != 1)
	})
	return lists.Map(more[:min(len(more), 2)], func(value any) string { return quote.Value(value, want.Type) })
}
