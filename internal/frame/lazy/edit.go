package lazy

// This file makes changed copies of a query.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Edit changes one call of a query: a span of its text, or its name.
type Edit struct {
	Call *Frame
	Span plan.Span
	Text string
	Name string // if set, the builder to call in place of this one, such as LeftJoin; Span and Text are then unused
	Bare bool   // that builder is called without arguments
	// Other, if set, gives the frame to join in place of the second input.
	Other func(*Frame) *Frame
	// Around, if set, is given the call with its other edits made, and returns the frame to use in its place.
	Around func(*Frame) *Frame
	Tables bool // the text then reads other tables
}

// With returns a call that stands at the frame's place in the user's code.
func (f *Frame) With(call Call) *Frame { return New(f.session, f.mark, call) }

// rebuilt offers change a copy of each call, after those of its inputs and once however often it is used. Change returns the
// frame to use in its place, or nil to leave it. Calls that no change reaches are shared with the original.
func (f *Frame) rebuilt(change func(original *Frame, call Call) *Frame) *Frame {
	done := map[*Frame]*Frame{}
	var visit func(*Frame) *Frame
	visit = func(f *Frame) *Frame {
		if done[f] != nil {
			return done[f]
		}
		call := f.call
		call.Inputs = lists.Map(f.call.Inputs, visit)
		if done[f] = change(f, call); done[f] != nil {
			return done[f]
		}
		if done[f] = f; !slices.Equal(call.Inputs, f.call.Inputs) {
			done[f] = f.With(call)
		}
		return done[f]
	}
	return visit(f)
}

// WithSources returns the query with a function applied to the plan of each call that has no inputs, and of each table
// that SQL text reads by itself.
func (f *Frame) WithSources(wrap func(plan.Node) plan.Node) *Frame {
	return f.rebuilt(func(original *Frame, call Call) *Frame {
		if call.Name == "SQL" {
			call.wrap = wrap
			return original.With(call)
		}
		if len(call.Inputs) > 0 {
			return nil
		}
		call.Build = func(ctx context.Context, step *Step) (plan.Node, error) {
			node, err := original.call.Build(ctx, step)
			if err != nil {
				return nil, err
			}
			return wrap(node), nil
		}
		return original.With(call)
	})
}

// Edited returns the query with the edits made. Calls that no edit reaches are shared with the original.
func (f *Frame) Edited(edits []Edit) (*Frame, error) {
	var err error
	edited := f.rebuilt(func(original *Frame, call Call) *Frame {
		own := slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Call != original })
		if len(own) == 0 || err != nil {
			return nil
		}
		err = call.apply(own)
		edited := original.With(call)
		for _, e := range own {
			if e.Around != nil && err == nil {
				edited = e.Around(edited)
			}
		}
		return edited
	})
	if err != nil {
		return nil, err
	}
	return edited, nil
}

func (c *Call) apply(edits []Edit) error {
	c.Texts = slices.Clone(c.Texts)
	for i, text := range c.Texts {
		var err error
		whole := plan.Span{Arg: i, End: len(text)}
		if c.Texts[i], err = Splice(text, whole, edits); err != nil {
			return err
		}
		if c.Model != nil {
			c.Model = c.Model.edited(text, within(whole, edits))
		}
	}
	for _, e := range edits {
		c.Name = cmp.Or(e.Name, c.Name)
		if e.Bare {
			c.Texts = nil
		}
		if e.Other != nil {
			c.Inputs[1] = e.Other(c.Inputs[1])
		}
	}
	// An edit may take away the only use of an argument.
	*c = c.Inlined()
	if c.Reread != nil && slices.ContainsFunc(edits, func(e Edit) bool { return e.Tables }) {
		*c = c.Reread(*c)
	}
	return nil
}

// within lists the edits of a span of text, in order and each once.
func within(span plan.Span, edits []Edit) []Edit {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool {
		return e.Name != "" || e.Around != nil || e.Span.Arg != span.Arg || e.Span.Start < span.Start || e.Span.End > span.End
	})
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End) })
	return slices.CompactFunc(edits, func(a, b Edit) bool { return a.Span == b.Span && a.Text == b.Text })
}

// Splice returns a span of a text with those edits made that lie within it. Edits must not overlap.
func Splice(text string, span plan.Span, edits []Edit) (string, error) {
	var b strings.Builder
	at := span.Start
	for _, e := range within(span, edits) {
		if e.Span.Start < at {
			return "", errors.New("two changes touch the same text")
		}
		b.WriteString(text[at:e.Span.Start] + e.Text)
		at = e.Span.End
	}
	return b.String() + text[at:span.End], nil
}

// Inlined returns the call with its arguments written into its last text, which is the one that takes them.
func (c Call) Inlined() Call {
	if len(c.Args) == 0 {
		return c
	}
	last := len(c.Texts) - 1
	text, err := syntax.Scan(c.Texts[last], last)
	if err != nil {
		return c
	}
	var edits []Edit
	for i, token := range text.Tokens {
		n, _ := strconv.Atoi(text.Of(token.Span)[1:])
		if token.Kind != syntax.Parameter || n < 1 || n > len(c.Args) {
			continue
		}
		value := quote.Value(c.Args[n-1].Value, c.Args[n-1].Type)
		members, isList := c.Args[n-1].Value.([]any)
		bare := isList && text.Key(i-1) == "IN"
		bracketed := isList && text.Key(i-2) == "IN" && text.Key(i-1) == "(" && text.Key(i+1) == ")"
		if (bare || bracketed) && len(members) > 0 && !c.Args[n-1].Type.Elem.Nested() {
			value = value[1 : len(value)-1] // DuckDB would compare with the list as a whole
		}
		if text.Key(i+1) == "." || text.Key(i-1) == "INTERVAL" || bare {
			value = "(" + value + ")"
		}
		edits = append(edits, Edit{Span: token.Span, Text: value})
	}
	c.Texts, c.Args = slices.Clone(c.Texts), nil
	c.Texts[last], _ = Splice(text.Source, text.Span(0, len(text.Source)), edits) // tokens never overlap
	return c
}

// SameCall reports whether two frames are one call that the user made, or copies of it.
func (f *Frame) SameCall(other *Frame) bool { return f.mark == other.mark }
