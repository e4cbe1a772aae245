package machine

// This file implements recover, which works only in a function that a defer statement calls directly. Where that is a
// literal, the rewrite gives it the deferring frame. Any other function that calls recover has variants, each tied to
// a frame, and the defer statement swaps one in.

import (
	"reflect"
	"sync"
	"unsafe"
)

// recoverers maps the identity of a function value to the func(*Frame) reflect.Value that makes its variants.
var recoverers sync.Map

// identity returns the pointer that a function value is. Reflection gives only its code, which closures share.
func identity(f reflect.Value) unsafe.Pointer {
	held := reflect.New(f.Type())
	held.Elem().Set(f)
	return *(*unsafe.Pointer)(held.UnsafePointer())
}

func variants(f reflect.Value) (func(*Frame) reflect.Value, bool) {
	found, _ := recoverers.Load(identity(f))
	variant, ok := found.(func(*Frame) reflect.Value)
	return variant, ok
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
