// Package machine is the compiled run-time support of rewritten cells.
//
// The interpreter is trusted with arithmetic, indexing and jumps. The rest of Go is here: calls, defer and panic,
// interfaces, channels, and the types that cells declare. Those types are erased to unnamed reflect types, and a value
// of one is put in a Box, which remembers its type, whenever it is stored in an interface.
//
// Read machine.go first, then call.go, erase.go and box.go.
package machine

import (
	"context"
	"go/types"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

// abandonAfter is how long a stopped cell may stay inside compiled code before it is left behind. When that code
// returns, the cell ends at its next check.
const abandonAfter = 400 * time.Millisecond

// deepStalls is how many times abandonAfter a stack that has overflowed may stand still. On a busy machine, the garbage
// collector can hold so deep a stack for longer than one.
const deepStalls = 12

// panicGrace is how long a cell that has ended waits to learn whether a panic was recovered.
const panicGrace = 50 * time.Millisecond

// Machine runs the cells of one session.
type Machine struct {
	library *library.Library
	pkg     *types.Package
	stdin   *stdin
	report  func(*Panic)

	epoch   atomic.Pointer[epoch]
	running atomic.Bool
	unwound atomic.Bool  // a panic has run deferred calls during this cell
	calls   atomic.Int64 // in progress, in all goroutines
	maps    accesses
	handed  handed
	strays  strays

	superseded chan struct{} // closed when the next cell starts

	mu              sync.Mutex // guards the types and their slots
	types           table
	working, public eraser
	answers         sync.Map // to questions about methods, which any cell can change
}

// New returns a machine for the cells of pkg. It calls report for a goroutine that fails while no cell is running.
func New(lib *library.Library, pkg *types.Package, report func(*Panic)) *Machine {
	m := &Machine{library: lib, pkg: pkg, report: report}
	m.types = table{byHash: map[uint32][]weak.Pointer[Type]{}, held: map[*Type]bool{}}
	m.stdin = &stdin{machine: m}
	m.working.library, m.public.library, m.public.faithful = lib, lib, true
	m.epoch.Store(newEpoch())
	return m
}

// Run runs a cell, and returns nil or why it did not finish. Ending ctx interrupts the cell. Whatever stops the cell
// from outside, Run calls cancel, which should end the context that the cell's queries use.
func (m *Machine) Run(ctx context.Context, cancel func(), cell func()) *Panic {
	e := m.epoch.Load()
	if e.over.Load() {
		e.settle()
		e = newEpoch()
		m.epoch.Store(e)
	}
	m.answers.Clear()
	defer m.stdin.pending.Store(nil)
	m.unwound.Store(false)
	m.running.Store(true)
	defer m.running.Store(false)

	if m.superseded != nil {
		close(m.superseded)
	}
	m.superseded = make(chan struct{})
	go m.watchMemory(e, m.superseded)
	ended := make(chan *Panic, 1)
	go func() { ended <- try(cell) }()
	var p *Panic
	select {
	case p = <-ended:
		ended <- p
		if p == nil && m.unwound.Load() {
			// A goroutine's `defer wg.Done()` can release the cell before its panic has reached the bottom.
			select {
			case <-e.done:
			case <-time.After(panicGrace):
			}
		}
	case <-ctx.Done():
	case <-e.done:
	}
	if ctx.Err() != nil {
		e.stop(&Panic{Kind: Interrupted})
	}
	if !e.over.Load() {
		return p
	}
	cancel()
	p = m.await(ended, e.cause.Kind)
	cause := *e.cause
	if cause.Trace == nil && p != nil {
		cause.Trace = p.Trace
	}
	return &cause
}

// Idle reports whether no function of a cell is in progress, in any goroutine.
func (m *Machine) Idle() bool { return m.calls.Load() == 0 }

// Stop ends the goroutines of all cells.
func (m *Machine) Stop() { m.epoch.Load().stop(&Panic{Kind: Interrupted}) }

// await waits for a stopped cell to end, for as long as it is seen to unwind.
func (m *Machine) await(ended <-chan *Panic, why Kind) *Panic {
	for stalls := 0; ; {
		before := m.calls.Load()
		select {
		case p := <-ended:
			return p
		case <-time.After(abandonAfter):
		}
		if calls := m.calls.Load(); calls >= before {
			if stalls++; why != Overflowed || calls <= crowd || stalls == deepStalls {
				return nil
			}
		}
	}
}

// stop stops all cell code. The cause is the running cell's error, or is reported if there is none.
func (m *Machine) stop(e *epoch, cause *Panic) {
	if cause.BetweenCells = !m.running.Load(); e.stop(cause) && cause.BetweenCells {
		m.report(cause)
	}
}

// halt stops all cell code, the caller first.
func (m *Machine) halt(kind Kind, value any) {
	m.stop(m.epoch.Load(), &Panic{Kind: kind, Value: value})
	panic(&Panic{Kind: stopped})
}

// goroutineFailed takes a panic that has reached the bottom of its goroutine.
func (m *Machine) goroutineFailed(e *epoch, p *Panic) {
	p.InGoroutine = true
	switch {
	case p.Kind == stopped:
	case m.running.Load() || p.Kind == Exited:
		m.stop(e, p)
	default:
		m.report(p)
	}
}
