package bind

// This file binds the calls of aggregates.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Aggregate binds a call from its Function, Children, Distinct, Filter and OrderBy.
func (s *Scope) Aggregate(e *syntax.Expr) (*plan.Expr, error) {
	name := strings.ToLower(e.Function)
	call, err := s.aggregate(name, e.Children)
	if err != nil {
		return nil, err
	}
	call.Distinct = e.Distinct
	if call, err = s.ordered(call, e.OrderBy.Orders); err != nil || e.Filter == nil {
		return call, err
	}
	condition, err := s.Expr(e.Filter)
	if err != nil {
		return nil, err
	}
	return plan.Filtered(call, condition)
}

// aggregate binds a call without its clauses.
func (s *Scope) aggregate(name string, parts []*syntax.Expr) (*plan.Expr, error) {
	if name == "count" && len(parts) == 0 {
		return s.call(plan.OpCountRows)
	}
	return s.named(name, parts)
}

// ordered adds an ORDER BY, unless it can change nothing. It does change the last digits of a sum of floats.
func (s *Scope) ordered(call *plan.Expr, orders []syntax.Order) (*plan.Expr, error) {
	var c plan.Clauses
	for _, order := range orders {
		key, err := s.Expr(order.Expression)
		if err != nil {
			return nil, err
		}
		isKey := func(arg *plan.Expr) bool { return arg.Uncast().Key() == key.Key() }
		if call.Distinct && !slices.ContainsFunc(call.Args, isKey) {
			return nil, syntax.At(key.Span, fmt.Errorf("with DISTINCT, a key of ORDER BY must be an argument of %s", call.Op))
		}
		if len(key.Reads()) > 0 || call.Function().Is.Any(plan.Windowed) {
			c.Order = append(c.Order, SortKey(order, key))
		}
	}
	if call.Function().Is&(plan.AnyOrder|plan.Windowed) == plan.AnyOrder && call.Type.Kind != types.KindFloat {
		return call, nil
	}
	return call.WithClauses(c), nil
}
