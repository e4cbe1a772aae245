package assist

// This file plans frames without keeping the user waiting.

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

const (
	// maxPlanning is how many plans may be in progress at once, and planTime how long each may take.
	maxPlanning = 4
	planTime    = 2 * time.Minute
)

var errSlow = errors.New("the schema is still being read; ask again in a moment")

// plan plans a frame by the request's deadline. A plan that is late goes on, since the engine remembers what it learns
// of a file, and so the next request is answered at once.
func (r *request) plan(f *engine.Frame) (plan.Node, error) {
	if f == nil {
		return nil, errors.New("the frame is not known until the cell has run")
	}
	if time.Now().After(r.deadline) {
		return nil, errSlow
	}
	late := time.After(time.Until(r.deadline))
	select {
	case r.planning <- struct{}{}:
	case <-late:
		return nil, errSlow
	}
	var root plan.Node
	done := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(r.background, planTime)
		var err error
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("%v", fault)
			}
			cancel()
			<-r.planning
			done <- err
		}()
		root, err = (*lazy.Frame)(f).PlanAsInput(ctx)
	}()
	select {
	case err := <-done:
		return root, err
	case <-late:
		return nil, errSlow
	}
}

// columns returns the columns of those frames that can be planned in time.
func (r *request) columns(frames ...*engine.Frame) (all []plan.Column) {
	for _, f := range frames {
		if root, err := r.plan(f); err == nil {
			all = append(all, root.Columns()...)
		}
	}
	return all
}
