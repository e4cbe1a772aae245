package check

// This file finds the errors that a cell assigns and then ignores.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// IsError reports whether t is the predeclared error.
func IsError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// MayFail reports whether an error from an expression is news of a failure. It is not where the cell builds the error
// itself, as in `var ErrEmpty = errors.New("empty")`, or copies one that it already has.
func (c *Cell) MayFail(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.ARROW
	case *ast.CallExpr:
		if f, ok := typeutil.Callee(c.Info, e).(*types.Func); ok && f.Pkg() != nil {
			if f.FullName() == "errors.Join" {
				return slices.ContainsFunc(e.Args, c.MayFail)
			}
			return f.Pkg().Path() != "errors" && f.FullName() != "fmt.Errorf"
		}
		return !c.Info.Types[e.Fun].IsType()
	}
	return false
}

// write is an assignment to a variable of type error, outside any function.
type write struct {
	name    *ast.Ident
	end     token.Pos // where it takes effect
	block   ast.Node  // the innermost branch or body around it, or nil
	loop    ast.Node  // the outermost loop around it, or nil
	mayFail bool
}

func (c *Cell) unreadErrors() map[*ast.Ident]bool {
	writes := c.errorWrites()
	written := map[*ast.Ident]bool{}
	for _, w := range writes {
		written[w.name] = true
	}
	reads := map[types.Object][]token.Pos{}
	for _, stmt := range c.Stmts {
		ast.Inspect(stmt.Node, func(n ast.Node) bool {
			name, ok := n.(*ast.Ident)
			if !ok || written[name] {
				return true
			}
			obj := c.Info.Uses[name]
			reads[obj] = append(reads[obj], name.Pos())
			if _, isFunc := obj.(*types.Func); isFunc {
				for _, used := range c.uses[obj] {
					reads[used] = append(reads[used], name.Pos())
				}
			}
			return true
		})
	}
	unread := map[*ast.Ident]bool{}
	for _, w := range writes {
		if w.mayFail && !c.isRead(w, writes, reads[c.Info.ObjectOf(w.name)]) {
			unread[w.name] = true
		}
	}
	return unread
}

// isRead reports whether a read comes between a write and the next one that is sure to follow it.
func (c *Cell) isRead(w write, writes []write, reads []token.Pos) bool {
	next := token.NoPos
	for _, other := range writes {
		sure := other.block == nil || within(w.name.Pos(), other.block)
		if other.end > w.end && sure && c.Info.ObjectOf(other.name) == c.Info.ObjectOf(w.name) {
			next = other.end
			break
		}
	}
	for _, read := range reads {
		if read >= w.end && (!next.IsValid() || read < next) {
			return true
		}
		if w.loop != nil && within(read, w.loop) && !within(next, w.loop) {
			return true // on the next turn
		}
	}
	return false
}

func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

func (c *Cell) errorWrites() (writes []write) {
	add := func(left, right []ast.Expr, end token.Pos, stack []ast.Node) {
		w := write{end: end}
		for _, outer := range stack {
			switch outer.(type) {
			case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
				w.block = outer
			case *ast.ForStmt, *ast.RangeStmt:
				if w.loop == nil {
					w.loop = outer
				}
			}
		}
		for i, e := range left {
			if name, ok := e.(*ast.Ident); ok && name.Name != "_" && len(right) > 0 {
				if obj := c.Info.ObjectOf(name); obj != nil && IsError(obj.Type()) {
					w.name, w.mayFail = name, c.MayFail(right[min(i, len(right)-1)])
					writes = append(writes, w)
				}
			}
		}
	}
	for _, stmt := range c.Stmts {
		ast.PreorderStack(stmt.Node, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncLit:
				return false
			case *ast.AssignStmt:
				add(n.Lhs, n.Rhs, n.End(), stack)
			case *ast.ValueSpec:
				var left []ast.Expr
				for _, name := range n.Names {
					left = append(left, name)
				}
				add(left, n.Values, n.End(), stack)
			}
			return true
		})
	}
	return writes
}
