package machine

// This file keeps the goroutines that a stop has ended apart from the cells that come after it.

import (
	"sync"
	"sync/atomic"
	"time"
)

// epoch is the time between two stops. A stop ends every goroutine of its epoch, whichever cell started it, as it
// would end a process.
type epoch struct {
	once    sync.Once
	done    chan struct{}
	over    atomic.Bool
	cause   *Panic
	stopped time.Time
	busy    atomic.Int64 // its calls in progress, and its goroutines, started or not
}

func newEpoch() *epoch { return &epoch{done: make(chan struct{})} }

// stop ends the epoch, and reports whether this call was the first to do so.
func (e *epoch) stop(cause *Panic) (first bool) {
	e.once.Do(func() {
		e.cause, e.stopped, first = cause, time.Now(), true
		e.over.Store(true)
		close(e.done)
	})
	return first
}

// settle waits for the code of a stopped epoch to end, or to be left behind. A goroutine learns of a stop only at its
// next check. Until then it could change the next cell's variables, or collide with that cell on a map.
func (e *epoch) settle() {
	for e.busy.Load() > 0 && time.Since(e.stopped) < abandonAfter {
		time.Sleep(time.Millisecond)
	}
}

// Go is the go statement. The call is a cell's function, which guards itself. It counts as busy from here on, since one
// that started late would take itself to be of the next epoch.
func (m *Machine) Go(call func()) {
	e := m.epoch.Load()
	e.busy.Add(1)
	go func() {
		defer e.busy.Add(-1)
		call()
	}()
}
