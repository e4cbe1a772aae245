package compose

// This file builds and rebuilds expressions.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Float returns a float constant.
func Float(f float64) *plan.Expr { return plan.Literal(f, types.Float) }

// Null returns the NULL of a type.
func Null(t *types.Type) *plan.Expr { return plan.Literal(nil, t) }

// Cast converts a value with a cast that no later call takes away.
func Cast(e *plan.Expr, to *types.Type) *plan.Expr { return Must(plan.Cast(e.Uncast(), to)) }

// Field reads a field that the struct is known to have.
func Field(of *plan.Expr, name string) *plan.Expr { return Must(plan.Field(of, name)) }

// Struct packs values under the names that Name gives.
func Struct(values ...*plan.Expr) *plan.Expr {
	names := make([]string, len(values))
	for i := range values {
		names[i] = Name(i)
	}
	return Must(plan.Struct(names, values))
}

// If gives then where the condition is true, and otherwise the other value.
func If(condition, then, otherwise *plan.Expr) *plan.Expr {
	switch {
	case condition.Is(true):
		return then
	case condition.Is(false):
		return otherwise
	default:
		return plan.Must(plan.OpCase, condition, then, otherwise)
	}
}

// When gives the value where the condition is true, and otherwise NULL.
func When(condition, value *plan.Expr) *plan.Expr { return If(condition, value, Null(value.Type)) }

// Each applies a function to the members of a list, with list_transform or list_filter.
func Each(op plan.Op, list *plan.Expr, body func(member *plan.Expr) *plan.Expr) *plan.Expr {
	member := plan.NewColumn("member", plan.Member(list.Type))
	return plan.Must(op, list, plan.Lambda(member, body(member.Ref())))
}

// Swap replaces each outermost part for which with gives an expression, which must have the type of that part.
func Swap(e *plan.Expr, with func(*plan.Expr) *plan.Expr) *plan.Expr {
	swapped := Must(e.Rewrite(func(part *plan.Expr) (*plan.Expr, error) { return with(part), nil }))
	return Cast(swapped, e.Type)
}

// Substitute replaces the columns that have an entry. Like Swap, it keeps the expression's type.
func Substitute(e *plan.Expr, columns map[plan.ID]*plan.Expr) *plan.Expr {
	return Cast(Must(e.Substitute(columns)), e.Type)
}

// Varies reports whether the expression holds a variable.
func Varies(e *plan.Expr) bool {
	return e.Has(func(part *plan.Expr) bool { return part.Op == plan.OpVariable })
}

// Exprs is a list that holds each expression once. The zero value is empty.
type Exprs struct {
	List    []*plan.Expr
	indexes map[string]int
}

// Add returns the position of the expression, which it appends if it is new.
func (s *Exprs) Add(e *plan.Expr) int {
	key := e.Key()
	if i, ok := s.indexes[key]; ok {
		return i
	}
	if s.indexes == nil {
		s.indexes = map[string]int{}
	}
	s.indexes[key], s.List = len(s.List), append(s.List, e)
	return len(s.List) - 1
}

// Longer reports whether an expression has more than so many parts, without counting them all. Substitution can double
// an expression at each step.
func Longer(e *plan.Expr, most int) bool {
	return e.Has(func(*plan.Expr) bool {
		most--
		return most < 0
	})
}
