package library

// This file describes compiled types to the checker.

import (
	"go/token"
	"go/types"
	"reflect"
	"strings"
)

var basicKinds = map[reflect.Kind]types.BasicKind{
	reflect.Bool: types.Bool, reflect.String: types.String, reflect.UnsafePointer: types.UnsafePointer,
	reflect.Int: types.Int, reflect.Int8: types.Int8, reflect.Int16: types.Int16, reflect.Int32: types.Int32,
	reflect.Int64: types.Int64, reflect.Uint: types.Uint, reflect.Uint8: types.Uint8, reflect.Uint16: types.Uint16,
	reflect.Uint32: types.Uint32, reflect.Uint64: types.Uint64, reflect.Uintptr: types.Uintptr,
	reflect.Float32: types.Float32, reflect.Float64: types.Float64,
	reflect.Complex64: types.Complex64, reflect.Complex128: types.Complex128,
}

var channelDirections = map[reflect.ChanDir]types.ChanDir{
	reflect.BothDir: types.SendRecv, reflect.SendDir: types.SendOnly, reflect.RecvDir: types.RecvOnly,
}

// TypeOf returns the checker's form of a compiled type.
func (l *Library) TypeOf(rt reflect.Type) types.Type {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.convert(rt)
}

// Compiled returns the compiled type that a named type, struct or interface describes, or nil. A struct with
// unexported fields counts as the compiled type that declares them.
func (l *Library) Compiled(t types.Type) reflect.Type {
	if t == types.Universe.Lookup("error").Type() {
		return reflect.TypeFor[error]()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	rt, _ := l.compiled.At(t).(reflect.Type)
	return rt
}

func (l *Library) convert(rt reflect.Type) types.Type {
	if t := l.converted[rt]; t != nil {
		return t
	}
	var t types.Type
	switch {
	case rt == reflect.TypeFor[error]():
		t = types.Universe.Lookup("error").Type()
	case rt == reflect.TypeFor[any]():
		t = types.Universe.Lookup("any").Type()
	case rt.PkgPath() == "iter":
		t = l.iterator(rt)
	case rt.PkgPath() != "" && rt.PkgPath() != "unsafe":
		return l.named(rt)
	default:
		t = l.underlying(rt)
		if rt.Kind() == reflect.Interface {
			l.compiled.Set(t, rt)
		}
	}
	l.converted[rt] = t
	return t
}

// iterator maps a compiled iter.Seq or iter.Seq2 to an instance of the one served from source.
func (l *Library) iterator(rt reflect.Type) types.Type {
	var arguments []types.Type
	for i := range rt.In(0).NumIn() {
		arguments = append(arguments, l.convert(rt.In(0).In(i)))
	}
	name, _, _ := strings.Cut(rt.Name(), "[")
	pkg, err := l.load("iter")
	if err != nil {
		panic(err) // the source is part of the binary
	}
	t, _ := types.Instantiate(nil, pkg.Scope().Lookup(name).Type(), arguments, false) // only validation can fail
	return t
}

func (l *Library) named(rt reflect.Type) types.Type {
	pkgName, _, _ := strings.Cut(rt.String(), ".")
	pkg := l.pkg(rt.PkgPath(), pkgName)
	named := types.NewNamed(types.NewTypeName(token.NoPos, pkg, rt.Name(), nil), nil, nil)
	l.converted[rt] = named
	underlying := l.underlying(rt)
	named.SetUnderlying(underlying)
	l.compiled.Set(named, rt)
	if rt.Kind() == reflect.Interface {
		l.addSealed(rt)
		return named
	}
	if rt.Kind() == reflect.Struct && hasUnexportedField(rt) && l.compiled.At(underlying) == nil {
		l.compiled.Set(underlying, rt)
	}

	// Reflection does not tell promoted methods from declared ones, so all count as declared.
	pointer := reflect.PointerTo(rt)
	for i := range pointer.NumMethod() {
		method := pointer.Method(i)
		_, onValue := rt.MethodByName(method.Name)
		named.AddMethod(types.NewFunc(token.NoPos, pkg, method.Name, l.signature(method.Type, receiver(named, onValue), 1)))
	}
	l.concrete = append(l.concrete, rt)
	for _, sealed := range l.sealed {
		l.unseal(rt, sealed)
	}
	return named
}

func hasUnexportedField(rt reflect.Type) bool {
	for i := range rt.NumField() {
		if !rt.Field(i).IsExported() {
			return true
		}
	}
	return false
}

func receiver(named *types.Named, onValue bool) *types.Var {
	if onValue {
		return types.NewParam(token.NoPos, named.Obj().Pkg(), "", named)
	}
	return types.NewParam(token.NoPos, named.Obj().Pkg(), "", types.NewPointer(named))
}

// addSealed records an interface if it has unexported methods.
func (l *Library) addSealed(rt reflect.Type) {
	for i := range rt.NumMethod() {
		if !rt.Method(i).IsExported() {
			l.sealed = append(l.sealed, rt)
			for _, concrete := range l.concrete {
				l.unseal(concrete, rt)
			}
			return
		}
	}
}

// unseal gives a type the unexported methods of an interface that it implements. Reflection does not list them.
func (l *Library) unseal(concrete, sealed reflect.Type) {
	if !reflect.PointerTo(concrete).Implements(sealed) {
		return
	}
	named := l.converted[concrete].(*types.Named)
	for i := range sealed.NumMethod() {
		if method := sealed.Method(i); !method.IsExported() && method.PkgPath == concrete.PkgPath() {
			signature := l.signature(method.Type, receiver(named, concrete.Implements(sealed)), 0)
			named.AddMethod(types.NewFunc(token.NoPos, named.Obj().Pkg(), method.Name, signature))
		}
	}
}

func (l *Library) underlying(rt reflect.Type) types.Type {
	switch rt.Kind() {
	case reflect.Pointer:
		return types.NewPointer(l.convert(rt.Elem()))
	case reflect.Slice:
		return types.NewSlice(l.convert(rt.Elem()))
	case reflect.Array:
		return types.NewArray(l.convert(rt.Elem()), int64(rt.Len()))
	case reflect.Map:
		return types.NewMap(l.convert(rt.Key()), l.convert(rt.Elem()))
	case reflect.Chan:
		return types.NewChan(channelDirections[rt.ChanDir()], l.convert(rt.Elem()))
	case reflect.Func:
		return l.signature(rt, nil, 0)
	case reflect.Struct:
		var fields []*types.Var
		var tags []string
		for i := range rt.NumField() {
			f := rt.Field(i)
			t := l.convert(f.Type)
			fields = append(fields, types.NewField(token.NoPos, l.owner(f.PkgPath), f.Name, t, f.Anonymous))
			tags = append(tags, string(f.Tag))
		}
		return types.NewStruct(fields, tags)
	case reflect.Interface:
		var methods []*types.Func
		for i := range rt.NumMethod() {
			m := rt.Method(i)
			signature := l.signature(m.Type, nil, 0)
			methods = append(methods, types.NewFunc(token.NoPos, l.owner(m.PkgPath), m.Name, signature))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	default:
		return types.Typ[basicKinds[rt.Kind()]]
	}
}

// owner returns a package to qualify an unexported name. The checker compares such packages by path.
func (l *Library) owner(path string) *types.Package {
	if pkg := l.packages[path]; pkg != nil || path == "" {
		return pkg
	}
	return types.NewPackage(path, path)
}

// signature converts a function type without its first skip parameters.
func (l *Library) signature(rt reflect.Type, recv *types.Var, skip int) *types.Signature {
	var params, results []*types.Var
	for i := skip; i < rt.NumIn(); i++ {
		params = append(params, types.NewParam(token.NoPos, nil, "", l.convert(rt.In(i))))
	}
	for i := range rt.NumOut() {
		results = append(results, types.NewParam(token.NoPos, nil, "", l.convert(rt.Out(i))))
	}
	return types.NewSignatureType(recv, nil, nil, types.NewTuple(params...), types.NewTuple(results...), rt.IsVariadic())
}
