package rewrite

// This file sends each statement to its rewrite, and turns if, return and branches into jumps.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// target is a statement that break or continue can refer to.
type target struct {
	name      types.Object // its label, or nil
	end, next *label       // next is nil except for a loop
	below     *label       // in a switch, the clause that fallthrough goes to
}

func (g *function) statements(list []ast.Stmt) {
	for _, stmt := range list {
		for labeled, ok := stmt.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
			g.labels[g.info.Defs[labeled.Label]] = g.newLabel()
		}
	}
	for _, stmt := range list {
		g.statement(stmt, nil)
	}
}

func (g *function) statement(stmt ast.Stmt, name types.Object) {
	if stmt == nil {
		return
	}
	g.at(stmt.Pos())
	switch s := stmt.(type) {
	case *ast.LabeledStmt:
		name := g.info.Defs[s.Label]
		if s.Label.Name != "_" {
			g.mark(g.labels[name])
		}
		g.statement(s.Stmt, name)
	case *ast.BlockStmt:
		g.statements(s.List)
	case *ast.ExprStmt:
		g.expressionStatement(s)
	case *ast.DeclStmt:
		g.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		g.assignment(s)
	case *ast.IncDecStmt:
		g.increment(s)
	case *ast.IfStmt:
		g.ifStatement(s)
	case *ast.ReturnStmt:
		g.returnStatement(s)
	case *ast.BranchStmt:
		g.branch(s)
	case *ast.ForStmt:
		g.forLoop(s, name)
	case *ast.RangeStmt:
		g.rangeLoop(s, name)
	case *ast.SwitchStmt:
		g.valueSwitch(s, name)
	case *ast.TypeSwitchStmt:
		g.typeSwitch(s, name)
	case *ast.SelectStmt:
		g.selectStatement(s, name)
	case *ast.SendStmt:
		g.send(s)
	case *ast.GoStmt:
		g.goStatement(s)
	case *ast.DeferStmt:
		g.deferStatement(s)
	}
}

// jumpUnless jumps if a condition of the source is false.
func (g *function) jumpUnless(condition ast.Expr, l *label) {
	g.jumpIf("!"+g.copy(g.convert(g.evaluate(condition), boolType)).code, l)
}

func (g *function) ifStatement(s *ast.IfStmt) {
	otherwise, end := g.newLabel(), g.newLabel()
	g.statement(s.Init, nil)
	g.jumpUnless(s.Cond, otherwise)
	g.statements(s.Body.List)
	if s.Else != nil {
		g.jump(end)
	}
	g.mark(otherwise)
	if s.Else != nil {
		g.statement(s.Else, nil)
		g.mark(end)
	}
}

func (g *function) returnStatement(s *ast.ReturnStmt) {
	g.hoist(s.Results...)
	var targets []destination
	for _, result := range g.source.results {
		targets = append(targets, destination{place: g.use(result)})
	}
	if len(s.Results) > 0 {
		g.store(targets, g.operands(s.Results))
	}
	g.jump(g.source.exit)
}

func (g *function) branch(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		g.checkStop()
		g.jump(g.labels[g.info.Uses[s.Label]])
		return
	}
	for _, t := range slices.Backward(g.targets) {
		to := map[token.Token]*label{token.BREAK: t.end, token.CONTINUE: t.next, token.FALLTHROUGH: t.below}[s.Tok]
		if to != nil && (s.Label == nil || g.info.Uses[s.Label] == t.name) {
			g.jump(to)
			return
		}
	}
	refuse("%s has nowhere to go", s.Tok)
}

// within writes the statements of a loop body or a clause.
func (g *function) within(t target, list []ast.Stmt) {
	g.targets = append(g.targets, t)
	g.statements(list)
	g.targets = g.targets[:len(g.targets)-1]
}
