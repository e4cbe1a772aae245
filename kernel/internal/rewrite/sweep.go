package rewrite

// This file forgets what no later cell can name, so that a variable that has been replaced gives its memory back. Code
// that still uses such a thing holds it directly.

import (
	"go/ast"
	"go/types"
	"maps"
	"reflect"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// reach is what a cell can name: the globals in scope, their types, and all that generic code mentions, since a later
// cell may instantiate it.
type reach struct {
	*Program
	objects map[types.Object]bool
	types   map[types.Type]bool
	named   []*types.Named
}

// Sweep is called between cells.
func (p *Program) Sweep() {
	r := &reach{Program: p, objects: map[types.Object]bool{}, types: map[types.Type]bool{}}
	for _, obj := range p.scope.Names() {
		r.object(obj)
	}
	maps.DeleteFunc(p.globals, func(obj types.Object, _ reflect.Value) bool { return !r.objects[obj] })
	maps.DeleteFunc(p.generics, func(f *types.Func, _ *library.Func) bool { return !r.objects[f] })
	p.machine.Keep(r.named)
}

func (r *reach) object(obj types.Object) {
	f, isFunc := obj.(*types.Func)
	if isFunc {
		f = f.Origin()
		obj = f
	}
	if obj == nil || obj.Pkg() != r.scope.Package() || r.objects[obj] {
		return
	}
	r.objects[obj] = true
	r.typ(obj.Type())
	if source := r.generics[f]; source != nil {
		for n := range ast.Preorder(source.Decl) {
			if name, ok := n.(*ast.Ident); ok {
				r.object(source.Info.Uses[name])
			}
		}
	}
}

func (r *reach) typ(t types.Type) {
	if t = types.Unalias(t); r.types[t] {
		return
	}
	r.types[t] = true
	switch t := t.(type) {
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			r.typ(argument)
		}
		if t.Obj().Pkg() != r.scope.Package() {
			return
		}
		r.named = append(r.named, t)
		r.typ(t.Origin().Underlying())
		for method := range t.Origin().Methods() {
			r.object(method)
		}
	case *types.Interface:
		for method := range t.Methods() {
			r.typ(method.Type())
		}
	default:
		for _, part := range machine.Parts(t) {
			r.typ(part)
		}
	}
}
