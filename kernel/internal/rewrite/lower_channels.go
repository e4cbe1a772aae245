package rewrite

// This file leaves every wait on a channel to the machine, which an interrupt can wake.

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

func (g *function) communicate(kinds string, operands ...any) (chosen, received value) {
	chosen, received = g.temp(intType), g.temp(boolType)
	g.emit("%s, %s = %s", chosen, received, g.call(machine.Communicate, append([]any{"f", g.text(kinds)}, operands...)...))
	return chosen, received
}

// receive returns a value from a channel, and whether it was sent.
func (g *function) receive(channel value) []value {
	result := g.temp(machine.Parts(channel.typ)[0])
	_, ok := g.communicate(machine.ReceiveCase, channel, address(result))
	return []value{result, ok}
}

func (g *function) sendOperands(s *ast.SendStmt) []any {
	g.hoist(s.Chan, s.Value)
	channel := g.copy(g.expr(s.Chan))
	return []any{channel, address(g.copy(g.convert(g.expr(s.Value), machine.Parts(channel.typ)[0])))}
}

func (g *function) send(s *ast.SendStmt) { g.communicate(machine.SendCase, g.sendOperands(s)...) }

func (g *function) selectStatement(s *ast.SelectStmt, name types.Object) {
	var kinds string
	var operands []any
	results := make([]value, len(s.Body.List))
	for i, stmt := range s.Body.List {
		var receive ast.Expr
		switch comm := stmt.(*ast.CommClause).Comm.(type) {
		case nil:
			kinds += machine.DefaultCase
			continue
		case *ast.SendStmt:
			kinds, operands = kinds+machine.SendCase, append(operands, g.sendOperands(comm)...)
			continue
		case *ast.ExprStmt:
			receive = comm.X
		case *ast.AssignStmt:
			receive = comm.Rhs[0]
		}
		channel := g.copy(g.evaluate(ast.Unparen(receive).(*ast.UnaryExpr).X))
		results[i] = g.temp(machine.Parts(channel.typ)[0])
		kinds, operands = kinds+machine.ReceiveCase, append(operands, channel, address(results[i]))
	}
	g.at(s.Pos())
	chosen, received := g.communicate(kinds, operands...)

	end := g.newLabel()
	for i, stmt := range s.Body.List {
		clause, next := stmt.(*ast.CommClause), g.newLabel()
		g.jumpIf(fmt.Sprint(chosen, " != ", i), next)
		g.at(clause.Pos())
		switch comm := clause.Comm.(type) {
		case *ast.ExprStmt:
			g.failOnDropped(comm.X, results[i:i+1])
		case *ast.AssignStmt:
			values := []value{results[i], received}
			g.failOnUnread(comm.Lhs, comm.Rhs, values)
			g.assignValues(comm.Lhs, values)
		}
		g.within(target{name: name, end: end}, clause.Body)
		g.jump(end)
		g.mark(next)
	}
	g.mark(end)
}
