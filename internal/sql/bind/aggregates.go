package bind

// This file binds the calls of aggregates.

import (
	"errors"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Aggregate binds a call from its Function, Children, Distinct, Filter and OrderBy.
func (s *Scope) Aggregate(e *syntax.Expr) (*plan.Expr, error) {
	name := strings.ToLower(e.Function)
	if len(e.Children) == 1 && e.Children[0].Class == "STAR" && !e.Children[0].Columns && e.Distinct {
		return nil, errors.New("DISTINCT needs a column, not *")
	}
	parts, orders := withinGroup(name, e.Children, e.OrderBy.Orders)
	call, err := s.aggregate(name, parts)
	if err != nil {
		return nil, err
	}
	call.Distinct = e.Distinct
	if call, err = s.ordered(call, parts, orders); err != nil || e.Filter == nil {
		return call, err
	}
	condition, err := s.Expr(e.Filter)
	if err != nil {
		return nil, err
	}
	return plan.Filtered(call, condition)
}

// withinGroup makes the key of WITHIN GROUP the first argument. The parser gives that clause as an ORDER BY. A quantile counts
// from the top if its fraction is negative, which is how DuckDB reads a key that descends.
func withinGroup(name string, parts []*syntax.Expr, orders []syntax.Order) ([]*syntax.Expr, []syntax.Order) {
	arity := map[string]int{"mode": 1, "quantile_cont": 2, "quantile_disc": 2}[name]
	if name == "quantile" || arity == 2 && len(orders) > 1 {
		return parts, nil
	}
	if arity == 0 || len(orders) != 1 {
		return parts, orders
	}
	parts = slices.Clone(parts)
	if last := len(parts) - 1; arity == 2 && last >= 0 && orders[0].Type == "DESCENDING" {
		parts[last] = negated(parts[last])
	}
	if len(parts) < arity {
		parts = slices.Insert(parts, 0, orders[0].Expression)
	}
	if arity == 2 {
		orders = nil
	}
	return parts, orders
}

// negated gives the negative of a number, or of each member of a list that is written out.
func negated(e *syntax.Expr) *syntax.Expr {
	if e.Function != "list_value" && e.Type != "ARRAY_CONSTRUCTOR" {
		return &syntax.Expr{Class: "FUNCTION", Type: "FUNCTION", Function: "-", Children: []*syntax.Expr{e}}
	}
	list := *e
	list.Children = lists.Map(e.Children, negated)
	return &list
}

// aggregate binds a call without its clauses.
func (s *Scope) aggregate(name string, parts []*syntax.Expr) (*plan.Expr, error) {
	if name == "count" && (len(parts) == 0 || len(parts) == 1 && parts[0].Class == "STAR" && !parts[0].Columns) {
		return s.call(plan.OpCountRows)
	}
	return s.named(name, parts)
}

// ordered adds an ORDER BY, unless it can change nothing. It does change the last digits of a sum of floats.
func (s *Scope) ordered(call *plan.Expr, parts []*syntax.Expr, orders []syntax.Order) (*plan.Expr, error) {
	var c plan.Clauses
	for _, order := range orders {
		key, err := s.Expr(order.Expression)
		if err != nil {
			return nil, err
		}
		if order.Expression.Class == "CONSTANT" && key.Type.Kind == types.KindText && !slices.Contains(parts, order.Expression) {
			return nil, syntax.Errorf(key.Span, "a constant sorts nothing; ORDER BY comes after all the aggregate's arguments")
		}
		if slices.Contains(parts, order.Expression) { // its place is the argument's
			key = key.Unplaced()
		}
		if call.Distinct && !determined(key, call.Args) {
			return nil, syntax.Errorf(order.Expression.Span, "with DISTINCT, a key of ORDER BY must be computed from the aggregate's arguments")
		}
		if plan.Varies(key) || call.Function().Is.Any(plan.Windowed) {
			c.Order = append(c.Order, SortKey(order, key))
		}
	}
	if call.Function().Is&(plan.AnyOrder|plan.Windowed) == plan.AnyOrder && call.Type.Kind != types.KindFloat {
		return call, nil
	}
	return call.WithClauses(c), nil
}

// determined reports whether an expression reads columns only through some others.
func determined(e *plan.Expr, by []*plan.Expr) bool {
	if len(e.Reads()) == 0 || slices.ContainsFunc(by, func(arg *plan.Expr) bool { return arg.Uncast().Key() == e.Key() }) {
		return true
	}
	return e.Op != plan.OpColumn && !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !determined(arg, by) })
}
