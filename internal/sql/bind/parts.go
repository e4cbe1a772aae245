package bind

// This file binds what takes a part of a value: a field, a member or a slice.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func fields(e *plan.Expr, names []string) (*plan.Expr, error) {
	var err error
	for i := 0; i < len(names) && err == nil; i++ {
		if e.Type.Native == types.JSON {
			e, err = apply("json_extract", e, plan.Text(`$."`+names[i]+`"`))
		} else {
			e, err = plan.Field(e, names[i])
		}
	}
	return e, err
}

// extract binds x[i] and (x).name.
func (s *Scope) extract(e *syntax.Expr) (*plan.Expr, error) {
	args, err := s.Exprs(e.Children...)
	if err != nil {
		return nil, err
	}
	if name, ok := args[1].Value.(string); ok && e.Type == "STRUCT_EXTRACT" {
		return fields(args[0], []string{name})
	}
	if args[0].Type.Native == types.JSON {
		return builtin.Call("element", args...)
	}
	part, err := element(args[0], args[1])
	return orBuiltin(part, err, "element", args)
}

func element(of, key *plan.Expr) (*plan.Expr, error) {
	if name, ok := key.Value.(string); ok && key.Op == plan.OpLiteral && key.Type.Kind == types.KindText {
		return plan.Field(of, name)
	}
	return plan.Call("element", of, key)
}

// slice binds x[a:b] and x[a:b:c]. The parser gives an empty list for a bound that is left out.
func (s *Scope) slice(parts []*syntax.Expr) (*plan.Expr, error) {
	args, given := []*plan.Expr{nil, plan.Int(1), plan.Int(-1), nil}[:len(parts)], []string{"", "a", "b", "c"}
	for i, part := range parts {
		if i > 0 && i < 3 && part.Class == "CONSTANT" && part.Value.Type.ID == "LIST" {
			given[i] = ""
			continue
		}
		var err error
		if args[i], err = s.Expr(part); err != nil {
			return nil, err
		}
	}
	if len(parts) == 3 {
		return apply("array_slice", args...)
	}
	return builtin.Call(ducksql.Stepped, args[0], plan.Text(strings.Join(given[1:], ":")), args[1], args[2], args[3])
}
