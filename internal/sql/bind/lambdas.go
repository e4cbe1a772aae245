package bind

// This file binds the functions that take a lambda.

import (
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// The functions, by the count of their lambda's parameters.
var (
	transforms = map[int]plan.Op{1: "list_transform", 2: plan.OpTransformIndexed}
	filters    = map[int]plan.Op{1: "list_filter", 2: plan.OpFilterIndexed}
	reductions = map[int]plan.Op{2: plan.OpReduce, 3: plan.OpReduce}
)

var withLambdas = map[string]map[int]plan.Op{
	"list_transform": transforms, "array_transform": transforms, "list_apply": transforms, "array_apply": transforms, "apply": transforms,
	"list_filter": filters, "array_filter": filters, "filter": filters,
	"list_reduce": reductions, "array_reduce": reductions, "reduce": reductions,
}

// parameters is the table of a lambda's parameters. No text can spell its name.
const parameters = "\x00"

// lambda reports whether the scope's own columns are the parameters of one.
func (s *Scope) lambda() bool { return len(s.Columns) > 0 && s.Columns[0].Table == parameters }

// parameterNames is empty unless the expression is a lambda. The parser gives several parameters as a row.
func parameterNames(e *syntax.Expr) (names []string) {
	if e.Class != "LAMBDA" {
		return nil
	}
	written := []*syntax.Expr{e.Parameters}
	if e.Parameters.Function == "row" {
		written = e.Parameters.Children
	}
	for _, p := range written {
		if p.Class != "COLUMN_REF" || len(p.Names) != 1 {
			return nil
		}
		names = append(names, p.Names[0])
	}
	return names
}

func (s *Scope) withLambda(name string, parts []*syntax.Expr) (*plan.Expr, error) {
	var names []string
	if len(parts) >= 2 {
		names = parameterNames(parts[1])
	}
	op := withLambdas[name][len(names)]
	switch {
	case op == "" && withLambdas[name][1] == "":
		return nil, fmt.Errorf("%s takes a list and a function, as in (prices, lambda total, p: total + p)", name)
	case op == "":
		return nil, fmt.Errorf("%s takes a list and a function, as in (tags, lambda t: t <> '')", name)
	}
	args, err := s.Exprs(append(parts[:1:1], parts[2:]...)...)
	if err != nil {
		return nil, err
	}
	kinds, err := plan.Parameters(op, args[0], args[1:]...)
	if err != nil {
		return nil, err
	}
	inner := &Scope{Outer: s, Args: s.Args, Special: s.Special}
	for i, name := range names {
		parameter := plan.NewColumn(name, kinds[i])
		parameter.Table = parameters
		inner.Columns = append(inner.Columns, parameter)
	}
	body, err := inner.Expr(parts[1].Body)
	if err == nil && op == plan.OpReduce && kinds[0].Kind != types.KindNull {
		body, err = plan.WrittenCast(plan.OpCast, body, kinds[0])
	}
	if err != nil {
		return nil, err
	}
	return plan.Call(op, append([]*plan.Expr{args[0], plan.Lambdas(inner.Columns, body)}, args[1:]...)...)
}
