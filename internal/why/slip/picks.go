package slip

// This file has the rules for a query that picks the greatest row, of all or of each group.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/why/outline"
)

// keepTies keeps all the rows that tie for the first place, where LIMIT 1 picks one.
func keepTies(c *Case, b *outline.Block) {
	if b.Limit.Expr == nil || len(b.Orders) == 0 || !b.IsSQL() || b.Limit.Written() != "1" || b.Clause("QUALIFY") != nil ||
		b.Top && c.Symptom != nil && len(c.Symptom.Wanted.Rows) < 2 {
		return
	}
	key := b.Orders[0].Resolved().Written() + b.Word(map[bool]string{true: " DESC"}[b.Orders[0].Descending])
	c.plain(3.5, outline.All(b.AddCondition("QUALIFY", b.Word("RANK() OVER (ORDER BY ")+key+") = 1"), b.DropLimit()))
}

// pickFirst takes the greatest of the rows that pass the other conditions, where x = (SELECT max(x) ...) compares with that of all.
func pickFirst(c *Case, b *outline.Block) {
	where := b.Clause("WHERE")
	if where == nil || !b.IsSQL() || b.Groups || b.Limit.Expr != nil || b.Clause("QUALIFY") != nil {
		return
	}
	for _, conjunct := range where.Split("AND") {
		t, ok := testOf(conjunct)
		if !ok || t.op() != "=" || len(t.others) != 1 || t.others[0].Subquery == nil || len(t.others[0].Subquery.Node.Items) != 1 {
			continue
		}
		direction, extreme := map[string]string{"max": " DESC", "min": ""}[t.Part(t.others[0].Subquery.Node.Items[0]).Called()]
		if key := t.subject.Written() + b.Word(direction); extreme {
			c.plain(4.5, outline.All(where.Drop(conjunct), b.AddCondition("QUALIFY", b.Word("RANK() OVER (ORDER BY ")+key+") = 1")))
			if len(b.Orders) == 0 {
				c.plain(4.4, outline.All(where.Drop(conjunct), b.AddLimit(key, 1)))
			}
		}
	}
}

// keepLatest keeps one row for each value of a key: the latest or the earliest. In the last SELECT the key is one that the wanted
// rows do not repeat, and it may also be the greatest by a number that they show. Below that, it is a key that the block's table repeats.
func keepLatest(c *Case, b *outline.Block) {
	s := c.Symptom
	if !b.IsSQL() || b.Groups || b.Clause("QUALIFY") != nil || b.Limit.Expr != nil || c.lean == widens || len(s.Amiss) > 0 || b.Top && (b != c.top() || s.Missing > 0) {
		return
	}
	if c.numbers(b) { // a condition on that number is the smaller change
		return
	}
	var keys, orders []*outline.Column
	for i, j := range s.Pair {
		item, want := c.item(b, j), s.Wanted.Values[i]
		if item == nil || item.Column() == nil {
			continue
		}
		if s.Fit[i] == 1 && want.Rows > 1 && len(want.Distinct)+min(1, want.Nulls) == want.Rows && want.Rows < len(s.Got.Rows) {
			keys = append(keys, item.Column())
		} else if want.Type.Numeric() {
			orders = append(orders, item.Column())
		}
	}
	guessed := len(keys) == 0
	for _, column := range b.Columns {
		source := column.Source()
		if column.Type().Temporal() {
			orders = append(orders, column)
		} else if guessed && source != nil && !source.Unique() && isID(column) &&
			(!b.Top && len(b.Tables) == 1 || b.Top && len(source.Distinct) == len(s.Wanted.Rows)) {
			keys = append(keys, column)
		}
	}
	for _, key := range keys[:min(len(keys), 3)] {
		for _, order := range orders[:min(len(orders), 4)] {
			for i, direction := range []string{" DESC", ""} {
				e := Edit{Cost: 5.5 + float64(i) + choice(len(keys)*len(orders)), Hope: 4, Among: 2 * len(keys) * len(orders)}
				if guessed {
					e.Cost, e.Hope = e.Cost+1, 0
				}
				e.Patch = b.AddCondition("QUALIFY", b.Word("ROW_NUMBER() OVER (PARTITION BY ")+key.Spelt+b.Word(" ORDER BY ")+order.Spelt+b.Word(direction)+") = 1")
				c.offer(e)
			}
		}
	}
}

// numbers reports whether a block gives or reads a rank.
func (c *Case) numbers(b *outline.Block) bool {
	for _, other := range c.Blocks {
		for _, item := range other.Items {
			copies := func(column *outline.Column) bool { return c.Sources.Copies(column.Ref.Column, item.Gives[0].ID) }
			if slices.Contains(ranks, item.Called()) && len(item.Gives) == 1 && (other == b || slices.ContainsFunc(b.Columns, copies)) {
				return true
			}
		}
	}
	return false
}

// reframe changes which rows of its partition a window's aggregate sees: those so far, all, or those so far without their ties.
func reframe(c *Case, e outline.Expr) {
	open := e.Find("OVER") + 1
	if e.Class != "WINDOW" || open == 0 || e.Text.Key(open) != "(" || e.Type != "WINDOW_AGGREGATE" && e.Called() != "last_value" && e.Called() != "nth_value" {
		return
	}
	shut, frame := e.Text.Tokens[open].Pair, -1
	for i := open + 1; i < shut; i = max(i, e.Text.Tokens[i].Pair) + 1 {
		if e.Text.Key(i) == "ROWS" || e.Text.Key(i) == "RANGE" {
			frame = i
		}
	}
	add := func(cost float64, among int, text string) {
		if shut > open+1 {
			text = " " + text
		}
		c.offer(Edit{Cost: cost, Hope: c.suspect(e), Among: among, Patch: e.Edit(e.After(shut-1, text))})
	}
	switch {
	case frame >= 0:
		c.offer(Edit{Cost: 4, Hope: c.suspect(e), Patch: e.Edit(e.PutTokens(frame, frame, map[string]string{"ROWS": "RANGE", "RANGE": "ROWS"}[e.Text.Key(frame)]))})
		c.offer(Edit{Cost: 4.5, Hope: c.suspect(e), Patch: e.Edit(e.Cut(frame, shut-1))})
	case len(e.Orders) > 0:
		add(3, 0, e.Block.Word("ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"))
		add(3.5, 0, e.Block.Word("ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"))
	default:
		columns := slices.DeleteFunc(slices.Clone(e.Block.Columns), func(column *outline.Column) bool { return !column.Type().Temporal() && !column.Type().Numeric() })
		for _, column := range columns {
			add(map[bool]float64{true: 3.5, false: 5}[column.Type().Temporal()]+choice(len(columns)), len(columns), e.Block.Word("ORDER BY ")+column.Spelt)
		}
	}
}
