package machine

// This file serves a decoder that is given a value whose interfaces already hold pointers, as in
// Envelope{Body: &order}. It would fill what they point to, but takes a Box for a value to replace.

import "reflect"

// lend swaps the boxed pointers in what v points to for plain ones, until restore is called.
func (e *exporter) lend(v reflect.Value) (restore func()) {
	lent := map[any]any{}
	eachInterface(v, map[visit]bool{}, func(slot reflect.Value) {
		if b, ok := slot.Interface().(boxed); ok && b.box().t.Erased.Kind() == reflect.Pointer {
			plain := e.faithful(b.box())
			lent[plain.Interface()] = b
			slot.Set(plain)
		}
	})
	return func() {
		if len(lent) == 0 {
			return
		}
		var swaps [][2]reflect.Value // made last, since the walk cannot see through a Box
		eachInterface(v, map[visit]bool{}, func(slot reflect.Value) {
			if slot.Elem().Kind() == reflect.Pointer && lent[slot.Interface()] != nil {
				swaps = append(swaps, [2]reflect.Value{slot, reflect.ValueOf(lent[slot.Interface()])})
			}
		})
		for _, swap := range swaps {
			swap[0].Set(swap[1])
		}
	}
}

// eachInterface visits the empty interfaces that can be set through v, each before what it then holds.
func eachInterface(v reflect.Value, seen map[visit]bool, do func(slot reflect.Value)) {
	if !v.IsValid() || !v.CanInterface() || !mayHoldBox(v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if v.CanSet() {
			do(v)
		}
		eachInterface(v.Elem(), seen, do)
	case reflect.Pointer:
		if here := (visit{address: v.Pointer(), t: v.Type()}); !seen[here] {
			seen[here] = true
			eachInterface(v.Elem(), seen, do)
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			here := visit{v.Pointer(), v.Len(), v.Type()}
			if seen[here] {
				return
			}
			seen[here] = true
		}
		for i := range v.Len() {
			eachInterface(v.Index(i), seen, do)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			eachInterface(v.Field(i), seen, do)
		}
	}
}
