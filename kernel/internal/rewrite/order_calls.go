package rewrite

// This file fixes the order of evaluation. Calls, receives, && and || happen first, from left to right, and variables
// are read after them. The specification allows that order, and it is nearly always the compiler's. It also means
// that nothing can change a variable between the making of an operand and its use.

import (
	"go/ast"
	"go/token"
)

// hoist evaluates the parts of some expressions that have side effects, and remembers their values.
func (g *function) hoist(exprs ...ast.Expr) {
	for _, e := range exprs {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(n ast.Node) bool {
			part, ok := n.(ast.Expr)
			if !ok {
				return false
			}
			_, done := g.evaluated[part]
			if tv := g.info.Types[part]; done || tv.Value != nil || tv.IsType() {
				return false
			}
			switch part := part.(type) {
			case *ast.FuncLit:
				return false
			case *ast.CallExpr:
				if !g.info.Types[part.Fun].IsType() {
					g.evaluated[part] = g.evaluateCall(part)
					return false
				}
			case *ast.UnaryExpr:
				if part.Op == token.ARROW {
					channel := g.evaluate(part.X)
					g.at(part.Pos())
					g.evaluated[part] = g.receive(channel)
					return false
				}
			case *ast.BinaryExpr:
				if part.Op == token.LAND || part.Op == token.LOR {
					g.evaluated[part] = []value{g.shortCircuit(part)}
					return false
				}
			}
			return true
		})
	}
}

// evaluate returns the value of a whole expression.
func (g *function) evaluate(e ast.Expr) value {
	g.hoist(e)
	return g.expr(e)
}

// operands returns the values of a list of hoisted expressions, which may be one call with several results.
func (g *function) operands(exprs []ast.Expr) (values []value) {
	if len(exprs) == 1 {
		if call, ok := ast.Unparen(exprs[0]).(*ast.CallExpr); ok {
			if results, done := g.evaluated[call]; done {
				return append(values, results...)
			}
		}
	}
	for _, e := range exprs {
		values = append(values, g.expr(e))
	}
	return values
}

func (g *function) shortCircuit(e *ast.BinaryExpr) value {
	result, end := g.copy(g.convert(g.evaluate(e.X), boolType)), g.newLabel()
	if e.Op == token.LAND {
		g.jumpIf("!"+result.code, end)
	} else {
		g.jumpIf(result.code, end)
	}
	g.emit("%s = %s", result, g.convert(g.evaluate(e.Y), boolType))
	g.mark(end)
	return g.convert(result, g.typeOf(e))
}
