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
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"sync"
	"sync/atomic"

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
	watcher Watcher
	sources sync.Map                              // the latest *check.Source of each execution count
	visible atomic.Pointer[map[string]func() any] // see Globals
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
	return func(value T) {
		*s.program.Global(v).Interface().(*T) = value
		s.scope.Bind(v)
	}
}

// Cell is code to run.
type Cell struct {
	Code  string
	Count int // the number that errors call it by
	// Written is the cell as errors quote it, if Code has parts of it blanked out.
	Written string
	// Show displays the values of a trailing expression. Its error fails the cell.
	Show func(values []any) error
	// Cancel ends the context that the cell's queries use. It is called once the cell has been stopped.
	Cancel func()
}

// Run runs a cell until it ends or ctx does. A cell that fails keeps its declarations and the variables that it had
// set. One that does not compile changes nothing.
func (s *Session) Run(ctx context.Context, c Cell) *Error {
	defer s.program.Sweep()
	checked, err := s.scope.Check(s.remember(c))
	if err != nil {
		return compileError(err)
	}
	step, stop := s.steps(checked, c.Count)
	code, err := s.program.Rewrite(checked, step, func(values ...any) {
		for i, value := range values {
			values[i] = s.machine.Snapshot(value)
			s.machine.RequirePrintable(values[i])
		}
		if err := c.Show(values); err != nil {
			machine.Fail(unshown{err})
		}
	})
	if err == nil {
		err = s.compile(code)
	}
	if err != nil {
		checked.Discard()
		return compileError(err)
	}

	s.expose(checked)
	ended := s.machine.Run(ctx, c.Cancel, code.Run)
	warn(checked.Commit(code.Finished()))
	if ended != nil {
		stop()
		return s.runError(ended)
	}
	return nil
}

func (s *Session) remember(c Cell) *check.Source {
	source := &check.Source{Count: c.Count, Text: c.Code, Written: cmp.Or(c.Written, c.Code)}
	if source.Written != "" {
		s.sources.Store(c.Count, source)
	}
	return source
}

func warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
}

// Call runs compiled code in place of a cell's own: until it ends or ctx does, and with a panic as its error.
func (s *Session) Call(ctx context.Context, c Cell, code func() error) *Error {
	s.remember(c)
	s.expose(&check.Cell{})
	if ended := s.machine.Run(ctx, c.Cancel, func() { machine.Fail(code()) }); ended != nil {
		return s.runError(ended)
	}
	return nil
}

// SetInput makes ask the source of what cells read from os.Stdin. It returns a line, or io.EOF at the end of the input.
// Any other error fails the running cell. It is never called twice at once.
func (s *Session) SetInput(ask func() (string, error)) { s.machine.SetInput(ask) }

// Close ends the goroutines that cells have left running.
func (s *Session) Close() { s.machine.Stop() }

// Fail fails the running cell with err, from compiled code that the cell has called. It does not return.
func Fail(err error) { machine.Fail(err) }
