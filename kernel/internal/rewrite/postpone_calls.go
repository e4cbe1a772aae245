package rewrite

// This file turns the call of a go or defer statement into a closure over copies of its operands. The interpreter
// reads a deferred call's arguments too late, and lets a goroutine's panic end the process.

import (
	"go/ast"
	"go/types"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

func (g *function) goStatement(s *ast.GoStmt) {
	g.emit("%s", g.call(g.machine.Go, g.postpone(s.Call, nil)))
}

func (g *function) deferStatement(s *ast.DeferStmt) {
	g.emit("%s", g.call(machine.Defer, g.use(g.source.frame), g.postpone(s.Call, g.source.frame)))
}

func (g *function) postpone(e *ast.CallExpr, deferredBy *variable) value {
	call := g.prepareCall(e, deferredBy)
	copies := make([]*variable, len(call.operands))
	for i, operand := range call.operands {
		copies[i] = g.declare(operand.typ)
		g.set(g.use(copies[i]), operand)
	}
	if deferredBy != nil && !g.info.Types[e.Fun].IsBuiltin() {
		g.emit("%s", g.call(machine.TieToFrame, g.use(deferredBy), g.pointerTo(copies[0])))
	}
	return g.closure(types.NewSignatureType(nil, nil, nil, nil, nil, false), e.Pos(), func(inner *function) {
		operands := make([]value, len(copies))
		for i, v := range copies {
			operands[i] = inner.use(v)
		}
		inner.at(e.Pos())
		call.make(inner, operands)
	})
}
