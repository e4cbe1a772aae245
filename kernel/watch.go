package kernel

// This file decides when a cell shows progress.

import (
	"context"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/kernel/internal/jupyter"
)

const (
	progressDelay = time.Second
	progressTick  = 200 * time.Millisecond
)

// watchProgress returns a context whose work is shown under a cell once it has lasted for progressDelay, until stop.
func watchProgress(ctx context.Context, out *jupyter.Output) (_ context.Context, stop func()) {
	ctx, tracker := progress.Track(ctx)
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(progressTick)
		defer ticker.Stop()
		for idle := time.Now(); ; {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			if state, busy := tracker.Now(); !busy {
				idle = time.Now()
				out.HideNote()
			} else if elapsed := time.Since(idle); elapsed > progressDelay {
				out.ShowNote(renderProgress(state, elapsed))
			}
		}
	}()
	return ctx, func() { close(done) }
}
