package machine

// This file stands in for the methods of atomic.Value, which would take all boxes for one type.

import (
	"sync"
	"sync/atomic"
)

// atomicWrites makes a check of types and its write one step.
var atomicWrites sync.Mutex

// requireOneType panics as an atomic.Value does, if two values are boxes of different types.
func requireOneType(x, y any, message string) {
	a, _ := x.(Box)
	b, _ := y.(Box)
	if a.t != nil && b.t != nil && a.t != b.t {
		Raise("sync/atomic: " + message)
	}
}

func atomicStore(v *atomic.Value, x any) {
	atomicWrites.Lock()
	defer atomicWrites.Unlock()
	requireOneType(v.Load(), x, "store of inconsistently typed value into Value")
	v.Store(x)
}

func atomicSwap(v *atomic.Value, x any) any {
	atomicWrites.Lock()
	defer atomicWrites.Unlock()
	requireOneType(v.Load(), x, "swap of inconsistently typed value into Value")
	return v.Swap(x)
}

func atomicCompareAndSwap(v *atomic.Value, old, x any) bool {
	atomicWrites.Lock()
	defer atomicWrites.Unlock()
	requireOneType(old, x, "compare and swap of inconsistently typed values")
	requireOneType(v.Load(), x, "compare and swap of inconsistently typed value into Value")
	return v.CompareAndSwap(old, x)
}
