package machine

// This file adjusts the arguments of Printf and its kin, where a Box cannot speak for itself.

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// fixFormat settles what fmt does not pass to a Formatter: %T and %p, a * and arguments that are left over.
func fixFormat(format string, args []any) (string, []any) {
	text, fixed, next, indexed := []byte(format), slices.Clone(args), 0, false
	for i := 0; i < len(text); i++ {
		if text[i] != '%' {
			continue
		}
		for i++; i < len(text) && strings.IndexByte("+-# .*[]0123456789", text[i]) >= 0; i++ {
			if text[i] == '*' {
				if next >= 0 && next < len(args) {
					if b, ok := fixed[next].(Box); ok && b.t.Erased.Kind() <= reflect.Uintptr {
						fixed[next] = b.value
					}
				}
				next++
			} else if _, err := fmt.Sscanf(format[i:], "[%d]", &next); text[i] == '[' && err == nil {
				next, indexed = next-1, true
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
	if indexed || next >= len(args) || strings.HasSuffix(format, "%") {
		return string(text), fixed
	}
	var extra []string
	for _, arg := range args[next:] {
		if arg == nil {
			extra = append(extra, "<nil>")
		} else {
			extra = append(extra, fmt.Sprint(dynamic(reflect.ValueOf(&arg).Elem()).name, "=", fmt.Sprint(arg)))
		}
	}
	return string(text) + "%%!(EXTRA %s)", append(fixed[:next], strings.Join(extra, ", "))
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
