package machine

// This file puts the keys of a map in the order in which fmt prints them.

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

func sortedEntries(m reflect.Value) (keys, values []reflect.Value) {
	var entries [][2]reflect.Value
	for key, value := range m.Seq2() {
		entries = append(entries, [2]reflect.Value{key, value})
	}
	slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })
	for _, entry := range entries {
		keys, values = append(keys, entry[0]), append(values, entry[1])
	}
	return keys, values
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		return cmp.Or(cmp.Compare(real(a.Complex()), real(b.Complex())), cmp.Compare(imag(a.Complex()), imag(b.Complex())))
	case a.Kind() == reflect.Pointer || a.Kind() == reflect.Chan:
		return cmp.Compare(a.Pointer(), b.Pointer())
	case a.Kind() == reflect.Interface: // by type, in an order that fmt leaves open, and then by value
		x, y := dynamic(a), dynamic(b)
		if x.name != y.name || !x.value.IsValid() || x.value.Type() != y.value.Type() {
			return cmp.Compare(x.name, y.name)
		}
		return compareKeys(x.value, y.value)
	case a.Kind() == reflect.Struct:
		for i := range a.NumField() {
			if order := compareKeys(a.Field(i), b.Field(i)); order != 0 {
				return order
			}
		}
		return 0
	case a.Kind() == reflect.Array:
		for i := range a.Len() {
			if order := compareKeys(a.Index(i), b.Index(i)); order != 0 {
				return order
			}
		}
		return 0
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

type held struct {
	name  string // of its type
	value reflect.Value
}

// dynamic returns what an interface holds, which is the zero held for nil.
func dynamic(v reflect.Value) held {
	if v.IsNil() {
		return held{}
	}
	if v.CanInterface() {
		if b, ok := v.Interface().(boxed); ok {
			return held{b.box().t.String(), reflect.ValueOf(b.box().value)}
		}
	}
	return held{v.Elem().Type().String(), v.Elem()}
}
