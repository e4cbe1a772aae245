package lazy

// This file says which call, and which place in its text, an error comes from.

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// shown is the most characters of an argument that a message repeats.
const shown = 72

// Wrap puts the frame's position before an error of the query as a whole.
func (f *Frame) Wrap(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if f.call.Model != nil && len(f.call.Inputs) > 0 { // an engine does not say which model failed
		err = fmt.Errorf("in it or upstream: %w", err)
	}
	return &site.Error{Position: f.PositionOf(plan.Span{}), Err: err}
}

// blame names the call, and the place in its text, that an error comes from.
func (f *Frame) blame(err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if f.call.Model != nil {
		return f.blameModel(err)
	}
	texts, own := f.call.Texts, &site.Error{Position: f.PositionOf(plan.Span{}), Own: true}
	saying := func(format string, args ...any) error {
		own.Err = fmt.Errorf(format, args...)
		return own
	}
	if placed, ok := errors.AsType[*syntax.Error](err); ok && placed.Span.Arg < len(texts) {
		text := texts[placed.Span.Arg]
		own.Text, own.Offset = text, min(placed.Span.Start, len(text))
		if f.call.Name == "SQL" || len(text) > shown || strings.Contains(text, "\n") {
			start := min(placed.Span.Start, len(text))
			line, column := f.Place(placed.Span)
			near, _, _ := strings.Cut(text[start:min(placed.Span.End, len(text))], "\n")
			return saying("%s, at %d:%d of its text (%s): %w", f.call.Name, line, column, clip(near), err)
		}
		texts = []string{text}
	}
	quoted := lists.Map(texts, func(text string) string { return GoString(clip(disk.Redacted(text))) })
	if f.call.Name == "Limit" {
		quoted = texts
	}
	if len(quoted) == 0 {
		return saying("%s: %w", f.call.Name, err)
	}
	if len(quoted) > 4 {
		quoted = append(quoted[:3], "…")
	}
	return saying("%s(%s): %w", f.call.Name, strings.Join(quoted, ", "), err)
}

// Place returns the line and the column, from 1, at which a span starts within its text. An operator's Position is that
// of its call, since the text may have been written anywhere.
func (f *Frame) Place(span plan.Span) (line, column int) {
	text := f.call.Texts[span.Arg]
	before := text[:min(span.Start, len(text))]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]) + 1
}

// PlaceInSQL returns the line and the column of an operator within its SQL text, or zeros for a builder's. It gives zeros
// for a model's too, whose Position says it all.
func PlaceInSQL(operator plan.Origin) (line, column int) {
	if f, ok := operator.Call.(*Frame); ok && f.call.Name == "SQL" && f.call.Model == nil && operator.Span.Known() {
		return f.Place(operator.Span)
	}
	return 0, 0
}

func clip(text string) string {
	if utf8.RuneCountInString(text) <= shown {
		return text
	}
	return fmt.Sprintf("%.*s…", shown, text)
}
