package machine

// This file fits compiled functions to cells: some are replaced, and those that take an empty interface are told
// what to make of a Box.

import (
	"fmt"
	"go/types"
	"log"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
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
	f = m.stdin.redirect(f)
	t, takesAny := f.Type(), false
	for i := range t.NumIn() {
		takesAny = takesAny || mayHoldBox(t.In(i), 0)
	}
	if !takesAny || slices.Contains(keepers, pkg) || full == "reflect.DeepEqual" || path.Base(pkg) == "display" {
		return f
	}
	prepare := exportArguments(full, hooksOf(pkg), t)
	switch {
	case pkg == "sort" || pkg == "fmt" && strings.Contains(strings.ToLower(name), "scan"):
		prepare = eachBox(func(b Box) any {
			if pkg == "fmt" && b.t.selection("Scan") != nil {
				panic(unsupported("%s cannot call the method Scan of %s, a type that a cell declares", full, b.t))
			}
			return b.value
		})
	case pkg == "fmt" || pkg == "log":
		prepare = printArguments(name)
	case pkg == "reflect" || pkg == "encoding/xml" && (strings.HasPrefix(name, "Marshal") || strings.HasPrefix(name, "Encoder")):
		prepare = eachBox(func(b Box) any {
			panic(unsupported("%s cannot see the name of %s, a type that a cell declares", full, b.t))
		})
	}
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		prepare(args)
		return forward(f, args)
	})
}

func exportArguments(callee string, sought hooks, t reflect.Type) func([]reflect.Value) {
	return func(args []reflect.Value) {
		e := exporter{callee: callee, hooks: sought}
		for i, arg := range args {
			if mayHoldBox(t.In(i), 0) {
				args[i] = e.argument(arg)
			}
		}
	}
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
func printArguments(name string) func([]reflect.Value) {
	return func(args []reflect.Value) {
		last := len(args) - 1
		operands := args[last].Interface().([]any)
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

// replacement returns a stand-in for a function that would block past an interrupt, end the process, or miss a Box.
func (m *Machine) replacement(name string) any {
	fatal := func(logger *log.Logger, text string) {
		logger.Print(text)
		m.halt(Exited, "log.Fatal: "+strings.TrimSpace(text))
	}
	switch name {
	case "time.Sleep":
		return m.sleep
	case "fmt.Scan":
		return func(targets ...any) (int, error) { return fmt.Fscan(m.stdin.or(os.Stdin), targets...) }
	case "fmt.Scanln":
		return func(targets ...any) (int, error) { return fmt.Fscanln(m.stdin.or(os.Stdin), targets...) }
	case "fmt.Scanf":
		return func(format string, targets ...any) (int, error) {
			return fmt.Fscanf(m.stdin.or(os.Stdin), format, targets...)
		}
	case "os.File.Read":
		return func(f *os.File, p []byte) (int, error) { return m.stdin.or(f).Read(p) }
	case "errors.As":
		return m.errorsAs
	case "os.Exit":
		return func(code int) { m.halt(Exited, fmt.Sprintf("os.Exit(%d)", code)) }
	case "log.Fatal":
		return func(args ...any) { fatal(log.Default(), fmt.Sprint(args...)) }
	case "log.Fatalln":
		return func(args ...any) { fatal(log.Default(), fmt.Sprintln(args...)) }
	case "log.Fatalf":
		return func(format string, args ...any) { fatal(log.Default(), fmt.Sprintf(format, args...)) }
	case "log.Logger.Fatal":
		return func(l *log.Logger, args ...any) { fatal(l, fmt.Sprint(args...)) }
	case "log.Logger.Fatalln":
		return func(l *log.Logger, args ...any) { fatal(l, fmt.Sprintln(args...)) }
	case "log.Logger.Fatalf":
		return func(l *log.Logger, format string, args ...any) { fatal(l, fmt.Sprintf(format, args...)) }
	case "sync.Mutex.Unlock":
		return func(mu *sync.Mutex) { m.unlock(mu.TryLock(), mu.Unlock, "unlock of unlocked mutex") }
	case "sync.RWMutex.Unlock":
		return func(mu *sync.RWMutex) { m.unlock(mu.TryLock(), mu.Unlock, "Unlock of unlocked RWMutex") }
	case "sync.RWMutex.RUnlock":
		return func(mu *sync.RWMutex) {
			if mu.TryLock() {
				m.unlock(true, mu.Unlock, "RUnlock of unlocked RWMutex")
			}
			mu.RUnlock()
		}
	}
	return nil
}

func (m *Machine) unlock(wasFree bool, release func(), mistake string) {
	release()
	if wasFree {
		m.halt(Exited, "fatal error: sync: "+mistake)
	}
}

func (m *Machine) sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-m.epoch.Load().done:
		panic(&Panic{Kind: stopped})
	}
}

func (m *Machine) errorsAs(err error, target any) bool {
	if err == nil {
		return false
	}
	if target == nil {
		Raise("errors: target cannot be nil")
	}
	t, pointer := m.open(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		Raise("errors: target must be a non-nil pointer")
	}
	want := m.Type(Parts(t.Go)[0])
	if !types.IsInterface(want.Go) && !want.has("Error", reflect.TypeFor[func() string]()) {
		Raise("errors: *target must be interface or implement error")
	}
	if found := reflect.New(want.Erased); Holds(want, found.Interface(), err) {
		pointer.Elem().Set(found.Elem())
		return true
	}
	if e, ok := err.(interface{ As(any) bool }); ok && e.As(target) {
		return true
	}
	switch e := err.(type) { //nolint:errorlint // this is the walk that errors.As does
	case interface{ Unwrap() error }:
		return m.errorsAs(e.Unwrap(), target)
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(e.Unwrap(), func(inner error) bool { return m.errorsAs(inner, target) })
	}
	return false
}
