package slip

// This file has the rules for the operands of a calculation.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// binding says how tightly each operator of arithmetic binds.
var binding = map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}

// operands returns the token of an operator, the first of its left operand and the last of its right one. The spans of those may be wider.
func operands(e outline.Expr) (first, at, last int, ok bool) {
	at, ok = e.Text.Locate(e.Location)
	own, tokens := binding[e.Function], e.Text.Tokens
	if !ok || own == 0 || len(e.Children) != 2 || e.Text.Key(at) != e.Function {
		return 0, 0, 0, false
	}
	from, to := e.Tokens()
	for first = at; first > from && cmp.Or(binding[e.Text.Key(first-1)], own) >= own; {
		first = min(first-1, tokens[first-1].Pair)
	}
	for last = at; last < to && (last == at || cmp.Or(binding[e.Text.Key(last+1)], own+1) > own); {
		last = max(last+1, tokens[last+1].Pair)
	}
	return first, at, last, first < at && at < last
}

// reorderOperands exchanges the last two operands where their order matters.
func reorderOperands(c *Case, e outline.Expr) {
	var a, b plan.Span
	n := len(e.Children)
	if first, at, last, ok := operands(e); ok && (e.Function == "-" || e.Function == "/") {
		a, b = e.Text.Between(first, at-1), e.Text.Between(at+1, last)
	} else if n > 1 && (e.Type == "OPERATOR_COALESCE" || slices.Contains([]string{"date_diff", "datediff", "date_sub", "age", "arg_max", "arg_min", "max_by", "min_by"}, e.Called())) {
		a, b = e.Children[n-2].Span, e.Children[n-1].Span
	}
	if a.Known() && b.Known() && a.End < b.Start && e.Children[n-1].Class != "CONSTANT" {
		c.offer(Edit{Cost: 4.5, Hope: c.suspect(e), Patch: e.Edit(lazy.Edit{Span: a, Text: e.Text.Of(b)}, lazy.Edit{Span: b, Text: e.Text.Of(a)})})
	}
}

// bracketSum makes a sum or a difference bind before the product or the quotient beside it.
func bracketSum(c *Case, e outline.Expr) {
	first, at, last, ok := operands(e)
	if !ok || binding[e.Function] != 1 {
		return
	}
	for _, child := range e.Children {
		_, inner, _, ok := operands(e.Part(child))
		if !ok || binding[child.Function] != 2 || e.Text.Tokens[inner].Inside != e.Text.Tokens[at].Inside {
			continue
		}
		from, to := first, inner-1
		if inner < at {
			from, to = inner+1, last
		}
		c.offer(Edit{Cost: 4, Hope: c.suspect(e), Patch: e.Edit(e.Before(from, "("), e.After(to, ")"))})
	}
}

// weigh multiplies a summed column by a quantity, where the total is too small.
func weigh(c *Case, e outline.Expr) {
	if e.Called() != "sum" || len(e.Children) != 1 || c.lean == narrows {
		return
	}
	summed := e.Part(e.Children[0])
	if summed.Column() == nil {
		return
	}
	quantities := slices.DeleteFunc(alternatives(summed.Column(), e.Block, false), func(column *outline.Column) bool {
		return !isQuantity(column) && (!isQuantity(summed.Column()) || !slices.Contains(profile.Words(column.Name()), "price"))
	})
	for _, column := range quantities {
		c.everywhere(e, Edit{Cost: 4.5 + choice(len(quantities)), Hope: c.suspect(e), Among: len(quantities)}, func(call outline.Expr) outline.Patch {
			operand := call.Part(call.Children[0])
			return call.Edit(operand.Put(operand.Written() + " * " + column.Spelt))
		})
	}
}

func isQuantity(column *outline.Column) bool {
	return slices.ContainsFunc([]string{"quantity", "qty", "units"}, func(word string) bool { return strings.Contains(strings.ToLower(column.Name()), word) })
}

// concatenate joins texts with the function that skips a NULL, where || gives NULL.
func concatenate(c *Case, b *outline.Block) {
	for _, item := range b.Items {
		if item.Function != "||" {
			continue
		}
		first, last := item.Tokens()
		edits := []lazy.Edit{item.Before(first, b.Word("CONCAT(")), item.After(last, ")")}
		for i := first; i < last; i = max(i, item.Text.Tokens[i].Pair) + 1 {
			if at := item.Text.Tokens[i].Span.Start; i > first && strings.HasPrefix(item.Text.Source[at:], "||") {
				edits = append(edits, lazy.Edit{Span: item.Text.Span(item.Text.Tokens[i-1].Span.End, at+len("||")), Text: ","})
			}
		}
		c.offer(Edit{Cost: 4, Hope: c.suspect(item.Expr), Patch: item.Edit(edits...)})
	}
}
