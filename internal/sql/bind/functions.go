package bind

// This file binds the calls of functions: through the catalogue if an entry takes the arguments, and else through DuckDB's binder.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// negations are the operators that the parser gives as functions, with the ones that they deny.
var negations = map[string]plan.Op{
	"!~~": plan.OpLike, "not_like_escape": plan.OpLike, "!~~*": plan.OpILike, "not_ilike_escape": plan.OpILike,
}

var dateParts = map[string]plan.Op{
	"year": "year", "quarter": "quarter", "month": "month", "week": "week", "day": "day", "hour": "hour",
	"minute": "minute", "second": "second", "dow": "dayofweek", "dayofweek": "dayofweek", "isodow": "isodow",
	"doy": "dayofyear", "dayofyear": "dayofyear", "epoch": "epoch", "weekday": "dayofweek", "isoyear": "isoyear", "yearweek": "yearweek",
	"millisecond": "millisecond", "microsecond": "microsecond",
}

// errUncatalogued says that only DuckDB's binder can judge a call.
var errUncatalogued = errors.New("the catalogue does not cover the call")

// IsAggregate reports whether an expression that is not yet bound is itself a call of an aggregate function.
func IsAggregate(e *syntax.Expr) bool {
	if e.Class != "FUNCTION" {
		return false
	}
	name := strings.ToLower(e.Function)
	if f := plan.Lookup(name); f != nil {
		return f.Is.Any(plan.Aggregates)
	}
	return !slices.Contains(common, name) && builtin.IsAggregate(name)
}

// common lists scalar functions that have no entry of their own. Knowing them spares most queries the start of DuckDB's binder.
var common = []string{"struct_pack", "date_part", "unnest", "row", "!~~", "!~~*"}

func (s *Scope) function(e *syntax.Expr) (*plan.Expr, error) {
	name := strings.ToLower(e.Function)
	switch {
	case builtin.Foreign(name) != "" && plan.Lookup(name) == nil:
		return nil, fmt.Errorf("there is no function %s; write %s", name, builtin.Foreign(name))
	case e.Export:
		return nil, errors.New("EXPORT_STATE is not supported")
	case plan.Lookup(name) != nil && plan.Lookup(name).Is.Any(plan.Windowed):
		return nil, fmt.Errorf("%s is a window function, so it needs OVER (...)", name)
	case IsAggregate(e) && plan.Lookup(name) == nil && isMacro(name):
		return s.aggregating(name, e)
	case IsAggregate(e):
		return s.Aggregate(e)
	case clocks[name] != nil && len(e.Children) == 0:
		return clocks[name](e.Now)
	case (name == "age" || name == "ago") && len(e.Children) == 1:
		return s.sinceNow(name, e)
	}
	bound, err := s.named(name, e.Children)
	if err == nil && (e.Distinct || e.Filter != nil || len(e.OrderBy.Orders) > 0) {
		return nil, fmt.Errorf("%s is not an aggregate, so it takes no DISTINCT, ORDER BY or FILTER", name)
	}
	return bound, err
}

func (s *Scope) named(name string, parts []*syntax.Expr) (*plan.Expr, error) {
	switch {
	case name == "struct_pack":
		return s.structure(parts)
	case withLambdas[name] != nil:
		return s.withLambda(name, parts)
	case name == "unnest":
		return nil, errors.New("unnest cannot stand inside an expression; use Explode")
	}
	args, err := s.Exprs(parts...)
	if err != nil {
		return nil, err
	}
	for i, part := range parts {
		if part.Alias != "" {
			args[i] = plan.Named(part.Alias, args[i])
		} else if part.Class == "COLUMN_REF" && slices.Contains(namedByColumn, name) && (i > 0 || name == "union_value") {
			args[i] = plan.Named(part.Names[len(part.Names)-1], args[i])
		}
	}
	switch {
	case slices.ContainsFunc(args, func(arg *plan.Expr) bool { return arg.Op == plan.OpNamed }):
		return builtin.Call(name, args...)
	case name == "invalid_literal" && len(args) == 1: // what engine.Lit gives for a value that it cannot quote
		return nil, fmt.Errorf("engine.Lit: %v", args[0].Value)
	case name == "contains" && len(parts) == 2 && parts[0].Class == "ARGUMENT" && parts[1].Span.Start < parts[0].Span.Start:
		// The parser makes this of x IN $1, which unlike the function is NULL if it finds nothing beside a NULL.
		return contains(args[0], args[1])
	}
	return apply(name, args...)
}

// namedByColumn lists the functions in which a column that stands alone is an argument of its own name.
var namedByColumn = []string{"struct_insert", "struct_update", "union_value"}

// apply calls a function by the name that the user wrote.
func apply(name string, args ...*plan.Expr) (*plan.Expr, error) {
	call, err := catalogued(name, args)
	return orBuiltin(call, err, name, args)
}

// orBuiltin hands DuckDB's binder a call that the catalogue has refused. If that refuses too, the catalogue's reason is the clearer.
func orBuiltin(call *plan.Expr, refusal error, name string, args []*plan.Expr) (*plan.Expr, error) {
	if slices.ContainsFunc(args, plan.IsError) && (name == string(plan.OpCase) || name == string(plan.OpCoalesce)) {
		refusal = errUncatalogued
	}
	if refusal == nil {
		return call, nil
	}
	call, err := builtin.Call(name, args...)
	switch {
	case errors.Is(refusal, errUncatalogued) && err != nil:
		return nil, err
	case errors.Is(refusal, errUncatalogued):
		return inlined(call), nil
	case err == nil && builtin.ConstantsFit(call):
		return compared(call), nil
	default:
		return nil, refusal
	}
}

func catalogued(name string, args []*plan.Expr) (*plan.Expr, error) {
	if op, ok := negations[name]; ok {
		return negate(plan.WrittenCall(op, args...))
	}
	switch {
	case name == "-" && len(args) == 1:
		return plan.WrittenCall(plan.OpNegate, args...)
	case name == "+" && len(args) == 1:
		return args[0], nil
	case slices.Contains(extractions, name) && len(args) == 2:
		return element(args[0], args[1])
	case (name == "date_part" || name == "datepart") && len(args) == 2 && dateParts[unit(args[0])] != "":
		return plan.WrittenCall(dateParts[unit(args[0])], args[1])
	case name == "log" && len(args) == 2:
		return plan.Call(plan.OpLogBase, args...)
	case name == "epoch_ms" && len(args) == 1 && args[0].Type.Kind == types.KindInt:
		return plan.Call("make_timestamp_ms", args...)
	case (name == "->>" || name == "json_extract_string" || name == "json_extract_path_text") && len(args) == 2:
		return jsonText(args[0], args[1])
	case name == "row":
		return plan.Row(args...)
	case slices.Contains(concatenations, name) && len(args) == 2 && (args[0].Type.Elem != nil || args[1].Type.Elem != nil):
		return listConcat(args)
	}
	f := plan.Lookup(name)
	if f == nil || len(args) > 1 && !covers(f.Name, args) {
		return nil, errUncatalogued
	}
	return plan.WrittenCall(f.Name, args...)
}

// covers reports whether an entry takes the unit or the format that is among its arguments.
func covers(op plan.Op, args []*plan.Expr) bool {
	format, constant := args[1].Value.(string)
	switch op {
	case "date_trunc", "date_diff":
		return slices.Contains(units, unit(args[0]))
	case "strftime":
		return constant || args[0].Type.Native != types.Zoned
	case "strptime", "try_strptime": // which then give nanoseconds
		return !strings.Contains(format, "%n")
	default:
		return true
	}
}

var concatenations = []string{"list_concat", "list_cat", "array_concat", "array_cat"}

var extractions = []string{"struct_extract", "list_extract", "list_element", "array_extract", "map_extract_value"}

var units = []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}

func unit(e *plan.Expr) string {
	text, _ := e.Value.(string)
	return strings.TrimSuffix(strings.ToLower(text), "s")
}

// listConcat differs from || in that it reads a NULL list as an empty one.
func listConcat(args []*plan.Expr) (*plan.Expr, error) {
	filled, err := lists.TryMap(args, func(list *plan.Expr) (*plan.Expr, error) {
		if plan.Member(list.Type) == nil {
			return nil, fmt.Errorf("%s is %s, not a list", list.Describe(), list.Type.Brief())
		}
		return plan.Call(plan.OpCoalesce, list, plan.Must("list_value"))
	})
	if err != nil {
		return nil, err
	}
	return plan.Call("||", filled...)
}

func (s *Scope) structure(parts []*syntax.Expr) (*plan.Expr, error) {
	values, err := s.Exprs(parts...)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(parts))
	for i, part := range parts {
		if names[i] = part.Alias; part.Alias == "" && part.Class == "COLUMN_REF" {
			names[i] = part.Names[len(part.Names)-1]
		}
		if names[i] == "" {
			return nil, errors.New("each field of a struct needs a name: write {a: x, b: y}")
		}
	}
	return plan.Struct(names, values)
}
