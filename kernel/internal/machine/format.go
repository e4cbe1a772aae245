package machine

// This file prints boxed values as fmt would print them if their types were compiled.

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// maxPrintDepth stops a value that contains itself before it overflows the stack.
const maxPrintDepth = 1000

// Format implements fmt.Formatter.
func (b Box) Format(state fmt.State, verb rune) {
	p := printer{state, verb, fmt.FormatString(state, verb), verb == 'v' && state.Flag('#')}
	p.print(b.t, reflect.ValueOf(b.value), 0, true)
}

type printer struct {
	fmt.State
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
		keys, values := sortedEntries(v)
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

// isContainer reports whether a type has no methods, and may have a Box inside.
func isContainer(t reflect.Type) bool {
	return t.Name() == "" && t.NumMethod() == 0 && mayHoldBox(t, 0)
}

// contents is what fmt would meet in printing a value.
type contents struct {
	box     bool
	endless bool // it would overflow the stack, which cannot be recovered from
}

func (c *contents) scan(v reflect.Value, depth int) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch c.endless = c.endless || depth > maxPrintDepth; {
	case c.endless || !v.IsValid():
	case v.Type().Implements(reflect.TypeFor[boxed]()):
		c.box = true
	case !isContainer(v.Type()):
	case v.Kind() == reflect.Pointer:
		if depth == 0 {
			c.scan(v.Elem(), 1)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			c.scan(v.Field(i), depth+1)
		}
	default:
		for _, member := range v.Seq2() {
			c.scan(member, depth+1)
		}
	}
}

// printable reports whether fmt can print a value. It cannot print one that contains itself.
func printable(x any) bool {
	var c contents
	c.scan(reflect.ValueOf(x), 0)
	return !c.endless
}

// RequirePrintable stops the cell unless fmt can print a value. It reports whether the value is or holds a Box.
func (m *Machine) RequirePrintable(x any) (holdsBox bool) {
	var c contents
	if c.scan(reflect.ValueOf(x), 0); c.endless {
		m.halt(Overflowed, nil)
	}
	return c.box
}

// compiled leaves a value to fmt. Passing it as the field of a struct tells fmt that it is nested, and whether it may
// call its methods.
func (p printer) compiled(x any, depth int, exported bool) {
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
		b.t.machine.epoch.Load().stop(failure)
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
