package rewrite

// This file simplifies expressions, so that as few of their parts as possible contain variables.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// simplify reaches into structs and lists that hold variables, so that their other parts do not seem to vary.
func simplify(e *plan.Expr) *plan.Expr {
	if !compose.Varies(e) {
		return e
	}
	root := true
	e = compose.Swap(e, func(part *plan.Expr) *plan.Expr {
		if root || part.Implicit || part.Op == plan.OpLambda {
			root = false
			return nil
		}
		return simplify(part)
	})
	switch e.Op {
	case plan.OpField:
		return inside(e.Args[0], func(whole *plan.Expr) *plan.Expr {
			field := compose.Field(whole, e.Name)
			if whole.Op == plan.OpStruct {
				return whole.Args[slices.IndexFunc(whole.Type.Fields, func(f types.Field) bool { return f.Name == field.Name })]
			}
			return field
		})
	case plan.OpIsNotNull:
		return notNull(e.Args[0])
	case plan.OpIsNull:
		return negate(notNull(e.Args[0]))
	case "length":
		if data, _, ok := mapped(e.Args[0]); ok {
			return plan.Must("length", data)
		}
	case "list_transform":
		if data, each, ok := mapped(e.Args[0]); ok {
			return compose.Each("list_transform", data, func(member *plan.Expr) *plan.Expr { return apply(e.Args[1], each(member)) })
		}
	}
	return e
}

// inside applies a function to each value that a CASE may give, and to any other expression as it is.
func inside(e *plan.Expr, f func(*plan.Expr) *plan.Expr) *plan.Expr {
	if e.Op != plan.OpCase || !compose.Varies(e) {
		return f(e)
	}
	last := len(e.Args) - 1
	result := inside(e.Args[last], f)
	for i := last - 2; i >= 0; i -= 2 {
		if then := inside(e.Args[i+1], f); then.Key() != result.Key() {
			result = compose.If(e.Args[i], then, result)
		}
	}
	return result
}

func apply(lambda, member *plan.Expr) *plan.Expr {
	return simplify(compose.Substitute(lambda.Args[0], map[plan.ID]*plan.Expr{lambda.Column: member}))
}

// mapped reads a list with variables as a list of the data, and a function of each of its members.
func mapped(list *plan.Expr) (data *plan.Expr, each func(member *plan.Expr) *plan.Expr, ok bool) {
	switch {
	case !compose.Varies(list):
	case list.Op == "list_transform" && !compose.Varies(list.Args[0]):
		return list.Args[0], func(member *plan.Expr) *plan.Expr { return apply(list.Args[1], member) }, true
	case list.Op == plan.OpCase && len(list.Args) == 3 && !compose.Varies(list.Args[0]) && alwaysNull(list.Args[2]):
		if data, each, ok = mapped(list.Args[1]); ok {
			return compose.When(list.Args[0], data), each, true
		}
	}
	return nil, nil, false
}

func alwaysNull(e *plan.Expr) bool {
	if e.Op == plan.OpField {
		return alwaysNull(e.Args[0])
	}
	return e.Op == plan.OpLiteral && e.Value == nil
}

// notNull gives the condition that a value is not NULL, without variables wherever the data alone decide it.
func notNull(e *plan.Expr) *plan.Expr {
	each := func() []*plan.Expr {
		var conditions compose.Exprs
		for _, arg := range e.Args {
			conditions.Add(notNull(arg))
		}
		return conditions.List
	}
	switch {
	case alwaysNull(e):
		return plan.Bool(false)
	case e.Op == plan.OpLiteral || e.Op == plan.OpVariable || e.Op == plan.OpStruct:
		return plan.Bool(true)
	case !compose.Varies(e):
	case slices.Contains([]plan.Op{plan.OpAdd, plan.OpSub, plan.OpMul, plan.OpDiv, plan.OpNegate, plan.OpCast}, e.Op):
		return plan.And(each()...)
	case e.Op == plan.OpCoalesce:
		return plan.Or(each()...)
	case e.Op == plan.OpCase:
		return inside(e, notNull)
	case e.Op == "list_transform":
		return notNull(e.Args[0])
	}
	return plan.Must(plan.OpIsNotNull, e)
}

// negate gives the condition that another is false or NULL.
func negate(c *plan.Expr) *plan.Expr {
	switch fixed, varying := partition([]*plan.Expr{c}); {
	case c.Op == plan.OpLiteral:
		return plan.Bool(!c.Is(true))
	case len(varying) == 0:
	case len(fixed) > 0:
		return compose.If(plan.And(fixed...), negate(plan.And(varying...)), plan.Bool(true))
	case c.Op == plan.OpCase:
		return inside(c, negate)
	}
	return plan.Must(plan.OpDiffers, c, plan.Bool(true))
}

// guardable reports whether a condition can be a guard, which has a fixed count of variables and constants.
func guardable(c *plan.Expr) bool {
	return !c.Has(func(part *plan.Expr) bool {
		return compose.Varies(part) && slices.ContainsFunc(part.Args, func(arg *plan.Expr) bool { return arg.Op == plan.OpLambda })
	})
}
