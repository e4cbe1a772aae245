package slip

// This file has the rule that gives the result a column which it lacks.

import (
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// showColumn gives the result a wanted column that it lacks, or whose values are wrong: a column that holds those values, or an
// aggregate that may give them.
func showColumn(c *Case, b *outline.Block) {
	s := c.Symptom
	for i, want := range s.Wanted.Values {
		old, amiss := c.item(b, s.Pair[i]), slices.Contains(s.Amiss, i)
		if s.Fit[i] == 1 || old == nil && (b != c.top() || !amiss) || b.Set != nil && b != b.Set.Sides()[0] && old == nil {
			continue
		}
		w := wanting{c, b, i, old, -1}
		if amiss {
			w.hope = 4
		} else if s.Fit[i] > 0.3 {
			w.hope = -3
		}
		holders := slices.DeleteFunc(slices.Clone(b.Columns), func(column *outline.Column) bool {
			if old != nil && old.Column() == column {
				return true
			}
			if source := column.Source(); source != nil {
				return !source.Holds(want)
			}
			return !profile.Alike(column.Type(), want.Type) && !column.Type().Equal(want.Type)
		})
		for _, column := range holders {
			w.copy(column, len(holders))
		}
		if want.Type.Numeric() || want.Type.Temporal() {
			w.aggregate()
		}
	}
}

// wanting is one wanted column, and the item that stands for it if there is one.
type wanting struct {
	*Case
	block *outline.Block
	place int
	old   *outline.Item
	hope  float64
}

// show puts an expression in the place of the old item, or adds it. A column that is wanted by name gets that name.
func (w wanting) show(text string) outline.Patch {
	if w.old != nil {
		return w.old.Becomes(text)
	}
	name := w.Symptom.Wanted.Columns[w.place].Name
	if byName := slices.ContainsFunc(w.Symptom.Got.Columns, func(f types.Field) bool { return w.Names(f.Name) }); byName && !strings.HasSuffix("."+text, "."+quote.Path(name)) {
		text += w.block.Word(" AS ") + quote.Path(name)
	}
	if w.block.Set == nil {
		return w.block.AddItem(w.place, text)
	}
	return outline.All(lists.Map(w.block.Set.Sides(), func(side *outline.Block) outline.Patch { return side.AddItem(w.place, text) })...)
}

func (w wanting) copy(column *outline.Column, among int) {
	b := w.block
	e := Edit{Cost: 3.5 + choice(among), Hope: w.hope, Among: among, Patch: w.show(column.Spelt)}
	if strings.EqualFold(column.Name(), w.Symptom.Wanted.Columns[w.place].Name) {
		e.Cost, e.Among = 2, 0
	} else if w.old != nil && w.old.Column() != nil && profile.Akin(column.Name(), w.old.Column().Name()) {
		e.Cost -= 0.5
	}
	if !b.Groups || slices.ContainsFunc(b.Keys, func(key outline.Expr) bool { return key.Resolved().Column() == column }) {
		w.offer(e)
		return
	}
	shown := e.Patch
	if w.old != nil {
		if key, ok := w.old.Key(); ok && key.Meant() == nil && key != w.old.Expr {
			e.Patch = outline.All(shown, key.Becomes(column.Spelt))
			w.offer(e)
		} else if ok {
			w.offer(e)
			return
		}
	}
	if e.Cost, e.Patch = e.Cost+0.7, outline.All(shown, b.AddKeys(column.Spelt)); !b.IsSQL() && w.old == nil {
		e.Patch = b.AddKeys(column.Spelt)
	}
	w.offer(e)
}

// aggregate tries those whose values could be the wanted ones. A SELECT that has none yet is grouped by its other items.
func (w wanting) aggregate() {
	b, want := w.block, w.Symptom.Wanted.Values[w.place]
	grouping := outline.Patch{}
	if !b.Groups {
		var keys []string
		for _, item := range b.Items {
			if item != w.old {
				keys = append(keys, item.Written())
			}
		}
		if len(keys) == 0 && want.Rows > 1 || !b.IsSQL() || len(want.Distinct) == 0 {
			return
		}
		if len(keys) > 0 {
			grouping = b.AddKeys(keys...)
		}
		if len(b.Orders) > 0 {
			grouping = append(grouping, b.DropOrder()...)
		}
	}
	calls := aggregatesFor(b, want)
	for _, call := range calls {
		e := Edit{Cost: 5 + choice(len(calls)), Hope: w.hope - 1, Among: len(calls), Patch: w.show(b.Word(call.open) + call.operand() + ")")}
		switch {
		case w.old != nil && call.column != nil && w.old.Column() == call.column:
			e.Cost, e.Among = 4, 0
		case w.old != nil && w.old.IsAggregate() && (call.column == nil) == (len(w.old.Children) == 0) && strings.HasPrefix(w.old.Called(), strings.ToLower(call.open[:3])):
			continue // another rule swaps its argument
		case call.column == nil:
			e.Cost, e.Among = 4.5, 0
		}
		if !b.Groups {
			e.Cost++
		}
		if len(e.Patch) > 0 {
			e.Patch = append(e.Patch, grouping...)
			w.offer(e)
		}
	}
}

// aggregation is a call whose text is open, the column or else *, and a bracket.
type aggregation struct {
	open   string
	column *outline.Column
}

func (a aggregation) operand() string {
	if a.column == nil {
		return "*"
	}
	return a.column.Spelt
}

func aggregatesFor(b *outline.Block, want *profile.Values) (calls []aggregation) {
	every := func(test func(value any) bool) bool {
		return !slices.ContainsFunc(want.Distinct, func(value any) bool { return !test(value) })
	}
	whole := want.Type.Numeric() && every(func(value any) bool {
		x, _ := profile.Number(value)
		return x == math.Trunc(x)
	})
	if whole {
		calls = append(calls, aggregation{"COUNT(", nil})
	}
	for _, column := range b.Columns {
		source := column.Source()
		known := source != nil && source.Table.Whole
		if profile.Alike(column.Type(), want.Type) && (!known || source.Holds(want)) {
			calls = append(calls, aggregation{"MAX(", column}, aggregation{"MIN(", column})
		}
		if !column.Type().Numeric() || !want.Type.Numeric() {
			continue
		}
		if whole || column.Type().Kind != types.KindInt {
			calls = append(calls, aggregation{"SUM(", column})
		}
		if want.Type.Kind != types.KindInt && (!known || every(source.Spans)) {
			calls = append(calls, aggregation{"AVG(", column})
		}
	}
	return calls
}
