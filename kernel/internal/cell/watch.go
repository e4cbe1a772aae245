package cell

// This file lets the kernel follow what a running cell does with globals.

import (
	"reflect"
	"sync"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
)

// Watcher is called before a top-level statement of the cell with some count. Done is told whether it ran to its end.
type Watcher func(flow check.Flow, count int) (done func(finished bool))

// Watch sets the watcher, before any cell runs.
func (s *Session) Watch(w Watcher) { s.watcher = w }

// BeforeUse has cells call f each time that they are about to use a global variable of type T, which f may set. It must
// be called before any cell runs.
func BeforeUse[T any](s *Session, f func()) {
	s.program.BeforeUse(s.library.TypeOf(reflect.TypeFor[T]()), f)
}

// steps returns a function for a cell to call as it starts, after each statement, and as it ends. Stop is for when it has failed.
func (s *Session) steps(checked *check.Cell, count int) (step, stop func()) {
	if s.watcher == nil {
		return func() {}, func() {}
	}
	var mu sync.Mutex // a cell that was left behind may yet take a step
	flows, done := checked.Flows(), func(bool) {}
	next := func(finished bool) {
		mu.Lock()
		defer mu.Unlock()
		done(finished)
		if done = func(bool) {}; finished && len(flows) > 0 {
			done, flows = s.watcher(flows[0], count), flows[1:]
		}
	}
	return func() { next(true) }, func() { next(false) }
}
