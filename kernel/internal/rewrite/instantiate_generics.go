package rewrite

// This file writes a generic function out again for each list of type arguments, which the checker has inferred.

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// These stop a function that instantiates itself with ever larger types.
const (
	maxChain     = 30 // instances, each first needed by the one before
	maxInstances = 2000
)

func (g *function) funcInstance(f *types.Func, instance types.Instance) value {
	t := f.Type()
	if instance.Type != nil {
		t = g.concrete(instance.Type)
	}
	var arguments []types.Type
	for argument := range instance.TypeArgs.Types() {
		arguments = append(arguments, g.concrete(argument))
	}
	source := g.library.Source(f)
	if source == nil {
		source = g.generics[f]
	}
	slot := g.instance(source, source.Signature.TypeParams(), arguments, reflect.New(g.erased(t)))
	return g.pointee(slot, t)
}

func (u *unit) instantiateMethod(named *types.Named, method *types.Func) {
	source := u.generics[method.Origin()]
	u.instance(source, source.Signature.RecvTypeParams(), slices.Collect(named.TypeArgs().Types()), u.methodSlot(named, method))
}

// instantiateMethods writes every generic method that could be called on a value once it is in an interface.
func (u *unit) instantiateMethods(t types.Type) {
	machine.Walk(u.library, t, func(t types.Type) bool {
		if named, ok := t.(*types.Named); ok && named.TypeArgs() != nil {
			for method := range named.Methods() {
				u.instantiateMethod(named, method)
			}
		}
		return true
	})
}

// instance returns the slot of an instance. If the cell does not have it yet, it is defined in the slot given.
func (u *unit) instance(f *library.Func, params *types.TypeParamList, arguments []types.Type, slot reflect.Value) reflect.Value {
	key := fmt.Sprintf("%p", f)
	subst := &substitution{decl: f.Decl, chain: u.chain + 1, to: map[types.Type]types.Type{}}
	for i, argument := range arguments {
		key += fmt.Sprintf(" %p", u.machine.Type(argument))
		subst.to[params.At(i)] = argument
	}
	if _, ok := u.instances[key]; !ok {
		if subst.chain > maxChain || len(u.instances) > maxInstances {
			refuse("%s is instantiated without end", f.Decl.Name.Name)
		}
		u.instances[key] = slot
		u.defineFunc(slot, f, subst)
	}
	return u.instances[key]
}

// substitution replaces the type parameters of one function. A nil one replaces nothing.
type substitution struct {
	decl  *ast.FuncDecl
	chain int
	to    map[types.Type]types.Type
}

func (s *substitution) apply(t types.Type) types.Type {
	t = types.Unalias(t)
	if s == nil {
		return t
	}
	if known := s.to[t]; known != nil {
		return known
	}
	switch t := t.(type) {
	case *types.Pointer:
		return types.NewPointer(s.apply(t.Elem()))
	case *types.Slice:
		return types.NewSlice(s.apply(t.Elem()))
	case *types.Array:
		return types.NewArray(s.apply(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(s.apply(t.Key()), s.apply(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), s.apply(t.Elem()))
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, s.tuple(t.Params()), s.tuple(t.Results()), t.Variadic())
	case *types.Struct:
		var fields []*types.Var
		var tags []string
		for i := range t.NumFields() {
			f := t.Field(i)
			fields = append(fields, types.NewField(f.Pos(), f.Pkg(), f.Name(), s.apply(f.Type()), f.Embedded()))
			tags = append(tags, t.Tag(i))
		}
		return types.NewStruct(fields, tags)
	case *types.Interface:
		var methods []*types.Func
		for m := range t.Methods() {
			methods = append(methods, types.NewFunc(m.Pos(), m.Pkg(), m.Name(), s.apply(m.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case *types.Named:
		return s.named(t)
	}
	return t
}

func (s *substitution) named(t *types.Named) types.Type {
	obj := t.Obj()
	isLocal := s.decl.Pos() <= obj.Pos() && obj.Pos() < s.decl.End()
	switch {
	case isLocal && t.TypeArgs() != nil:
		refuse("cells do not support a generic type inside a generic function")
	case isLocal: // each instance of the function has a type of its own
		local := types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name(), nil), nil, nil)
		s.to[t] = local
		local.SetUnderlying(s.apply(t.Underlying()))
		return local
	case t.TypeArgs() != nil:
		var arguments []types.Type
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, s.apply(argument))
		}
		s.to[t], _ = types.Instantiate(nil, t.Origin(), arguments, false) // only validation can fail
		return s.to[t]
	}
	return t
}

func (s *substitution) tuple(t *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range t.Variables() {
		vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), v.Name(), s.apply(v.Type())))
	}
	return types.NewTuple(vars...)
}
