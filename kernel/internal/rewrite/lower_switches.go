package rewrite

// This file turns a switch into its tests, in order, and then its clauses. The interpreter's own switch skips all but
// the first condition of a case, and reorders cases around a leading default.

import (
	"go/ast"
	"go/types"
)

func (g *function) valueSwitch(s *ast.SwitchStmt, name types.Object) {
	g.statement(s.Init, nil)
	tag := g.compute(boolType, "true")
	if s.Tag != nil {
		tag = g.copy(g.evaluate(s.Tag))
	}
	test := func(_ *ast.CaseClause, e ast.Expr) value { return g.equal(tag, g.evaluate(e)) }
	g.clauses(s.Body, name, test, func(*ast.CaseClause) {})
}

func (g *function) typeSwitch(s *ast.TypeSwitchStmt, name types.Object) {
	g.statement(s.Init, nil)
	var guard ast.Expr
	if assign, ok := s.Assign.(*ast.AssignStmt); ok {
		guard = assign.Rhs[0]
	} else {
		guard = s.Assign.(*ast.ExprStmt).X
	}
	x := g.copy(g.evaluate(ast.Unparen(guard).(*ast.TypeAssertExpr).X))
	narrowed := map[*ast.CaseClause]value{}
	test := func(clause *ast.CaseClause, e ast.Expr) value {
		if g.info.Types[e].IsNil() {
			return g.equal(x, untypedNil)
		}
		result, ok := g.holds(x, g.typeOf(e))
		if len(clause.List) == 1 {
			narrowed[clause] = result
		}
		return ok
	}
	g.clauses(s.Body, name, test, func(clause *ast.CaseClause) {
		v, ok := narrowed[clause]
		if !ok {
			v = x
		}
		if obj := g.info.Implicits[clause]; obj != nil {
			g.set(g.declareObject(obj), v)
		}
	})
}

func (g *function) clauses(body *ast.BlockStmt, name types.Object, test func(*ast.CaseClause, ast.Expr) value, enter func(*ast.CaseClause)) {
	starts := make([]*label, len(body.List)+1)
	for i := range starts {
		starts[i] = g.newLabel()
	}
	end := starts[len(body.List)]
	otherwise := end
	for i, stmt := range body.List {
		clause := stmt.(*ast.CaseClause)
		if clause.List == nil {
			otherwise = starts[i]
		}
		for _, e := range clause.List {
			g.jumpIf(test(clause, e).code, starts[i])
		}
	}
	g.jump(otherwise)
	for i, stmt := range body.List {
		clause := stmt.(*ast.CaseClause)
		g.mark(starts[i])
		enter(clause)
		g.within(target{name: name, end: end, below: starts[i+1]}, clause.Body)
		g.jump(end)
	}
	g.mark(end)
}
