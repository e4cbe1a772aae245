package machine

// This file serves the packages that `wherefore build` adds. Any of their functions may read a value, fill it, or keep it and
// give it back, so it gets no Box, and a value that comes back gets its Box again.

import (
	"go/types"
	"reflect"
	"slices"
	"sync"
)

// strays are the types that such packages have been given, by the type that they see. Of those with one name it has the latest.
type strays struct {
	mu     sync.RWMutex
	byView map[reflect.Type][]stray
}

type stray struct {
	t            types.Type
	name, callee string
}

func (s *strays) add(view reflect.Type, t *Type, callee string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byView == nil {
		s.byView = map[reflect.Type][]stray{}
	}
	name := t.String()
	others := slices.DeleteFunc(slices.Clone(s.byView[view]), func(old stray) bool { return old.name == name })
	s.byView[view] = append(others, stray{t.Go, name, callee})
}

// regain returns x in its Box, if it may be a value of the wanted type that has lost it. It refuses where it cannot tell.
func (m *Machine) regain(x any, wanted *Type) any {
	if _, isBox := x.(boxed); isBox || !wanted.Boxed {
		return x
	}
	m.strays.mu.RLock()
	candidates := m.strays.byView[reflect.TypeOf(x)]
	m.strays.mu.RUnlock()
	for _, c := range candidates {
		if iface, ok := wanted.Go.Underlying().(*types.Interface); !types.Identical(c.t, wanted.Go) && (!ok || !types.Implements(c.t, iface)) {
			continue
		}
		if len(candidates) > 1 || !isOwnStruct(reflect.TypeOf(x)) {
			panic(unsupported("cannot tell whether this value is a %s, since %s was given one as a plain %T; give it a struct whose "+
				"fields no other type has", c.name, c.callee, x))
		}
		return m.Type(c.t).rebox(reflect.ValueOf(x))
	}
	return x
}

// rebox returns the Box of a value that has the type which compiled code sees for t.
func (t *Type) rebox(seen reflect.Value) Box {
	held := reflect.New(seen.Type())
	held.Elem().Set(seen)
	return Box{t, reflect.NewAt(t.Erased, held.UnsafePointer()).Elem().Interface()}
}

// hasOpenPart reports whether a cell can store a Box in the keys of a type, or in its own fields.
func hasOpenPart(t reflect.Type) bool {
	if t.Kind() == reflect.Map {
		return mayHoldBox(t.Key())
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.IsExported() && mayHoldBox(f.Type) {
			return true
		}
	}
	return false
}

func mayLeakBox(t reflect.Type) bool {
	return mayHold(t, 0, func(t reflect.Type) bool { return isAny(t) || hasOpenPart(t) })
}

// requirePlainKeys refuses a map with a Box in a key, since two such keys could become one.
func (e *exporter) requirePlainKeys(v reflect.Value) {
	if !e.foreign || !hasOpenPart(v.Type()) {
		return
	}
	for key := range v.Seq() {
		if _, changed := e.unbox(key); changed {
			panic(unsupported("%s cannot take a map whose key is an any that holds a type that a cell declares; use that type in place of any", e.callee))
		}
	}
}

// fitForeign makes such a function see no Box. What holds one is copied, so it refuses if the function changes the copy.
func (m *Machine) fitForeign(callee string, f reflect.Value) reflect.Value {
	t := f.Type()
	if !slices.ContainsFunc(slices.Collect(t.Ins()), mayLeakBox) {
		return f
	}
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		e := exporter{machine: m, callee: callee, foreign: true}
		var copies [][2]any // each as it is passed, and as it was
		for i, arg := range args {
			if !mayLeakBox(t.In(i)) {
				continue
			}
			if arg = e.opened(arg); arg.Kind() == reflect.Pointer {
				defer e.lend(arg)()
			}
			var copied bool
			if args[i], copied = e.unbox(arg); copied {
				// One with a NaN or a function equals nothing.
				if twin, _ := e.unbox(arg); reflect.DeepEqual(args[i].Interface(), twin.Interface()) {
					copies = append(copies, [2]any{args[i].Interface(), twin.Interface()})
				}
			}
		}
		results := forward(f, args)
		if slices.ContainsFunc(copies, func(c [2]any) bool { return !reflect.DeepEqual(c[0], c[1]) }) {
			panic(unsupported("%s cannot change a value in which an any holds a type that a cell declares; use that type in place of any", callee))
		}
		return results
	})
}
