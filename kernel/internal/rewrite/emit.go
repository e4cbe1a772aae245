package rewrite

// This file writes the text of one function: its values, temporaries, symbols and labels.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

var (
	intType    = types.Typ[types.Int]
	boolType   = types.Typ[types.Bool]
	stringType = types.Typ[types.String]
	anyType    = types.Universe.Lookup("any").Type()
)

// value is an operand with no side effects. If it names a variable, or a field or element of one, it is read when it
// is used; see order_calls.go for why that is safe.
type value struct {
	code     string
	typ      types.Type
	constant bool
}

func (v value) String() string { return v.code }

// function is a function being written.
type function struct {
	*unit
	info     *types.Info
	subst    *substitution
	topLevel bool // it runs the cell's own statements

	params, temps, body strings.Builder
	locals              map[types.Object]*variable
	captured            []*variable
	evaluated           map[ast.Expr][]value

	exit   *label    // the end of this text
	source *activity // the function of the source that this text is, or is a loop body of

	labels  map[types.Object]*label
	targets []target
	escape  *escape // for the body of a range over a function
}

// activity is what return, defer and recover act on.
type activity struct {
	results    []*variable
	exit       *label
	frame      *variable
	deferredBy *variable // the frame that deferred this function, if it is a literal
	recovers   bool      // it calls recover, and is not such a literal
}

func (u *unit) newFunction(info *types.Info, subst *substitution) *function {
	g := &function{
		unit: u, info: info, subst: subst,
		locals: map[types.Object]*variable{}, evaluated: map[ast.Expr][]value{}, labels: map[types.Object]*label{},
	}
	g.exit = g.newLabel()
	frame := &variable{name: "f", typ: u.library.TypeOf(reflect.TypeFor[*machine.Frame]()), owner: g}
	g.source = &activity{exit: g.exit, frame: frame}
	return g
}

// finish adds the function to the cell's code.
func (g *function) finish(pos token.Pos) *machine.Function {
	g.mark(g.exit)
	g.emit("f.Returned = true")
	head := "f " + g.spellErased(reflect.TypeFor[*machine.Frame]())
	for i, v := range g.captured {
		head += fmt.Sprintf(", c%d %s", i, g.spell(types.NewPointer(v.typ)))
	}
	body := Body{Name: g.name("F"), Pos: pos, Function: &machine.Function{Machine: g.machine}}
	body.Function.Recovers = g.source.recovers && g.source.frame.owner == g
	body.Source = fmt.Sprintf("func %s(%s%s) {\n%s%s}\n", body.Name, head, &g.params, &g.temps, &g.body)
	g.code.Bodies = append(g.code.Bodies, body)
	return body.Function
}

func (g *function) emit(format string, args ...any) { fmt.Fprintf(&g.body, format+"\n", args...) }

// at records the position that a panic from here on is reported at.
func (g *function) at(pos token.Pos) {
	if g.scope.Place(pos).Source != nil {
		g.pos = pos
		g.emit("f.At = %d", pos)
	}
}

func (u *unit) name(prefix string) string {
	u.names++
	return fmt.Sprint(prefix, u.names)
}

// symbol makes a compiled value available to the cell, and returns its name there.
func (u *unit) symbol(x any) string {
	v, ok := x.(reflect.Value)
	if !ok {
		v = reflect.ValueOf(x)
	}
	if u.symbols[v] == "" {
		name := u.name("S")
		u.code.Symbols[name], u.symbols[v] = v, Package+"."+name
	}
	return u.symbols[v]
}

// typeOf returns the type of an expression in this instance of its function.
func (g *function) typeOf(e ast.Expr) types.Type { return g.concrete(g.info.TypeOf(e)) }

func (g *function) concrete(t types.Type) types.Type { return types.Default(g.subst.apply(t)) }

func (u *unit) erased(t types.Type) reflect.Type { return u.machine.Type(t).Erased }

// spell returns the interpreter's name for a type.
func (u *unit) spell(t types.Type) string { return u.spellErased(u.erased(t)) }

func (u *unit) spellErased(rt reflect.Type) string {
	if rt.Name() != "" && rt.PkgPath() == "" && rt.Kind() != reflect.Interface {
		return rt.Name()
	}
	return u.symbol(reflect.Zero(reflect.PointerTo(rt))) // the interpreter takes a nil pointer to stand for a type
}

// temp returns a variable that starts at zero in each call, and whose address the cell never sees.
func (g *function) temp(t types.Type) value {
	v := value{code: g.name("t"), typ: t}
	fmt.Fprintf(&g.temps, "var %s %s\n", v, g.spell(t))
	return v
}

func (g *function) zero(t types.Type) value { return g.temp(t) }

// compute puts the result of one operation in a temporary.
func (g *function) compute(t types.Type, format string, args ...any) value {
	v := g.temp(t)
	g.emit("%s = %s", v, fmt.Sprintf(format, args...))
	return v
}

// copy reads a value now.
func (g *function) copy(v value) value { return g.compute(v.typ, "%s", v) }

// dynamic returns v as something that the interpreter will not try to fold.
func (g *function) dynamic(v value) value {
	if v.constant {
		return g.copy(v)
	}
	return v
}

// call returns the text of a call of a compiled function.
func (u *unit) call(f any, args ...any) string { return u.symbol(f) + "(" + list(args) + ")" }

func list[T any](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	return strings.Join(words, ", ")
}

func address(v value) string { return "&" + v.code }

// label is a place to jump to.
type label struct {
	name  string
	owner *function
}

func (g *function) newLabel() *label { return &label{g.name("L"), g} }

func (g *function) mark(l *label) { g.emit("%s: ;", l.name) }

func (g *function) jump(l *label) {
	if l.owner != g {
		g.leaveLoopBody(l)
		return
	}
	g.emit("goto %s", l.name)
}

// when writes code that runs if a condition, of one operation, holds.
func (g *function) when(condition string, then func()) {
	g.emit("if %s {", condition)
	then()
	g.emit("}")
}

func (g *function) jumpIf(condition string, l *label) { g.when(condition, func() { g.jump(l) }) }

// checkStop ends the call here if the cell has been interrupted.
func (g *function) checkStop() { g.emit("%s", g.call(machine.Check, "f")) }
