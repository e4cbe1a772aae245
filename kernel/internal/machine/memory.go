package machine

// This file stops a cell before it uses up the machine's memory, which would end the process. The limit is the runtime's
// own soft one, which GOMEMLIMIT sets.

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	memoryTick = 20 * time.Millisecond
	idleTick   = 200 * time.Millisecond // while no code of a cell is seen to run
	// memorySlack is how much a cell may add when earlier ones hold more than the limit, so that it can still free them.
	memorySlack = 32 << 20
)

func memoryLimit() uint64 { return uint64(debug.SetMemoryLimit(-1)) }

// liveHeap returns the bytes that the last collection found in use. Collections come ever sooner near the limit.
func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func outOfMemory() *Panic {
	return &Panic{Kind: Exited, Value: fmt.Sprintf("out of memory: cells may hold %d MiB, which GOMEMLIMIT changes", memoryLimit()>>20)}
}

// watchMemory stops an epoch whose heap grows past the limit. It watches until the next cell starts, since a timer or
// a server can call a cell's function at any time.
func (m *Machine) watchMemory(e *epoch, superseded <-chan struct{}) {
	ticker, least := time.NewTicker(memoryTick), liveHeap()
	defer ticker.Stop()
	for {
		select {
		case <-superseded:
			return
		case <-e.done:
			return
		case <-ticker.C:
			if ticker.Reset(memoryTick); !m.running.Load() && m.Idle() {
				ticker.Reset(idleTick)
			}
			live := liveHeap()
			if least = min(least, live); live > max(memoryLimit(), least+memorySlack) {
				m.stop(e, outOfMemory())
			}
		}
	}
}

// Reserve ends the cell if count values of some size could never fit. A count that is negative, or beyond any address,
// is left to cause Go's own panic.
func Reserve(count int, size uintptr) {
	const addressable = 1 << 48
	if bytes := float64(count) * float64(size); bytes > float64(memoryLimit()) && bytes <= addressable {
		panic(outOfMemory())
	}
}

// reserveRepeat checks the result of strings.Repeat or bytes.Repeat.
func reserveRepeat(repeat reflect.Value) reflect.Value {
	return reflect.MakeFunc(repeat.Type(), func(args []reflect.Value) []reflect.Value {
		Reserve(int(args[1].Int()), uintptr(args[0].Len()))
		return repeat.Call(args)
	})
}
