package machine

// This file implements recover, which works only in a function that a defer statement calls directly. Where that is a
// literal, the rewrite gives it the deferring frame. Any other function that calls recover has variants, each tied to
// a frame, and the defer statement swaps one in.

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

// recoverers maps the address of a function value to a weak pointer to its recoverer.
var recoverers sync.Map

// recoverer makes the variants of a function value. The two hold each other, and so are collected together.
type recoverer struct {
	function unsafe.Pointer
	variant  func(deferredBy *Frame) reflect.Value
}

// withVariants returns a function that runs as variant(nil) does, and whose other variants can be found.
func withVariants(variant func(deferredBy *Frame) reflect.Value) reflect.Value {
	r, plain := &recoverer{variant: variant}, variant(nil)
	f := reflect.MakeFunc(plain.Type(), func(args []reflect.Value) []reflect.Value {
		runtime.KeepAlive(r)
		return forward(plain, args)
	})
	r.function = identity(f)
	address, pointer := uintptr(r.function), weak.Make(r)
	recoverers.Store(address, pointer)
	runtime.AddCleanup(r, func(address uintptr) { recoverers.CompareAndDelete(address, pointer) }, address)
	return f
}

// identity returns the pointer that a function value is. Reflection gives only its code, which closures share.
func identity(f reflect.Value) unsafe.Pointer {
	held := reflect.New(f.Type())
	held.Elem().Set(f)
	return *(*unsafe.Pointer)(held.UnsafePointer())
}

func variants(f reflect.Value) (func(*Frame) reflect.Value, bool) {
	found, _ := recoverers.Load(uintptr(identity(f)))
	pointer, _ := found.(weak.Pointer[recoverer])
	if r := pointer.Value(); r != nil {
		return r.variant, true
	}
	return nil, false
}

// TieToFrame prepares the function in *callee to be deferred by f.
func TieToFrame(f *Frame, callee any) {
	slot := reflect.ValueOf(callee).Elem()
	if variant, ok := variants(slot); ok {
		slot.Set(variant(f))
	}
}

// Recover is the built-in recover, in a literal that f has deferred.
func Recover(f *Frame) any {
	if f == nil || f.panic == nil || f.panic.Kind != Panicked {
		return nil
	}
	value := f.panic.Value
	f.panic = nil
	return value
}

// RecoverInCallee is the built-in recover in any other function, whose own frame is f.
func RecoverInCallee(f *Frame) any { return Recover(f.deferredBy) }
