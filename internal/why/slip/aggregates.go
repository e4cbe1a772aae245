package slip

// This file has the rules for aggregates and for the keys of a grouping.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// confused lists the aggregates that each is taken for, the likelier first.
var confused = map[string][]string{
	"min": {"max", "avg", "sum"}, "max": {"min", "sum", "avg"}, "sum": {"avg", "count", "max", "min"}, "avg": {"sum", "max", "min", "median"},
	"count": {"sum"}, "median": {"avg"}, "arg_min": {"arg_max"}, "arg_max": {"arg_min"}, "min_by": {"max_by"}, "max_by": {"min_by"},
	"first": {"last"}, "last": {"first"}, "bool_and": {"bool_or"}, "bool_or": {"bool_and"}, "lag": {"lead"}, "lead": {"lag"},
	"first_value": {"last_value"}, "last_value": {"first_value"}, "stddev": {"stddev_pop"}, "stddev_samp": {"stddev_pop"}, "stddev_pop": {"stddev_samp"},
}

// nameOf returns the token of the function that a call starts with, or -1.
func nameOf(e outline.Expr) int {
	if first, _ := e.Tokens(); (e.IsAggregate() || e.Class == "WINDOW") && e.Text.Key(first+1) == "(" {
		return first
	}
	return -1
}

// renamed calls another function, in the letter case of the one that is there.
func renamed(e outline.Expr, function string) outline.Patch {
	at := nameOf(e)
	edit := e.PutTokens(at, at, "")
	if edit.Text = function; e.Text.Source[edit.Span.Start] < 'a' {
		edit.Text = strings.ToUpper(function)
	}
	return e.Edit(edit)
}

// everywhere offers an edit of an expression and, first, the same edit of all that repeat it in its block.
func (c *Case) everywhere(e outline.Expr, edit Edit, patch func(outline.Expr) outline.Patch) {
	var twins []outline.Expr
	for _, whole := range e.Block.Exprs() {
		for other := range whole.All() {
			if other.Class == e.Class && other.Same(e) {
				twins = append(twins, other)
			}
		}
	}
	if len(twins) > 1 && twins[0] == e {
		edit.Patch = outline.All(lists.Map(twins, patch)...)
		c.offer(edit)
	}
	edit.Cost, edit.Patch = edit.Cost+0.5*float64(min(1, len(twins)-1)), patch(e)
	c.offer(edit)
}

// suspect is the hope of a change to an expression that the result shows. It is low where that column is right already.
func (c *Case) suspect(e outline.Expr) float64 {
	for _, item := range e.Block.Items {
		if c.Symptom != nil && item.Shown >= 0 && item.Has(func(part outline.Expr) bool { return part.Expr == e.Expr }) {
			i := slices.Index(c.Symptom.Pair, item.Shown)
			if sorts := len(e.Block.Orders) > 0 && e.Block.Limit.Expr != nil; !sorts && (i < 0 || c.Symptom.Fit[i] == 1) {
				return -8
			}
		}
	}
	return 0
}

// reaggregate tries another aggregate of the same argument.
func reaggregate(c *Case, e outline.Expr) {
	if nameOf(e) < 0 {
		return
	}
	for i, function := range confused[e.Called()] {
		edit := Edit{Cost: 3.5 + float64(min(i, 1)) + 0.3*float64(i), Hope: c.suspect(e)}
		if function == "sum" && e.Called() == "count" {
			edit.Cost++
		}
		c.everywhere(e, edit, func(call outline.Expr) outline.Patch { return renamed(call, function) })
	}
}

// recount puts DISTINCT into an aggregate or takes it out, and counts rows for values or values for rows.
func recount(c *Case, e outline.Expr) {
	if nameOf(e) < 0 {
		return
	}
	with := func(cost float64, among int, argument func(call outline.Expr) string) {
		c.everywhere(e, Edit{Cost: cost, Hope: c.suspect(e), Among: among}, func(call outline.Expr) outline.Patch {
			open := nameOf(call) + 1
			edit := call.After(open, argument(call))
			edit.Span.End = call.Text.Tokens[call.Text.Tokens[open].Pair].Span.Start
			return call.Edit(edit)
		})
	}
	distinct := e.Block.Word("DISTINCT ")
	operand := func(call outline.Expr) string { return call.Part(call.Children[0]).Written() }
	switch name := e.Called(); {
	case name == "count_star" || name == "count" && len(e.Children) == 0:
		columns := slices.DeleteFunc(slices.Clone(e.Block.Columns), func(column *outline.Column) bool { return !profile.Plain(column.Type()) })
		for _, column := range columns {
			if source := column.Source(); c.Symptom != nil || source != nil && source.Unique() {
				with(5+choice(len(columns)), len(columns), func(outline.Expr) string { return distinct + column.Spelt })
			}
			if source := column.Source(); source != nil && c.mayBeNull(source) || outer(e.Block) {
				with(4.95+choice(len(columns)), len(columns), func(outline.Expr) string { return column.Spelt })
			}
		}
	case len(e.Children) != 1 || !e.Children[0].Span.Known() || len(e.OrderBy.Orders) > 0:
	case name == "count" && e.Distinct:
		with(3, 0, operand)
		with(3.2, 0, func(outline.Expr) string { return "*" })
	case name == "count":
		with(2.5, 0, func(call outline.Expr) string { return distinct + operand(call) })
		with(3, 0, func(outline.Expr) string { return "*" })
	case e.Distinct:
		with(2.5, 0, operand)
	case name == "sum" || name == "avg" || name == "list":
		with(6.5, 0, func(call outline.Expr) string { return distinct + operand(call) })
	}
}

// mayBeNull reports whether a column has a NULL, or was not read. The stages of a large query have too many of those to try.
func (c *Case) mayBeNull(source *profile.Column) bool {
	return source.Nulls > 0 || source.Rows == 0 && !source.Table.Whole && !c.Staged
}

// dropKey takes out a key of the grouping, with the item that shows it, or all keys.
func dropKey(c *Case, b *outline.Block) {
	drop := func(cost float64, keys ...outline.Expr) {
		items := slices.DeleteFunc(slices.Clone(b.Items), func(item *outline.Item) bool {
			key, ok := item.Key()
			return !ok || !slices.Contains(keys, key)
		})
		e := Edit{Cost: cost, Patch: b.Drop(items, keys)}
		for _, item := range items {
			if c.Symptom == nil && c.Names(item.Gives[0].Name) || c.Symptom != nil && item.Shown >= 0 && !slices.Contains(c.Symptom.Surplus, item.Shown) {
				return
			}
			e.Hope = 2
		}
		if len(keys) == len(b.Keys) && len(b.Orders) > 0 && len(e.Patch) > 0 {
			e.Patch = append(slices.DeleteFunc(e.Patch, func(p outline.Piece) bool { return p.Kind == "OrderBy" }), b.DropOrder().Quiet()...)
		}
		c.offer(e)
	}
	if slices.ContainsFunc(b.Items, func(item *outline.Item) bool { return len(item.Gives) == 0 }) {
		return
	}
	for _, key := range b.Keys {
		drop(4, key)
	}
	if len(b.Keys) > 1 {
		drop(5, b.Keys...)
	}
}

// addKey groups by one more column.
func addKey(c *Case, b *outline.Block) {
	s := c.Symptom
	if !b.Groups || b.Top && len(s.Got.Rows) >= len(s.Wanted.Rows) && b.Clause("HAVING") == nil && b.Limit.Expr == nil {
		return
	}
	columns := slices.DeleteFunc(slices.Clone(b.Columns), func(column *outline.Column) bool {
		source := column.Source()
		return !profile.Plain(column.Type()) || slices.ContainsFunc(b.Keys, func(key outline.Expr) bool { return key.Resolved().Column() == column }) ||
			b.Top && source != nil && source.Table.Whole && (len(source.Distinct)+1)*max(1, len(s.Got.Rows)) < len(s.Wanted.Rows) && b.Clause("HAVING") == nil
	})
	for _, column := range columns {
		e := Edit{Cost: 5.5 + choice(len(columns)), Among: len(columns), Patch: b.AddKeys(column.Spelt)}
		if len(s.Got.Rows) >= len(s.Wanted.Rows) {
			e.Hope = -3
		}
		c.offer(e)
	}
}
