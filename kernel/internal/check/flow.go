package check

// This file finds the global variables that a statement reads and writes, by itself or through the functions of cells.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Flow names the global variables that some code may read and may write. One that it assigns before any other use is not
// read. Errors are left out, since they hold no data.
type Flow struct {
	Reads, Writes []string
}

// touch is a mention of a function or a global variable.
type touch struct {
	types.Object
	reads, writes bool
}

// Flows returns the flow of each statement, and then that of the init and main which run after them.
func (c *Cell) Flows() (flows []Flow) {
	var entries []touch
	for _, f := range c.Funcs {
		c.touched[f.Object] = c.touches(f.Decl.Body)
		if c.IsEntryPoint(f) {
			entries = append(entries, touch{Object: f.Object, reads: true})
		}
	}
	for _, stmt := range c.Stmts {
		flows = append(flows, c.flow(c.touches(stmt.Node)))
	}
	return append(flows, c.flow(entries))
}

func (c *Cell) flow(direct []touch) (f Flow) {
	called := map[types.Object]bool{}
	var visit func([]touch)
	visit = func(touches []touch) {
		for _, t := range touches {
			if _, isVar := t.Object.(*types.Var); isVar && t.Type() != types.Universe.Lookup("error").Type() {
				if t.reads && !slices.Contains(f.Reads, t.Name()) && !slices.Contains(f.Writes, t.Name()) {
					f.Reads = append(f.Reads, t.Name())
				}
				if t.writes && !slices.Contains(f.Writes, t.Name()) {
					f.Writes = append(f.Writes, t.Name())
				}
			}
			if t.reads && !called[t.Object] {
				called[t.Object] = true
				visit(c.touched[t.Object])
			}
		}
	}
	visit(direct)
	return f
}

// touches lists what some code mentions, with the right side of an assignment before the left. A function literal that is
// assigned to a global does not run yet, so what it mentions is kept under that variable.
func (c *Cell) touches(code ast.Node) (found []touch) {
	var read func(ast.Node)
	// write takes an expression that is assigned to, or whose address is taken. Only a bare name is replaced whole.
	write := func(e ast.Expr, replaces bool) {
		if _, bare := e.(*ast.Ident); e != nil && (!bare || !replaces) {
			read(e)
		}
		if v := c.root(e); v != nil {
			found = append(found, touch{Object: v, writes: true})
		}
	}
	assign := func(left, right []ast.Expr, replaces bool) {
		for i, e := range right {
			if literal, ok := e.(*ast.FuncLit); ok && c.global(left[i]) != nil {
				c.touched[c.global(left[i])] = c.touches(literal)
			} else {
				read(e)
			}
		}
		for _, e := range left {
			write(e, replaces)
		}
	}
	visit := func(n ast.Node) (descend bool) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			assign(n.Lhs, n.Rhs, n.Tok == token.ASSIGN || n.Tok == token.DEFINE)
		case *ast.ValueSpec:
			var left []ast.Expr
			for _, name := range n.Names {
				left = append(left, name)
			}
			assign(left, n.Values, true)
		case *ast.RangeStmt:
			read(n.X)
			assign([]ast.Expr{n.Key, n.Value}, nil, true)
			read(n.Body)
		case *ast.IncDecStmt:
			write(n.X, false)
		case *ast.UnaryExpr:
			if n.Op != token.AND {
				return true
			}
			write(n.X, false)
		case *ast.Ident:
			if f, ok := c.Info.Uses[n].(*types.Func); ok && f.Pkg() == c.scope.pkg {
				found = append(found, touch{Object: f.Origin(), reads: true})
			} else if v := c.global(n); v != nil {
				found = append(found, touch{Object: v, reads: true})
			}
		default:
			return true
		}
		return false
	}
	read = func(n ast.Node) { ast.Inspect(n, visit) }
	read(code)
	return found
}

// global returns the global variable that an expression is the name of, or nil.
func (c *Cell) global(e ast.Expr) *types.Var {
	name, _ := e.(*ast.Ident)
	if v, ok := c.Info.ObjectOf(name).(*types.Var); ok && c.IsGlobal(v) {
		return v
	}
	return nil
}

// root returns the global variable that an expression is a part of, or nil.
func (c *Cell) root(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return c.root(e.X)
	case *ast.IndexExpr:
		return c.root(e.X)
	case *ast.StarExpr:
		return c.root(e.X)
	default:
		return c.global(e)
	}
}
