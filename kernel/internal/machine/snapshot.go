package machine

// This file copies the maps in a value that compiled code is about to print or encode. That code would read them past the
// machine's guard, and a write from another goroutine would then end the process.

import (
	"reflect"
	"slices"
)

// Snapshot returns a value that prints as x does, and shares no map with it. A Box is left to do this as it prints.
func (m *Machine) Snapshot(x any) any {
	if x == nil {
		return nil
	}
	copied, _ := m.snapshot(reflect.ValueOf(x), false, nil)
	return copied.Interface()
}

// cloneMap returns a copy of a map, or stops the cell if another goroutine is writing to it.
func (m *Machine) cloneMap(v reflect.Value) reflect.Value {
	defer m.leave(m.enter(v, false))
	return shallowCopy(v)
}

// snapshot follows every pointer if deep, as an encoder does, and otherwise only the first, as fmt does. Path holds the
// references that led to v.
func (m *Machine) snapshot(v reflect.Value, deep bool, path []visit) (result reflect.Value, changed bool) {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		v = v.Elem()
	}
	if !mayHold(v.Type(), 0, func(t reflect.Type) bool { return t.Kind() == reflect.Map || isAny(t) }) {
		return v, false
	}
	here := visit{t: v.Type()}
	switch v.Kind() {
	case reflect.Interface:
		return v, false
	case reflect.Pointer, reflect.Map, reflect.Slice:
		if here.address = v.Pointer(); v.Kind() == reflect.Slice {
			here.length = v.Len()
		}
		if v.IsNil() || len(path) > maxPrintDepth || slices.Contains(path, here) || v.Kind() == reflect.Pointer && !deep && path != nil {
			return v, false
		}
	}
	if changed = v.Kind() == reflect.Map; changed {
		v = m.cloneMap(v)
	}
	path = append(path, here)
	result, differs := replaceParts(v, func(part reflect.Value) (reflect.Value, bool) { return m.snapshot(part, deep, path) })
	return result, changed || differs
}
