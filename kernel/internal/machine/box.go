package machine

// This file implements interface values.

import (
	"container/heap"
	"errors"
	"fmt"
	"go/types"
	"io"
	"reflect"
	"sort"
)

// Box is a value of an erased type inside an interface. It is comparable if the value is.
type Box struct {
	t     *Type
	value any
}

// boxed is a Box or an adapter around one.
type boxed interface{ box() Box }

func (b Box) box() Box { return b }

// Each adapter lets a Box stand in a compiled interface.
type (
	errorBox    struct{ Box }
	stringerBox struct{ Box }
	sortBox     struct{ Box }
	heapBox     struct{ sortBox }
	readerBox   struct{ Box }
	writerBox   struct{ Box }
	closerBox   struct{ Box }
)

var adapters = map[reflect.Type]func(Box) any{
	reflect.TypeFor[error]():          func(b Box) any { return errorBox{b} },
	reflect.TypeFor[fmt.Stringer]():   func(b Box) any { return stringerBox{b} },
	reflect.TypeFor[sort.Interface](): func(b Box) any { return sortBox{b} },
	reflect.TypeFor[heap.Interface](): func(b Box) any { return heapBox{sortBox{b}} },
	reflect.TypeFor[io.Reader]():      func(b Box) any { return readerBox{b} },
	reflect.TypeFor[io.Writer]():      func(b Box) any { return writerBox{b} },
	reflect.TypeFor[io.Closer]():      func(b Box) any { return closerBox{b} },
}

func (b errorBox) Error() string                { return must[func() string](b.Box, "Error")() }
func (b stringerBox) String() string            { return must[func() string](b.Box, "String")() }
func (b sortBox) Len() int                      { return must[func() int](b.Box, "Len")() }
func (b sortBox) Less(i, j int) bool            { return must[func(int, int) bool](b.Box, "Less")(i, j) }
func (b sortBox) Swap(i, j int)                 { must[func(int, int)](b.Box, "Swap")(i, j) }
func (b heapBox) Push(x any)                    { must[func(any)](b.Box, "Push")(x) }
func (b heapBox) Pop() any                      { return must[func() any](b.Box, "Pop")() }
func (b readerBox) Read(p []byte) (int, error)  { return must[transfer](b.Box, "Read")(p) }
func (b writerBox) Write(p []byte) (int, error) { return must[transfer](b.Box, "Write")(p) }
func (b closerBox) Close() error                { return must[func() error](b.Box, "Close")() }

func (b writerBox) WriteString(s string) (int, error) {
	if write, ok := method[func(string) (int, error)](b.Box, "WriteString"); ok {
		return write(s)
	}
	return b.Write([]byte(s))
}

type transfer = func([]byte) (int, error)

func (b errorBox) Unwrap() error {
	if unwrap, ok := method[func() []error](b.Box, "Unwrap"); ok {
		return errors.Join(unwrap()...)
	}
	if unwrap, ok := method[func() error](b.Box, "Unwrap"); ok {
		return unwrap()
	}
	return nil
}

func (b errorBox) Is(target error) bool {
	is, ok := method[func(error) bool](b.Box, "Is")
	return ok && is(target)
}

func (b errorBox) As(target any) bool {
	as, ok := method[func(any) bool](b.Box, "As")
	return ok && as(target)
}

// Timeout serves os.IsTimeout and url.Error.
func (b errorBox) Timeout() bool {
	timeout, ok := method[func() bool](b.Box, "Timeout")
	return ok && timeout()
}

// RequireAdapter panics with a *Panic unless a Box can stand in an interface.
func RequireAdapter(t *Type, iface reflect.Type) {
	if iface.NumMethod() > 0 && adapters[iface] == nil {
		panic(unsupported("cannot use %s as %s: of the compiled interfaces, a cell's type can implement only error, "+
			"fmt.Stringer, sort.Interface, heap.Interface, io.Reader, io.Writer and io.Closer", t, iface))
	}
}

// Wrap stores a value of a boxed type in the interface *dst.
func Wrap(t *Type, dst, value any) { Store(dst, Box{t, value}) }

// Store stores in the interface *dst what another interface holds.
func Store(dst, x any) {
	slot := reflect.ValueOf(dst).Elem()
	if b, ok := x.(boxed); ok {
		x = b.box().adapt(slot.Type())
	}
	if x == nil {
		slot.SetZero()
		return
	}
	slot.Set(reflect.ValueOf(x))
}

// adapt chooses by the interface alone. A later cell can give the type more methods, and the value must stay the same map key.
func (b Box) adapt(iface reflect.Type) any {
	RequireAdapter(b.t, iface)
	if iface.NumMethod() > 0 {
		return adapters[iface](b)
	}
	return b
}

// Equal is == for interfaces, structs and arrays.
func Equal(x, y any) bool {
	if b, ok := x.(boxed); ok {
		x, y = b.box(), b.box().t.machine.regain(y, b.box().t)
	}
	if b, ok := y.(boxed); ok {
		x, y = b.box().t.machine.regain(x, b.box().t), b.box()
	}
	return x == y
}

// open returns the dynamic type and the value that an interface holds, which must not be nil.
func (m *Machine) open(x any) (*Type, reflect.Value) {
	if b, ok := x.(boxed); ok {
		return b.box().t, reflect.ValueOf(b.box().value)
	}
	return m.Type(m.library.TypeOf(reflect.TypeOf(x))), reflect.ValueOf(x)
}

// Holds is `*dst, ok = x.(t)`.
func Holds(t *Type, dst, x any) bool {
	slot := reflect.ValueOf(dst).Elem()
	slot.SetZero()
	if x == nil {
		return false
	}
	x = t.machine.regain(x, t)
	b, isBox := x.(boxed)
	switch {
	case t.Erased.Kind() == reflect.Interface:
		if !t.isImplementedBy(x) {
			return false
		}
		Store(dst, x)
	case isBox && b.box().t == t:
		slot.Set(reflect.ValueOf(b.box().value))
	case !t.Boxed && reflect.TypeOf(x) == t.Erased:
		slot.Set(reflect.ValueOf(x))
	default:
		return false
	}
	return true
}

// Assert is `*dst = x.(t)`, where x has the static type from.
func Assert(from, t *Type, dst, x any) {
	if Holds(t, dst, x) {
		return
	}
	if x == nil {
		Raise(runtimeError(fmt.Sprintf("interface conversion: %s is nil, not %s", from, t)))
	}
	dynamic, _ := t.machine.open(x)
	if iface, ok := t.Go.Underlying().(*types.Interface); ok {
		missing, _ := types.MissingMethod(dynamic.Go, iface, true)
		Raise(runtimeError(fmt.Sprintf("interface conversion: %s is not %s: missing method %s", dynamic, t, missing.Name())))
	}
	Raise(runtimeError(fmt.Sprintf("interface conversion: %s is %s, not %s", from, dynamic, t)))
}

func (t *Type) isImplementedBy(x any) bool {
	if _, isBox := x.(boxed); !isBox && !t.Boxed {
		return reflect.TypeOf(x).Implements(t.Erased)
	}
	dynamic, _ := t.machine.open(x)
	return remember(t.machine, [2]*Type{dynamic, t}, func() bool {
		return types.Implements(dynamic.Go, t.Go.Underlying().(*types.Interface))
	})
}

func remember[T any](m *Machine, question any, answer func() T) T {
	known, ok := m.answers.Load(question)
	if !ok {
		known = answer()
		m.answers.Store(question, known)
	}
	return known.(T)
}
