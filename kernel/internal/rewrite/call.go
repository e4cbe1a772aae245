package rewrite

// This file writes calls. Every call is of a compiled function value, with one argument of the exact type for each
// parameter, and its results go to temporaries.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// pendingCall is a call whose operands have been evaluated. A go or defer statement makes it in another function, on
// copies of them.
type pendingCall struct {
	operands []value
	make     func(g *function, operands []value) []value
}

func (g *function) evaluateCall(e *ast.CallExpr) []value {
	call, pos := g.prepareCall(e, nil), calleePos(e)
	g.at(pos)
	results := call.make(g, call.operands)
	// A stopped cell may come back from compiled code long afterwards, and must then change nothing.
	if !g.info.Types[e.Fun].IsBuiltin() && (g.topLevel || waits(e)) {
		g.checkStop()
	}
	g.stampPositions(results, pos)
	return results
}

func waits(e *ast.CallExpr) bool {
	selector, ok := e.Fun.(*ast.SelectorExpr)
	return ok && (selector.Sel.Name == "Wait" || selector.Sel.Name == "Lock" || selector.Sel.Name == "RLock")
}

// calleePos returns the position of the name that is called, so that each link of a chain has its own.
func calleePos(e *ast.CallExpr) token.Pos {
	switch callee := ast.Unparen(e.Fun).(type) {
	case *ast.SelectorExpr:
		return callee.Sel.Pos()
	case *ast.FuncLit, *ast.CallExpr:
		return e.Lparen
	}
	return e.Fun.Pos()
}

// prepareCall evaluates the operands of a call. For a deferred call, deferredBy is the frame that defers it.
func (g *function) prepareCall(e *ast.CallExpr, deferredBy *variable) pendingCall {
	g.hoist(e.Fun)
	g.hoist(e.Args...)
	if g.info.Types[e.Fun].IsBuiltin() {
		return g.prepareBuiltin(e, deferredBy != nil)
	}

	var f value
	var args []value
	callee := ast.Unparen(e.Fun)
	selector, _ := callee.(*ast.SelectorExpr)
	if selection := g.info.Selections[selector]; selection != nil && selection.Kind() == types.MethodVal {
		f, args = g.method(g.expr(selector.X), selector.Sel, deferredBy != nil)
	} else if literal, ok := callee.(*ast.FuncLit); ok {
		f = g.funcLiteral(literal, deferredBy)
	} else {
		f = g.expr(callee)
	}
	args = append(args, g.operands(e.Args)...)

	signature := f.typ.Underlying().(*types.Signature)
	params := signature.Params()
	if last := params.Len() - 1; signature.Variadic() && !e.Ellipsis.IsValid() {
		args = append(args[:last:last], g.pack(params.At(last).Type(), args[last:]))
	}
	for i, arg := range args {
		args[i] = g.convert(arg, params.At(i).Type())
	}
	return pendingCall{append([]value{f}, args...), func(g *function, operands []value) []value {
		return g.invoke(operands[0], operands[1:])
	}}
}

// invoke calls f. The last argument of a variadic function is a slice.
func (g *function) invoke(f value, args []value) (results []value) {
	signature := f.typ.Underlying().(*types.Signature)
	if !f.constant {
		f = g.copy(f)
	}
	text := f.code + "(" + list(args)
	if signature.Variadic() {
		text += "..."
	}
	for result := range signature.Results().Variables() {
		results = append(results, g.temp(result.Type()))
	}
	if results == nil {
		g.emit("%s)", text)
	} else {
		g.emit("%s = %s)", list(results), text)
	}
	return results
}
