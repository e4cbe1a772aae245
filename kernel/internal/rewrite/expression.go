package rewrite

// This file breaks an expression into single operations. Its calls have already been hoisted.

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// untypedNil has no code, since only a conversion or a comparison can use it.
var untypedNil = value{typ: types.Typ[types.UntypedNil]}

func (g *function) expr(e ast.Expr) value {
	if results, done := g.evaluated[e]; done {
		return results[0]
	}
	if tv := g.info.Types[e]; tv.Value != nil {
		return g.constant(tv.Value, g.typeOf(e))
	} else if tv.IsNil() {
		return untypedNil
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return g.expr(e.X)
	case *ast.Ident:
		return g.named(e)
	case *ast.FuncLit:
		return g.funcLiteral(e, nil)
	case *ast.CompositeLit:
		return g.compositeLiteral(e)
	case *ast.SelectorExpr:
		switch selection := g.info.Selections[e]; {
		case selection == nil:
			return g.named(e.Sel)
		case selection.Kind() == types.MethodVal:
			return g.methodValue(e)
		case selection.Kind() == types.MethodExpr:
			return g.methodExpression(e)
		}
	case *ast.IndexListExpr:
		return g.expr(e.X)
	case *ast.IndexExpr:
		if _, instantiates := g.info.TypeOf(e.X).(*types.Signature); instantiates {
			return g.expr(e.X)
		}
		if _, ok := g.typeOf(e.X).Underlying().(*types.Map); ok {
			result, _ := g.entry(g.expr(e.X), g.expr(e.Index))
			return result
		}
	case *ast.SliceExpr:
		return g.slice(e)
	case *ast.TypeAssertExpr:
		return g.assertion(e)
	case *ast.CallExpr:
		if c := g.info.Types[e.Args[0]].Value; c != nil && isBasic(g.typeOf(e), types.IsFloat|types.IsComplex) {
			return g.constant(c, g.typeOf(e)) // to a type parameter, or the checker would have folded it
		}
		return g.convert(g.expr(e.Args[0]), g.typeOf(e))
	case *ast.UnaryExpr:
		return g.unary(e)
	case *ast.BinaryExpr:
		return g.convert(g.binary(e.Op, g.expr(e.X), g.rightOperand(e.Op, e.Y)), g.typeOf(e))
	}
	return g.locate(e, false)
}

// named returns a variable or a function.
func (g *function) named(name *ast.Ident) value {
	obj := g.info.ObjectOf(name)
	if v := g.locals[obj]; v != nil {
		return g.use(v)
	}
	compiled, isCompiled := g.library.Value(obj)
	f, isFunc := obj.(*types.Func)
	switch {
	case isCompiled && isFunc:
		return value{code: g.symbol(g.machine.CompiledFunc(f, compiled)), typ: f.Type(), constant: true}
	case isCompiled:
		return g.pointee(compiled, obj.Type())
	case isFunc && (f.Signature().TypeParams() != nil || g.library.Source(f) != nil):
		return g.funcInstance(f, g.info.Instances[name])
	case g.watched != nil && types.Identical(obj.Type(), g.watched):
		g.emit("%s", g.call(g.beforeUse))
	}
	return g.global(obj)
}

// global returns a global of a cell. Its storage is compiled, so that it outlives the cell's interpreter.
func (u *unit) global(obj types.Object) value { return u.pointee(u.Global(obj), obj.Type()) }

func (u *unit) pointee(pointer reflect.Value, t types.Type) value {
	return value{code: "(*" + u.symbol(pointer) + ")", typ: t}
}

// locate returns a variable, field, element or pointee as a place that can be assigned to. With freeze, the pointers,
// slices and indexes on the way are read now, as the left side of a tuple assignment needs.
func (g *function) locate(e ast.Expr, freeze bool) value {
	hold := g.holder(freeze)
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return deref(hold(g.expr(e.X)))
	case *ast.SelectorExpr:
		if selection := g.info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			base := g.locate(e.X, freeze)
			if _, afterCall := ast.Unparen(e.X).(*ast.CallExpr); afterCall { // a nil pointer is not the fault of the last call made
				g.at(e.Sel.Pos())
			}
			return g.fieldAt(base, selection.Index(), hold)
		}
	case *ast.IndexExpr:
		switch g.typeOf(e.X).Underlying().(type) {
		case *types.Map, *types.Signature:
		default:
			place, checkBounds := g.locateElement(e, freeze)
			checkBounds()
			return place
		}
	}
	return g.expr(e)
}

// locateElement is locate for an element of a sequence. The caller must write the check before it uses the place.
func (g *function) locateElement(e *ast.IndexExpr, freeze bool) (place value, checkBounds func()) {
	hold := g.holder(freeze)
	var base value
	switch g.typeOf(e.X).Underlying().(type) {
	case *types.Array:
		base = g.locate(e.X, freeze)
	case *types.Pointer:
		base = deref(hold(g.expr(e.X)))
	default:
		base = hold(g.dynamic(g.expr(e.X)))
	}
	index := hold(g.convert(g.expr(e.Index), intType))
	return element(base, index), func() {
		length := g.length(base)
		fail := func() {
			g.at(e.Lbrack)
			g.emit("%s", g.call(machine.OutOfRange, index, length))
		}
		g.when(g.dynamic(index).code+" >= "+length.code, fail)
		if !index.constant {
			g.when(index.code+" < 0", fail)
		}
	}
}

func (g *function) holder(freeze bool) func(value) value {
	if freeze {
		return g.copy
	}
	return asIs
}

func deref(pointer value) value {
	return value{code: "(*" + pointer.code + ")", typ: pointer.typ.Underlying().(*types.Pointer).Elem()}
}

func element(sequence, index value) value {
	t := types.Type(types.Typ[types.Byte])
	if parts := machine.Parts(sequence.typ); parts != nil {
		t = parts[0]
	}
	return value{code: sequence.code + "[" + index.code + "]", typ: t}
}

// fieldAt follows a path of fields, through any pointers on the way.
func (g *function) fieldAt(v value, path []int, hold func(value) value) value {
	for _, i := range path {
		if isPointer(v.typ) {
			v = deref(hold(v))
		}
		name := g.erased(v.typ).Field(i).Name
		v = value{code: v.code + "." + name, typ: v.typ.Underlying().(*types.Struct).Field(i).Type()}
	}
	return v
}

func asIs(v value) value { return v }

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func (g *function) addressOf(place value) value {
	return g.compute(types.NewPointer(place.typ), "%s", address(place))
}

func (g *function) slice(e *ast.SliceExpr) value {
	base := g.dynamic(g.expr(e.X))
	if isPointer(base.typ) {
		base = deref(base)
	}
	bound := func(e ast.Expr, otherwise func() value) value {
		if e == nil {
			return otherwise()
		}
		return g.dynamic(g.convert(g.expr(e), intType))
	}
	bounds := []any{
		bound(e.Low, func() value { return g.zero(intType) }),
		bound(e.High, func() value { return g.dynamic(g.length(base)) }),
	}
	if e.Slice3 {
		bounds = append(bounds, bound(e.Max, nil))
	}
	limit := []any{g.text("length"), g.length(base)}
	if _, ok := base.typ.Underlying().(*types.Slice); ok {
		limit = []any{g.text("capacity"), g.compute(intType, "cap(%s)", base)}
	}
	g.at(e.Lbrack)
	g.emit("%s", g.call(machine.CheckSlice, append(limit, bounds...)...))
	return g.compute(g.typeOf(e), "%s[%s]", base, strings.ReplaceAll(list(bounds), ", ", ":"))
}

func (g *function) unary(e *ast.UnaryExpr) value {
	if e.Op == token.AND {
		return g.convert(g.addressOf(g.addressable(e.X)), g.typeOf(e))
	}
	x := g.dynamic(g.expr(e.X))
	switch {
	case e.Op == token.ADD:
		return x
	case e.Op == token.SUB && isBasic(x.typ, types.IsInteger): // the interpreter cannot negate an unsigned number
		return g.binary(token.SUB, g.zero(x.typ), x)
	case e.Op == token.XOR:
		return g.binary(token.XOR, x, g.binary(token.SUB, g.zero(x.typ), g.number(1, x.typ)))
	}
	return g.compute(x.typ, "%s%s", e.Op, x)
}

// addressable returns the operand of &. A composite literal becomes a new variable.
func (g *function) addressable(e ast.Expr) value {
	if literal, ok := ast.Unparen(e).(*ast.CompositeLit); ok {
		return g.fresh(g.expr(literal))
	}
	return g.locate(e, false)
}

// fresh copies a value to a new variable.
func (g *function) fresh(v value) value {
	place := g.use(g.declare(v.typ))
	g.emit("%s = %s", place, v)
	return place
}

// rightOperand allows for a constant shift count, which has no type and need not fit an int.
func (g *function) rightOperand(op token.Token, e ast.Expr) value {
	if c := g.info.Types[e].Value; c != nil && (op == token.SHL || op == token.SHR) {
		return g.constant(c, types.Typ[types.Uint64])
	}
	return g.expr(e)
}

// binary is any binary operation but && and ||.
func (g *function) binary(op token.Token, x, y value) value {
	switch op {
	case token.EQL:
		return g.equal(x, y)
	case token.NEQ:
		return g.compute(boolType, "!%s", g.equal(x, y))
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return g.compute(boolType, "%s %s %s", g.dynamic(x), op, y)
	case token.SHL, token.SHR:
		if !y.constant && !isBasic(y.typ, types.IsUnsigned) {
			g.when(y.code+" < "+g.zero(y.typ).code, func() { g.emit("%s", g.call(machine.NegativeShift)) })
		}
		y = g.dynamic(g.convert(y, types.Typ[types.Uint64]))
	case token.ADD:
		if isBasic(x.typ, types.IsString) {
			g.reserve(x, y, 1)
		}
	case token.QUO, token.REM:
		y = g.dynamic(y)
	}
	return g.compute(x.typ, "%s %s %s", g.dynamic(x), op, y)
}

func (g *function) equal(x, y value) value {
	if x == untypedNil {
		x, y = y, x
	}
	const anyBasic = types.IsBoolean | types.IsNumeric | types.IsString
	switch {
	case y == untypedNil:
		return g.compute(boolType, "%s == nil", g.copy(x))
	case isBasic(x.typ, anyBasic) && isBasic(y.typ, anyBasic):
		return g.compute(boolType, "%s == %s", g.dynamic(x), g.convert(y, x.typ))
	case types.IsInterface(x.typ) || types.IsInterface(y.typ):
		x, y = g.convert(x, anyType), g.convert(y, anyType)
	case types.AssignableTo(x.typ, y.typ):
		x = g.convert(x, y.typ)
	default:
		y = g.convert(y, x.typ)
	}
	return g.compute(boolType, "%s", g.call(machine.Equal, x, y))
}
