package check

// This file checks a cell's top-level statements, and makes globals of their variables.

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
)

// checkStatements checks each statement as the body of a function, and makes globals of the variables that it declares.
func (c *Cell) checkStatements(parsed *syntax) error {
	c.declared = maps.Clone(c.names)
	own := map[string]*types.Var{}
	for _, node := range parsed.stmts {
		names := declaredBy(node)
		body := &ast.BlockStmt{Lbrace: node.Pos(), List: append(redeclare(node, own), node), Rbrace: node.End()}
		signature := &ast.FuncType{Func: node.Pos(), Params: &ast.FieldList{}}
		if err := c.check(&ast.FuncDecl{Name: blank(node.Pos()), Type: signature, Body: body}); err != nil {
			return err
		}
		stmt := Stmt{Node: node}
		for _, name := range names {
			if c.Info.ObjectOf(name) == nil { // in a draft
				continue
			}
			t := c.Info.ObjectOf(name).Type()
			v, ok := c.names[name.Name].(*types.Var)
			if !ok || !types.Identical(v.Type(), t) {
				v = types.NewVar(name.Pos(), c.scope.pkg, name.Name, t)
			}
			delete(c.Info.Uses, name)
			c.Info.Defs[name], c.names[name.Name], own[name.Name] = v, v, v
			stmt.Defines = append(stmt.Defines, v)
		}
		c.Stmts = append(c.Stmts, stmt)
		c.restore(body.List[:len(body.List)-1], node)
	}
	return nil
}

// declaredBy returns the variables that a top-level statement declares.
func declaredBy(stmt ast.Stmt) (names []*ast.Ident) {
	add := func(e ast.Expr) {
		if name, ok := e.(*ast.Ident); ok && name.Name != "_" {
			names = append(names, name)
		}
	}
	switch stmt := stmt.(type) {
	case *ast.LabeledStmt:
		return declaredBy(stmt.Stmt)
	case *ast.DeclStmt:
		if spec, ok := stmt.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec); ok {
			for _, name := range spec.Names {
				add(name)
			}
		}
	case *ast.AssignStmt:
		if stmt.Tok == token.DEFINE {
			for _, e := range stmt.Lhs {
				add(e)
			}
		}
	}
	return names
}

// redeclare keeps Go's meaning for `x, y := 1, 2` where the same cell has declared x: it assigns to x, which keeps its
// type. It returns `x := x`, to be checked before the statement and in its block.
func redeclare(stmt ast.Stmt, own map[string]*types.Var) (prelude []ast.Stmt) {
	if _, ok := stmt.(*ast.AssignStmt); !ok {
		return nil
	}
	names := declaredBy(stmt)
	for _, name := range names {
		if own[name.Name] != nil {
			left, right := *name, *name
			prelude = append(prelude, &ast.AssignStmt{
				Lhs: []ast.Expr{&left}, TokPos: name.Pos(), Tok: token.DEFINE, Rhs: []ast.Expr{&right},
			})
		}
	}
	if len(prelude) == len(names) {
		return nil // Go would refuse it for having no new variable; a cell declares them all again
	}
	return prelude
}

// restore points a statement's uses of its prelude's variables back at the globals that they stood for.
func (c *Cell) restore(prelude []ast.Stmt, stmt ast.Stmt) {
	for _, p := range prelude {
		assign := p.(*ast.AssignStmt)
		local, global := c.Info.Defs[assign.Lhs[0].(*ast.Ident)], c.Info.Uses[assign.Rhs[0].(*ast.Ident)]
		ast.Inspect(stmt, func(n ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok && c.Info.Uses[name] == local {
				c.Info.Uses[name] = global
			}
			return true
		})
	}
}
