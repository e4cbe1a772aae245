package lazy

// This file deals with calls whose text was compiled from a file of the user's.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// Model is a named query with a file of its own, such as a dbt model. The text of its call is what that file compiles to.
type Model struct {
	Name string
	File string // from the project's folder, with slashes
	// Place gives the line and the column in the file for an offset in the compiled text, or zeros where that is not certain.
	Place func(offset int) (line, column int)
}

// ModelOf returns the model that an operator is written in, or nil.
func ModelOf(operator plan.Origin) *Model {
	if f, ok := operator.Call.(*Frame); ok {
		return f.call.Model
	}
	return nil
}

// PositionOf returns the position of a span of the call's text. That is the call's own, unless it is a model's.
func (f *Frame) PositionOf(span plan.Span) site.Position {
	m := f.call.Model
	if m == nil {
		return site.Of(f)
	}
	position := site.Position{Model: m.Name, File: m.File}
	if span.Known() && m.Place != nil {
		position.Line, position.Column = m.Place(span.Start)
	}
	return position
}
