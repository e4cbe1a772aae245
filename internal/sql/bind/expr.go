package bind

// This file binds every kind of expression but a function's call.

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Expr binds an expression. An error is placed at the innermost part at fault.
func (s *Scope) Expr(e *syntax.Expr) (*plan.Expr, error) {
	if s.Special != nil {
		if bound, err := s.Special(s, e); bound != nil || err != nil {
			return bound, syntax.At(e.Span, err)
		}
	}
	bound, err := s.bind(e)
	if err != nil {
		return nil, syntax.At(e.Span, err)
	}
	if _, _, isPath := bound.Path(); isPath && bound.Span.Known() {
		return bound, nil // a cast that changes nothing leaves the path at its own place
	}
	return bound.At(e.Span), nil
}

// Exprs binds each of the expressions.
func (s *Scope) Exprs(exprs ...*syntax.Expr) ([]*plan.Expr, error) {
	return lists.TryMap(exprs, s.Expr)
}

// Operators maps the parser's types of expression to operators, for those types that need no other handling.
var Operators = map[string]plan.Op{
	"COMPARE_EQUAL": plan.OpEq, "COMPARE_NOTEQUAL": plan.OpNe,
	"COMPARE_LESSTHAN": plan.OpLt, "COMPARE_LESSTHANOREQUALTO": plan.OpLe,
	"COMPARE_GREATERTHAN": plan.OpGt, "COMPARE_GREATERTHANOREQUALTO": plan.OpGe,
	"COMPARE_DISTINCT_FROM": plan.OpDiffers, "COMPARE_NOT_DISTINCT_FROM": plan.OpSame,
	"COMPARE_BETWEEN": plan.OpBetween, "CONJUNCTION_AND": plan.OpAnd, "CONJUNCTION_OR": plan.OpOr,
	"GROUPING_FUNCTION": plan.OpGrouping,
	"OPERATOR_NOT":      plan.OpNot, "OPERATOR_IS_NULL": plan.OpIsNull, "OPERATOR_IS_NOT_NULL": plan.OpIsNotNull,
	"OPERATOR_COALESCE": plan.OpCoalesce, "CASE_EXPR": plan.OpCase, "ARRAY_CONSTRUCTOR": "list_value", "OPERATOR_TRY": "try",
}

var unsupported = map[string]string{
	"WINDOW":    "a window function cannot stand here; filter on one with QUALIFY, or compute it first in a subquery or with With",
	"SUBQUERY":  "a subquery is not supported here",
	"STAR":      "* cannot stand inside an expression",
	"PARAMETER": "arguments are written $1, $2 and so on",
}

func (s *Scope) bind(e *syntax.Expr) (*plan.Expr, error) {
	if op, ok := Operators[e.Type]; ok {
		return s.call(op, e.Parts()...)
	}
	switch e.Class {
	case "COLUMN_REF":
		return s.reference(e)
	case "POSITIONAL_REFERENCE":
		return s.positional(e.Index)
	case "LAMBDA": // where no function takes one, this is JSON's arrow
		return s.arrow(e)
	case "COLLATE":
		text, err := s.Expr(e.Child)
		if err != nil {
			return nil, err
		}
		return builtin.Call(plan.Collate, text, plan.Text(e.Collation))
	case "ARGUMENT":
		if e.Argument < 1 || e.Argument > len(s.Args) {
			return nil, fmt.Errorf("there is no $%d: the call has %d arguments", e.Argument, len(s.Args))
		}
		return fields(s.Args[e.Argument-1], e.Names[1:])
	case "CONSTANT":
		return constant(e.Value)
	case "CAST":
		return s.cast(e)
	case "FUNCTION":
		return s.function(e)
	}
	switch e.Type {
	case "COMPARE_IN":
		return s.membership(e.Children...)
	case "COMPARE_NOT_IN":
		return negate(s.membership(e.Children...))
	case "ARRAY_EXTRACT", "STRUCT_EXTRACT":
		return s.extract(e)
	case "ARRAY_SLICE":
		return s.slice(e.Children)
	}
	if message, ok := unsupported[e.Class]; ok {
		return nil, errors.New(message)
	}
	return nil, fmt.Errorf("%s is not supported", strings.ReplaceAll(e.Type, "_", " "))
}

func (s *Scope) call(op plan.Op, parts ...*syntax.Expr) (*plan.Expr, error) {
	args, err := s.Exprs(parts...)
	if err != nil {
		return nil, err
	}
	return operate(op, args...)
}

// operate applies an operator, or a form such as CASE.
func operate(op plan.Op, args ...*plan.Expr) (*plan.Expr, error) {
	call, err := plan.WrittenCall(op, args...)
	if op == "try" && err != nil {
		return tryExactly(args[0])
	}
	return orBuiltin(call, err, string(op), args)
}

func (s *Scope) arrow(e *syntax.Expr) (*plan.Expr, error) {
	if parameterNames(e) != nil && !e.Parameters.Span.Known() { // the parser gives those after the word lambda no place
		return nil, errors.New("a lambda can stand only in list_transform, list_filter and list_reduce")
	}
	args, err := s.Exprs(e.Parameters, e.Body)
	if err != nil {
		return nil, err
	}
	return apply("json_extract", args...)
}

func negate(e *plan.Expr, err error) (*plan.Expr, error) {
	if err != nil {
		return nil, err
	}
	return plan.Call(plan.OpNot, e)
}

// membership binds x IN (a, b). A list that is the one value, as in x IN ($1), stands for its members. It must mean the
// same once the argument is written out, as a repair does.
func (s *Scope) membership(parts ...*syntax.Expr) (*plan.Expr, error) {
	args, err := s.Exprs(parts...)
	if err != nil {
		return nil, err
	}
	if len(args) == 2 && args[1].Type.Kind == types.KindList && args[0].Type.Kind != types.KindList {
		switch list := args[1]; {
		case list.Op != "list_value":
			return contains(list, args[0])
		case len(list.Args) == 0:
			return plan.Bool(false), nil
		default:
			args = append(args[:1], list.Args...)
		}
	}
	return operate(plan.OpIn, args...)
}

// contains turns a search in a constant list into IN, so that each member takes the type of the value sought.
func contains(list, sought *plan.Expr) (*plan.Expr, error) {
	members, constant := list.Value.([]any)
	if !constant || list.Op != plan.OpLiteral {
		return apply("contains", list, sought)
	}
	if len(members) == 0 {
		return plan.Bool(false), nil
	}
	args := []*plan.Expr{sought}
	for _, member := range members {
		args = append(args, plan.Literal(member, list.Type.Elem))
	}
	return operate(plan.OpIn, args...)
}

func (s *Scope) cast(e *syntax.Expr) (*plan.Expr, error) {
	value, err := s.Expr(e.Child)
	if err != nil {
		return nil, err
	}
	to, err := typeOf(e.CastType)
	if err != nil {
		return nil, err
	}
	if value.Type.Native == types.Uncast { // this tells the user's own cast from one that a comparison makes
		value, _ = plan.Cast(value, types.Text) // which never fails
	}
	if e.TryCast {
		return plan.WrittenCast(plan.OpTryCast, value, to)
	}
	return plan.WrittenCast(plan.OpCast, value, to)
}
