// Package check parses a cell and type-checks it against what earlier cells declared.
//
// All cells share one package, whose scope is rebuilt for each step. A cell is checked in four steps: imports; types,
// constants and signatures; the statements, one by one, each adding its variables to the scope; and function bodies.
// So a function can use any name of its cell, and `x := x + 1` reads the x from before.
//
// Read check.go first.
package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"strconv"
	"sync"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

// language is the Go that the rewrites know, whichever toolchain has built the kernel.
const language = "go1.26"

// Scope holds the names that cells have declared. Only Place is safe for concurrent use.
type Scope struct {
	fset    *token.FileSet
	library *library.Library
	pkg     *types.Package
	names   map[string]types.Object
	uses    map[types.Object][]types.Object // the globals that each function's code mentions
	touched map[types.Object][]touch        // how it uses them, in order
	written map[types.Object]span           // the latest declaration of each function and variable
	sources sync.Map                        // *token.File to *Source
}

// NewScope returns a scope with the preimported packages.
func NewScope(fset *token.FileSet, lib *library.Library) (*Scope, error) {
	s := &Scope{
		fset: fset, library: lib, pkg: types.NewPackage("main", "main"),
		names: map[string]types.Object{}, uses: map[types.Object][]types.Object{}, written: map[types.Object]span{},
		touched: map[types.Object][]touch{},
	}
	for _, path := range library.Preimported() {
		pkg, err := lib.Import(path)
		if err != nil {
			return nil, err
		}
		s.names[pkg.Name()] = types.NewPkgName(token.NoPos, s.pkg, pkg.Name(), pkg)
	}
	return s, nil
}

// Package returns the package of all cells.
func (s *Scope) Package() *types.Package { return s.pkg }

// Bind makes a variable's name refer to it, whatever the name meant before.
func (s *Scope) Bind(v *types.Var) { s.names[v.Name()] = v }

// Define is Bind for a variable that the user has asked for. It returns the warnings that Commit would.
func (s *Scope) Define(v *types.Var) (warnings []string) {
	c := s.newCell()
	c.names[v.Name()], c.declared = v, c.names
	delete(s.written, v)
	return c.Commit(0)
}

// Cell is a checked cell. It must be committed or discarded before the next one is checked.
//
// A variable or function that is declared again with the same type keeps its object, so that earlier code sees the
// new value.
type Cell struct {
	Info  *types.Info
	Funcs []Func
	Stmts []Stmt
	// Result is the last statement, if it is an expression to display.
	Result *ast.ExprStmt
	// Unread holds the variables, as assigned, whose error would go unnoticed.
	Unread map[*ast.Ident]bool

	scope    *Scope
	declared map[string]types.Object // the scope before the first statement
	names    map[string]types.Object // the scope so far
	uses     map[types.Object][]types.Object
	touched  map[types.Object][]touch // the scope's, and the cell's own
	added    []*types.Func            // methods given to the types of earlier cells
	draft    bool                     // its mistakes are passed over
}

// Func is a function or method that a cell declares.
type Func struct {
	Object *types.Func
	*library.Func
}

// Stmt is a top-level statement, with the global variables that it declares.
type Stmt struct {
	Node    ast.Stmt
	Defines []*types.Var
}

// Check checks a cell. Its error is of type Errors.
func (s *Scope) Check(src *Source) (checked *Cell, err error) {
	parsed, err := s.split(src)
	if err != nil {
		return nil, err
	}
	c := s.newCell()
	defer func() {
		if checked == nil {
			c.Discard()
		}
	}()
	if n := len(parsed.stmts); n > 0 {
		c.Result, _ = parsed.stmts[n-1].(*ast.ExprStmt)
	}
	steps := []func(*syntax) error{c.checkImports, c.checkDeclarations, c.checkStatements, c.checkBodies, c.checkOrder}
	for _, step := range steps {
		if err := step(parsed); err != nil {
			return nil, err
		}
	}
	c.Unread = c.unreadErrors()
	return c, nil
}

func (s *Scope) newCell() *Cell {
	return &Cell{
		Info: library.NewInfo(), scope: s, names: maps.Clone(s.names), uses: map[types.Object][]types.Object{}, touched: maps.Clone(s.touched),
	}
}

// Commit keeps the cell's declarations and the variables of its first n statements. It returns warnings about code
// that still uses what the cell has replaced.
func (c *Cell) Commit(n int) (warnings []string) {
	s, before := c.scope, c.scope.names
	s.names, s.touched = c.declared, c.touched
	for _, f := range c.Funcs {
		s.uses[f.Object], s.written[f.Object] = c.uses[f.Object], span{f.Decl.Pos(), f.Decl.End()}
	}
	for obj, used := range c.uses {
		if _, isType := obj.(*types.TypeName); isType {
			s.uses[obj] = used
		}
	}
	for _, stmt := range c.Stmts[:n] {
		for _, v := range stmt.Defines {
			s.names[v.Name()], s.uses[v], s.written[v] = v, c.uses[v], span{stmt.Node.Pos(), stmt.Node.End()}
		}
	}
	return c.staleUses(before)
}

// Discard leaves the scope as it was before the cell.
func (c *Cell) Discard() {
	for _, method := range c.added {
		// A method cannot be taken from a type, but one named _ cannot be found.
		*method = *types.NewFunc(method.Pos(), method.Pkg(), "_", method.Signature())
	}
}

// check checks declarations in the scope so far.
func (c *Cell) check(decls ...ast.Decl) error {
	s := c.scope
	// The checker expects to have the declaration of each type in the package's scope, and crashes on `type B A` if it
	// lacks that of A. So finished types lie in a scope around it.
	finished := types.NewScope(types.Universe, token.NoPos, token.NoPos, "types")
	// A scope has no way to remove a name, so it is emptied in place.
	*s.pkg.Scope() = *types.NewScope(finished, token.NoPos, token.NoPos, "cells")
	for _, obj := range c.names {
		if _, isType := obj.(*types.TypeName); isType {
			finished.Insert(obj)
		} else {
			s.pkg.Scope().Insert(obj)
		}
	}
	var found []types.Error
	config := &types.Config{GoVersion: language, Error: func(err error) {
		found = append(found, err.(types.Error)) //nolint:errorlint // the checker passes no other type
	}}
	file := &ast.File{Name: ast.NewIdent("main"), Decls: decls}
	_ = types.NewChecker(config, s.fset, s.pkg, c.Info).Files([]*ast.File{file}) // it returns found[0]
	if c.draft {
		return nil
	}
	return c.explain(found)
}

func (c *Cell) checkImports(parsed *syntax) error {
	s := c.scope
	for _, spec := range parsed.imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has accepted it
		pkg, err := s.library.Import(path)
		if err != nil && c.draft {
			continue
		} else if err != nil {
			return s.Errorf(spec.Path.Pos(), "%v", err)
		}
		name := pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == "." {
			return s.Errorf(spec.Pos(), "cells do not support dot imports; import %s by name", spec.Path.Value)
		}
		if name != "_" {
			c.names[name] = types.NewPkgName(spec.Pos(), s.pkg, name, pkg)
		}
	}
	return nil
}

func blank(pos token.Pos) *ast.Ident { return &ast.Ident{NamePos: pos, Name: "_"} }
