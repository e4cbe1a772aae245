package slip

// This file has the rules for sorts, limits and windows.

import (
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// orders lists the keys of a block that can decide something: those of its windows and its aggregates, and of its sort if rows
// are picked by that.
func (c *Case) orders(b *outline.Block) (keys []outline.Order) {
	picks := plan.HasNode(c.Root, func(n plan.Node) bool { return plan.Is[*plan.Limit](n) || plan.Is[*plan.Window](n) })
	if b.Limit.Expr != nil || picks && (!b.IsSQL() || !b.Top || !b.Distinct && b.Picks()) {
		keys = slices.Clone(b.Orders)
	}
	eachExpr(func(_ *Case, e outline.Expr) {
		keys = slices.Concat(keys, e.OrdersOf(e.Orders), e.OrdersOf(e.OrderBy.Orders))
	})(c, b)
	return keys
}

// reverseOrder turns a key round.
func reverseOrder(c *Case, b *outline.Block) {
	for i, key := range c.orders(b) {
		if !c.traced() || key.Kind == "OrderBy" && (!b.IsSQL() || !b.Picks() || b.Limit.Expr != nil) { // the trace turns a window's, and that of DISTINCT ON
			c.plain(2.5+float64(min(i, 2)), key.Flipped())
		}
	}
}

// reoffset skips one row more, or one fewer.
func reoffset(c *Case, b *outline.Block) {
	if b.Offset.Expr == nil {
		return
	}
	if n, err := strconv.Atoi(b.Offset.Written()); err == nil {
		c.plain(3, b.Offset.Becomes(strconv.Itoa(max(0, n-1))))
		c.plain(4, b.Offset.Becomes(strconv.Itoa(n+1)))
	}
}

// resort sorts by another column, or in a grouping by another aggregate.
func resort(c *Case, b *outline.Block) {
	for _, key := range c.orders(b) {
		offer := func(cost float64, among int, text string) {
			c.offer(Edit{Cost: cost, Among: among, Patch: key.Sorted(text, key.Descending)})
			c.offer(Edit{Cost: cost + 2.5, Among: among, Patch: key.Sorted(text, !key.Descending)})
		}
		meant := key.Resolved()
		if b.Groups && key.Kind == "OrderBy" {
			if meant.Called() != "count_star" {
				offer(4.5, 0, b.Word("COUNT(*)"))
			}
			var calls []string
			for _, item := range b.Items {
				if !item.Aggregates() || item.Called() == "count_star" || item.Same(meant) {
					continue
				} else if item.Alias != "" {
					offer(4.5, 2, quote.Path(item.Alias))
				} else {
					offer(4.5, 2, item.Written())
				}
			}
			for _, column := range b.Columns {
				if b.IsSQL() && meant.Called() == "count_star" && column.Type().Numeric() && !isID(column) {
					calls = append(calls, b.Word("SUM(")+column.Spelt+")", b.Word("AVG(")+column.Spelt+")")
				}
			}
			for _, call := range calls {
				c.offer(Edit{Cost: 5.5 + choice(len(calls)), Among: len(calls), Patch: key.Sorted(call, key.Descending)})
			}
			continue
		}
		if own := meant.Column(); own != nil {
			others := alternatives(own, b, false)
			for _, other := range others {
				offer(swapping(own, other, len(others)), len(others), other.Spelt)
			}
		}
	}
}

// relimit keeps as many rows as are wanted, or all. Where only a few of many are wanted, they may be the first by some order.
func relimit(c *Case, b *outline.Block) {
	s := c.Symptom
	wanted := len(s.Wanted.Rows)
	if b.Limit.Expr != nil {
		c.plain(4.5, b.DropLimit())
		if value, _ := b.Limit.Constant(); value != float64(wanted) && wanted > 0 {
			e := Edit{Cost: 4, Among: 1, Patch: b.Limit.Becomes(strconv.Itoa(wanted))}
			if wanted > 10 && wanted%5 != 0 { // few people ask for the first 213
				e.Cost += choice(wanted)
			}
			c.offer(e)
		}
		return
	}
	if !b.Top || b.Set != nil || s.Missing > 0 || len(s.Amiss) > 0 || wanted == 0 || wanted >= len(s.Got.Rows) || wanted > 10 && wanted%5 != 0 && len(b.Orders) == 0 {
		return
	}
	rarity := choice(wanted) * 2
	if len(b.Orders) > 0 {
		c.offer(Edit{Cost: 4 + rarity/2, Among: 1, Patch: b.AddLimit("", wanted)})
		return
	}
	keys := []string{b.Word("COUNT(*)")}
	for _, item := range b.Items {
		if item.Aggregates() && item.Called() != "count_star" {
			keys = append(keys, item.Written())
		}
	}
	if !b.Groups {
		keys = lists.Map(slices.DeleteFunc(slices.Clone(b.Columns), func(column *outline.Column) bool {
			return !column.Type().Numeric() && !column.Type().Temporal()
		}), func(column *outline.Column) string { return column.Spelt })
	}
	for _, key := range keys {
		for i, direction := range []string{" DESC", ""} {
			c.offer(Edit{Cost: 6 + rarity + choice(len(keys)) + 0.5*float64(i), Among: 2 * len(keys), Patch: b.AddLimit(key+b.Word(direction), wanted)})
		}
	}
}

var ranks = []string{"row_number", "rank", "dense_rank"}

// rerank tries the other ways to number rows that tie.
func rerank(c *Case, e outline.Expr) {
	if e.Class == "WINDOW" && slices.Contains(ranks, e.Called()) && nameOf(e) >= 0 {
		for _, other := range ranks {
			if other != e.Called() {
				c.plain(3, renamed(e, other))
			}
		}
	}
}

// repartition takes a key out of a window's partition, or adds one.
func repartition(c *Case, e outline.Expr) {
	open := e.Find("OVER") + 1
	if e.Class != "WINDOW" || open == 0 || e.Text.Key(open) != "(" {
		return
	}
	var last outline.Expr
	for i, key := range e.Partitions {
		if last = e.Part(key); !key.Span.Known() || key.Span.Start < e.Span.Start || key.Span.End > e.Span.End {
			return // it belongs to a named window
		}
		from, to := last.Tokens()
		switch {
		case len(e.Partitions) == 1:
			from = open + 1
		case i == 0:
			to++
		default:
			from--
		}
		c.plain(4, e.Edit(e.Cut(from, to)))
	}
	columns := slices.DeleteFunc(slices.Clone(e.Block.Columns), func(column *outline.Column) bool {
		source := column.Source()
		return !profile.Plain(column.Type()) || source != nil && source.Unique() && len(e.Block.Tables) < 2 || e.Has(func(part outline.Expr) bool { return part.Column() == column })
	})
	for _, column := range columns {
		edit := e.After(open, e.Block.Word("PARTITION BY ")+column.Spelt+" ")
		if last.Expr != nil {
			_, to := last.Tokens()
			edit = e.After(to, ", "+column.Spelt)
		} else if e.Text.Key(open+1) == ")" {
			edit.Text = edit.Text[:len(edit.Text)-1]
		}
		c.offer(Edit{Cost: 4.5 + choice(len(columns)), Among: len(columns), Patch: e.Edit(edit)})
	}
}
