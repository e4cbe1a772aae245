package machine

// This file describes the ways in which cell code ends early.

import (
	"fmt"
	"go/token"
	"reflect"
	"runtime"
	"strings"
)

// Kind says why code ended early. Only the first kind can be recovered.
type Kind int

const (
	Panicked    Kind = iota // Value is the argument of panic, or a runtime.Error
	Failed                  // Value is an error that the cell did not handle
	Unsupported             // Value is a sentence that names a limit of the kernel
	Exited                  // Value says how
	Overflowed
	Interrupted
	stopped // by one of the above, which the epoch holds
)

// Panic is what unwinds cell code.
type Panic struct {
	Kind        Kind
	Value       any
	Trace       []token.Pos // where each function was, innermost first
	InGoroutine bool
	// BetweenCells says that it has stopped the goroutines of all cells while no cell was running.
	BetweenCells bool
}

// Error returns the text of the value.
func (p *Panic) Error() string {
	if !printable(p.Value) {
		return "a value that contains itself"
	}
	return fmt.Sprint(p.Value)
}

// Raise is the built-in panic.
func Raise(value any) {
	if value == nil {
		value = new(runtime.PanicNilError)
	}
	panic(&Panic{Value: value})
}

// Fail ends the cell if err is not nil.
func Fail(err error) {
	if err != nil {
		panic(&Panic{Kind: Failed, Value: err})
	}
}

func unsupported(format string, args ...any) *Panic {
	return &Panic{Kind: Unsupported, Value: fmt.Sprintf(format, args...)}
}

// runtimeError is a runtime.Error of the machine's own.
type runtimeError string

func (runtimeError) RuntimeError()   {}
func (e runtimeError) Error() string { return string(e) }

const errNil = runtimeError("runtime error: invalid memory address or nil pointer dereference")

// NegativeShift panics for a bad shift count.
func NegativeShift() { Raise(runtimeError("runtime error: negative shift amount")) }

// LateYield panics for an iterator that goes on after its loop has ended.
func LateYield() {
	Raise(runtimeError("runtime error: range function continued iteration after function for loop body returned false"))
}

// SwallowedPanic panics for an iterator that has recovered a panic of its loop's body.
func SwallowedPanic() {
	Raise(runtimeError("runtime error: range function recovered a loop body panic and did not resume panicking"))
}

// reflectMessages gives Go's words for the panics that the interpreter's use of reflect causes.
var reflectMessages = []struct {
	part string
	err  runtimeError
}{
	{"call of nil function", errNil},
	{"using zero Value argument", errNil},
	{"MakeSlice: negative len", "runtime error: makeslice: len out of range"},
	{"MakeSlice", "runtime error: makeslice: cap out of range"},
	{"negative buffer size", "makechan: size out of range"},
}

// try calls f and returns its panic, if any. Each call of cell code recovers and panics anew, because the time to
// unwind through the interpreter's own deferred calls is otherwise quadratic in the depth.
func try(f func()) (p *Panic) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Panic:
			p = value
		default:
			p = &Panic{Value: translate(value)}
		}
	}()
	f()
	return nil
}

func translate(value any) any {
	switch value := value.(type) {
	case *reflect.ValueError:
		if value.Kind == reflect.Invalid {
			return errNil
		}
	case string:
		for _, known := range reflectMessages {
			if strings.HasPrefix(value, "reflect") && strings.Contains(value, known.part) {
				return known.err
			}
		}
	}
	return value
}

var tryName = runtime.FuncForPC(reflect.ValueOf(try).Pointer()).Name()

// isGuarded reports whether a panic of the caller would reach try. It would not on a new goroutine, whether a cell
// started it or compiled code such as time.AfterFunc did.
func isGuarded() bool {
	var pcs [16]uintptr
	for skip := 2; ; skip += len(pcs) {
		n := runtime.Callers(skip, pcs[:])
		for _, pc := range pcs[:n] {
			if f := runtime.FuncForPC(pc - 1); f != nil && f.Name() == tryName {
				return true
			}
		}
		if n < len(pcs) {
			return false
		}
	}
}
