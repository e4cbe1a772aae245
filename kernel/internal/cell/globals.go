package cell

// This file lets the kernel read and set globals between cells, and read them during one. Nothing here runs a cell's code.

import (
	"go/token"
	"go/types"
	"reflect"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// Scope returns the names that cells have declared.
func (s *Session) Scope() *check.Scope { return s.scope }

// Library returns the packages that cells can import.
func (s *Session) Library() *library.Library { return s.library }

// Machine returns the run-time support of cells.
func (s *Session) Machine() *machine.Machine { return s.machine }

// Value returns a global variable, under the type that Machine.View gives. It reports false for one that is not in scope.
func (s *Session) Value(v types.Object) (reflect.Value, bool) {
	pointer, ok := s.program.Stored(v)
	if !ok || s.scope.Lookup(v.Name()) != v {
		return reflect.Value{}, false
	}
	return reflect.NewAt(s.machine.View(v.Type()), pointer.UnsafePointer()).Elem(), true
}

// All returns the values of the global variables of a compiled type, by name.
func All[T any](s *Session) map[string]T {
	values := map[string]T{}
	for name, variable := range Variables[T](s) {
		values[name] = *variable
	}
	return values
}

// Variables returns the global variables of a compiled type, by name.
func Variables[T any](s *Session) map[string]*T {
	want, found := s.library.TypeOf(reflect.TypeFor[T]()), map[string]*T{}
	for _, obj := range s.scope.Names() {
		if v, ok := obj.(*types.Var); ok && types.Identical(v.Type(), want) {
			found[v.Name()] = s.program.Global(v).Interface().(*T)
		}
	}
	return found
}

// Define does what `name := value` would do in a cell.
func Define[T any](s *Session, name string, value T) {
	t := s.library.TypeOf(reflect.TypeFor[T]())
	v, ok := s.scope.Lookup(name).(*types.Var)
	if !ok || !types.Identical(v.Type(), t) {
		v = types.NewVar(token.NoPos, s.scope.Package(), name, t)
	}
	*s.program.Global(v).Interface().(*T) = value
	warn(s.scope.Define(v))
}

// expose settles what Globals gives while a cell runs.
func (s *Session) expose(running *check.Cell) {
	objects, visible := s.scope.Names(), map[string]func() any{}
	for _, f := range running.Funcs {
		objects = append(objects, f.Object)
	}
	for _, stmt := range running.Stmts {
		for _, v := range stmt.Defines {
			objects = append(objects, v)
		}
	}
	for _, obj := range objects {
		visible[obj.Name()] = func() any { return nil }
		_, isVariable := obj.(*types.Var)
		if pointer, ok := s.program.Stored(obj); ok && isVariable && (pointer.Elem().Kind() == reflect.Pointer || pointer.Elem().Kind() == reflect.Slice) {
			visible[obj.Name()] = func() any {
				return reflect.NewAt(s.machine.View(obj.Type()), pointer.UnsafePointer()).Elem().Interface()
			}
		}
	}
	s.visible.Store(&visible)
}

// Globals returns the names in scope, with those that the running cell declares, and the values of the pointers and slices among
// them. Compiled code may call it while the cell runs.
func (s *Session) Globals() map[string]any {
	values := map[string]any{}
	if visible := s.visible.Load(); visible != nil {
		for name, value := range *visible {
			values[name] = value()
		}
	}
	return values
}
