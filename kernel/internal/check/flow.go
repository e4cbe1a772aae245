package check

// This file finds the global variables that a statement reads and writes, by itself or through the functions of cells.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// Flow names the global variables that some code may read and may write. One that it assigns before any other use is not
// read. Errors are left out, since they hold no data.
type Flow struct {
	Reads, Writes []string
	// Certain are the writes that are in no branch, loop or function literal.
	Certain []string
}

// touch is a mention of a function or a global variable, or a store through a parameter.
type touch struct {
	types.Object
	reads, writes, perhaps bool
	// as is the parameter that the variable is passed for. It is written only if that is.
	as types.Object
}

// Flows returns the flow of each statement, and then that of the init and main which run after them.
func (c *Cell) Flows() (flows []Flow) {
	var entries []touch
	for _, f := range c.Funcs {
		c.touched[f.Object] = c.touches(f.Decl.Body)
		// The body was checked with parameters of its own, and a call knows only those of the object.
		for i, t := range c.touched[f.Object] {
			if v, ok := t.Object.(*types.Var); ok && slices.Contains(parameters(f.Signature), v) {
				c.touched[f.Object][i].Object = parameters(f.Object.Signature())[slices.Index(parameters(f.Signature), v)]
			}
		}
		if c.IsEntryPoint(f) {
			entries = append(entries, touch{Object: f.Object, reads: true})
		}
	}
	for _, stmt := range c.Stmts {
		flows = append(flows, c.flow(c.touches(stmt.Node)))
	}
	return append(flows, c.flow(entries))
}

// parameters ends with the receiver, or nil.
func parameters(s *types.Signature) []*types.Var {
	return append(slices.Collect(s.Params().Variables()), s.Recv())
}

func (c *Cell) flow(direct []touch) (f Flow) {
	called, written := map[types.Object]bool{}, map[types.Object]bool{}
	var visit func(touches []touch, perhaps bool)
	visit = func(touches []touch, perhaps bool) {
		for _, t := range touches {
			if t.as != nil && !written[t.as] {
				continue
			}
			if _, isVar := t.Object.(*types.Var); isVar && c.IsGlobal(t.Object) && t.Type() != types.Universe.Lookup("error").Type() {
				add := func(names *[]string, applies bool) {
					if applies && !slices.Contains(*names, t.Name()) {
						*names = append(*names, t.Name())
					}
				}
				add(&f.Reads, t.reads && !written[t.Object])
				add(&f.Writes, t.writes)
				add(&f.Certain, t.writes && !t.perhaps && !perhaps)
			}
			if written[t.Object] = written[t.Object] || t.writes; t.reads && !called[t.Object] {
				called[t.Object] = true
				visit(c.touched[t.Object], perhaps || t.perhaps)
			}
		}
	}
	visit(direct, false)
	return f
}

// touches lists what some code mentions, with the right side of an assignment before the left. A function literal that is
// assigned to a global does not run yet, so what it mentions is kept under that variable.
func (c *Cell) touches(code ast.Node) (found []touch) {
	var read func(ast.Node)
	// write takes an expression that is assigned to, or whose address is taken. Only a bare name is replaced whole.
	write := func(e ast.Expr, replaces bool) {
		_, bare := e.(*ast.Ident)
		if e != nil && (!bare || !replaces) {
			read(e)
		}
		if v := c.root(e); v != nil && (!bare || c.IsGlobal(v)) {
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
		case *ast.BlockStmt:
			start := len(found)
			for _, stmt := range n.List {
				read(stmt)
			}
			for i := start; i < len(found) && n != code; i++ {
				found[i].perhaps = true
			}
		case *ast.CallExpr:
			for _, arg := range n.Args {
				read(arg)
			}
			read(n.Fun)
			found = append(found, c.stores(n)...)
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

// stores lists the variables that a call may store into: the arguments that a cell's function stores through, the target of
// copy, and the receiver of a library's method that takes values in, such as a plot's Add or a buffer's WriteString.
func (c *Cell) stores(call *ast.CallExpr) (found []touch) {
	pass := func(e ast.Expr, as types.Object) {
		if v := c.root(e); v != nil {
			found = append(found, touch{Object: v, writes: true, perhaps: true, as: as})
		}
	}
	switch f := typeutil.Callee(c.Info, call).(type) {
	case *types.Builtin:
		if f.Name() == "copy" {
			pass(call.Args[0], nil)
		}
	case *types.Func:
		signature := f.Origin().Signature()
		if f.Pkg() != c.scope.pkg {
			if len(call.Args) > 0 && (signature.Results().Len() == 0 || strings.HasPrefix(f.Name(), "Write") && f.Pkg().Name() != "engine") {
				pass(call.Fun, nil)
			}
			break
		}
		if signature.Recv() != nil {
			pass(call.Fun, signature.Recv())
		}
		for i := range min(len(call.Args), signature.Params().Len()) {
			pass(call.Args[i], signature.Params().At(i))
		}
	}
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

// root returns the global variable or the parameter that an expression is a part of, or nil.
func (c *Cell) root(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return c.root(e.X)
	case *ast.IndexExpr:
		return c.root(e.X)
	case *ast.StarExpr:
		return c.root(e.X)
	case *ast.SliceExpr:
		return c.root(e.X)
	case *ast.Ident:
		if v, ok := c.Info.ObjectOf(e).(*types.Var); ok && (c.IsGlobal(v) || v.Kind() == types.ParamVar || v.Kind() == types.RecvVar) {
			return v
		}
	}
	return nil
}
