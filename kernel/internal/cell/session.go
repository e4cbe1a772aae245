// Package cell evaluates the Go cells of one notebook. Each goes through four stages:
//
//   - split and check (package check), against the types of package library;
//   - rewrite (package rewrite), into a small subset of Go;
//   - compile, by the yaegi interpreter;
//   - run, with the support of package machine.
//
// It knows nothing of Jupyter. Read session.go first.
package cell

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"sync"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
	"github.com/wherefore-kernel/wherefore/kernel/internal/rewrite"
)

// Session holds what a notebook's cells have declared. It runs one cell at a time.
type Session struct {
	library *library.Library
	scope   *check.Scope
	machine *machine.Machine
	program *rewrite.Program
	sources sync.Map // the latest *check.Source of each execution count
}

// NewSession returns a session in which no cell has run. Cells print to os.Stdout, and warnings go to os.Stderr.
func NewSession() (*Session, error) {
	fset := token.NewFileSet()
	s := &Session{library: library.New(fset)}
	var err error
	if s.scope, err = check.NewScope(fset, s.library); err != nil {
		return nil, err
	}
	s.machine = machine.New(s.library, s.scope.Package(), func(p *machine.Panic) {
		fmt.Fprintln(os.Stderr, s.runError(p).Report())
	})
	s.program = rewrite.NewProgram(s.scope, s.library, s.machine)
	return s, nil
}

// Declare gives cells a variable of type T. It returns a function that sets the variable, and takes its name back
// from any cell that has used it for something else.
func Declare[T any](s *Session, name string) (set func(T)) {
	v := types.NewVar(token.NoPos, s.scope.Package(), name, s.library.TypeOf(reflect.TypeFor[T]()))
	storage := s.program.Global(v).Interface().(*T)
	return func(value T) {
		*storage = value
		s.scope.Bind(v)
	}
}

// Cell is code to run.
type Cell struct {
	Code  string
	Count int // the number that errors call it by
	// Show displays the values of a trailing expression. Its error fails the cell.
	Show func(values []any) error
	// Cancel ends the context that the cell's queries use. It is called once the cell has been stopped.
	Cancel func()
}

// Run runs a cell until it ends or ctx does. A cell that fails keeps its declarations and the variables that it had
// set. One that does not compile changes nothing.
func (s *Session) Run(ctx context.Context, c Cell) *Error {
	source := &check.Source{Count: c.Count, Text: c.Code}
	s.sources.Store(c.Count, source)
	checked, err := s.scope.Check(source)
	if err != nil {
		return compileError(err)
	}
	code, err := s.program.Rewrite(checked, func(values ...any) { machine.Fail(c.Show(values)) })
	if err == nil {
		err = s.compile(code)
	}
	if err != nil {
		checked.Discard()
		return compileError(err)
	}

	ended := s.machine.Run(ctx, c.Cancel, code.Run)
	for _, warning := range checked.Commit(code.Finished()) {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	if ended != nil {
		return s.runError(ended)
	}
	return nil
}

// Call runs compiled code as a cell is run: until it ends or ctx does, and with a panic as its error. Once the code has
// been stopped, Call calls cancel.
func (s *Session) Call(ctx context.Context, cancel func(), code func() error) *Error {
	if ended := s.machine.Run(ctx, cancel, func() { machine.Fail(code()) }); ended != nil {
		return s.runError(ended)
	}
	return nil
}

// Fail fails the running cell with err, from compiled code that the cell has called. It does not return.
func Fail(err error) { machine.Fail(err) }
