package bind

// This file binds the calls of functions.

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// negations are the operators that the parser gives as functions, with the ones that they deny.
var negations = map[string]plan.Op{
	"!~~": plan.OpLike, "not_like_escape": plan.OpLike, "!~~*": plan.OpILike, "not_ilike_escape": plan.OpILike,
}

var dateParts = map[string]plan.Op{
	"year": "year", "quarter": "quarter", "month": "month", "week": "week", "day": "day", "hour": "hour",
	"minute": "minute", "second": "second", "dow": "dayofweek", "dayofweek": "dayofweek", "isodow": "isodow",
	"doy": "dayofyear", "dayofyear": "dayofyear", "epoch": "epoch",
}

// clocks give another value on each run, so no repair or scenario could be checked against the query.
var clocks = []string{"now", "today", "current_date", "current_timestamp", "current_time", "localtimestamp", "random", "uuid"}

func errClock(name string) error {
	return fmt.Errorf("%s changes from run to run; compute the value in Go and pass it as an argument", name)
}

// IsAggregate reports whether an expression that is not yet bound is itself a call of an aggregate function.
func IsAggregate(e *syntax.Expr) bool {
	f := plan.Lookup(strings.ToLower(e.Function))
	return e.Class == "FUNCTION" && f != nil && f.Is.Any(plan.Aggregates)
}

func (s *Scope) function(e *syntax.Expr) (*plan.Expr, error) {
	name := strings.ToLower(e.Function)
	switch {
	case e.Schema != "" && e.Schema != "main":
		return nil, fmt.Errorf("write %s(%s, ...) for %s.%s(...)", name, e.Schema, e.Schema, name)
	case e.Export:
		return nil, errors.New("EXPORT_STATE is not supported")
	case name != "struct_pack" && slices.ContainsFunc(e.Children, func(arg *syntax.Expr) bool { return arg.Alias != "" }):
		return nil, fmt.Errorf("%s takes no named arguments", name)
	case plan.Lookup(name) != nil && plan.Lookup(name).Is.Any(plan.Windowed):
		return nil, fmt.Errorf("%s is a window function, so it needs OVER (...)", name)
	case IsAggregate(e):
		return s.Aggregate(e)
	}
	bound, err := s.named(name, e.Children)
	if err == nil && (e.Distinct || e.Filter != nil || len(e.OrderBy.Orders) > 0) {
		return nil, fmt.Errorf("%s is not an aggregate, so it takes no DISTINCT, ORDER BY or FILTER", name)
	}
	return bound, err
}

func (s *Scope) named(name string, parts []*syntax.Expr) (*plan.Expr, error) {
	if op, ok := negations[name]; ok {
		return negate(s.call(op, parts...))
	}
	switch {
	case slices.Contains(clocks, name):
		return nil, errClock(name)
	case name == "-" && len(parts) == 1:
		return s.call(plan.OpNegate, parts...)
	case name == "+" && len(parts) == 1:
		return s.Expr(parts[0])
	case name == "contains" && len(parts) == 2 && parts[0].Class == "ARGUMENT" && parts[1].Span.Start < parts[0].Span.Start:
		// The parser makes this of x IN $1, which unlike the function is NULL if it finds nothing beside a NULL.
		args, err := s.Exprs(parts...)
		if err != nil {
			return nil, err
		}
		return contains(args[0], args[1])
	}
	switch name {
	case "struct_pack":
		return s.structure(parts)
	case "struct_extract", "list_extract", "list_element", "array_extract", "map_extract_value":
		return s.extract(parts)
	case "date_part", "datepart":
		return s.datePart(parts)
	case "list_concat":
		return s.listConcat(parts)
	case "list_filter", "list_transform":
		return s.withLambda(plan.Op(name), parts)
	case "invalid_literal": // what engine.Lit gives for a value that it cannot quote
		why, err := s.call("concat", parts...)
		if err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("engine.Lit: %v", why.Args[0].Value)
	case "unnest":
		return nil, errors.New("unnest cannot stand inside an expression; use Explode")
	case "row":
		values, err := s.Exprs(parts...)
		if err != nil {
			return nil, err
		}
		return plan.Row(values...)
	}
	f := plan.Lookup(name)
	if f == nil {
		return nil, unknownFunction(name)
	}
	bound, err := s.call(f.Name, parts...)
	if err == nil && (f.Name == "date_trunc" || f.Name == "date_diff") {
		err = checkUnit(bound.Args[0])
	}
	return bound, err
}

func unknownFunction(name string) error {
	var names []string
	for _, f := range plan.Functions() {
		names = append(append(names, string(f.Name)), strings.Fields(f.Synonyms)...)
	}
	if near, ok := nearest.Name(name, names); ok {
		return fmt.Errorf("the function %s is not supported; did you mean %s?", name, near)
	}
	return fmt.Errorf("the function %s is not supported", name)
}

var units = []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}

func unit(e *plan.Expr) string {
	text, _ := e.Value.(string)
	return strings.TrimSuffix(strings.ToLower(text), "s")
}

func checkUnit(e *plan.Expr) error {
	if !slices.Contains(units, unit(e)) {
		return fmt.Errorf("the unit must be a constant: one of '%s'", strings.Join(units, "', '"))
	}
	return nil
}

func (s *Scope) datePart(parts []*syntax.Expr) (*plan.Expr, error) {
	args, err := s.Exprs(parts...)
	if err != nil {
		return nil, err
	}
	if len(args) != 2 || dateParts[unit(args[0])] == "" {
		return nil, fmt.Errorf("the part of a date must be a constant: one of %s", strings.Join(slices.Sorted(maps.Keys(dateParts)), ", "))
	}
	return plan.Call(dateParts[unit(args[0])], args[1])
}

// listConcat differs from || in that it reads a NULL list as an empty one.
func (s *Scope) listConcat(parts []*syntax.Expr) (*plan.Expr, error) {
	lists, err := s.Exprs(parts...)
	for i := 0; i < len(lists) && err == nil; i++ {
		if plan.Member(lists[i].Type) == nil {
			return nil, fmt.Errorf("%s is %s, not a list", lists[i].Describe(), lists[i].Type.Brief())
		}
		lists[i], err = plan.Call(plan.OpCoalesce, lists[i], plan.Must("list_value"))
	}
	if err != nil {
		return nil, err
	}
	return plan.Call("||", lists...)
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

func (s *Scope) withLambda(op plan.Op, parts []*syntax.Expr) (*plan.Expr, error) {
	if len(parts) != 2 || parts[1].Class != "LAMBDA" || len(parts[1].Parameters.Names) != 1 {
		return s.call(op, parts...) // which says what is wrong
	}
	list, err := s.Expr(parts[0])
	if err != nil {
		return nil, err
	}
	member := plan.Member(list.Type)
	if member == nil {
		return nil, fmt.Errorf("%s is %s, not a list", list.Describe(), list.Type.Brief())
	}
	parameter := plan.NewColumn(parts[1].Parameters.Names[0], member)
	inner := &Scope{Columns: []plan.Column{parameter}, Outer: s, Args: s.Args, Special: s.Special}
	if err := s.checkParameter(parts[1].Body, parameter.Name); err != nil {
		return nil, err
	}
	body, err := inner.Expr(parts[1].Body)
	if err != nil {
		return nil, err
	}
	return plan.Call(op, list, plan.Lambda(parameter, body))
}

// checkParameter refuses t.x in the body of a lambda whose parameter is t, if a table t has a column x. DuckDB reads that column.
func (s *Scope) checkParameter(body *syntax.Expr, name string) (err error) {
	body.Walk(func(e *syntax.Expr) bool {
		if e.Class != "COLUMN_REF" || len(e.Names) < 2 || !strings.EqualFold(e.Names[0], name) {
			return true
		}
		for scope := s; scope != nil && err == nil; scope = scope.Outer {
			if column, ambiguous := scope.follow(name, e.Names[1:2]); column != nil || ambiguous != nil {
				err = syntax.Errorf(e.Span, "%q could be a column of the table %s or a field of the parameter %[2]s; give the parameter another name",
					strings.Join(e.Names[:2], "."), name)
			}
		}
		return err == nil
	})
	return err
}
