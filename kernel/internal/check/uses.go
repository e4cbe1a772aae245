package check

// This file follows which globals each function uses, to catch one that would read a variable too early, or that goes
// on using a declaration that has been replaced.

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// promoted is a field or method that code reaches through an embedded field of a type. A method that a later cell gives
// the type can hide it.
type promoted struct {
	types.Object
	through types.Type
}

// mentions returns the globals, methods and promoted members that some code names, apart from packages.
func (c *Cell) mentions(code ast.Node) (found []types.Object) {
	ast.Inspect(code, func(n ast.Node) bool {
		selector, _ := n.(*ast.SelectorExpr)
		if s := c.Info.Selections[selector]; s != nil && len(s.Index()) > 1 {
			found = append(found, promoted{s.Obj(), s.Recv()})
		}
		name, ok := n.(*ast.Ident)
		if !ok {
			return true
		}
		obj := c.Info.Uses[name]
		if obj == nil || obj.Pkg() != c.scope.pkg {
			return true
		}
		if f, ok := obj.(*types.Func); ok {
			found = append(found, f.Origin())
		} else if _, isPkg := obj.(*types.PkgName); !isPkg && c.IsGlobal(obj) {
			found = append(found, obj)
		}
		return true
	})
	return found
}

// IsGlobal reports whether an object was declared at the top level of a cell.
func (c *Cell) IsGlobal(obj types.Object) bool { return obj.Parent() == c.scope.pkg.Scope() }

// checkOrder refuses a statement that reaches, through functions, a variable that its cell has yet to declare.
func (c *Cell) checkOrder(parsed *syntax) error {
	for _, decl := range parsed.decls {
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.TypeSpec); ok {
				c.uses[c.Info.Defs[spec.Name]] = c.mentions(spec.Type)
			}
		}
	}
	for _, f := range c.Funcs {
		c.uses[f.Object] = c.mentions(f.Decl)
	}
	pending := map[types.Object]bool{}
	for _, stmt := range c.Stmts {
		for _, v := range stmt.Defines {
			pending[v] = c.declared[v.Name()] != v
		}
	}
	for _, f := range c.Funcs {
		if f.Object.Name() == "init" && f.Decl.Recv == nil && slices.ContainsFunc(c.Stmts, isAction) {
			return c.scope.Errorf(f.Decl.Name.Pos(), "func init cannot share a cell with statements")
		}
	}
	for _, stmt := range c.Stmts {
		seen := map[types.Object]bool{}
		for queue := c.mentions(stmt.Node); len(queue) > 0; queue = queue[1:] {
			obj := queue[0]
			if pending[obj] {
				return c.scope.Errorf(stmt.Node.Pos(), "this uses %s through a function before line %d declares it",
					obj.Name(), c.scope.Place(obj.Pos()).Line)
			}
			if _, isFunc := obj.(*types.Func); isFunc && !seen[obj] {
				seen[obj] = true
				queue = append(queue, c.uses[obj]...)
			}
		}
		for _, v := range stmt.Defines {
			pending[v], c.uses[v] = false, c.closureMentions(stmt.Node, v)
		}
	}
	return nil
}

func isAction(stmt Stmt) bool {
	_, declares := stmt.Node.(*ast.DeclStmt)
	return !declares
}

// closureMentions returns what the function literals of a statement name, if its variable can hold one.
func (c *Cell) closureMentions(stmt ast.Stmt, v *types.Var) (found []types.Object) {
	if !c.holdsFunc(v.Type(), 3) {
		return nil
	}
	ast.Inspect(stmt, func(n ast.Node) bool {
		literal, ok := n.(*ast.FuncLit)
		if ok {
			found = append(found, c.mentions(literal)...)
		}
		return !ok
	})
	return found
}

// holdsFunc looks a few levels into a type for a function. It does not look into compiled types.
func (c *Cell) holdsFunc(t types.Type, depth int) bool {
	if _, ok := t.Underlying().(*types.Signature); ok || depth == 0 || c.scope.library.Compiled(t) != nil {
		return ok
	}
	switch t := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		return c.holdsFunc(t.Elem(), depth-1)
	case *types.Struct:
		for field := range t.Fields() {
			if c.holdsFunc(field.Type(), depth-1) {
				return true
			}
		}
	}
	return false
}

// staleUses warns of each function or type in scope that uses a global that this cell has replaced, or has failed to set.
func (c *Cell) staleUses(before map[string]types.Object) (warnings []string) {
	s := c.scope
	live := map[types.Object][]types.Object{}
	check := func(user types.Object, name string) {
		live[user] = s.uses[user]
		for _, used := range s.uses[user] {
			if p, ok := used.(promoted); ok && c.hides(p) {
				warnings = append(warnings, fmt.Sprintf("%s still uses the %s of an embedded field; run its cell again to update it",
					name, used.Name()))
				return
			}
			now := s.names[used.Name()]
			if !c.IsGlobal(used) || now == used || sameConstant(now, used) {
				continue
			}
			if c.names[used.Name()] == used {
				warnings = append(warnings, fmt.Sprintf("%s uses %s, which this cell did not get as far as setting", name, used.Name()))
				return
			}
			if before[used.Name()] != now || c.uses[user] != nil {
				warnings = append(warnings, fmt.Sprintf("%s still uses the earlier %s; run its cell again to update it",
					name, used.Name()))
				return
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		obj := s.names[name]
		check(obj, name)
		if named, ok := obj.Type().(*types.Named); ok && named.Obj() == obj {
			for method := range named.Methods() {
				check(method, name+"."+method.Name())
			}
		}
	}
	s.uses = live
	maps.DeleteFunc(s.touched, func(obj types.Object, _ []touch) bool {
		_, ok := live[obj]
		return !ok
	})
	maps.DeleteFunc(s.written, func(obj types.Object, _ span) bool {
		_, ok := live[obj]
		return !ok
	})
	return warnings
}

// hides reports whether a method that this cell has added now comes before a promoted member.
func (c *Cell) hides(p promoted) bool {
	if len(c.added) == 0 {
		return false
	}
	now, _, _ := types.LookupFieldOrMethod(p.through, true, c.scope.pkg, p.Name())
	method, ok := now.(*types.Func)
	return ok && now != p.Object && slices.Contains(c.added, method)
}

func sameConstant(a, b types.Object) bool {
	x, ok := a.(*types.Const)
	y, ok2 := b.(*types.Const)
	return ok && ok2 && types.Identical(x.Type(), y.Type()) && constant.Compare(x.Val(), token.EQL, y.Val())
}

// IsEntryPoint reports whether a function is the init or main of a pasted program, which the cell's statements do not call.
func (c *Cell) IsEntryPoint(f Func) bool {
	return (f.Object.Name() == "init" || f.Object.Name() == "main") && f.Decl.Recv == nil &&
		!slices.ContainsFunc(c.Stmts, func(s Stmt) bool { return slices.Contains(c.mentions(s.Node), types.Object(f.Object)) })
}
