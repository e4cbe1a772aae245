package library

// This file holds the vocabulary of the generated tables.

import (
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"strings"
)

// table lists the exported names of a compiled package.
type table struct {
	path, name string
	symbols    func() []symbol
}

// symbol adds one name to a package.
type symbol func(*Library, *types.Package)

func function(name string, f any) symbol {
	return func(l *Library, pkg *types.Package) {
		obj := types.NewFunc(token.NoPos, pkg, name, l.signature(reflect.TypeOf(f), nil, 0))
		l.values[obj] = reflect.ValueOf(f)
		pkg.Scope().Insert(obj)
	}
}

func variable(name string, pointer any) symbol {
	return func(l *Library, pkg *types.Package) {
		obj := types.NewVar(token.NoPos, pkg, name, l.convert(reflect.TypeOf(pointer).Elem()))
		l.values[obj] = reflect.ValueOf(pointer)
		pkg.Scope().Insert(obj)
	}
}

// typeName adds a defined type or an alias. Reflection sees through aliases, so both are just a name for a type.
func typeName[T any](name string) symbol {
	return func(l *Library, pkg *types.Package) {
		t := l.convert(reflect.TypeFor[T]())
		if named, ok := t.(*types.Named); ok && named.Obj().Pkg() == pkg && named.Obj().Name() == name {
			pkg.Scope().Insert(named.Obj())
			return
		}
		pkg.Scope().Insert(types.NewTypeName(token.NoPos, pkg, name, t))
	}
}

// generic records a name that exists but has no compiled form, so that an error can say so.
func generic(name string) symbol {
	return func(l *Library, pkg *types.Package) { l.generics[pkg.Name()+"."+name] = true }
}

func typedConstant(name string, value any) symbol {
	return func(l *Library, pkg *types.Package) {
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, name, l.convert(reflect.TypeOf(value)), exact(value)))
	}
}

// untypedConstant takes the constant as a value of its default type.
func untypedConstant(name string, value any) symbol {
	kind := types.UntypedInt
	switch value.(type) {
	case bool:
		kind = types.UntypedBool
	case string:
		kind = types.UntypedString
	case rune:
		kind = types.UntypedRune
	case complex128:
		kind = types.UntypedComplex
	}
	return func(_ *Library, pkg *types.Package) {
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, name, types.Typ[kind], exact(value)))
	}
}

// untypedInteger takes the digits of one that an int does not hold.
func untypedInteger(name, text string) symbol {
	return func(_ *Library, pkg *types.Package) {
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, name, types.Typ[types.UntypedInt], constant.MakeFromLiteral(text, token.INT, 0)))
	}
}

// untypedFloat takes a number or a fraction, with more digits than a float64 holds.
func untypedFloat(name, text string) symbol {
	return func(_ *Library, pkg *types.Package) {
		numerator, denominator, isFraction := strings.Cut(text, "/")
		value := constant.MakeFromLiteral(numerator, token.FLOAT, 0)
		if isFraction {
			value = constant.BinaryOp(value, token.QUO, constant.MakeFromLiteral(denominator, token.FLOAT, 0))
		}
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, name, types.Typ[types.UntypedFloat], value))
	}
}

func exact(value any) constant.Value {
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return constant.MakeInt64(v.Int())
	case v.CanUint():
		return constant.MakeUint64(v.Uint())
	case v.CanFloat():
		return constant.MakeFloat64(v.Float())
	case v.CanComplex():
		return constant.BinaryOp(exact(real(v.Complex())), token.ADD, constant.MakeImag(exact(imag(v.Complex()))))
	case v.Kind() == reflect.Bool:
		return constant.MakeBool(v.Bool())
	default:
		return constant.MakeString(v.String())
	}
}
