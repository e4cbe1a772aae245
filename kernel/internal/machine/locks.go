package machine

// This file looks at a lock before it is released. Go ends the process if it is not held.

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// writerBias is what a writer takes from an RWMutex's count of readers.
const writerBias = 1 << 30

var (
	readLockerType = reflect.TypeOf(new(sync.RWMutex).RLocker())
	// No method tells a mutex that a writer holds from one that a writer waits for, so the count is read in place.
	readerCount, _ = reflect.TypeFor[sync.RWMutex]().FieldByName("readerCount")
)

// readers returns the count of an RWMutex, unless this version of Go keeps it in some other way.
func readers(mu sync.Locker) (count int32, known bool) {
	pointer := reflect.ValueOf(mu).UnsafePointer()
	if pointer == nil || readerCount.Type != reflect.TypeFor[atomic.Int32]() {
		return 0, false
	}
	return (*atomic.Int32)(unsafe.Add(pointer, readerCount.Offset)).Load(), true
}

func (m *Machine) unlock(l sync.Locker) {
	m.requireHeld(l)
	l.Unlock()
}

func (m *Machine) requireHeld(l sync.Locker) {
	switch mu := l.(type) {
	case *sync.Mutex:
		if mu.TryLock() {
			mu.Unlock()
			m.halt(Exited, "fatal error: sync: unlock of unlocked mutex")
		}
	case *sync.RWMutex:
		if count, known := readers(mu); known && count >= 0 {
			m.halt(Exited, "fatal error: sync: Unlock of unlocked RWMutex")
		}
	default:
		if reflect.TypeOf(l) != readLockerType {
			return
		}
		if count, known := readers(l); known && (count == 0 || count == -writerBias) {
			m.halt(Exited, "fatal error: sync: RUnlock of unlocked RWMutex")
		}
	}
}
