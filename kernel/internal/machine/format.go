package machine

// This file prints boxed values as fmt would print them if their types were compiled.

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"
)

// Format implements fmt.Formatter.
func (b Box) Format(state fmt.State, verb rune) {
	p := printer{state, b.t.machine, verb, fmt.FormatString(state, verb), verb == 'v' && state.Flag('#')}
	p.print(b.t, reflect.ValueOf(b.value), 0, true)
}

type printer struct {
	fmt.State
	machine  *Machine
	verb     rune
	format   string
	goSyntax bool
}

func (p printer) text(parts ...any) { fmt.Fprint(p.State, parts...) }

// print prints a value. As in fmt, methods are not called on anything that is reached through an unexported field.
func (p printer) print(t *Type, v reflect.Value, depth int, exported bool) {
	if depth > maxPrintDepth {
		t.machine.halt(Overflowed, nil)
	}
	if v.Kind() == reflect.Interface {
		if _, ok := v.Interface().(boxed); ok || !v.IsNil() && isContainer(v.Elem().Type()) {
			t, v := t.machine.open(v.Interface())
			p.print(t, v, depth+1, exported)
		} else if v.IsNil() && p.goSyntax {
			p.text(t.String(), "(nil)")
		} else {
			p.compiled(v.Interface(), depth, exported)
		}
		return
	}
	if !t.Boxed && !isContainer(t.Erased) {
		p.compiled(v.Interface(), depth, exported)
		return
	}
	if exported && p.byMethod(Box{t, v.Interface()}) {
		return
	}
	part := func(g types.Type, v reflect.Value) { p.print(t.machine.Type(g), v, depth+1, exported) }
	switch g := t.Go.Underlying().(type) {
	case *types.Struct:
		p.structure(t, g, v, depth, exported)
	case *types.Map:
		keys, values := sortedEntries(p.machine.cloneMap(v))
		p.sequence(t, v, "map[", func(i int) {
			part(g.Key(), keys[i])
			p.text(":")
			part(g.Elem(), values[i])
		})
	case *types.Slice, *types.Array:
		if v.Type().Elem().Kind() == reflect.Uint8 && strings.ContainsRune("sqxX", p.verb) {
			p.compiled(v.Interface(), 0, true)
			return
		}
		p.sequence(t, v, "[", func(i int) { part(Parts(g)[0], v.Index(i)) })
	case *types.Pointer:
		if depth == 0 && !v.IsNil() && isComposite(v.Elem().Kind()) {
			p.text("&")
			part(g.Elem(), v.Elem())
			return
		}
		p.address(t, v)
	case *types.Chan, *types.Signature:
		p.address(t, v)
	default:
		text := fmt.Sprintf(p.format, v.Interface())
		if wrongVerb := fmt.Sprintf("%%!%c(", p.verb); !strings.ContainsRune("vsq", p.verb) || v.Kind() != reflect.String {
			text = strings.Replace(text, wrongVerb+v.Type().String(), wrongVerb+t.String(), 1)
		}
		p.text(text)
	}
}

func isComposite(k reflect.Kind) bool {
	return k == reflect.Struct || k == reflect.Slice || k == reflect.Array || k == reflect.Map
}

// compiled leaves a value to fmt. Passing it as the field of a struct tells fmt that it is nested, and whether it may
// call its methods.
func (p printer) compiled(x any, depth int, exported bool) {
	if v := reflect.ValueOf(x); depth == 0 || v.Kind() != reflect.Pointer { // a nested pointer prints as its address
		x = p.machine.Snapshot(x)
	}
	switch {
	case !exported:
		x = reflect.ValueOf(struct{ x any }{x}).Field(0)
	case depth > 0:
		x = reflect.ValueOf(struct{ X any }{x}).Field(0)
	}
	fmt.Fprintf(p.State, p.format, x)
}

func (p printer) byMethod(b Box) bool {
	called := ""
	failure := try(func() {
		if format, ok := method[func(fmt.State, rune)](b, "Format"); ok {
			called = "Format"
			format(p.State, p.verb)
			return
		}
		names, format := []string{"Error", "String"}, p.format
		if p.goSyntax {
			names, format = []string{"GoString"}, "%s"
		}
		for _, name := range names {
			if b.t.has(name, reflect.TypeFor[func() string]()) && strings.ContainsRune("vsqxX", p.verb) {
				called = name
				fmt.Fprintf(p.State, format, must[func() string](b, name)())
				return
			}
		}
	})
	switch v := reflect.ValueOf(b.value); {
	case failure == nil || failure.Kind == stopped:
	case failure.Kind != Panicked: // fmt would print it and go on
		b.t.machine.stop(b.t.machine.epoch.Load(), failure)
	case v.Kind() == reflect.Pointer && v.IsNil():
		p.text("<nil>")
	default:
		p.text(fmt.Sprintf("%%!%c(PANIC=%s method: %v)", p.verb, called, failure.Value))
	}
	return called != ""
}

func (p printer) structure(t *Type, g *types.Struct, v reflect.Value, depth int, exported bool) {
	if v.Type().Name() != "" { // a new name for a compiled struct, whose fields only fmt can read
		p.compiled(v.Interface(), depth, false)
		return
	}
	if p.goSyntax {
		p.text(t.String())
	}
	p.text("{")
	for i := range g.NumFields() {
		p.separate(i)
		field := g.Field(i)
		if p.goSyntax || p.verb == 'v' && p.Flag('+') {
			p.text(field.Name(), ":")
		}
		p.print(t.machine.Type(field.Type()), v.Field(i), depth+1, exported && field.Exported())
	}
	p.text("}")
}

func (p printer) sequence(t *Type, v reflect.Value, opening string, member func(int)) {
	closing := "]"
	if p.goSyntax {
		if v.Kind() != reflect.Array && v.IsNil() {
			p.text(t.String(), "(nil)")
			return
		}
		opening, closing = t.String()+"{", "}"
	}
	p.text(opening)
	for i := range v.Len() {
		p.separate(i)
		member(i)
	}
	p.text(closing)
}

func (p printer) separate(i int) {
	if i > 0 && p.goSyntax {
		p.text(", ")
	} else if i > 0 {
		p.text(" ")
	}
}

func (p printer) address(t *Type, v reflect.Value) {
	switch {
	case !p.goSyntax:
		p.compiled((*byte)(v.UnsafePointer()), 0, true)
	case v.IsNil():
		p.text("(", t.String(), ")(nil)")
	default:
		p.text(fmt.Sprintf("(%s)(%#x)", t, v.Pointer()))
	}
}
