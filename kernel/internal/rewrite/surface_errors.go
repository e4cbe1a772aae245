package rewrite

// This file fails a cell at an error that its statements would otherwise pass over, and shows its last expression.

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// expressionStatement evaluates an expression. Outside functions, it fails at an error and leaves that out of the values.
func (g *function) expressionStatement(s *ast.ExprStmt) []value {
	g.hoist(s.X)
	return g.failOnDropped(s.X, g.operands([]ast.Expr{s.X}))
}

// failOnDropped takes the values of an expression that nothing is assigned from, and returns those that are no failure.
func (g *function) failOnDropped(e ast.Expr, values []value) (rest []value) {
	for _, v := range values {
		if g.topLevel && check.IsError(v.typ) && g.cell.MayFail(e) {
			g.emit("%s", g.call(machine.Fail, v))
		} else {
			rest = append(rest, v)
		}
	}
	return rest
}

// failOnUnread fails before an assignment stores anything, so that the variables keep their earlier values.
func (g *function) failOnUnread(left, right []ast.Expr, values []value) {
	for i, e := range left {
		if name, ok := e.(*ast.Ident); ok && g.cell.Unread[name] && check.IsError(values[i].typ) {
			if call, ok := ast.Unparen(right[min(i, len(right)-1)]).(*ast.CallExpr); ok {
				g.at(calleePos(call))
			}
			g.emit("%s", g.call(machine.Fail, values[i]))
		}
	}
}

func (g *function) showResult(s *ast.ExprStmt, show func(...any)) {
	g.at(s.Pos())
	values := g.expressionStatement(s)
	if len(values) > 0 && !g.countsBytes(s.X) {
		g.at(s.Pos())
		g.emit("%s", g.call(show, g.pack(types.NewSlice(anyType), values).code+"..."))
	}
}

// countsBytes reports whether e calls fmt.Print or one of its kin.
func (g *function) countsBytes(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	f, ok := typeutil.Callee(g.info, call).(*types.Func)
	return ok && (strings.HasPrefix(f.FullName(), "fmt.Print") || strings.HasPrefix(f.FullName(), "fmt.Fprint"))
}
