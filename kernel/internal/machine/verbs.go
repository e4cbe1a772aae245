package machine

// This file adjusts the arguments of Printf and its kin, where a Box cannot speak for itself.

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// directive is one verb of a format, with the indexes of the arguments that it takes.
type directive struct {
	start, verb int // where its % and its verb are
	stars       []int
	operand     int // negative if it takes none
}

// directives returns the verbs of a format, and the index of the argument that would come after the last.
func directives(format string) (all []directive, next int, indexed bool) {
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			continue
		}
		d := directive{start: i, operand: -1}
		for i++; i < len(format) && strings.IndexByte("+-# .*[]0123456789", format[i]) >= 0; i++ {
			if format[i] == '*' {
				d.stars = append(d.stars, next)
				next++
			} else if _, err := fmt.Sscanf(format[i:], "[%d]", &next); format[i] == '[' && err == nil {
				next, indexed = next-1, true
			}
		}
		if d.verb = i; i < len(format) && format[i] != '%' {
			d.operand = next
			next++
		}
		all = append(all, d)
	}
	return all, next, indexed
}

var explicitIndex = regexp.MustCompile(`\[\d+\]`)

// fixFormat settles what fmt does not pass to a Formatter: %T and %p, a * and arguments that are left over.
func fixFormat(format string, args []any) (string, []any) {
	all, next, indexed := directives(format)
	text, fixed, starred := format, slices.Clone(args), map[int]bool{}
	at := func(list []any, i int) any {
		if i < 0 || i >= len(list) {
			return nil
		}
		return list[i]
	}
	for _, d := range all {
		for _, i := range d.stars {
			if b, ok := at(args, i).(boxed); ok && b.box().t.Erased.Kind() <= reflect.Uintptr {
				fixed[i], starred[i] = b.box().value, true
			}
		}
	}
	for _, d := range slices.Backward(all) {
		operand := at(args, d.operand)
		b, ok := operand.(boxed)
		if !ok {
			continue
		}
		verb, size := utf8.DecodeRuneInString(format[d.verb:])
		switch {
		case verb == 'T':
			verb, operand = 's', b.box().t.String()
		case verb == 'p':
			operand = b.box().value
		case !starred[d.operand]:
			continue
		}
		var own []any
		for _, i := range d.stars {
			own = append(own, at(fixed, i))
		}
		// The verb is printed here. What is left in its place prints nothing, and keeps fmt's count of the arguments.
		printed := fmt.Sprintf(explicitIndex.ReplaceAllString(format[d.start:d.verb], "")+string(verb), append(own, operand)...)
		text = fmt.Sprintf("%s%s%%.0[%d]T%s", text[:d.start], strings.ReplaceAll(printed, "%", "%%"), d.operand+1, text[d.verb+size:])
	}
	if indexed || next >= len(args) || strings.HasSuffix(format, "%") {
		return text, fixed
	}
	var extra []string
	for _, arg := range args[next:] {
		if arg == nil {
			extra = append(extra, "<nil>")
		} else {
			extra = append(extra, fmt.Sprint(dynamic(reflect.ValueOf(&arg).Elem()).name, "=", fmt.Sprint(arg)))
		}
	}
	return text + "%%!(EXTRA %s)", append(fixed[:next], strings.Join(extra, ", "))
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
