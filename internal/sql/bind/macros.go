package bind

// This file writes out DuckDB's macros, so that the analyses see into them and Spark can run them.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/builtin"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

func isMacro(name string) bool {
	_, ok := builtin.MacroOf(name)
	return ok
}

// expand binds the body of a macro over its arguments, and reports whether it reads one of them twice. What comes from the body
// has no place in the user's text.
func expand(name string, args []*plan.Expr) (call *plan.Expr, repeats bool, err error) {
	m, ok := builtin.MacroOf(name)
	if !ok || len(args) != len(m.Parameters) {
		return nil, false, fmt.Errorf("%s cannot take %d arguments", name, len(args))
	}
	text, err := syntax.Scan(m.Body, 0)
	if err != nil {
		return nil, false, err
	}
	body, err := text.Expression()
	if err != nil {
		return nil, false, err
	}
	body.Walk(func(e *syntax.Expr) bool {
		e.Span = plan.Span{}
		return true
	})
	read := map[int]bool{}
	scope := &Scope{Special: func(_ *Scope, e *syntax.Expr) (*plan.Expr, error) {
		i := slices.Index(m.Parameters, strings.Join(e.Names, "."))
		if i < 0 {
			return nil, nil
		}
		repeats, read[i] = repeats || read[i], true
		return args[i], nil
	}}
	call, err = scope.Expr(body)
	return call, repeats, err
}

// inlined returns the body of a scalar macro if the catalogue covers all of it, and otherwise the call as it is. A macro that
// repeats an argument stays a call, since nesting it would double the expression at each level.
func inlined(call *plan.Expr) *plan.Expr {
	if !isMacro(call.Name) || plan.IsAggregate(call) {
		return call
	}
	body, repeats, err := expand(call.Name, call.Args)
	if err != nil || repeats || body.Has(func(e *plan.Expr) bool { return plan.IsBuiltin(e) && !e.Span.Known() }) {
		return call
	}
	return body
}

// aggregating binds a macro that calls aggregates, such as geomean. Each of those then gets its rows like any other.
func (s *Scope) aggregating(name string, e *syntax.Expr) (*plan.Expr, error) {
	if e.Distinct || e.Filter != nil || len(e.OrderBy.Orders) > 0 {
		return nil, fmt.Errorf("%s is a macro, so it takes no DISTINCT, ORDER BY or FILTER", name)
	}
	args, err := s.Exprs(e.Children...)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(args, func(arg *plan.Expr) bool { return arg.Has(plan.IsAggregate) }) {
		return nil, fmt.Errorf("an aggregate cannot stand inside %s", name)
	}
	if _, err := builtin.Call(name, args...); err != nil { // whose message is about the user's call
		return nil, err
	}
	for i, arg := range args {
		args[i] = arg.Unplaced() // an edit of one use would reach the others
	}
	call, _, err := expand(name, args)
	return call, err
}
