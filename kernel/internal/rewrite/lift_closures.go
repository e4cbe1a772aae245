package rewrite

// This file lifts each function literal to the top level, and passes it pointers to the variables that it captures.
// The interpreter's own closures copy their whole frame, and race with each other when they return.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// variable is a local variable of the source, or one that the rewrite needs to share with a closure.
type variable struct {
	name     string
	typ      types.Type
	owner    *function
	indirect bool // its owner holds a pointer to it
}

// declare makes a new zeroed variable each time that control passes here.
func (g *function) declare(t types.Type) *variable {
	v := &variable{name: g.name("v"), typ: t, owner: g}
	g.emit("var %s %s", v.name, g.spell(t))
	return v
}

// declareObject declares a variable of the source.
func (g *function) declareObject(obj types.Object) value {
	g.locals[obj] = g.declare(g.concrete(obj.Type()))
	return g.use(g.locals[obj])
}

// use returns a variable as an operand, and captures it if it is another function's.
func (g *function) use(v *variable) value {
	if v.owner == g && !v.indirect {
		return value{code: v.name, typ: v.typ}
	}
	return value{code: "(*" + g.pointerTo(v) + ")", typ: v.typ}
}

func (g *function) pointerTo(v *variable) string {
	switch {
	case v.owner != g:
		if !slices.Contains(g.captured, v) {
			g.captured = append(g.captured, v)
		}
		return fmt.Sprint("c", slices.Index(g.captured, v))
	case v.indirect:
		return v.name
	}
	return "&" + v.name
}

// parameter adds a parameter. A result is passed as a pointer, so that deferred calls can change it.
func (g *function) parameter(t types.Type, isResult bool) *variable {
	v := &variable{name: g.name("v"), typ: t, owner: g, indirect: isResult}
	if isResult {
		t = types.NewPointer(t)
	}
	fmt.Fprintf(&g.params, ", %s %s", v.name, g.spell(t))
	return v
}

func (g *function) writeBody(signature *types.Signature, body *ast.BlockStmt) {
	if recv := signature.Recv(); recv != nil {
		g.locals[recv] = g.parameter(g.concrete(recv.Type()), false)
	}
	for param := range signature.Params().Variables() {
		g.locals[param] = g.parameter(g.concrete(param.Type()), false)
	}
	for result := range signature.Results().Variables() {
		g.locals[result] = g.parameter(g.concrete(result.Type()), true)
		g.source.results = append(g.source.results, g.locals[result])
	}
	g.statements(body.List)
}

// closure returns a function value of type t, whose parameters and body write supplies.
func (g *function) closure(t types.Type, pos token.Pos, write func(inner *function)) value {
	inner := g.newFunction(g.info, g.subst)
	inner.locals, inner.labels = g.locals, g.labels
	write(inner)
	result := g.temp(t)
	args := []any{g.symbol(inner.finish(pos)), address(result)}
	for _, v := range inner.captured {
		args = append(args, g.pointerTo(v))
	}
	g.emit("%s", g.call(machine.Closure, args...))
	return result
}

// funcLiteral lifts a literal. If a defer statement calls it, deferredBy is that statement's frame.
func (g *function) funcLiteral(e *ast.FuncLit, deferredBy *variable) value {
	return g.closure(g.typeOf(e), e.Pos(), func(inner *function) {
		inner.source.deferredBy = deferredBy
		inner.writeBody(g.info.TypeOf(e).(*types.Signature), e.Body)
	})
}
