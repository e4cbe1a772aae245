package rewrite

// This file writes the built-in functions. The interpreter lacks min, max and clear, and guesses whether append's last
// argument is to be spread.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

var (
	floatType   = types.Typ[types.Float64]
	complexType = types.Typ[types.Complex128]
	bytesType   = types.NewSlice(types.Typ[types.Byte])
)

func (g *function) prepareBuiltin(e *ast.CallExpr, deferred bool) pendingCall {
	name := ast.Unparen(e.Fun).(*ast.Ident).Name
	args := e.Args
	if name == "make" || name == "new" && g.info.Types[args[0]].IsType() {
		args = args[1:]
	}
	operands := g.operands(args)
	for i, v := range operands {
		switch {
		case name == "panic" || name == "print" || name == "println":
			operands[i] = g.convert(v, anyType)
		case (name == "len" || name == "cap") && g.erased(v.typ).Kind() == reflect.Array:
			g.addressOf(v) // the way to it can panic
		case name == "delete" && i == 1:
			operands[i] = g.convert(v, machine.Parts(operands[0].typ)[0])
		}
	}
	if name == "recover" && deferred {
		refuse("recover cannot be the call of a defer statement; use `defer func() { recover() }()`")
	}
	return pendingCall{operands, func(g *function, operands []value) []value {
		if g.builtinStatement(name, operands) {
			return nil
		}
		t := g.typeOf(e)
		return []value{g.convert(g.builtinValue(name, t, operands, e.Ellipsis.IsValid()), t)}
	}}
}

// builtinStatement writes a built-in that has no result, and reports whether name is one.
func (g *function) builtinStatement(name string, args []value) bool {
	switch name {
	case "panic":
		g.emit("%s", g.call(machine.Raise, args[0]))
	case "close":
		g.emit("%s", g.call(machine.Close, args[0]))
	case "clear":
		g.emit("%s", g.call(g.machine.Clear, args[0]))
	case "delete":
		g.deleteEntry(args[0], args[1])
	case "print", "println":
		g.emit("%s", g.call(g.machine.Print, name == "println", g.pack(types.NewSlice(anyType), args).code+"..."))
	default:
		return false
	}
	return true
}

func (g *function) builtinValue(name string, t types.Type, args []value, spread bool) value {
	switch name {
	case "len":
		return g.length(args[0])
	case "cap":
		if n, ok := arrayLength(args[0].typ); ok {
			return g.number(n, intType)
		}
		return g.compute(intType, "cap(%s)", args[0])
	case "new":
		if len(args) == 0 {
			return g.addressOf(g.use(g.declare(machine.Parts(t)[0])))
		}
		return g.addressOf(g.fresh(args[0]))
	case "make":
		if channel, ok := t.Underlying().(*types.Chan); ok {
			t = types.NewChan(types.SendRecv, channel.Elem()) // reflection makes no other kind
		}
		text := g.spell(t)
		each := uintptr(0)
		for _, part := range machine.Parts(t) {
			each += g.erased(part).Size()
		}
		for _, size := range args {
			size = g.dynamic(g.convert(size, intType))
			g.emit("%s", g.call(machine.Reserve, size, g.symbol(each)))
			text += ", " + size.code
		}
		return g.compute(t, "make(%s)", text)
	case "append":
		return g.appendTo(g.convert(args[0], t), args[1:], spread)
	case "copy":
		return g.compute(intType, "copy(%s, %s)", args[0], g.convert(args[1], args[0].typ))
	case "min", "max":
		return g.extreme(name, t, args)
	case "recover":
		if g.source.deferredBy == nil {
			g.source.recovers = true
			return g.compute(anyType, "%s", g.call(machine.RecoverInCallee, g.use(g.source.frame)))
		}
		return g.compute(anyType, "%s", g.call(machine.Recover, g.use(g.source.deferredBy)))
	case "complex":
		join := func(re, im float64) complex128 { return complex(re, im) }
		return g.compute(complexType, "%s", g.call(join, g.convert(args[0], floatType), g.convert(args[1], floatType)))
	case "real":
		return g.compute(floatType, "%s", g.call(func(c complex128) float64 { return real(c) }, g.convert(args[0], complexType)))
	case "imag":
		return g.compute(floatType, "%s", g.call(func(c complex128) float64 { return imag(c) }, g.convert(args[0], complexType)))
	}
	refuse("cells do not support the built-in %s", name)
	return value{}
}

func arrayLength(t types.Type) (int, bool) {
	if isPointer(t) {
		t = machine.Parts(t)[0]
	}
	array, ok := t.Underlying().(*types.Array)
	if !ok {
		return 0, false
	}
	return int(array.Len()), true
}

func (g *function) length(v value) value {
	if n, ok := arrayLength(v.typ); ok {
		return g.number(n, intType)
	}
	return g.compute(intType, "len(%s)", g.dynamic(v))
}

// appendTo gives the interpreter only what it cannot mistake: a slice of the same type, or one element that is not a
// slice, an array or an interface.
func (g *function) appendTo(s value, more []value, spread bool) value {
	elem := machine.Parts(s.typ)[0]
	switch elem.Underlying().(type) {
	case *types.Slice, *types.Array, *types.Interface:
	default:
		if !spread && len(more) == 1 {
			return g.compute(s.typ, "append(%s, %s)", g.copy(s), g.copy(g.convert(more[0], elem)))
		}
	}
	if !spread {
		more = []value{g.pack(s.typ, more)}
	} else if isBasic(more[0].typ, types.IsString) {
		more = []value{g.convert(more[0], bytesType)}
	}
	if spread {
		g.reserve(s, g.convert(more[0], s.typ), g.erased(elem).Size())
	}
	return g.compute(s.typ, "append(%s, %s...)", g.copy(s), g.copy(g.convert(more[0], s.typ)))
}

// reserve checks that two long sequences fit in memory once they are joined. One that doubles at each step would be far
// past the limit before the collector had noticed.
func (g *function) reserve(x, y value, size uintptr) {
	const long = 1 << 20
	if y.constant {
		return
	}
	added := g.length(y)
	g.when(fmt.Sprint(added, " > ", long), func() {
		g.emit("%s", g.call(machine.Reserve, g.binary(token.ADD, g.length(x), added), g.symbol(size)))
	})
}

func (g *function) extreme(name string, t types.Type, args []value) value {
	op, ofFloats := token.LSS, func(x, y float64) float64 { return min(x, y) }
	if name == "max" {
		op, ofFloats = token.GTR, func(x, y float64) float64 { return max(x, y) }
	}
	best := g.copy(g.convert(args[0], t))
	for _, next := range args[1:] {
		next = g.convert(next, t)
		if isBasic(t, types.IsFloat) { // NaN and negative zero have rules of their own
			g.set(best, g.compute(floatType, "%s", g.call(ofFloats, g.convert(best, floatType), g.convert(next, floatType))))
		} else {
			g.when(g.binary(op, next, best).code, func() { g.set(best, next) })
		}
	}
	return best
}
