package machine

// This file holds the operations on channels and other values that the interpreter lacks or cannot interrupt. Results
// go through pointers, which keeps them typed.

import (
	"fmt"
	"os"
	"reflect"
	"strings"
)

// The kinds of case that Communicate takes.
const (
	SendCase    = "s"
	ReceiveCase = "r"
	DefaultCase = "d"
)

// Communicate is the select statement, and so also a lone send or receive. Each byte of kinds is a case. Each case but
// the default has two operands: a channel, and a pointer to the value to send or receive. It returns the chosen case.
func Communicate(f *Frame, kinds string, operands ...any) (chosen int, received bool) {
	cases := make([]reflect.SelectCase, len(kinds)+1)
	slots := make([]reflect.Value, len(kinds))
	for i := range kinds {
		kind := kinds[i : i+1]
		if kind == DefaultCase {
			cases[i].Dir = reflect.SelectDefault
			continue
		}
		cases[i].Dir, cases[i].Chan = reflect.SelectRecv, reflect.ValueOf(operands[0])
		slots[i], operands = reflect.ValueOf(operands[1]).Elem(), operands[2:]
		if kind == SendCase {
			cases[i].Dir, cases[i].Send = reflect.SelectSend, slots[i]
		}
	}
	cases[len(kinds)] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(f.epoch.done)}
	chosen, value, received := reflect.Select(cases)
	Check(f)
	if cases[chosen].Dir == reflect.SelectRecv {
		slots[chosen].Set(value)
	}
	return chosen, received
}

// Close is the built-in close.
func Close(channel any) { reflect.ValueOf(channel).Close() }

// Convert is `*dst = T(*src)`, for types that are not interfaces.
func Convert(dst, src any) {
	slot, v := pointee(dst), pointee(src)
	if v.Kind() == reflect.Slice {
		checkArray(v, slot.Type())
	}
	slot.Set(v.Convert(slot.Type()))
}

// Print is the built-in print, or println.
func (m *Machine) Print(line bool, args ...any) {
	words := make([]string, len(args))
	for i, arg := range args {
		if b, ok := arg.(boxed); ok {
			arg = b.box().value
		}
		arg = m.Snapshot(arg)
		m.RequirePrintable(arg)
		words[i] = fmt.Sprint(arg)
	}
	if line {
		fmt.Fprintln(os.Stderr, strings.Join(words, " "))
	} else {
		fmt.Fprint(os.Stderr, strings.Join(words, ""))
	}
}
