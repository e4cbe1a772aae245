package rewrite

// This file makes every conversion explicit, and leaves those into and out of interfaces to the machine. In the
// interpreter's own interfaces a cell's type loses its name and its methods.

import (
	"go/ast"
	"go/types"
	"reflect"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// convert returns v as a value of type t, to which it is assignable or convertible.
func (g *function) convert(v value, t types.Type) value {
	if v == untypedNil {
		return g.zero(t)
	}
	from, to := g.machine.Type(v.typ), g.machine.Type(t)
	const scalar = types.IsInteger | types.IsFloat
	switch {
	case types.IsInterface(t) && !types.IsInterface(v.typ):
		return g.box(v, t)
	case from.Erased == to.Erased:
		v.typ = t
		return v
	case to.Erased.Kind() == reflect.Float32 && isBasic(v.typ, types.IsUnsigned): // the interpreter would round twice
		return g.compute(t, "%s", g.call(func(n uint64) float32 { return float32(n) }, g.convert(v, types.Typ[types.Uint64])))
	case to.Erased.Kind() == reflect.Float32 && isBasic(v.typ, types.IsInteger):
		return g.compute(t, "%s", g.call(func(n int64) float32 { return float32(n) }, g.convert(v, types.Typ[types.Int64])))
	case isBasic(v.typ, scalar) && isBasic(t, scalar):
		return g.compute(t, "%s(%s)", g.spell(t), g.dynamic(v))
	}
	result := g.temp(t)
	if types.IsInterface(t) {
		g.emit("%s", g.call(machine.Store, address(result), v))
	} else {
		g.emit("%s", g.call(machine.Convert, address(result), address(g.copy(v))))
	}
	return result
}

func (g *function) box(v value, iface types.Type) value {
	t, result := g.machine.Type(v.typ), g.temp(iface)
	if !t.Boxed {
		g.emit("%s", g.call(machine.Store, address(result), v))
		return result
	}
	machine.RequireAdapter(t, g.erased(iface))
	g.instantiateMethods(v.typ)
	g.emit("%s", g.call(machine.Wrap, g.symbol(t), address(result), v))
	return result
}

func (g *function) assertion(e *ast.TypeAssertExpr) value {
	x, result := g.expr(e.X), g.temp(g.typeOf(e.Type))
	from, to := g.symbol(g.machine.Type(x.typ)), g.symbol(g.machine.Type(result.typ))
	g.at(e.Lparen)
	g.emit("%s", g.call(machine.Assert, from, to, address(result), x))
	return result
}

// holds is `result, ok := x.(t)`.
func (g *function) holds(x value, t types.Type) (result, ok value) {
	result = g.temp(t)
	return result, g.compute(boolType, "%s", g.call(machine.Holds, g.symbol(g.machine.Type(t)), address(result), x))
}
