package machine

// This file fits compiled functions to cells: some are replaced, and those that take an empty interface are told
// what to make of a Box.

import (
	"go/types"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

// keepers are the packages that only store, compare or print what they are given, so that a Box serves them as it is.
var keepers = []string{"container/heap", "container/list", "container/ring", "context", "errors", "sync", "sync/atomic"}

// CompiledFunc returns what a cell calls for a function of a compiled package.
func (m *Machine) CompiledFunc(obj *types.Func, f reflect.Value) reflect.Value {
	return m.fit(obj.Pkg().Path(), obj.Name(), f)
}

// CompiledMethod returns a method of a compiled type, as a function that takes the receiver first.
func (m *Machine) CompiledMethod(receiver reflect.Type, name string) reflect.Value {
	method, _ := receiver.MethodByName(name)
	if receiver.Kind() == reflect.Pointer {
		receiver = receiver.Elem()
	}
	return m.fit(receiver.PkgPath(), receiver.Name()+"."+name, method.Func)
}

func (m *Machine) fit(pkg, name string, f reflect.Value) reflect.Value {
	full := path.Base(pkg) + "." + name
	if replacement := m.replacement(pkg + "." + name); replacement != nil {
		f = reflect.ValueOf(replacement)
	}
	if name == "Repeat" && (pkg == "strings" || pkg == "bytes") {
		f = reserveRepeat(f)
	}
	f = m.fitStreams(pkg, f)
	if !library.Familiar(pkg) {
		return m.fitForeign(pkg+"."+name, f)
	}
	t, takesAny := f.Type(), false
	for i := range t.NumIn() {
		takesAny = takesAny || mayHoldBox(t.In(i))
	}
	if !takesAny || slices.Contains(keepers, pkg) || pkg == "reflect" && name == "DeepEqual" {
		return f
	}
	var prepare func([]reflect.Value)
	switch {
	case path.Base(pkg) == "display":
		prepare = func(args []reflect.Value) {
			for i, arg := range args {
				args[i], _ = m.snapshot(arg, false, nil)
				m.RequirePrintable(args[i].Interface())
			}
		}
	case pkg == "sort" || pkg == "fmt" && strings.Contains(strings.ToLower(name), "scan"):
		prepare = eachBox(func(b Box) any {
			if pkg == "fmt" && b.t.selection("Scan") != nil {
				panic(unsupported("%s cannot call the method Scan of %s, a type that a cell declares", full, b.t))
			}
			return b.value
		})
	case pkg == "fmt" || pkg == "log":
		prepare = m.printArguments(name)
	case pkg == "reflect" || pkg == "encoding/xml" && (strings.HasPrefix(name, "Marshal") || strings.HasPrefix(name, "Encoder")):
		prepare = eachBox(func(b Box) any {
			panic(unsupported("%s cannot see the name of %s, a type that a cell declares", full, b.t))
		})
	default:
		return exporting(f, exporter{machine: m, callee: full, hooks: hooksOf(pkg), fills: filler.MatchString(name)})
	}
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		prepare(args)
		return forward(f, args)
	})
}

// filler matches the names of the functions that write to what a pointer argument points to.
var filler = regexp.MustCompile(`(^|\.)(Unmarshal|Decode\w*|Scan|Read)$`)

// exporting makes a function that looks inside its arguments see no Box there.
func exporting(f reflect.Value, blank exporter) reflect.Value {
	t := f.Type()
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		e := blank
		executes := e.isTemplate() && strings.Contains(e.callee, ".Execute")
		if executes {
			e.machine.handed.begin()
			defer e.machine.handed.end()
		}
		for i, arg := range args {
			if !mayHoldBox(t.In(i)) {
				continue
			}
			if args[i] = e.argument(arg); e.fills && args[i].Kind() == reflect.Pointer {
				defer e.lend(args[i])()
			} else if !e.fills && strings.HasPrefix(e.callee, "json.") {
				args[i], _ = e.machine.snapshot(args[i], true, nil)
			}
		}
		if executes {
			e.machine.handed.requireNoTypeVerbs(args[0].Interface().(*template.Template))
		}
		return forward(f, args)
	})
}

// eachBox replaces the boxes among a call's arguments, without looking inside them.
func eachBox(replace func(Box) any) func([]reflect.Value) {
	return func(args []reflect.Value) {
		for i, arg := range args {
			switch x := arg.Interface().(type) {
			case boxed:
				if arg.Type().NumMethod() == 0 {
					args[i] = reflect.ValueOf(replace(x.box()))
				}
			case []any:
				if arg.Kind() == reflect.Slice {
					x = slices.Clone(x)
					for j := range x {
						if b, ok := x[j].(boxed); ok {
							x[j] = replace(b.box())
						}
					}
					args[i] = reflect.ValueOf(x)
				}
			}
		}
	}
}

// printArguments serves Print, Printf, Println and their kin, which all end in a variadic any.
func (m *Machine) printArguments(name string) func([]reflect.Value) {
	return func(args []reflect.Value) {
		last := len(args) - 1
		operands := slices.Clone(args[last].Interface().([]any))
		var verbs []directive
		if strings.HasSuffix(name, "f") {
			verbs, _, _ = directives(args[last-1].String())
		}
		for i, x := range operands {
			if b, ok := x.(boxed); ok {
				if name == "Errorf" && has[func() string](b.box(), "Error") {
					operands[i] = errorBox{b.box()} // as %w needs
				}
				continue
			}
			printsAddress := func(d directive) bool { return d.operand == i && args[last-1].String()[d.verb] == 'p' }
			if !slices.ContainsFunc(verbs, printsAddress) {
				x = m.Snapshot(x)
			}
			if operands[i] = x; m.RequirePrintable(x) {
				t, _ := m.open(x)
				operands[i] = Box{t, x} // fmt would take the boxes inside for arguments of its own
			}
		}
		args[last] = reflect.ValueOf(operands)
		if !slices.ContainsFunc(operands, func(x any) bool { _, ok := x.(boxed); return ok }) {
			return
		}
		if strings.HasSuffix(name, "f") {
			format, fixed := fixFormat(args[last-1].String(), operands)
			args[last-1], args[last] = reflect.ValueOf(format), reflect.ValueOf(fixed)
		} else {
			args[last] = reflect.ValueOf(fixOperands(operands))
		}
	}
}
