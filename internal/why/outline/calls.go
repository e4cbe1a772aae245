package outline

// This file reads the call of a builder, and adds calls and takes them out.

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/builders"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Name returns that of a builder, or SQL.
func (b *Block) Name() string { return b.Call.Call().Name }

// readCall reports false for a call that has nothing to edit, and that no edit is made after.
func (b *Block) readCall(part lazy.Part) bool {
	call, gives := b.Call.Call(), plan.Visible(part.Gives[0])
	b.offer(part.Columns, false)
	switch name := call.Name; {
	case name == "Where":
		b.Clauses = b.readCondition("Where", "WHERE")
	case strings.HasSuffix(name, "Join"):
		b.readJoinCall(part)
	case name == "With":
		b.readArguments("With", 1, slices.DeleteFunc(gives, func(c plan.Column) bool { return !strings.EqualFold(c.Name, call.Texts[0]) }))
	case name == "Select":
		b.readArguments("Select", 0, gives)
	case name == "Agg":
		b.readArguments("Agg", 0, gives)
		b.Groups = true
		for _, item := range b.Items {
			if item.Span.Arg < b.keyTexts() {
				b.Keys = append(b.Keys, item.Expr)
			}
		}
	case name == "OrderBy":
		b.readOrders()
	case name == "Limit":
		text, _ := syntax.Scan(call.Texts[0], 0) // a number
		count, _ := text.Expression()
		b.Limit = Expr{count, b, text, "Limit"}
	case name == "Distinct":
		b.Distinct = true
	case name == "SQL" || name == "GroupBy":
		return false
	case len(call.Inputs) == 0:
		return b.Call == b.Query.Frame
	}
	return true
}

// keyTexts counts the texts of an Agg that are its keys.
func (b *Block) keyTexts() int {
	if input := b.Call.Call().Inputs[0].Call(); input.Name == "GroupBy" {
		return len(input.Texts)
	}
	return 0
}

// argument scans a text. It gives nil for one that is a column's name as it stands, and would need quotes in an expression.
func (b *Block) argument(i int) *syntax.Text {
	source := b.Call.Call().Texts[i]
	text, err := syntax.Scan(source, i)
	if err != nil || len(text.Tokens) != 1 && slices.ContainsFunc(b.Columns, func(c *Column) bool { return strings.EqualFold(c.Name(), source) }) {
		return nil
	}
	return text
}

func (b *Block) readCondition(kind, keyword string) []*Clause {
	if text := b.argument(0); text != nil {
		if e, err := text.Expression(); err == nil && e.Span.Known() {
			return []*Clause{{Expr: Expr{e, b, text, kind}, Keyword: keyword}}
		}
	}
	return nil
}

// readArguments reads the texts from the first on as a select list, which gives some columns.
func (b *Block) readArguments(kind string, first int, gives []plan.Column) {
	whole := true
	for i := first; i < len(b.Call.Call().Texts); i++ {
		var items []*syntax.Expr
		text := b.argument(i)
		if text != nil {
			items, _ = text.Items()
		}
		if whole = whole && len(items) > 0; len(items) > 0 {
			b.readItems(Expr{nil, b, text, kind}, items, text.Between(0, len(text.Tokens)-1), nil)
		}
	}
	for i := 0; whole && len(gives) == len(b.Items) && i < len(gives); i++ {
		b.Items[i].Gives = gives[i : i+1]
	}
}

func (b *Block) readOrders() {
	for i := range b.Call.Call().Texts {
		if text := b.argument(i); text != nil {
			orders, _ := text.Orders() // it has been planned
			b.Orders = append(b.Orders, Expr{nil, b, text, "OrderBy"}.OrdersOf(orders)...)
		}
	}
}

type build = func(context.Context, *lazy.Step) (plan.Node, error)

func spell(name string, texts ...string) string {
	return name + "(" + strings.Join(lazy.GoStrings(texts), ", ") + ")"
}

// addCall puts a call after the block's own.
func (b *Block) addCall(name string, plans build, texts ...string) Patch {
	return b.patch("", plan.Span{}, "", spell(name, texts...), lazy.Edit{Around: func(f *lazy.Frame) *lazy.Frame {
		return f.With(lazy.Call{Name: name, Inputs: []*lazy.Frame{f}, Texts: texts, Build: plans})
	}})
}

// addCallBefore puts a call between the block's own and its input.
func (b *Block) addCallBefore(name string, plans build, texts ...string) Patch {
	var insert func(f *lazy.Frame) *lazy.Frame
	insert = func(f *lazy.Frame) *lazy.Frame {
		call := f.Call()
		call.Inputs = slices.Clone(call.Inputs)
		if input := call.Inputs[0]; input.Call().Name == "GroupBy" {
			call.Inputs[0] = insert(input)
		} else {
			call.Inputs[0] = b.Call.With(lazy.Call{Name: name, Inputs: []*lazy.Frame{input}, Texts: texts, Build: plans})
		}
		return f.With(call)
	}
	return b.patch("", plan.Span{}, "", spell(name, texts...), lazy.Edit{Around: insert})
}

// dropCall leaves the block's first input in its place.
func (b *Block) dropCall(kind string) Patch {
	before := spell(b.Name(), b.Call.Call().Texts...)
	if _, err := strconv.Atoi(strings.Join(b.Call.Call().Texts, "")); err == nil && b.Name() == "Limit" {
		before = strings.ReplaceAll(before, `"`, "")
	}
	return b.patch(kind, plan.Span{}, before, "", lazy.Edit{Around: func(f *lazy.Frame) *lazy.Frame { return f.Call().Inputs[0] }})
}

// Rename calls another builder with the same arguments.
func (b *Block) Rename(name string) Patch {
	return b.patch("", plan.Span{}, b.Name(), name, lazy.Edit{Name: name})
}

func (b *Block) setDistinctCall(on bool) Patch {
	switch {
	case on == b.Distinct:
		return nil
	case on:
		return b.addCall("Distinct", builders.Distinct)
	default:
		return b.dropCall("Distinct")
	}
}

// retold is the edit that gives a Select or an Agg other arguments. Change gets its keys and its other texts.
func retold(change func(keys, others []string) (_, _ []string)) lazy.Edit {
	return lazy.Edit{Around: func(f *lazy.Frame) *lazy.Frame {
		call := f.Call()
		input, count := call.Inputs[0], 0
		grouping := f
		if input.Call().Name == "GroupBy" {
			grouping, input, count = input, input.Call().Inputs[0], len(input.Call().Texts)
		}
		keys, others := change(slices.Clone(call.Texts[:count]), slices.Clone(call.Texts[count:]))
		blank := func(text string) bool { return strings.TrimSpace(text) == "" }
		if keys, others = slices.DeleteFunc(keys, blank), slices.DeleteFunc(others, blank); len(keys) > 0 {
			return f.With(builders.GroupedAgg(grouping.With(builders.GroupBy(input, keys)), others))
		}
		if call.Inputs, call.Texts = []*lazy.Frame{input}, others; call.Name == "Agg" {
			call.Build, call.Code = builders.Agg(0), nil
		}
		return f.With(call)
	}}
}

// DropColumns puts a Drop after the block's call.
func (b *Block) DropColumns(names []string) Patch { return b.addCall("Drop", builders.Drop, names...) }
