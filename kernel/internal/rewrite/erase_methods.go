package rewrite

// This file turns methods into functions that take the receiver first, and spells out the embedded fields, & and *
// that Go supplies on the way to a receiver.

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// method resolves x.name to a function and the arguments that go before the caller's: the receiver, or none for a
// method of an interface. With later, the call is not made at once.
func (g *function) method(x value, name *ast.Ident, later bool) (f value, leading []value) {
	selection := machine.Select(x.typ, true, g.info.Uses[name].Pkg(), name.Name)
	x = g.fieldAt(x, selection.Path, asIs)
	signature := selection.Method.Signature()
	if types.IsInterface(x.typ) {
		f = g.temp(withReceiver(nil, signature))
		bind := g.machine.Method
		if later {
			bind = g.machine.MethodValue
		}
		g.emit("%s", g.call(bind, address(f), x, g.text(name.Name)))
		return f, nil
	}

	_, isPointer := types.Unalias(x.typ).(*types.Pointer)
	if isPointer && !selection.ByPointer {
		x = deref(x)
	} else if !isPointer && selection.ByPointer {
		x = g.addressOf(x)
	}
	owner := x.typ
	if selection.ByPointer {
		owner = deref(x).typ
	}
	t := withReceiver(x.typ, signature)
	if g.library.Compiled(types.Unalias(owner)) != nil {
		compiled := g.machine.CompiledMethod(g.erased(x.typ), name.Name)
		return value{code: g.symbol(compiled), typ: t, constant: true}, []value{x}
	}
	named := types.Unalias(owner).(*types.Named)
	if named.TypeArgs() != nil {
		g.instantiateMethod(named, selection.Method)
	}
	return g.pointee(g.methodSlot(named, selection.Method), t), []value{x}
}

// methodSlot returns a pointer to the variable that holds a method of a cell's type.
func (u *unit) methodSlot(named *types.Named, method *types.Func) reflect.Value {
	recv := types.Type(named)
	if isPointer(method.Signature().Recv().Type()) {
		recv = types.NewPointer(named)
	}
	return u.machine.Type(named).Slot(method.Name(), u.erased(withReceiver(recv, method.Signature())))
}

// withReceiver returns a method's signature as a function's, after a first parameter of type recv unless that is nil.
func withReceiver(recv types.Type, method *types.Signature) *types.Signature {
	params := slices.Collect(method.Params().Variables())
	if recv != nil {
		params = slices.Insert(params, 0, types.NewParam(token.NoPos, nil, "", recv))
	}
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), method.Results(), method.Variadic())
}

func (g *function) methodValue(e *ast.SelectorExpr) value {
	f, leading := g.method(g.expr(e.X), e.Sel, true)
	if leading == nil {
		return f
	}
	result := g.temp(g.typeOf(e))
	g.emit("%s", g.call(machine.Bind, address(result), f, address(g.copy(leading[0]))))
	return result
}

// methodExpression turns T.M into func(x T, args...) { return x.M(args...) }.
func (g *function) methodExpression(e *ast.SelectorExpr) value {
	signature := g.typeOf(e).(*types.Signature)
	return g.closure(signature, e.Pos(), func(inner *function) {
		var args []value
		for param := range signature.Params().Variables() {
			args = append(args, inner.use(inner.parameter(param.Type(), false)))
		}
		f, leading := inner.method(args[0], e.Sel, false)
		for _, result := range inner.invoke(f, append(leading, args[1:]...)) {
			inner.set(inner.use(inner.parameter(result.typ, true)), result)
		}
	})
}
