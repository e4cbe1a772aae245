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
		if b, ok := v.Interface().(boxed); ok {
			p.print(b.box().t, reflect.ValueOf(b.box().value), depth+1, exported)
		} else if v.IsNil() && p.goSyntax {
			p.text(t.String(), "(nil)")
		} else {
			p.compiled(v.Interface(), depth, exported)
		}
		return
	}
	if !t.Boxed {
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
		p.compiled(v.Interface(), 0, true)
	}
}

func isComposite(k reflect.Kind) bool {
	return k == reflect.Struct || k == reflect.Slice || k == reflect.Array || k == reflect.Map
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

func (p printer) byMethod(b Box) (printed bool) {
	failure := try(func() {
		if format, ok := method[func(fmt.State, rune)](b, "Format"); ok {
			printed = true
			format(p.State, p.verb)
			return
		}
		names, format := []string{"Error", "String"}, p.format
		if p.goSyntax {
			names, format = []string{"GoString"}, "%s"
		}
		for _, name := range names {
			if b.t.has(name, reflect.TypeFor[func() string]()) && strings.ContainsRune("vsqxX", p.verb) {
				printed = true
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
		p.text(fmt.Sprintf("%%!%c(PANIC=String method: %v)", p.verb, failure.Value))
	}
	return printed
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

// fixFormat settles %T and %p for boxed arguments, since fmt does not pass those verbs to a Formatter.
func fixFormat(format string, args []any) (string, []any) {
	text, fixed, next := []byte(format), slices.Clone(args), 0
	for i := 0; i < len(text); i++ {
		if text[i] != '%' {
			continue
		}
		for i++; i < len(text) && strings.IndexByte("+-# .*[]0123456789", text[i]) >= 0; i++ {
			if text[i] == '*' {
				next++
			} else if _, err := fmt.Sscanf(format[i:], "[%d]", &next); text[i] == '[' && err == nil {
				next--
			}
		}
		if i == len(text) || text[i] == '%' {
			continue
		}
		if next >= 0 && next < len(args) {
			if b, ok := args[next].(boxed); ok && (text[i] == 'T' || text[i] == 'p') {
				fixed[next] = typeVerbs{b.box()}
				text[i] = standInVerbs[text[i]]
			}
		}
		next++
	}
	return string(text), fixed
}

// standInVerbs are verbs that fmt does not know, and so passes on.
var standInVerbs = map[byte]byte{'T': 'Y', 'p': 'Z'}

// typeVerbs prints a Box under the stand-in verbs, and as usual under others, which an explicit index may add.
type typeVerbs struct{ Box }

func (t typeVerbs) Format(state fmt.State, verb rune) {
	switch verb {
	case 'Y':
		fmt.Fprintf(state, fmt.FormatString(state, 's'), t.t.String())
	case 'Z':
		fmt.Fprintf(state, fmt.FormatString(state, 'p'), t.value)
	default:
		t.Box.Format(state, verb)
	}
}

// fixOperands turns boxed strings into strings, since fmt.Print puts no space next to those.
func fixOperands(args []any) []any {
	fixed := slices.Clone(args)
	for i, arg := range args {
		if b, ok := arg.(boxed); ok && b.box().t.Erased.Kind() == reflect.String {
			fixed[i] = fmt.Sprint(arg)
		}
	}
	return fixed
}
