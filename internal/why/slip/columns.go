package slip

// This file has the rules for a column or an operator within an expression.

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// swapColumn reads another column of a like type. Other rules do so for a join's keys, a test against text, a sort's keys and
// the columns that the result shows.
func swapColumn(c *Case, b *outline.Block) {
	settled, bounds := map[outline.Expr]bool{}, map[outline.Expr]any{}
	eachTest(func(_ *Case, t test) {
		if _, texts := t.texts(); t.joins() || len(texts) > 0 && t.source() != nil && t.source().Type.Kind == types.KindText {
			for e := range t.All() {
				settled[e] = true
			}
		} else if len(t.others) > 0 {
			bounds[t.subject], _ = t.others[0].Constant()
		}
	})(c, b)
	for _, item := range b.Items {
		settled[item.Expr] = item.Shown >= 0 && (b.Set == nil || b.Set.Right != b || b.Set.Operation != "EXCEPT") // its values are not shown
		if key, ok := item.Key(); ok && item.Shown >= 0 {
			settled[key] = true
		}
	}
	for _, order := range b.Orders {
		settled[order.Expr] = true
	}
	eachExpr(func(c *Case, e outline.Expr) {
		own := e.Column()
		if own == nil || settled[e] || e.Meant() != nil || countedOnly(e) {
			return
		}
		anyType := e.Kind == "Agg" && !own.Type().Numeric() || within(e, func(window outline.Expr) bool { return slices.Contains(window.Partitions, e.Expr) })
		others := slices.DeleteFunc(alternatives(own, b, anyType), func(other *outline.Column) bool {
			_, isNumber := bounds[e].(float64)
			return isNumber && other.Source() != nil && other.Source().Table.Whole && !other.Source().Spans(bounds[e])
		})
		measured := !isID(own) && summed(e)
		for _, other := range others {
			edit := Edit{Cost: swapping(own, other, len(others)), Hope: c.suspect(e), Among: len(others), Patch: e.Becomes(other.Spelt)}
			if measured && isID(other) {
				edit.Cost += 3
			}
			if slices.Contains(b.Keys, e) {
				c.everywhere(e, edit, func(twin outline.Expr) outline.Patch { return twin.Becomes(other.Spelt) })
			} else {
				c.offer(edit)
			}
		}
	})(c, b)
}

// within reports whether some expression of a column's block passes a test.
func within(column outline.Expr, test func(outline.Expr) bool) bool {
	return slices.ContainsFunc(column.Block.Exprs(), func(whole outline.Expr) bool { return whole.Has(test) })
}

// countedOnly reports whether a column is the argument of a plain count, which its values have no bearing on.
func countedOnly(column outline.Expr) bool {
	return !outer(column.Block) && within(column, func(call outline.Expr) bool {
		return call.Called() == "count" && !call.Distinct && slices.Contains(call.Children, column.Expr)
	})
}

// summed reports whether a column is the argument of a sum or an average, which nobody takes of ids.
func summed(column outline.Expr) bool {
	return within(column, func(call outline.Expr) bool {
		return (call.Called() == "sum" || call.Called() == "avg") && slices.Contains(call.Children, column.Expr)
	})
}

func isID(column *outline.Column) bool {
	return slices.ContainsFunc(profile.Words(column.Name()), func(word string) bool { return word == "id" || word == "sk" || strings.HasSuffix(word, "key") })
}

// alternatives lists the other columns of a block that have a like type or, with anyType, any plain one.
func alternatives(own *outline.Column, b *outline.Block, anyType bool) []*outline.Column {
	return slices.DeleteFunc(slices.Clone(b.Columns), func(other *outline.Column) bool {
		return other == own || !profile.Alike(own.Type(), other.Type()) && !own.Type().Equal(other.Type()) && (!anyType || !profile.Plain(other.Type()))
	})
}

// swapping is what it costs to have meant another column, of so many. One with a like name or with the same values is likelier.
func swapping(own, other *outline.Column, among int) float64 {
	cost := 5 + choice(among)
	if profile.Akin(own.Name(), other.Name()) {
		cost--
	}
	if a, b := own.Source(), other.Source(); a != nil && b != nil && a.Type.Kind == types.KindText && 2*a.Shared(b.Values) > len(a.Distinct) {
		cost--
	}
	return cost
}

// recompute tries the opposite operator, and exact division for that of integers.
func recompute(c *Case, e outline.Expr) {
	other := map[string]string{"+": "-", "-": "+", "*": "/", "/": "*", "//": "/"}[e.Function]
	if other == "" || len(e.Children) != 2 {
		return
	}
	at, located := e.Text.Locate(e.Location)
	if !located || e.Text.Key(at) != e.Function[:1] {
		return
	}
	c.offer(Edit{Cost: 6.5 - 3.5*float64(len(e.Function)-1), Hope: c.suspect(e), Patch: e.Edit(e.PutTokens(at, at+len(e.Function)-1, other))})
}

// round gives an item as many decimals as its wanted values have, where more of them then agree. One that is
// rounded already gets other decimals, or all.
func round(c *Case, b *outline.Block) {
	const mostPlaces = 4
	for i, j := range c.Symptom.Pair {
		item, want := c.item(b, j), c.Symptom.Wanted.Values[i]
		if item == nil || !b.Top || c.Symptom.Fit[i] == 1 || !want.Type.Numeric() || !item.Gives[0].Type.Numeric() {
			continue
		}
		got := c.Symptom.Got.Values[j]
		if item.Called() == "round" && len(item.Children) > 0 && item.Children[0].Span.Known() {
			name, _, _ := strings.Cut(item.Written(), "(")
			operand := item.Part(item.Children[0]).Written()
			c.offer(Edit{Cost: 4.2, Patch: item.Becomes(operand)})
			for places := range mostPlaces + 1 {
				c.offer(Edit{Cost: 4, Among: mostPlaces, Patch: item.Becomes(fmt.Sprintf("%s(%s, %d)", name, operand, places))})
			}
			continue
		}
		for places := range mostPlaces + 1 {
			rounded := lists.Map(got.Distinct, func(value any) any {
				x, _ := profile.Number(value)
				return math.Round(x*math.Pow10(places)) / math.Pow10(places)
			})
			if shared := profile.ValuesOf(rounded, types.Float).Shared(want); shared > got.Shared(want) && 2*shared > len(want.Distinct) {
				text := fmt.Sprintf("%s(%s, %d)", b.Word("ROUND"), item.Written(), places)
				c.offer(Edit{Cost: 4 - 0.1*float64(places), Hope: 4, Patch: append(item.Becomes(text), c.keptPath(item)...)})
			}
		}
	}
}
