package backend

// This file marks how long an engine may hold a database.

import (
	"context"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Action is one thing that a user asks for, such as the rows of a frame or a whole analysis. It sees one state of each database, and
// holds none once it has ended.
type Action struct {
	mu      sync.Mutex
	users   int // the calls of Begin that have not ended
	held    map[any]any
	release []func()
	queries []plan.Node
}

type actionKey struct{}

// Begin starts an action, or joins that of the context if it has not ended. The action ends with the last call of end.
func Begin(ctx context.Context) (_ context.Context, _ *Action, end func()) {
	a, _ := ctx.Value(actionKey{}).(*Action)
	if a == nil || !a.join() {
		a = &Action{users: 1}
		ctx = context.WithValue(ctx, actionKey{}, a)
	}
	return ctx, a, sync.OnceFunc(a.leave)
}

func (a *Action) join() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.users > 0 {
		a.users++
	}
	return a.users > 0
}

func (a *Action) leave() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.users--; a.users > 0 {
		return
	}
	for _, release := range slices.Backward(a.release) {
		release()
	}
	a.held, a.release, a.queries = nil, nil, nil
}

// Held returns what an action holds under a key, which is a zero T at first. It is released when the action ends.
func Held[T any](a *Action, key any, release func(*T)) *T {
	a.mu.Lock()
	defer a.mu.Unlock()
	if value, ok := a.held[key]; ok {
		return value.(*T)
	}
	if a.held == nil {
		a.held = map[any]any{}
	}
	value := new(T)
	a.held[key], a.release = value, append(a.release, func() { release(value) })
	return value
}

// mostQueries is enough for the two sides of a comparison and the views of a provenance, and leaves out a search's attempts.
const mostQueries = 8

// Expect notes the plan of a query that the action is about.
func (a *Action) Expect(root plan.Node) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.queries) < mostQueries {
		a.queries = append(a.queries, root)
	}
}

// Queries returns the plans given to Expect, so that an engine can fetch at once all the columns that they read.
func (a *Action) Queries() []plan.Node {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.queries)
}
