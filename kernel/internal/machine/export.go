package machine

// This file hands values of cells' types to compiled code that looks inside them by reflection, such as encoding/json
// and the engine.

import (
	"encoding/json"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/types/typeutil"
)

// hooks are the methods that a package looks for, with their numbers of results. It would not find them on an erased
// type, and would go on without them.
type hooks map[string]int

var (
	encodingHooks = hooks{
		"MarshalJSON": 2, "UnmarshalJSON": 1, "MarshalText": 2, "UnmarshalText": 1, "MarshalXML": 1, "UnmarshalXML": 1,
		"MarshalXMLAttr": 2, "UnmarshalXMLAttr": 1, "IsZero": 1,
	}
	templateHooks = hooks{"String": 1, "Error": 1}
	engineHooks   = hooks{"Value": 2, "Scan": 1}
)

func hooksOf(pkg string) hooks {
	switch {
	case strings.HasPrefix(pkg, "encoding/"):
		return encodingHooks
	case pkg == "text/template":
		return templateHooks
	}
	return engineHooks
}

// exporter takes the boxes out of a value.
type exporter struct {
	machine  *Machine
	callee   string
	hooks    hooks
	foreign  bool // the callee is of an added package, so it may look for any method, and keep what it is given
	restores bool // it puts back the boxes that a template's data has lost, and takes none out
	fills    bool // the callee writes through a pointer that it is given
	inside   bool // unbox is inside a compiled struct
	seen     map[visit]bool
}

func (e *exporter) isTemplate() bool { return strings.HasPrefix(e.callee, "template.") }

type visit struct {
	address uintptr
	length  int
	t       reflect.Type
}

// MarshalJSON implements json.Marshaler, for a Box that an encoder meets behind a pointer.
func (b Box) MarshalJSON() ([]byte, error) {
	e := exporter{machine: b.t.machine, callee: "encoding/json", hooks: encodingHooks}
	return json.Marshal(e.argument(reflect.ValueOf(b)).Interface())
}

// argument returns v without boxes. It copies only the containers that hold one, and none that is to be filled.
func (e *exporter) argument(v reflect.Value) reflect.Value {
	if e.isTemplate() {
		v, _ = e.unbox(v)
		return v
	}
	if v = e.opened(v); v.Kind() != reflect.Pointer || !e.fills {
		v, _ = e.unbox(v)
	}
	return v
}

// opened returns an argument without the interface and the Box around it.
func (e *exporter) opened(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		v = v.Elem()
	}
	if b, ok := v.Interface().(boxed); ok && v.Type().Kind() == reflect.Struct {
		return e.faithful(b.box())
	}
	return v
}

// faithful returns a boxed value under a type that shows its unexported and embedded fields for what they are.
func (e *exporter) faithful(b Box) reflect.Value {
	m := b.t.machine
	type question struct {
		t      *Type
		callee string
	}
	view := remember(m, question{b.t, e.callee}, func() reflect.Type {
		Walk(m.library, b.t.Go, func(t types.Type) bool {
			if m.library.Compiled(t) == nil {
				e.requireFaithful(m, t)
			}
			return true
		})
		view := m.publicView(b.t.Go)
		if e.foreign {
			m.strays.add(view, b.t, e.callee)
		}
		return view
	})
	held := reflect.New(b.t.Erased)
	held.Elem().Set(reflect.ValueOf(b.value))
	return reflect.NewAt(view, held.UnsafePointer()).Elem()
}

func (m *Machine) publicView(t types.Type) reflect.Type {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.public.erase(t)
}

func (e *exporter) requireFaithful(m *Machine, t types.Type) {
	refuse := func(method string) {
		panic(unsupported("%s cannot call the method %s of %s, a type that a cell declares; call it yourself and "+
			"pass the result", e.callee, method, m.Type(t)))
	}
	for _, name := range slices.Sorted(maps.Keys(e.hooks)) {
		found := Select(t, true, m.pkg, name)
		if found != nil && !types.IsInterface(t) && found.Method.Signature().Results().Len() == e.hooks[name] {
			refuse(name)
		}
	}
	if _, isMap := t.Underlying().(*types.Map); isMap && e.isTemplate() || e.foreign && !types.IsInterface(t) {
		// A template would take a method's name for a missing key.
		for _, s := range typeutil.IntuitiveMethodSet(t, nil) {
			if s.Obj().Exported() {
				refuse(s.Obj().Name())
			}
		}
	}
	structure, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	if rt := m.Type(t).Erased; rt.Name() != "" && hasMethods(rt) {
		panic(unsupported("%s would take %s for %s, since a cell declares it", e.callee, m.Type(t), rt))
	}
	for field := range structure.Fields() {
		rt := m.Type(field.Type()).Erased
		// Reflection cannot embed a type that has methods. A lock holds no data, and a time is one value either way.
		harmless := isLock(rt) || rt == reflect.TypeFor[time.Time]()
		if field.Embedded() && isStructOrPointer(field.Type()) && hasMethods(rt) && !harmless {
			panic(unsupported("%s cannot see that %s embeds %s; give the field a name", e.callee, m.Type(t), rt))
		}
	}
}

// View returns the type under which compiled code should see a value of t. It has the layout of the erased type.
// Unlike Type it remembers nothing, so t may belong to a cell that never runs.
func (m *Machine) View(t types.Type) reflect.Type {
	return (&eraser{library: m.library, faithful: true}).erase(t)
}

func isLock(rt reflect.Type) bool { return rt.PkgPath() == "sync" }

// unboxInterface is unbox for what an empty interface holds.
func (e *exporter) unboxInterface(x any) (result reflect.Value, changed bool) {
	b, isBox := x.(boxed)
	if e.restores {
		if original, ok := e.machine.handed.original(x); ok {
			return reflect.ValueOf(original), true
		}
		isBox = false
	}
	if result = reflect.ValueOf(x); isBox {
		result = e.faithful(b.box())
	}
	if isBox && e.isTemplate() && result.Kind() == reflect.Func && !result.IsNil() {
		result = e.callback(result, b.box().t)
	} else {
		result, changed = e.unbox(result)
	}
	if e.isTemplate() {
		if result = e.machine.handed.addValue(x, result); isBox {
			e.machine.handed.addType(b.box().t)
		}
	}
	return result, changed || isBox
}

// seeks reports whether unbox has work in a value of a type.
func (e *exporter) seeks(t reflect.Type) bool {
	return isAny(t) || e.isTemplate() && t.Kind() == reflect.Func || e.foreign && hasOpenPart(t)
}

func (e *exporter) unbox(v reflect.Value) (result reflect.Value, changed bool) {
	if !mayHold(v.Type(), 0, e.seeks) {
		return v, false
	}
	switch k := v.Kind(); {
	case k == reflect.Pointer && e.foreign && e.inside && v.Type().Elem().Name() != "":
		return v, false // a package's own graph, with too many ways through it
	case (k == reflect.Interface || k == reflect.Func) && v.IsNil():
		return v, false
	case k == reflect.Interface:
		return e.unboxInterface(v.Interface())
	case k == reflect.Func:
		return e.callback(v, nil), true
	}
	if k := v.Kind(); k == reflect.Pointer || k == reflect.Map || k == reflect.Slice {
		here := visit{address: v.Pointer(), t: v.Type()}
		if k == reflect.Slice {
			here.length = v.Len()
		}
		if k != reflect.Pointer && e.seen[here] && e.isTemplate() { // a template would print it without end
			panic(unsupported("%s cannot take a value that contains itself", e.callee))
		}
		if v.IsNil() || e.seen[here] {
			return v, false
		}
		if e.seen == nil {
			e.seen = map[visit]bool{}
		}
		e.seen[here] = true
		defer delete(e.seen, here)
	}
	if v.Kind() == reflect.Struct && v.Type().Name() != "" && !e.inside {
		e.inside = true
		defer func() { e.inside = false }()
	}
	if v.Kind() == reflect.Map {
		defer e.machine.leave(e.machine.enter(v, false))
		e.requirePlainKeys(v)
	}
	return replaceParts(v, e.unbox)
}

// replaceParts returns v with a function applied to each member, exported field or pointee. It copies v only if one changes.
func replaceParts(v reflect.Value, replace func(reflect.Value) (reflect.Value, bool)) (result reflect.Value, changed bool) {
	result = v
	visit := func(part reflect.Value, set func(reflect.Value)) {
		if plain, differs := replace(part); differs {
			if !changed {
				result, changed = shallowCopy(v), true
			}
			set(plain)
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		visit(v.Elem(), func(x reflect.Value) { result.Elem().Set(x) })
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			visit(v.Index(i), func(x reflect.Value) { result.Index(i).Set(x) })
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			visit(value, func(x reflect.Value) { result.SetMapIndex(key, x) })
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanInterface() {
				visit(v.Field(i), func(x reflect.Value) { result.Field(i).Set(x) })
			}
		}
	}
	return result, changed
}

func shallowCopy(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	switch v.Kind() {
	case reflect.Pointer:
		c.Set(shallowCopy(v.Elem()).Addr())
	case reflect.Slice:
		c.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	case reflect.Map:
		c.Set(reflect.MakeMapWithSize(v.Type(), v.Len()))
		for key, value := range v.Seq2() {
			c.SetMapIndex(key, value)
		}
	default:
		c.Set(v)
	}
	return c
}

// mayHoldBox reports whether a value of a type can have an empty interface inside, other than in a compiled struct.
// Beyond a few levels it assumes so.
func mayHoldBox(t reflect.Type) bool { return mayHold(t, 0, isAny) }

func isAny(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

func mayHold(t reflect.Type, depth int, sought func(reflect.Type) bool) bool {
	if depth > 4 || sought(t) {
		return true
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return mayHold(t.Elem(), depth+1, sought)
	case reflect.Struct:
		for i := 0; t.Name() == "" && i < t.NumField(); i++ {
			if mayHold(t.Field(i).Type, depth+1, sought) {
				return true
			}
		}
	}
	return false
}
