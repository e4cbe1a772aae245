package machine

// This file makes every access to a map. Go ends the process if it sees a write overlap another access, so the machine
// looks first, and ends only the cell. Results go through pointers, which keeps them typed.

import (
	"reflect"
	"slices"
	"sync"
)

// accesses are those to maps that are in progress.
type accesses struct {
	mu   sync.Mutex
	open []access
}

type access struct {
	address uintptr
	writes  bool
}

// enter begins an access, which the caller must leave.
func (m *Machine) enter(container reflect.Value, writes bool) access {
	a := access{container.Pointer(), writes}
	m.maps.mu.Lock()
	defer m.maps.mu.Unlock()
	for _, other := range m.maps.open {
		switch {
		case other.address != a.address || a.address == 0:
		case other.writes && writes:
			m.halt(Exited, "fatal error: concurrent map writes")
		case other.writes || writes:
			m.halt(Exited, "fatal error: concurrent map read and map write")
		}
	}
	m.maps.open = append(m.maps.open, a)
	return a
}

func (m *Machine) leave(a access) {
	m.maps.mu.Lock()
	defer m.maps.mu.Unlock()
	i := slices.Index(m.maps.open, a)
	m.maps.open = slices.Delete(m.maps.open, i, i+1)
}

func pointee(pointer any) reflect.Value { return reflect.ValueOf(pointer).Elem() }

// Entry is `*value, ok = container[*key]`.
func (m *Machine) Entry(value, container, key any) (ok bool) {
	v := reflect.ValueOf(container)
	defer m.leave(m.enter(v, false))
	found := v.MapIndex(pointee(key))
	if !found.IsValid() {
		pointee(value).SetZero()
		return false
	}
	pointee(value).Set(found)
	return true
}

// SetEntry is `container[*key] = *value`.
func (m *Machine) SetEntry(container, key, value any) {
	v := reflect.ValueOf(container)
	defer m.leave(m.enter(v, true))
	v.SetMapIndex(pointee(key), pointee(value))
}

// Delete is `delete(container, *key)`.
func (m *Machine) Delete(container, key any) {
	v := reflect.ValueOf(container)
	defer m.leave(m.enter(v, true))
	v.SetMapIndex(pointee(key), reflect.Value{})
}

// Clear is the built-in clear.
func (m *Machine) Clear(container any) {
	v := reflect.ValueOf(container)
	if v.Kind() == reflect.Map {
		defer m.leave(m.enter(v, true))
	}
	v.Clear()
}

// Entries begins a range over a map.
func Entries(container any) *reflect.MapIter { return reflect.ValueOf(container).MapRange() }

// NextEntry advances a range over a map.
func (m *Machine) NextEntry(container any, entries *reflect.MapIter, key, value any) bool {
	defer m.leave(m.enter(reflect.ValueOf(container), false))
	if !entries.Next() {
		return false
	}
	pointee(key).SetIterKey(entries)
	pointee(value).SetIterValue(entries)
	return true
}
