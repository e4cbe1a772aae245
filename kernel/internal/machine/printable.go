package machine

// This file looks through a value before fmt gets it, for boxes and for cycles.

import "reflect"

// maxPrintDepth stops a value that contains itself before it overflows the stack.
const maxPrintDepth = 1000

// isContainer reports whether a type has no methods, and may have a Box inside.
func isContainer(t reflect.Type) bool {
	return t.Name() == "" && t.NumMethod() == 0 && mayHoldBox(t)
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
