package check

// This file checks a cell that is still being written, for completion and inspection.

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// Draft is a cell that has been checked as far as its mistakes allow. It changes nothing in its scope, and must be
// discarded before the next cell is checked.
type Draft struct {
	Info *types.Info
	// Roots are the cell's imports, declarations and statements.
	Roots []ast.Node

	cell   *Cell
	source *Source
}

// Draft checks unfinished code.
func (s *Scope) Draft(text string) *Draft {
	d := &Draft{source: &Source{Text: text, draft: true}, cell: s.newCell()}
	c := d.cell
	c.draft, c.Info.Scopes, d.Info = true, map[ast.Node]*types.Scope{}, c.Info
	parsed, err := s.split(d.source)
	if err != nil {
		return d
	}
	d.Roots = slices.Concat(nodes(parsed.imports), nodes(parsed.decls), nodes(parsed.funcs), nodes(parsed.stmts))
	parsed.funcs = slices.DeleteFunc(parsed.funcs, func(f *ast.FuncDecl) bool { return f.Body == nil })
	for _, step := range []func(*syntax) error{c.checkImports, c.checkDeclarations, c.checkStatements, c.checkBodies} {
		_ = step(parsed) // the other steps can still learn something
	}
	return d
}

func nodes[T ast.Node](list []T) (all []ast.Node) {
	for _, n := range list {
		all = append(all, n)
	}
	return all
}

// Discard forgets the draft's positions.
func (d *Draft) Discard() { d.cell.scope.forget(d.source) }

// Offset returns the offset in the draft's text of one of its positions.
func (d *Draft) Offset(pos token.Pos) int { return d.cell.scope.offset(pos) }

// Path returns the nodes around an offset, outermost first. A node includes its end.
func (d *Draft) Path(offset int) (path []ast.Node) {
	for _, root := range d.Roots {
		ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
			around := d.Offset(n.Pos()) <= offset && offset <= d.Offset(n.End())
			if around && len(stack) >= len(path) {
				path = append(slices.Clone(stack), n)
			}
			return around
		})
	}
	return path
}

// Visible returns what each name means at the end of a path.
func (d *Draft) Visible(path []ast.Node) map[string]types.Object {
	c, names := d.cell, map[string]types.Object{}
	for _, name := range types.Universe.Names() {
		names[name] = types.Universe.Lookup(name)
	}
	if len(path) == 0 {
		maps.Copy(names, c.names)
		return names
	}
	maps.Copy(names, c.declared)
	for _, stmt := range c.Stmts {
		if stmt.Node == path[0] {
			break
		}
		for _, v := range stmt.Defines {
			names[v.Name()] = v
		}
	}
	at := path[len(path)-1].Pos()
	for _, n := range path {
		switch f := n.(type) { // a function's scope is recorded at its type
		case *ast.FuncDecl:
			n = f.Type
		case *ast.FuncLit:
			n = f.Type
		}
		if scope := c.Info.Scopes[n]; scope != nil {
			for _, name := range scope.Names() {
				if holder, obj := scope.LookupParent(name, at); holder == scope {
					names[name] = obj
				}
			}
		}
	}
	return names
}

// Names returns the globals that have been declared and the packages that have been imported, by name.
func (s *Scope) Names() []types.Object {
	return slices.SortedFunc(maps.Values(s.names), func(a, b types.Object) int { return strings.Compare(a.Name(), b.Name()) })
}

// Lookup returns the global or package of a name, or nil.
func (s *Scope) Lookup(name string) types.Object { return s.names[name] }
