package machine

// This file stands in for the functions of package errors that look at an error's own type, which a Box hides.

import (
	"errors"
	"go/types"
	"reflect"
	"slices"
)

// wrapped returns the errors that an error wraps, and whether it wraps a list.
func wrapped(err error) (inner []error, isList bool) {
	if b, ok := err.(boxed); ok {
		if unwrap, ok := method[func() []error](b.box(), "Unwrap"); ok {
			return unwrap(), true
		}
	}
	if list, ok := err.(interface{ Unwrap() []error }); ok {
		return list.Unwrap(), true
	}
	return []error{errors.Unwrap(err)}, false
}

func errorsUnwrap(err error) error {
	if inner, isList := wrapped(err); !isList {
		return inner[0]
	}
	return nil
}

// anyInTree reports whether a test holds for an error or one that it wraps, at any depth.
func anyInTree(err error, test func(error) bool) bool {
	if err == nil {
		return false
	}
	if test(err) {
		return true
	}
	inner, _ := wrapped(err)
	return slices.ContainsFunc(inner, func(err error) bool { return anyInTree(err, test) })
}

func errorsIs(err, target error) bool {
	if b, ok := target.(boxed); !ok || b.box().t.Erased.Comparable() {
		return errors.Is(err, target)
	}
	return anyInTree(err, func(err error) bool {
		e, ok := err.(interface{ Is(error) bool })
		return ok && e.Is(target)
	})
}

func (m *Machine) errorsAs(err error, target any) bool {
	if err == nil {
		return false
	}
	if target == nil {
		Raise("errors: target cannot be nil")
	}
	t, pointer := m.open(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		Raise("errors: target must be a non-nil pointer")
	}
	want := m.Type(Parts(t.Go)[0])
	if !types.IsInterface(want.Go) && !want.has("Error", reflect.TypeFor[func() string]()) {
		Raise("errors: *target must be interface or implement error")
	}
	return anyInTree(err, func(err error) bool {
		if found := reflect.New(want.Erased); Holds(want, found.Interface(), err) {
			pointer.Elem().Set(found.Elem())
			return true
		}
		e, ok := err.(interface{ As(any) bool })
		return ok && e.As(target)
	})
}
