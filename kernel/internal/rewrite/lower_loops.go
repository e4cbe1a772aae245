package rewrite

// This file turns loops into jumps. Each turn has its own loop variables, and checks for an interrupt.

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// forLoop carries the loop variables from one turn to the next in temporaries. The post statement runs on the new
// turn's variables, as the specification has it.
func (g *function) forLoop(s *ast.ForStmt, name types.Object) {
	g.statement(s.Init, nil)
	var objects []types.Object
	var carriers []value
	if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE {
		for _, e := range init.Lhs {
			if obj := g.info.Defs[e.(*ast.Ident)]; g.locals[obj] != nil {
				objects, carriers = append(objects, obj), append(carriers, g.copy(g.use(g.locals[obj])))
			}
		}
	}
	top, test, loop := g.newLabel(), g.newLabel(), target{name: name, end: g.newLabel(), next: g.newLabel()}
	first := g.compute(boolType, "true")
	g.mark(top)
	for i, obj := range objects {
		g.set(g.declareObject(obj), carriers[i])
	}
	g.jumpIf(first.code, test)
	g.statement(s.Post, nil)
	g.mark(test)
	g.emit("%s = false", first)
	g.at(s.Pos())
	g.checkStop()
	if s.Cond != nil {
		g.jumpUnless(s.Cond, loop.end)
	}
	g.within(loop, s.Body.List)
	g.mark(loop.next)
	for i, obj := range objects {
		g.set(carriers[i], g.use(g.locals[obj]))
	}
	g.jump(top)
	g.mark(loop.end)
}

func (g *function) rangeLoop(s *ast.RangeStmt, name types.Object) {
	before := len(g.evaluated)
	g.hoist(s.X)
	var over value
	if n, isArray := arrayLength(g.typeOf(s.X)); isArray && s.Value == nil && len(g.evaluated) == before {
		over = g.number(n, intType) // with no call in it the array is not read, and may be behind a nil pointer
	} else {
		over = g.expr(s.X)
	}
	if _, ok := over.typ.Underlying().(*types.Signature); ok {
		g.rangeOverFunc(s, name, over)
		return
	}
	if s.Key != nil && over.constant && isBasic(over.typ, types.IsInteger) && g.info.TypeOf(s.Key) != nil {
		if t := g.typeOf(s.Key); isBasic(t, types.IsInteger) {
			over = g.convert(over, t)
		}
	}
	loop := target{name: name, end: g.newLabel(), next: g.newLabel()}
	element, isName := s.Value.(*ast.Ident)
	step := g.iterator(g.copy(over), s.Value != nil && (!isName || element.Name != "_"), loop.end)
	g.mark(loop.next)
	g.at(s.Pos())
	g.checkStop()
	g.assignRange(s, step())
	g.within(loop, s.Body.List)
	g.jump(loop.next)
	g.mark(loop.end)
}

func (g *function) assignRange(s *ast.RangeStmt, values []value) {
	var left []ast.Expr
	for _, e := range []ast.Expr{s.Key, s.Value} {
		if e != nil {
			left = append(left, e)
		}
	}
	g.assignValues(left[:min(len(left), len(values))], values)
}

// iterator writes the start of a range, and returns a function that writes one step of it. The step jumps to end or
// gives the turn's values.
func (g *function) iterator(over value, wantsElement bool, end *label) func() []value {
	switch t := over.typ.Underlying().(type) {
	case *types.Chan:
		return func() []value {
			received := g.receive(over)
			g.jumpIf("!"+received[1].code, end)
			return received
		}
	case *types.Map:
		entries := g.compute(g.library.TypeOf(reflect.TypeFor[*reflect.MapIter]()), "%s", g.call(machine.Entries, over))
		return func() []value {
			key, elem := g.temp(t.Key()), g.temp(t.Elem())
			more := g.compute(boolType, "%s", g.call(g.machine.NextEntry, over, entries, address(key), address(elem)))
			g.jumpIf("!"+more.code, end)
			return []value{key, elem}
		}
	}

	limit := over
	if !isBasic(over.typ, types.IsInteger) {
		limit = g.length(over)
	}
	next := g.copy(g.zero(limit.typ))
	return func() []value {
		g.jumpIf(next.code+" >= "+limit.code, end)
		values, width := []value{g.copy(next)}, g.number(1, limit.typ)
		switch {
		case isBasic(over.typ, types.IsString):
			decode := func(s string, at int) (rune, int) { return utf8.DecodeRuneInString(s[at:]) }
			values, width = append(values, g.temp(types.Typ[types.Rune])), g.temp(intType)
			g.emit("%s, %s = %s", values[1], width, g.call(decode, g.convert(over, stringType), next))
		case wantsElement && isPointer(over.typ):
			values = append(values, element(deref(over), values[0]))
		case wantsElement:
			values = append(values, element(over, values[0]))
		}
		g.set(next, g.binary(token.ADD, next, width))
		return values
	}
}
