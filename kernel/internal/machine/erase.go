package machine

// This file gives each type of a cell a reflect type. Reflection cannot make named types or interfaces, so a name
// gives way to its underlying type, and an interface to any.

import (
	"fmt"
	"go/types"
	"reflect"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

// Parts returns the types that t is directly made of. Those of a named type are its underlying type's.
func Parts(t types.Type) (parts []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Signature:
		for _, tuple := range []*types.Tuple{t.Params(), t.Results()} {
			for v := range tuple.Variables() {
				parts = append(parts, v.Type())
			}
		}
	}
	return parts
}

// Walk visits t and every type inside it once, apart from the insides of compiled types, until visit returns false.
func Walk(lib *library.Library, t types.Type, visit func(types.Type) bool) {
	var seen typeutil.Map
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := types.Unalias(queue[0])
		if seen.Set(t, true) != nil {
			continue
		}
		if !visit(t) {
			return
		}
		if lib.Compiled(t) == nil {
			queue = append(queue, Parts(t)...)
		}
	}
}

func (m *Machine) loses(t types.Type) (lost bool) {
	Walk(m.library, t, func(t types.Type) bool {
		if m.library.Compiled(t) != nil {
			return true
		}
		switch t := t.(type) {
		case *types.Named:
			lost = true
		case *types.Interface:
			lost = !t.Empty()
		case *types.Struct:
			for field := range t.Fields() {
				lost = lost || !field.Exported() || field.Embedded()
			}
		}
		return !lost
	})
	return lost
}

// eraser makes reflect types. The working ones export every field, so that the interpreter can set it. The faithful
// ones have the same layout, and show compiled code which fields are unexported or embedded.
type eraser struct {
	library  *library.Library
	faithful bool
	made     typeutil.Map
	tied     typeutil.Map // those made with a knot, which would come out different if they were made again
	fresh    []types.Type // made since erase began
	open     typeutil.Map // the named types in progress
	knots    []knot
}

// knot is a field that leads back to its own struct. It has a stand-in type until the struct exists.
type knot struct {
	owner reflect.Type
	field int
	want  types.Type
}

// maxArraySize is small because a function has room for several copies of each array that it uses.
const maxArraySize = 128 << 20

var knotCount atomic.Int64

var basicTypes = map[types.BasicKind]any{
	types.Bool: false, types.String: "", types.UnsafePointer: unsafe.Pointer(nil), types.Uintptr: uintptr(0),
	types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0), types.Uint32: uint32(0), types.Uint64: uint64(0),
	types.Float32: float32(0), types.Float64: 0.0, types.Complex64: complex64(0), types.Complex128: 0i,
}

var channelDirections = map[types.ChanDir]reflect.ChanDir{
	types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir,
}

func (e *eraser) erase(t types.Type) reflect.Type {
	finished := false
	defer func() {
		if !finished && len(e.knots) > 0 {
			e.made = typeutil.Map{} // some of it is still tied to stand-ins
		}
		e.open, e.knots, e.fresh = typeutil.Map{}, nil, nil
	}()
	rt := e.build(t)
	for i := 0; i < len(e.knots); i++ {
		k := e.knots[i]
		setFieldType(k.owner, k.field, e.build(k.want))
	}
	for i := 0; i < len(e.fresh) && len(e.knots) > 0; i++ {
		e.tied.Set(e.fresh[i], e.made.At(e.fresh[i]))
	}
	finished = true
	return rt
}

func (e *eraser) build(t types.Type) reflect.Type {
	t = types.Unalias(t)
	if rt, ok := e.made.At(t).(reflect.Type); ok {
		return rt
	}
	if rt, ok := e.tied.At(t).(reflect.Type); ok {
		return rt
	}
	rt := e.library.Compiled(t)
	if rt == nil {
		rt = e.construct(t)
	}
	e.made.Set(t, rt)
	e.fresh = append(e.fresh, t)
	return rt
}

func (e *eraser) construct(t types.Type) reflect.Type {
	if types.IsInterface(t) {
		return reflect.TypeFor[any]()
	}
	switch t := t.(type) {
	case *types.Named:
		if e.open.Set(t, true) != nil {
			panic(unsupported("type %s contains itself; in a cell it can do that only through a struct's field", t.Obj().Name()))
		}
		return e.build(t.Underlying())
	case *types.Basic:
		return reflect.TypeOf(basicTypes[types.Default(t).(*types.Basic).Kind()])
	case *types.Pointer:
		return reflect.PointerTo(e.build(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(e.build(t.Elem()))
	case *types.Array:
		element := e.build(t.Elem())
		if float64(t.Len())*float64(element.Size()) > maxArraySize {
			panic(unsupported("an array in a cell can have %d MiB, which %s exceeds; use a slice", maxArraySize>>20, t))
		}
		return reflect.ArrayOf(int(t.Len()), element)
	case *types.Map:
		return reflect.MapOf(e.build(t.Key()), e.build(t.Elem()))
	case *types.Chan:
		return reflect.ChanOf(channelDirections[t.Dir()], e.build(t.Elem()))
	case *types.Signature:
		var all []reflect.Type
		for _, part := range Parts(t) {
			all = append(all, e.build(part))
		}
		return reflect.FuncOf(all[:t.Params().Len()], all[t.Params().Len():], t.Variadic())
	case *types.Struct:
		return e.structure(t)
	}
	panic(unsupported("cells do not support the type %s", t))
}

func (e *eraser) structure(t *types.Struct) reflect.Type {
	fields := make([]reflect.StructField, t.NumFields())
	var knotted []int
	for i := range fields {
		v := t.Field(i)
		f := reflect.StructField{Name: v.Name(), Tag: reflect.StructTag(t.Tag(i))}
		if f.Type = e.standIn(v.Type(), t); f.Type != nil {
			// The tag keeps reflect from sharing this struct, which is about to be changed, with any other.
			f.Tag += reflect.StructTag(fmt.Sprintf(` knot:"%d"`, knotCount.Add(1)))
			knotted = append(knotted, i)
		} else {
			f.Type = e.build(v.Type())
		}
		f.Anonymous = e.faithful && v.Embedded() && isStructOrPointer(v.Type()) && !hasMethods(f.Type)
		switch {
		case e.faithful && v.Embedded() && isLock(f.Type):
			f.Name, f.PkgPath, f.Anonymous = "_", "main", false
		case e.faithful && !f.Anonymous && !v.Exported():
			f.PkgPath = "main"
		case !v.Exported():
			f.Name = fmt.Sprintf("X%d_%s", i, v.Name())
		}
		fields[i] = f
	}
	rt := reflect.StructOf(fields)
	for _, i := range knotted {
		e.knots = append(e.knots, knot{rt, i, t.Field(i).Type()})
	}
	return rt
}

func isStructOrPointer(t types.Type) bool {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

func hasMethods(rt reflect.Type) bool { return rt.NumMethod()+reflect.PointerTo(rt).NumMethod() > 0 }

// standIn returns a type with the layout of t if t is a reference that leads back to owner, and otherwise nil.
func (e *eraser) standIn(t types.Type, owner *types.Struct) reflect.Type {
	leadsBack := false
	Walk(e.library, t, func(t types.Type) bool {
		leadsBack = types.Identical(t.Underlying(), owner)
		return !leadsBack
	})
	if !leadsBack {
		return nil
	}
	switch t := t.Underlying().(type) {
	case *types.Pointer, *types.Chan:
		return reflect.TypeFor[*struct{}]()
	case *types.Slice:
		return reflect.TypeFor[[]byte]()
	case *types.Map, *types.Signature:
		return reflect.TypeFor[func()]()
	case *types.Array:
		if element := e.standIn(t.Elem(), owner); element != nil {
			return reflect.ArrayOf(int(t.Len()), element)
		}
	}
	return nil
}

// setFieldType changes the type of a struct's field to another of the same layout. Reflection offers no other way to
// a recursive type. It relies on how the runtime lays out a struct type, and looks for what it expects before it writes.
func setFieldType(owner reflect.Type, index int, to reflect.Type) {
	type field struct {
		_, typ unsafe.Pointer // the name, and the type
		_      uintptr        // the offset
	}
	type tail struct {
		_      unsafe.Pointer // the package path
		fields []field
	}
	address := func(t reflect.Type) unsafe.Pointer { return reflect.ValueOf(t).UnsafePointer() }
	fields := (*tail)(unsafe.Add(address(owner), reflect.TypeOf(owner).Elem().Size())).fields
	old := owner.Field(index)
	if len(fields) != owner.NumField() || fields[index].typ != address(old.Type) || old.Type.Size() != to.Size() {
		panic(unsupported("cells cannot declare recursive types when the kernel is built with this version of Go"))
	}
	fields[index].typ = address(to)
}
