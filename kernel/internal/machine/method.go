package machine

// This file finds methods at run time. A method is a function that takes its receiver first.

import (
	"go/types"
	"reflect"
)

// Slot returns a pointer to the variable that holds a declared method of a named type. Declaring the method again
// sets the same variable, so that earlier callers follow.
func (t *Type) Slot(name string, signature reflect.Type) reflect.Value {
	t.machine.mu.Lock()
	defer t.machine.mu.Unlock()
	if slot, ok := t.slots[name]; !ok || slot.Type().Elem() != signature {
		if t.slots == nil {
			t.slots = map[string]reflect.Value{}
		}
		t.slots[name] = reflect.New(signature)
	}
	return t.slots[name]
}

// Selection is the way from a value to one of its methods.
type Selection struct {
	Method *types.Func
	Path   []int // through embedded fields, to the receiver
	// ByPointer says that the method takes a pointer to its named type.
	ByPointer bool
}

// Select looks a method up. It returns nil if there is none.
func Select(t types.Type, addressable bool, pkg *types.Package, name string) *Selection {
	obj, path, _ := types.LookupFieldOrMethod(t, addressable, pkg, name)
	method, ok := obj.(*types.Func)
	if !ok {
		return nil
	}
	s := &Selection{Method: method, Path: path[:len(path)-1]}
	if recv := method.Signature().Recv(); recv != nil {
		_, s.ByPointer = types.Unalias(recv.Type()).(*types.Pointer)
	}
	return s
}

func (t *Type) selection(name string) *Selection {
	type question struct {
		t    *Type
		name string
	}
	return remember(t.machine, question{t, name}, func() *Selection { return Select(t.Go, false, t.machine.pkg, name) })
}

// has reports whether a type's method set has a method of the given erased signature.
func (t *Type) has(name string, signature reflect.Type) bool {
	s := t.selection(name)
	if s == nil {
		return false
	}
	found := t.machine.Type(s.Method.Type())
	return found.Erased == signature && !found.Boxed
}

// bind returns the method value v.name.
func (t *Type) bind(v reflect.Value, name string) reflect.Value {
	m, s, holder := t.machine, t.selection(name), t.Go
	indirect := func() {
		if pointer, ok := types.Unalias(holder).(*types.Pointer); ok {
			holder, v = pointer.Elem(), v.Elem()
		}
	}
	for _, i := range s.Path {
		indirect()
		holder, v = holder.Underlying().(*types.Struct).Field(i).Type(), v.Field(i)
	}
	if types.IsInterface(holder) {
		return m.methodOf(v.Interface(), name)
	}
	pointer, isPointer := types.Unalias(holder).(*types.Pointer)
	switch {
	case !s.ByPointer:
		indirect()
	case isPointer:
		holder = pointer.Elem()
	default:
		v = v.Addr()
	}
	named := m.Type(holder)
	if !named.Boxed {
		return curry(m.CompiledMethod(v.Type(), name), v)
	}
	m.mu.Lock()
	slot := named.slots[name]
	m.mu.Unlock()
	if !slot.IsValid() {
		panic(unsupported("the kernel has lost the method %s of %s", name, named))
	}
	return curry(slot.Elem(), v)
}

func (m *Machine) methodOf(x any, name string) reflect.Value {
	switch x := x.(type) {
	case nil:
		Raise(errNil)
	case boxed:
		return x.box().t.bind(reflect.ValueOf(x.box().value), name)
	}
	type question struct {
		receiver reflect.Type
		name     string
	}
	v := reflect.ValueOf(x)
	return curry(remember(m, question{v.Type(), name}, func() reflect.Value { return m.CompiledMethod(v.Type(), name) }), v)
}

// Method sets *dst to the method x.name, where x is an interface, for a call that is made at once.
func (m *Machine) Method(dst, x any, name string) {
	reflect.ValueOf(dst).Elem().Set(m.methodOf(x, name))
}

// MethodValue is Method for a value that is called later. Only then does it follow a pointer to the receiver.
func (m *Machine) MethodValue(dst, x any, name string) {
	if x == nil {
		Raise(errNil)
	}
	t := pointee(dst).Type()
	pointee(dst).Set(withVariants(func(deferredBy *Frame) reflect.Value {
		return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
			f := m.methodOf(x, name)
			if variant, ok := variants(f); ok {
				f = variant(deferredBy)
			}
			return forward(f, args)
		})
	}))
}

// Bind sets *dst to a method value, which holds a copy of *receiver.
func Bind(dst, method, receiver any) {
	reflect.ValueOf(dst).Elem().Set(curry(reflect.ValueOf(method), reflect.ValueOf(receiver).Elem()))
}

func curry(f, first reflect.Value) reflect.Value {
	kept := reflect.New(first.Type()).Elem()
	kept.Set(first)
	t := f.Type()
	var in, out []reflect.Type
	for i := 1; i < t.NumIn(); i++ {
		in = append(in, t.In(i))
	}
	for i := range t.NumOut() {
		out = append(out, t.Out(i))
	}
	around := func(f reflect.Value) reflect.Value {
		return reflect.MakeFunc(reflect.FuncOf(in, out, t.IsVariadic()), func(args []reflect.Value) []reflect.Value {
			return forward(f, append([]reflect.Value{kept}, args...))
		})
	}
	if variant, ok := variants(f); ok {
		return withVariants(func(deferredBy *Frame) reflect.Value { return around(variant(deferredBy)) })
	}
	return around(f)
}

// forward calls f with the arguments that reflect.MakeFunc received.
func forward(f reflect.Value, args []reflect.Value) []reflect.Value {
	if f.Type().IsVariadic() {
		return f.CallSlice(args)
	}
	return f.Call(args)
}

// has reports whether a boxed value has a method of type F.
func has[F any](b Box, name string) bool { return b.t.has(name, reflect.TypeFor[F]()) }

// method returns a method of a boxed value, if it has one of type F.
func method[F any](b Box, name string) (f F, ok bool) {
	if !has[F](b, name) {
		return f, false
	}
	return must[F](b, name), true
}

// must returns a method that the checker has seen.
func must[F any](b Box, name string) F {
	return b.t.bind(reflect.ValueOf(b.value), name).Interface().(F)
}
