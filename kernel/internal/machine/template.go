package machine

// This file serves a template that passes a value back to a function of a cell. The template holds its data without
// boxes, so where the function takes an interface, the value must get its type again.

import (
	"fmt"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"text/template"
	"unsafe"
)

// handed is what the templates that are running have been given.
type handed struct {
	mu      sync.Mutex
	running int
	// values holds what was in each interface before its boxes were taken out.
	values map[interfaceWords]any
	// types holds all that can be reached from a Box, by the type that a template sees it under.
	types map[reflect.Type][]*Type
}

// interfaceWords is an interface value itself. Its copies are equal to it, and equal values from elsewhere are not.
type interfaceWords [2]unsafe.Pointer

func wordsOf(x any) interfaceWords { return *(*interfaceWords)(unsafe.Pointer(&x)) }

// begin starts the run of a template, which the caller must end.
func (h *handed) begin() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running++; h.running == 1 {
		h.values, h.types = map[interfaceWords]any{}, map[reflect.Type][]*Type{}
	}
}

func (h *handed) end() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running--; h.running == 0 {
		h.values, h.types = nil, nil
	}
}

// addValue records that plain stands for what an interface held. It returns plain in the form that it has recorded.
func (h *handed) addValue(original any, plain reflect.Value) reflect.Value {
	h.mu.Lock()
	defer h.mu.Unlock()
	x := plain.Interface()
	if h.running > 0 && plain.Type().Size() > 0 { // all values of no size have one address
		h.values[wordsOf(x)] = original
	}
	return reflect.ValueOf(x)
}

func (h *handed) addType(root *Type) {
	m := root.machine
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running == 0 || slices.Contains(h.types[m.publicView(root.Go)], root) {
		return
	}
	Walk(m.library, root.Go, func(g types.Type) bool {
		if t, view := m.Type(g), m.publicView(g); !slices.Contains(h.types[view], t) {
			h.types[view] = append(h.types[view], t)
		}
		return true
	})
}

// original returns what an interface held before a template was given it.
func (h *handed) original(x any) (original any, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	original, ok = h.values[wordsOf(x)]
	return original, ok
}

func (h *handed) candidates(view reflect.Type) []*Type {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.types[view]
}

// typeVerb matches an action whose printf spells a type.
var typeVerb = regexp.MustCompile(`\{\{[^}]*\bprintf [^}]*%[-+ \d.\[\]]*(T|#[-+ \d.\[\]]*v)`)

// requireNoTypeVerbs refuses a template that could print the erased name of a type that it has been given.
func (h *handed) requireNoTypeVerbs(t *template.Template) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, part := range t.Templates() {
		if len(h.types) > 0 && part.Tree != nil && typeVerb.MatchString(part.Root.String()) {
			panic(unsupported("a template's printf cannot spell a type that a cell declares; use %%T or %%#v in a function of the cell"))
		}
	}
}

// callback returns the function that a template calls in place of f. Boxed is f's type, if it came in a Box.
func (e *exporter) callback(f reflect.Value, boxed *Type) reflect.Value {
	blank, t := exporter{machine: e.machine, callee: e.callee, hooks: e.hooks}, f.Type()
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		if boxed != nil {
			blank.machine.handed.addType(boxed)
		}
		for i, arg := range args {
			if t.IsVariadic() && i == len(args)-1 {
				for j := range arg.Len() {
					arg.Index(j).Set(blank.machine.restore(arg.Index(j)))
				}
			} else {
				args[i] = blank.machine.restore(arg)
			}
		}
		results, e := forward(f, args), blank
		for i, result := range results {
			results[i], _ = e.unbox(result)
		}
		return results
	})
}

// restore gives an argument from a template its boxes again. One that the template has itself put into an interface is
// known only by its erased type. That tells for a struct, but a string could be a cell's Name or the template's own.
func (m *Machine) restore(arg reflect.Value) reflect.Value {
	e := exporter{machine: m, restores: true}
	restored, _ := e.unbox(arg)
	if arg.Kind() != reflect.Interface || arg.NumMethod() > 0 || arg.IsNil() {
		return restored
	}
	candidates := m.handed.candidates(arg.Elem().Type())
	i := slices.IndexFunc(candidates, func(t *Type) bool { return t.Boxed })
	if _, known := m.handed.original(arg.Interface()); known || i < 0 {
		return restored
	}
	t := candidates[i]
	if len(candidates) > 1 || !isOwnStruct(arg.Elem().Type()) {
		// A panic would become the template's error, which the cell may not read.
		m.halt(Unsupported, fmt.Sprintf("a template cannot tell whether the value that it passes as an interface is a %s, a type that "+
			"a cell declares; give the function's parameter a concrete type", t))
	}
	return reflect.ValueOf(t.rebox(reflect.ValueOf(restored.Interface())))
}

// isOwnStruct reports whether a type is a struct that no compiled package names, or a container of such.
func isOwnStruct(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return t.Name() == "" && isOwnStruct(t.Elem())
	}
	return t.Kind() == reflect.Struct && t.Name() == ""
}
