package machine

// This file calls the functions of cells.

import (
	"go/token"
	"math/rand/v2"
	"reflect"
	"runtime"
)

const (
	// MaxDepth is about how deep calls may nest. Go's own limit cannot be recovered from.
	MaxDepth = 10_000
	// framesPerCall is fewer than the Go frames that one call of a cell's function takes.
	framesPerCall = 6
	// With more than crowd calls in progress, about one check in yieldEvery gives way to other goroutines.
	crowd, yieldEvery = 16, 128
)

// Function is the code of a function. Its body is an interpreted function with no results, whose parameters are a
// *Frame, pointers to the variables that it captures, its arguments, and pointers to its results.
type Function struct {
	Machine *Machine
	Body    reflect.Value
	// Recovers says that the body calls RecoverInCallee.
	Recovers bool
}

// Frame is one call of a Function.
type Frame struct {
	At       int  // the token.Pos that the call has reached
	Returned bool // set last by the body, since the interpreter ends a function silently at an operation that it lacks

	machine    *Machine
	epoch      *epoch
	deferredBy *Frame
	deferred   []func()
	panic      *Panic
}

// Closure sets *dst to a function value that runs fn with the given pointers to captured variables.
func Closure(fn *Function, dst any, captured ...any) {
	bound := make([]reflect.Value, len(captured))
	for i, pointer := range captured {
		bound[i] = reflect.ValueOf(pointer)
	}
	slot := reflect.ValueOf(dst).Elem()
	t := slot.Type()
	variant := func(deferredBy *Frame) reflect.Value {
		return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value { return fn.call(t, deferredBy, bound, args) })
	}
	if fn.Recovers {
		slot.Set(withVariants(variant))
	} else {
		slot.Set(variant(nil))
	}
}

func (fn *Function) call(t reflect.Type, deferredBy *Frame, captured, args []reflect.Value) []reflect.Value {
	m := fn.Machine
	f := &Frame{machine: m, epoch: m.epoch.Load(), deferredBy: deferredBy}
	results := make([]reflect.Value, t.NumOut())
	in := make([]reflect.Value, 0, 1+len(captured)+len(args)+len(results))
	in = append(append(append(in, reflect.ValueOf(f)), captured...), args...)
	for i := range results {
		pointer := reflect.New(t.Out(i))
		in, results[i] = append(in, pointer), pointer.Elem()
	}

	f.epoch.busy.Add(1)
	defer f.epoch.busy.Add(-1)
	crowded := m.calls.Add(1) > MaxDepth
	f.attempt(func() {
		if crowded && isDeep() {
			m.halt(Overflowed, nil)
		}
		fn.Body.Call(in)
		if !f.Returned {
			panic(unsupported("the interpreter could not run this line"))
		}
		Check(f)
	})
	for len(f.deferred) > 0 {
		if f.panic != nil {
			m.unwound.Store(true)
		}
		last := f.deferred[len(f.deferred)-1]
		f.deferred = f.deferred[:len(f.deferred)-1]
		f.attempt(last)
	}
	m.calls.Add(-1)

	if f.panic != nil {
		if isGuarded() {
			panic(f.panic)
		}
		m.goroutineFailed(f.epoch, f.panic)
	}
	return results
}

// attempt runs part of a call, and keeps its panic. A later panic replaces an earlier one, as long as that one could
// have been recovered.
func (f *Frame) attempt(part func()) {
	p := try(part)
	if p == nil || f.panic != nil && f.panic.Kind != Panicked {
		return
	}
	if f.At != 0 {
		p.Trace = append(p.Trace, token.Pos(f.At))
	}
	f.panic = p
}

// isDeep reports whether this goroutine, and not a crowd of others, is what has so many calls in progress.
func isDeep() bool {
	var pc [1]uintptr
	return runtime.Callers(MaxDepth*framesPerCall, pc[:]) > 0
}

// Check ends a call whose epoch has been stopped. Now and then it gives way, since a thousand busy goroutines that each
// used their whole turn would keep an interrupt waiting for seconds.
func Check(f *Frame) {
	if f.machine.calls.Load() > crowd && rand.Uint32()%yieldEvery == 0 {
		runtime.Gosched()
	}
	if f.epoch.over.Load() {
		panic(&Panic{Kind: stopped})
	}
}

// Defer is the defer statement.
func Defer(f *Frame, call func()) { f.deferred = append(f.deferred, call) }
