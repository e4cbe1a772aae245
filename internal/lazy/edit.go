package lazy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/quote"
	"github.com/wherefore-kernel/wherefore/internal/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Edit changes one call of a query: a span of its text, or its name.
type Edit struct {
	Call *Frame
	Span plan.Span
	Text string
	Name string // if set, the builder to call in place of this one, such as LeftJoin; Span and Text are then unused
	// Other, if set, gives the frame to join in place of the second input.
	Other func(*Frame) *Frame
}

// Edited returns the query with the edits made. Calls that no edit reaches are shared with the original.
func (f *Frame) Edited(edits []Edit) (*Frame, error) {
	done := map[*Frame]*Frame{}
	var visit func(*Frame) (*Frame, error)
	visit = func(f *Frame) (*Frame, error) {
		if edited, ok := done[f]; ok {
			return edited, nil
		}
		call := f.call
		call.Inputs = make([]*Frame, len(f.call.Inputs))
		for i, input := range f.call.Inputs {
			var err error
			if call.Inputs[i], err = visit(input); err != nil {
				return nil, err
			}
		}
		own := slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Call != f })
		if done[f] = f; len(own) > 0 || !slices.Equal(call.Inputs, f.call.Inputs) {
			if err := call.apply(own); err != nil {
				return nil, err
			}
			done[f] = New(f.session, f.mark, call)
		}
		return done[f], nil
	}
	return visit(f)
}

func (c *Call) apply(edits []Edit) error {
	if len(edits) == 0 {
		return nil
	}
	c.Texts = slices.Clone(c.Texts)
	for i, text := range c.Texts {
		var err error
		if c.Texts[i], err = Splice(text, plan.Span{Arg: i, End: len(text)}, edits); err != nil {
			return err
		}
	}
	for _, e := range edits {
		c.Name = cmp.Or(e.Name, c.Name)
		if e.Other != nil {
			c.Inputs[1] = e.Other(c.Inputs[1])
		}
	}
	// An edit may take away the only use of an argument.
	*c = c.Inlined()
	return nil
}

// Splice returns a span of a text with those edits made that lie within it. Edits must not overlap.
func Splice(text string, span plan.Span, edits []Edit) (string, error) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool {
		return e.Name != "" || e.Span.Arg != span.Arg || e.Span.Start < span.Start || e.Span.End > span.End
	})
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End) })
	var b strings.Builder
	at := span.Start
	for _, e := range slices.CompactFunc(edits, func(a, b Edit) bool { return a.Span == b.Span && a.Text == b.Text }) {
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
		if text.Key(i+1) == "." || text.Key(i-1) == "INTERVAL" || text.Key(i-1) == "IN" && c.Args[n-1].Type.Kind == types.KindList {
			value = "(" + value + ")"
		}
		edits = append(edits, Edit{Span: token.Span, Text: value})
	}
	c.Texts, c.Args = slices.Clone(c.Texts), nil
	c.Texts[last], _ = Splice(text.Source, text.Span(0, len(text.Source)), edits) // tokens never overlap
	return c
}

// Code writes the query as a Go expression over the session db.
func (f *Frame) Code() string {
	call := f.call.Inlined()
	inputs := make([]string, len(call.Inputs))
	for i, input := range call.Inputs {
		inputs[i] = input.Code()
	}
	if call.Code != nil {
		return call.Code(call, inputs)
	}
	var args []string
	for _, other := range inputs[1:] {
		args = append(args, Inline(other))
	}
	return Method(inputs[0], call.Name, append(args, GoStrings(call.Texts)...)...)
}

// Method writes a call on a line of its own.
func Method(receiver, name string, args ...string) string {
	return receiver + ".\n\t" + name + "(" + strings.Join(args, ", ") + ")"
}

// Inline indents a chain of calls that stands as an argument.
func Inline(code string) string { return strings.ReplaceAll(code, ").\n\t", ").\n\t\t") }

// GoStrings writes each text as a Go literal.
func GoStrings(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = GoString(text)
	}
	return quoted
}

// WithSources returns the query with a function applied to the plan of each call that has no inputs.
func (f *Frame) WithSources(wrap func(plan.Node) plan.Node) *Frame {
	done := map[*Frame]*Frame{}
	var visit func(*Frame) *Frame
	visit = func(f *Frame) *Frame {
		if done[f] != nil {
			return done[f]
		}
		call := f.call
		call.Inputs = make([]*Frame, len(f.call.Inputs))
		for i, input := range f.call.Inputs {
			call.Inputs[i] = visit(input)
		}
		if len(call.Inputs) == 0 {
			call.Build = func(ctx context.Context, step *Step) (plan.Node, error) {
				node, err := f.call.Build(ctx, step)
				if err != nil {
					return nil, err
				}
				return wrap(node), nil
			}
		}
		done[f] = New(f.session, f.mark, call)
		return done[f]
	}
	return visit(f)
}

// SameCall reports whether two frames are one call that the user made, or copies of it.
func (f *Frame) SameCall(other *Frame) bool { return f.mark == other.mark }
