// Package rewrite turns a checked cell into Go that the interpreter runs correctly.
//
// yaegi gives wrong answers for much ordinary Go, so the rewrites leave it very little: flat functions that do one
// operation a line on variables of explicit, compiled types, and jump with goto. The result has no closures, methods,
// interfaces of its own, generics, constants, globals, loops or defer. For those it calls the machine package, through
// the one import b. `total += price(item)` becomes, roughly:
//
//	t1 = (*b.S4)
//	t2 = t1(v7)
//	t3 = (*b.S5) + t2
//	(*b.S5) = t3
//
// Each rewrite has a file, named for what it does. Read rewrite.go first, then emit.go and statement.go.
package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// Package is the name under which rewritten code imports its symbols.
const Package = "b"

// Program holds what the cells of a session share.
type Program struct {
	scope    *check.Scope
	library  *library.Library
	machine  *machine.Machine
	globals  map[types.Object]reflect.Value // a pointer to each variable, and to each function's current value
	generics map[*types.Func]*library.Func

	watched   types.Type
	beforeUse func()
}

// NewProgram returns a program with no cells.
func NewProgram(scope *check.Scope, lib *library.Library, m *machine.Machine) *Program {
	return &Program{
		scope: scope, library: lib, machine: m,
		globals: map[types.Object]reflect.Value{}, generics: map[*types.Func]*library.Func{},
	}
}

// BeforeUse has code call f each time that it is about to use a global variable of type t.
func (p *Program) BeforeUse(t types.Type, f func()) { p.watched, p.beforeUse = t, f }

// Global returns a pointer to the storage of a global variable or function.
func (p *Program) Global(obj types.Object) reflect.Value {
	if _, ok := p.globals[obj]; !ok {
		p.globals[obj] = reflect.New(p.machine.Type(obj.Type()).Erased)
	}
	return p.globals[obj]
}

// Stored returns a pointer to the storage of a global, if a cell that uses it has been rewritten.
func (p *Program) Stored(obj types.Object) (reflect.Value, bool) {
	pointer, ok := p.globals[obj]
	return pointer, ok
}

// Code is a rewritten cell.
type Code struct {
	Symbols map[string]reflect.Value
	Bodies  []Body

	installs []func()
	run      func()
	finished *atomic.Int64
}

// Body is a function for the interpreter to compile. Its value belongs in Function.Body.
type Body struct {
	Name, Source string
	Pos          token.Pos
	Function     *machine.Function
}

// Run gives the cell's functions their names, and runs its statements. Every body must have been compiled.
func (c *Code) Run() {
	for _, install := range c.installs {
		install()
	}
	c.run()
}

// Finished returns how many top-level statements have run to their end.
func (c *Code) Finished() int { return int(c.finished.Load()) }

// unit is the state of rewriting one cell.
type unit struct {
	*Program
	cell      *check.Cell
	code      *Code
	names     int
	symbols   map[any]string
	instances map[string]reflect.Value
	chain     int       // how many instances led to the function being written
	pending   []func()  // functions still to write
	pos       token.Pos // the latest place in a cell, for errors
}

// Rewrite rewrites a cell, which will pass the values of its trailing expression to show. It will call step as it starts,
// after each top-level statement, and as it ends. The error is a check.Errors.
func (p *Program) Rewrite(cell *check.Cell, step func(), show func(values ...any)) (code *Code, err error) {
	u := &unit{
		Program: p, cell: cell, code: &Code{Symbols: map[string]reflect.Value{}, finished: new(atomic.Int64)},
		symbols: map[any]string{}, instances: map[string]reflect.Value{},
	}
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *machine.Panic:
			err = p.scope.Errorf(u.pos, "%v", fault.Value)
		default:
			err = p.scope.Errorf(u.pos, "the kernel cannot translate this code: %v", fault)
		}
	}()
	for _, f := range cell.Funcs {
		u.declareFunc(f)
	}
	u.define(reflect.ValueOf(&u.code.run), func() *machine.Function { return u.topLevel(step, show) })
	for i := 0; i < len(u.pending); i++ {
		u.pending[i]()
	}
	return u.code, nil
}

// refuse stops the rewrite, for code that is valid Go but beyond the kernel.
func refuse(format string, args ...any) {
	panic(&machine.Panic{Kind: machine.Unsupported, Value: fmt.Sprintf(format, args...)})
}

// define arranges for a function to be written, and to be stored in *slot when the cell runs.
func (u *unit) define(slot reflect.Value, write func() *machine.Function) {
	var fn *machine.Function
	u.pending = append(u.pending, func() { fn = write() })
	u.code.installs = append(u.code.installs, func() { machine.Closure(fn, slot.Interface()) })
}

func (u *unit) declareFunc(f check.Func) {
	u.pos = f.Decl.Name.Pos()
	signature := f.Signature
	switch {
	case signature.TypeParams() != nil || signature.RecvTypeParams() != nil:
		u.generics[f.Object] = f.Func
	case signature.Recv() != nil:
		u.defineFunc(u.methodSlot(check.Receiver(signature), f.Object), f.Func, nil)
	default:
		u.defineFunc(u.Global(f.Object), f.Func, nil)
	}
}

func (u *unit) defineFunc(slot reflect.Value, f *library.Func, subst *substitution) {
	u.define(slot, func() *machine.Function {
		if u.chain = 0; subst != nil {
			u.chain = subst.chain
		}
		g := u.newFunction(f.Info, subst)
		g.writeBody(f.Signature, f.Decl.Body)
		return g.finish(f.Decl.Pos())
	})
}

// topLevel writes the cell's statements as one function.
func (u *unit) topLevel(step func(), show func(...any)) *machine.Function {
	g := u.newFunction(u.cell.Info, nil)
	g.topLevel = true
	count := u.code.finished // the interpreter outlives the cell if a function does, and should not hold all of u
	finished := u.symbol(func(n int) {
		count.Store(int64(n))
		step()
	})
	g.emit("%s(0)", finished)
	for i, stmt := range u.cell.Stmts {
		if stmt.Node == ast.Stmt(u.cell.Result) {
			g.showResult(u.cell.Result, show)
		} else {
			g.statements([]ast.Stmt{stmt.Node})
		}
		g.emit("%s(%d)", finished, i+1)
	}
	g.runEntryPoints()
	g.emit("%s(%d)", finished, len(u.cell.Stmts))
	return g.finish(u.pos)
}

// runEntryPoints calls the init and main of a pasted program.
func (g *function) runEntryPoints() {
	for _, name := range []string{"init", "main"} {
		for _, f := range g.cell.Funcs {
			if f.Object.Name() == name && g.cell.IsEntryPoint(f) {
				g.emit("f.At = 0")
				g.invoke(g.global(f.Object), nil)
			}
		}
	}
}
