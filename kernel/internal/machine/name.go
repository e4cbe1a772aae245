package machine

// This file spells types as the runtime does.

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"
)

// String returns the name that %T prints.
func (t *Type) String() string {
	if !t.Boxed {
		return t.Erased.String()
	}
	name := func(part types.Type) string { return t.machine.Type(part).String() }
	var parts []string
	switch g := t.Go.(type) {
	case *types.Pointer:
		return "*" + name(g.Elem())
	case *types.Slice:
		return "[]" + name(g.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", g.Len(), name(g.Elem()))
	case *types.Map:
		return "map[" + name(g.Key()) + "]" + name(g.Elem())
	case *types.Chan:
		return t.Erased.ChanDir().String() + " " + name(g.Elem())
	case *types.Signature:
		return "func" + signatureName(g, name)
	case *types.Struct:
		for i := range g.NumFields() {
			field := name(g.Field(i).Type())
			if !g.Field(i).Embedded() {
				field = g.Field(i).Name() + " " + field
			}
			if g.Tag(i) != "" {
				field += " " + strconv.Quote(g.Tag(i))
			}
			parts = append(parts, field)
		}
		return "struct { " + strings.Join(parts, "; ") + " }"
	case *types.Interface:
		for method := range g.Methods() {
			parts = append(parts, method.Name()+signatureName(method.Signature(), name))
		}
		return "interface { " + strings.Join(parts, "; ") + " }"
	case *types.Named:
		for argument := range g.TypeArgs().Types() {
			parts = append(parts, name(argument))
		}
		if parts != nil {
			return fmt.Sprintf("%s.%s[%s]", g.Obj().Pkg().Name(), g.Obj().Name(), strings.Join(parts, ","))
		}
	}
	return types.TypeString(t.Go, (*types.Package).Name)
}

func signatureName(s *types.Signature, name func(types.Type) string) string {
	var parts []string
	for _, part := range Parts(s) {
		parts = append(parts, name(part))
	}
	params, results := parts[:s.Params().Len()], parts[s.Params().Len():]
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}
