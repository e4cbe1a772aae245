package plan

// This file types the functions that apply a lambda to the members of a list.

import (
	"errors"
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// The functions whose lambda has several parameters. An index counts from 1.
const (
	OpTransformIndexed Op = "list_transform with an index"
	OpFilterIndexed    Op = "list_filter with an index"
	OpReduce           Op = "list_reduce" // a third argument is the value to start from
)

// Lambdas returns a function of several parameters, as a lambda of the first whose body is one of the others.
func Lambdas(parameters []Column, body *Expr) *Expr {
	if len(parameters) == 0 {
		return body
	}
	return Lambda(parameters[0], Lambdas(parameters[1:], body))
}

// Parameters returns the types of all the parameters that a function's lambda may have, given the other arguments.
func Parameters(op Op, list *Expr, start ...*Expr) ([]*types.Type, error) {
	member := Member(list.Type)
	switch {
	case member == nil:
		return nil, fmt.Errorf("%s is %s, not a list", list.Describe(), list.Type.Brief())
	case len(start) > 1 || len(start) > 0 && op != OpReduce:
		return nil, fmt.Errorf("%s cannot take %d arguments", op, len(start)+2)
	case op != OpReduce:
		return []*types.Type{member, types.Int}, nil
	}
	values := []*Expr{{Op: OpColumn, Name: "a member", Type: member}}
	for _, value := range start {
		values = append(values, &Expr{Op: OpColumn, Name: "the start", Type: value.Type}) // a constant is as wide as its type here
	}
	t, err := commonType(values)
	return []*types.Type{t, t, types.Int}, err
}

// applying is the signature of a function whose lambda has between least and most parameters.
func applying(op Op, least, most int) signature {
	return func(args []*Expr) ([]*Expr, *types.Type, error) {
		if len(args) < 2 || args[1].Op != OpLambda {
			return nil, nil, errors.New("give a list and a function, as in (tags, lambda t: upper(t))")
		}
		kinds, err := Parameters(op, args[0], args[2:]...)
		if err != nil {
			return nil, nil, err
		}
		parameters, body, err := retyped(args[1], kinds[:most])
		if err != nil {
			return nil, nil, err
		}
		if len(parameters) < least || body.Op == OpLambda {
			return nil, nil, errors.New("the function has a wrong number of parameters")
		}
		list := coerce(args[0], types.ListOf(kinds[0]))
		t := types.ListOf(body.Type)
		switch op {
		case "list_filter", OpFilterIndexed:
			t = list.Type
			body, err = asCondition(body)
		case OpReduce:
			t = kinds[0]
			body, err = Cast(body, t)
		}
		converted := []*Expr{list, nil}
		for _, start := range args[2:] {
			converted = append(converted, coerce(start, t))
		}
		if err == nil {
			converted[1] = Lambdas(parameters, body)
		}
		return converted, t, err
	}
}

// retyped takes a lambda apart, and gives its parameters these types. The list may have been swapped for one of another type
// since the lambda was bound.
func retyped(lambda *Expr, kinds []*types.Type) (parameters []Column, body *Expr, err error) {
	for body = lambda; body.Op == OpLambda && len(parameters) < len(kinds); body = body.Args[0] {
		parameters = append(parameters, Column{ID: body.Column, Name: body.Name, Type: kinds[len(parameters)]})
	}
	body, err = body.Rewrite(func(e *Expr) (*Expr, error) {
		if i := Index(parameters, e.Column); e.Op == OpColumn && i >= 0 && !e.Type.Equal(parameters[i].Type) {
			return parameters[i].Ref(), nil
		}
		return nil, nil
	})
	return parameters, body, err
}

// Parameter returns the type of a lambda's parameter as its body reads it, which is null if it does not.
func (e *Expr) Parameter() *types.Type {
	for part := range e.All() {
		if part.Op == OpColumn && part.Column == e.Column {
			return part.Type
		}
	}
	return types.Null
}
