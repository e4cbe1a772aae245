package rewrite

// This file splits an assignment into its two phases: evaluate both sides, then store. The interpreter stores as it
// goes, so that `a, b = f(b), f(a)` reads the new a.

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// destination is a place, an entry of a map, or, with no type, the blank identifier.
type destination struct {
	place value
	key   *value // if set, place is the map
	// checkBounds, if set, belongs just before the store, when the targets to the left have been assigned.
	checkBounds func()
}

func (d destination) typ() types.Type {
	if d.key != nil {
		return machine.Parts(d.place.typ)[1]
	}
	return d.place.typ
}

func (g *function) set(place, v value) { g.emit("%s = %s", place, g.convert(v, place.typ)) }

func (g *function) destination(e ast.Expr, freeze bool) destination {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if e.Name == "_" {
			return destination{}
		}
		if obj := g.info.Defs[e]; obj != nil && !g.cell.IsGlobal(obj) {
			return destination{place: g.declareObject(obj)}
		}
	case *ast.IndexExpr:
		if m, ok := g.typeOf(e.X).Underlying().(*types.Map); ok {
			key := g.copy(g.convert(g.expr(e.Index), m.Key()))
			return destination{place: g.copy(g.expr(e.X)), key: &key}
		}
		if freeze {
			place, checkBounds := g.locateElement(e, true)
			return destination{place: place, checkBounds: checkBounds}
		}
	}
	return destination{place: g.locate(e, freeze)}
}

func (g *function) store(targets []destination, values []value) {
	for i, d := range targets {
		if d.typ() != nil {
			values[i] = g.convert(values[i], d.typ())
		}
		if len(targets) > 1 || d.typ() == nil { // even a value that is dropped can panic
			values[i] = g.copy(values[i])
		}
	}
	for i, d := range targets {
		if d.checkBounds != nil {
			d.checkBounds()
		}
		if d.key != nil {
			g.setEntry(d.place, *d.key, values[i])
		} else if d.typ() != nil {
			g.set(d.place, values[i])
		}
	}
}

// assignValues assigns to expressions that have not been evaluated yet.
func (g *function) assignValues(left []ast.Expr, values []value) {
	g.hoist(left...)
	var targets []destination
	for _, e := range left {
		targets = append(targets, g.destination(e, len(left) > 1))
	}
	g.store(targets, values)
}

func (g *function) assign(left, right []ast.Expr) {
	g.hoist(left...)
	g.hoist(right...)
	var values []value
	if _, isCall := ast.Unparen(right[0]).(*ast.CallExpr); len(left) > len(right) && !isCall {
		values = g.commaOK(ast.Unparen(right[0]))
	} else {
		values = g.operands(right)
	}
	g.failOnUnread(left, right, values)
	g.assignValues(left, values)
}

func (g *function) commaOK(e ast.Expr) []value {
	switch e := e.(type) {
	case *ast.TypeAssertExpr:
		result, ok := g.holds(g.expr(e.X), g.typeOf(e.Type))
		return []value{result, ok}
	case *ast.IndexExpr:
		result, ok := g.entry(g.expr(e.X), g.expr(e.Index))
		return []value{result, ok}
	}
	return g.evaluated[e] // a receive
}

func (g *function) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		g.assign(s.Lhs, s.Rhs)
		return
	}
	g.hoist(s.Lhs[0], s.Rhs[0])
	op := s.Tok - token.ADD_ASSIGN + token.ADD
	g.update(s.Lhs[0], op, g.rightOperand(op, s.Rhs[0]))
}

func (g *function) increment(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	g.hoist(s.X)
	g.update(s.X, op, g.number(1, g.typeOf(s.X)))
}

// update is `e op= operand`.
func (g *function) update(e ast.Expr, op token.Token, operand value) {
	d := g.destination(e, false)
	old := d.place
	if d.key != nil {
		old, _ = g.entry(d.place, *d.key)
	}
	g.store([]destination{d}, []value{g.binary(op, old, operand)})
}

func (g *function) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		var left []ast.Expr
		for _, name := range spec.Names {
			left = append(left, name)
		}
		if spec.Values != nil {
			g.assign(left, spec.Values)
			continue
		}
		for _, name := range spec.Names {
			if d := g.destination(name, false); d.typ() != nil && g.cell.IsGlobal(g.info.Defs[name]) {
				g.set(d.place, g.zero(d.typ())) // a global may be in use already
			}
		}
	}
}
