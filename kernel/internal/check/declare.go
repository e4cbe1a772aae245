package check

// This file checks types, constants and functions.

import (
	"go/ast"
	"go/types"
	"maps"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

// checkDeclarations checks types, constants and functions without their bodies, in place of any of the same names.
func (c *Cell) checkDeclarations(parsed *syntax) error {
	var decls []ast.Decl
	own := map[string]bool{}
	for _, decl := range parsed.decls {
		decls = append(decls, decl)
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				own[spec.Name.Name] = true
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					own[name.Name] = true
				}
			}
		}
	}
	for _, decl := range parsed.funcs {
		if decl.Body == nil {
			return c.scope.Errorf(decl.Name.Pos(), "func %s has no body", decl.Name.Name)
		}
		if decl.Recv == nil {
			own[decl.Name.Name] = true
		}
		decls = append(decls, &ast.FuncDecl{Recv: decl.Recv, Name: decl.Name, Type: decl.Type})
	}
	for name := range own {
		delete(c.names, name)
	}
	// `const n = len(a)` must not measure the a of an earlier cell where this one declares its own.
	earlier := map[string]types.Object{}
	for _, stmt := range parsed.stmts {
		for _, name := range declaredBy(stmt) {
			if v, ok := c.names[name.Name].(*types.Var); ok {
				earlier[name.Name] = v
				delete(c.names, name.Name)
			}
		}
	}
	err := c.check(decls...)
	maps.Copy(c.names, earlier)
	if err != nil {
		return err
	}
	for name := range own {
		if obj := c.scope.pkg.Scope().Lookup(name); obj != nil {
			c.names[name] = obj
		}
	}
	if c.draft {
		return nil
	}
	for _, decl := range parsed.funcs {
		obj, err := c.adopt(decl, c.Info.Defs[decl.Name].(*types.Func))
		if err != nil {
			return err
		}
		c.Funcs = append(c.Funcs, Func{Object: obj})
	}
	return nil
}

// adopt returns the object that stands for a function from now on.
func (c *Cell) adopt(decl *ast.FuncDecl, obj *types.Func) (*types.Func, error) {
	name, signature := decl.Name.Name, obj.Signature()
	if decl.Recv == nil {
		old, ok := c.scope.names[name].(*types.Func)
		if ok && signature.TypeParams() == nil && types.Identical(old.Type(), signature) {
			c.names[name] = old
			return old, nil
		}
		return obj, nil
	}
	named := Receiver(signature)
	if owner := named.Obj(); name == "_" || c.names[owner.Name()] == owner && c.scope.names[owner.Name()] != owner {
		return obj, nil
	}

	// The checker adds no method to the type of an earlier cell.
	const advice = "run the declaration of the type again, with its methods"
	if named.TypeParams() != nil {
		return nil, c.scope.Errorf(decl.Name.Pos(), "a generic type's methods must be in its own cell; %s", advice)
	}
	if found, path, _ := types.LookupFieldOrMethod(named, true, obj.Pkg(), name); len(path) == 1 {
		old, ok := found.(*types.Func)
		if !ok {
			return nil, c.scope.Errorf(decl.Name.Pos(), "%s already has a field %s", named.Obj().Name(), name)
		}
		if !types.Identical(old.Type(), signature) || !types.Identical(old.Signature().Recv().Type(), signature.Recv().Type()) {
			return nil, c.scope.Errorf(decl.Name.Pos(), "a method cannot change its signature or receiver alone; %s", advice)
		}
		return old, nil
	}
	method := types.NewFunc(obj.Pos(), obj.Pkg(), name, signature)
	named.AddMethod(method)
	c.added = append(c.added, method)
	return method, nil
}

// Receiver returns the named type that a concrete method belongs to.
func Receiver(method *types.Signature) *types.Named {
	t := types.Unalias(method.Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	return t.(*types.Named)
}

// checkBodies checks each function again, under the name _ and now with its body.
func (c *Cell) checkBodies(parsed *syntax) error {
	var decls []ast.Decl
	for _, decl := range parsed.funcs {
		decls = append(decls, &ast.FuncDecl{Recv: decl.Recv, Name: blank(decl.Name.Pos()), Type: decl.Type, Body: decl.Body})
	}
	if err := c.check(decls...); err != nil || c.draft {
		return err
	}
	for i, decl := range decls {
		signature := c.Info.Defs[decl.(*ast.FuncDecl).Name].Type().(*types.Signature)
		c.Funcs[i].Func = &library.Func{Decl: parsed.funcs[i], Signature: signature, Info: c.Info}
	}
	return nil
}
