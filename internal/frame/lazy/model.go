package lazy

// This file deals with calls whose text was compiled from a file of the user's.

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Model is a named query with a file of its own, such as a dbt model. The text of its call is what that file compiles to.
type Model struct {
	Name    string
	File    string // from the project's folder, with slashes
	Folder  string // of the project, or nothing if that is not known
	Project any    // the *dbt.Project
	// Place gives the line and the column in the file for an offset in the compiled text, or zeros where that is not certain.
	Place func(offset int) (line, column int)
	// Patch carries edits of the compiled text over to the file. They are in order, and do not overlap.
	Patch func([]Edit) Patch
	// Notes, if set, lists what the user should know of how the model was read when it was last planned.
	Notes func() []string

	// Once the call has been edited, origins has the offset in the compiled text of each byte of the call's, or -1 for a new byte.
	origins  []int32
	compiled string
}

// Patch is a change to the file of a model.
type Patch struct {
	Position site.Position // of the first edit
	// Before and After are the whole file. If Refusal says why the change cannot be made in that, they are the compiled text.
	Before, After string
	Refusal       error
	Path          string // of the file, as git names it
	Remarks       []string
}

// edited returns the model of a call whose text is given some edits, which are in order.
func (m *Model) edited(text string, edits []Edit) *Model {
	next, origins := *m, m.origins
	if origins == nil {
		next.compiled, origins = text, make([]int32, len(text))
		for at := range origins {
			origins[at] = int32(at)
		}
	}
	next.origins = make([]int32, 0, len(text))
	at := 0
	for _, e := range edits {
		next.origins = append(append(next.origins, origins[at:e.Span.Start]...), slices.Repeat([]int32{-1}, len(e.Text))...)
		at = e.Span.End
	}
	next.origins = append(next.origins, origins[at:]...)
	return &next
}

// edited reports whether the frame is that of a model whose text has been edited.
func (f *Frame) edited() bool {
	return f.call.Model != nil && f.call.Model.origins != nil && f.call.Model.compiled != f.call.Texts[0]
}

// Patches lists the changes that have been made to the models in a query, by file.
func (f *Frame) Patches() (patches []Patch) {
	for _, changed := range f.changedModels() {
		m, text := changed.call.Model, changed.call.Texts[0]
		var edits []Edit
		old, fresh := 0, 0 // the offsets after the last byte that both texts have
		for at, origin := range append(slices.Clip(m.origins), int32(len(m.compiled))) {
			if origin < 0 {
				continue
			}
			if int(origin) > old || at > fresh {
				edits = append(edits, Edit{Span: plan.Span{Start: old, End: int(origin)}, Text: text[fresh:at]})
			}
			old, fresh = int(origin)+1, at+1
		}
		patch := m.Patch(edits)
		if patch.Position = m.position(edits[0].Span.Start); patch.Refusal != nil {
			patch.Before, patch.After = m.compiled, text
		}
		patches = append(patches, patch)
	}
	return patches
}

func (f *Frame) changedModels() []*Frame {
	changed := slices.DeleteFunc(f.Calls(), func(call *Frame) bool { return !call.edited() })
	slices.SortStableFunc(changed, func(a, b *Frame) int { return strings.Compare(a.call.Model.File, b.call.Model.File) })
	return slices.CompactFunc(changed, func(a, b *Frame) bool {
		return a.call.Model.File == b.call.Model.File && a.call.Texts[0] == b.call.Texts[0]
	})
}

// ModelCode writes a model as Go. It spells only the models that have changed, so that its length does not depend on the lineage.
func (f *Frame) ModelCode(project string) string {
	for _, changed := range f.changedModels() {
		project += ".With(" + strconv.Quote(changed.call.Model.Name) + ", " + GoString(changed.call.Texts[0]) + ")"
	}
	return project + ".Model(" + strconv.Quote(f.call.Model.Name) + ")"
}

// ModelOf returns the model that an operator is written in, or nil.
func ModelOf(operator plan.Origin) *Model {
	if f, ok := operator.Call.(*Frame); ok {
		return f.call.Model
	}
	return nil
}

// PositionOf returns the position of a span of the call's text. That is the call's own, unless it is a model or a %%sql command.
// What an edit has added to a model is where the edit starts.
func (f *Frame) PositionOf(span plan.Span) site.Position {
	m := f.call.Model
	switch {
	case m == nil:
		return f.inCell(span)
	case span == plan.Span{}:
		return site.Position{Model: m.Name, File: m.File}
	case m.origins == nil:
		return m.position(span.Start)
	}
	for at := min(span.Start, len(m.origins)-1); at >= 0; at-- {
		if m.origins[at] >= 0 {
			return m.position(int(m.origins[at]) + min(span.Start-at, 1))
		}
	}
	return m.position(0)
}

func (m *Model) position(offset int) site.Position {
	position := site.Position{Model: m.Name, File: m.File}
	if m.Place != nil {
		position.Line, position.Column = m.Place(offset)
	}
	return position
}

// ModelError is a mistake in a model.
type ModelError struct {
	Position site.Position
	Near     string // the compiled text that it is about, if any
	Err      error
}

func (e *ModelError) Error() string {
	if e.Near == "" {
		return fmt.Sprintf("%s: %s", e.Position, e.Err)
	}
	return fmt.Sprintf("%s (%s): %s", e.Position, e.Near, e.Err)
}

func (e *ModelError) Unwrap() error { return e.Err }

// blameModel is blame for the call of a model.
func (f *Frame) blameModel(err error) error {
	if _, below := errors.AsType[*ModelError](err); below {
		return err
	}
	failure := &ModelError{Position: f.PositionOf(plan.Span{}), Err: err}
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		text := f.call.Texts[0]
		near, _, _ := strings.Cut(text[min(placed.Span.Start, len(text)):min(placed.Span.End, len(text))], "\n")
		failure.Position, failure.Near = f.PositionOf(placed.Span), clip(strings.TrimSpace(near))
	}
	return failure
}

// Path returns the path by which to read a file that the call's text names. A model's paths start at its project's folder.
func (s *Step) Path(path string) string {
	if s.Model == nil || filepath.IsAbs(path) || strings.Contains(path, "://") || strings.HasPrefix(path, "~") {
		return path
	}
	return filepath.Join(s.Model.Folder, path)
}

// ModelNotes lists what the user should know of how the models in a plan are read.
func ModelNotes(root plan.Node) (notes []string) {
	seen := map[*Model]bool{nil: true}
	for _, op := range plan.NewGraph(root).Operators() {
		if m := ModelOf(op.Origin); !seen[m] && m.Notes != nil {
			seen[m] = true
			notes = append(notes, slices.DeleteFunc(m.Notes(), func(note string) bool { return slices.Contains(notes, note) })...)
		}
	}
	return notes
}
