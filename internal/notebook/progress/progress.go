// Package progress carries, in a context, what a long piece of work is doing. Analyses name their steps, backends say
// how far a query is, and whoever shows progress asks a Tracker when it likes. Without a Tracker the calls do nothing.
package progress

import (
	"context"
	"slices"
	"sync"
)

// Unknown is the fraction of a query whose engine cannot say how far it is.
const Unknown = -1.0

// State is the work in hand.
type State struct {
	Step     string  // the latest step that has not ended; empty for a plain query
	Fraction float64 // of the outermost loop or else the latest query that has not ended, from 0 to 1, or Unknown
}

// Tracker follows the work done under one context. It is safe for concurrent use.
type Tracker struct {
	mu   sync.Mutex
	open []*work
}

// work is a step, which has a name, or a query, which has a fraction.
type work struct {
	step     string
	fraction func() float64
	loop     bool
}

type key struct{}

// Track returns a context whose work the Tracker follows.
func Track(ctx context.Context) (context.Context, *Tracker) {
	t := &Tracker{}
	return context.WithValue(ctx, key{}, t), t
}

// Step says that a step, named for users, runs until end is called.
func Step(ctx context.Context, name string) (end func()) { return begin(ctx, &work{step: name}) }

// Query says that a query runs until end is called. Its fraction must be quick, and is not called once end has returned.
func Query(ctx context.Context, fraction func() float64) (end func()) {
	return begin(ctx, &work{fraction: fraction})
}

// Loop is Query for work that is made of many small pieces. Its fraction stands for those of the queries within it.
func Loop(ctx context.Context, fraction func() float64) (end func()) {
	return begin(ctx, &work{fraction: fraction, loop: true})
}

func begin(ctx context.Context, w *work) (end func()) {
	t, ok := ctx.Value(key{}).(*Tracker)
	if !ok {
		return func() {}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open = append(t.open, w)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.open = slices.DeleteFunc(t.open, func(other *work) bool { return other == w })
	}
}

// Now returns the work in hand, and whether there is any.
func (t *Tracker) Now() (state State, busy bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	state.Fraction = Unknown
	looping := false
	for _, w := range t.open {
		if w.fraction == nil {
			state.Step = w.step
		} else if !looping {
			state.Fraction, looping = w.fraction(), w.loop
		}
	}
	return state, len(t.open) > 0
}
