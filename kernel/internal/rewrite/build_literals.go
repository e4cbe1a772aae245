package rewrite

// This file turns a composite literal into a new value and assignments to its parts. The interpreter builds a literal
// in its destination, so that `p = P{p.Y, p.X}` reads what it has just written.

import (
	"go/ast"
	"go/constant"
	"go/types"
)

func (g *function) compositeLiteral(e *ast.CompositeLit) value {
	t := g.typeOf(e)
	if pointer, ok := t.Underlying().(*types.Pointer); ok { // an element of []*T whose &T is left out
		return g.convert(g.addressOf(g.fresh(g.build(e, pointer.Elem()))), t)
	}
	return g.build(e, t)
}

func (g *function) build(e *ast.CompositeLit, t types.Type) value {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		result := g.copy(g.zero(t))
		for i, elt := range e.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); ok {
				i, elt = fieldIndex(u, pair.Key.(*ast.Ident).Name), pair.Value
			}
			if v := g.expr(elt); u.Field(i).Name() != "_" { // a blank field stays zero, since reflection would compare it
				g.set(g.fieldAt(result, []int{i}, asIs), v)
			}
		}
		return result
	case *types.Map:
		result := g.compute(t, "make(%s)", g.spell(t))
		for _, elt := range e.Elts {
			pair := elt.(*ast.KeyValueExpr)
			g.setEntry(result, g.convert(g.expr(pair.Key), u.Key()), g.expr(pair.Value))
		}
		return result
	}

	indexes, values, next, length := make([]int, len(e.Elts)), make([]value, len(e.Elts)), 0, 0
	for i, elt := range e.Elts {
		if pair, ok := elt.(*ast.KeyValueExpr); ok {
			key, _ := constant.Int64Val(constant.ToInt(g.info.Types[pair.Key].Value))
			next, elt = int(key), pair.Value
		}
		indexes[i], values[i] = next, g.expr(elt)
		next++
		length = max(length, next)
	}
	var result value
	if _, isArray := t.Underlying().(*types.Array); isArray {
		result = g.copy(g.zero(t))
	} else {
		result = g.compute(t, "make(%s, %d)", g.spell(t), length)
	}
	for i, v := range values {
		g.set(element(result, g.number(indexes[i], intType)), v)
	}
	return result
}

func fieldIndex(t *types.Struct, name string) int {
	i := 0
	for t.Field(i).Name() != name {
		i++
	}
	return i
}

// pack returns a new slice of values, or a nil one for none.
func (g *function) pack(t types.Type, values []value) value {
	if len(values) == 0 {
		return g.zero(t)
	}
	result := g.compute(t, "make(%s, %d)", g.spell(t), len(values))
	for i, v := range values {
		g.set(element(result, g.number(i, intType)), v)
	}
	return result
}
