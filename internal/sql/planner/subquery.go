package planner

// This file binds the subqueries of expressions. They stay expressions until lower turns them into joins.

import (
	"errors"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/decorrelate"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// lower turns the subqueries in a plan's expressions into joins. No plan may run before that.
func lower(node plan.Node, err error) (plan.Node, error) {
	if err != nil {
		return nil, err
	}
	return placed(decorrelate.Plan(node))
}

func placed(node plan.Node, err error) (plan.Node, error) {
	if refusal, ok := errors.AsType[*decorrelate.Refusal](err); ok {
		return nil, refuse(refusal.Span, refusal.What, "")
	}
	return node, err
}

// subquery binds a subquery of one of the block's clauses, whose own scope is own. The scope s is that or a lambda's within it.
func (b *block) subquery(e *syntax.Expr, s, own *bind.Scope, n names) (*plan.Expr, error) {
	// Each use of a key must be known as the same expression. WHERE, which comes before there is a node, has no such use.
	text := b.text.Of(e.Span)
	if same := b.subqueries[text]; same != nil && s == own {
		return same.At(e.Span), nil
	}
	around := &bind.Scope{Columns: b.columns, Outer: b.env.outer, Parameters: &bind.Parameters{}}
	around.Alias = func(name string) (*plan.Expr, error) { return b.alias(&syntax.Expr{Names: []string{name}}, n) }
	var members []plan.Column
	for lambda := s; lambda != own && lambda != nil; lambda = lambda.Outer {
		members = append(members, lambda.Columns...)
	}
	if len(members) > 0 {
		around = &bind.Scope{Columns: members, Outer: around, Parameters: around.Parameters}
	}
	bound, err := b.call(e, s, env{ctes: b.env.ctes, outer: around})
	if err != nil {
		return nil, err
	}
	if plan.SetOf(members...).Feeds(bound) {
		return nil, refuse(e.Span, "a subquery that reads the parameter of a lambda", "unnest the list")
	}
	if b.node != nil && b.inKey(text) {
		b.subqueries[text] = bound
	}
	return bound, nil
}

// inKey reports whether a key of GROUP BY or ORDER BY has a subquery with this text.
func (b *block) inKey(text string) (found bool) {
	keys := slices.Concat(b.q.Groups, lists.Map(b.tail.orders, func(order syntax.Order) *syntax.Expr { return order.Expression }))
	for _, key := range keys {
		key.Walk(func(part *syntax.Expr) bool {
			found = found || part.Subquery != nil && b.text.Of(part.Span) == text
			return true
		})
	}
	return found
}

// call plans a subquery, and gives it the values that it reads of the scope around it. The scope s binds what it is compared with.
func (p *planner) call(e *syntax.Expr, s *bind.Scope, inside env) (*plan.Expr, error) {
	q, sub := e.Subquery.Node, &plan.Subquery{Compare: bind.Operators[e.Comparison]}
	switch {
	case e.SubqueryType == "EXISTS":
		sub.Kind = plan.Exists
	case e.SubqueryType == "ANY":
		sub.Kind = plan.AnyRow
	case e.SubqueryType != "SCALAR":
		return nil, refuse(e.Span, "this kind of subquery", "")
	case p.isArray(e):
		q, sub.Kind = arrayRows(q), plan.AllValues
	}
	var err error
	if sub.Plan, err = lower(p.query(q, inside)); err != nil {
		return nil, err
	}
	var sought []*plan.Expr
	if sub.Kind == plan.AnyRow {
		if sought, err = soughtIn(sub, e, s); err != nil {
			return nil, err
		}
	} else if n := len(plan.Visible(sub.Plan.Columns())); n != 1 && sub.Kind != plan.Exists {
		return nil, errColumns(e, n, 1)
	}
	sub.Parameters = plan.ParametersOf(sub.Plan)
	return sub.Call(lists.Map(sub.Parameters, inside.outer.Parameters.Argument), sought).At(e.Span), nil
}

func errColumns(e *syntax.Expr, given, needed int) error {
	if needed == 1 {
		return syntax.Errorf(e.Span, "the subquery gives %d columns, where one is needed", given)
	}
	return syntax.Errorf(e.Span, "%d values are compared with the subquery, which needs as many columns and has %d", needed, given)
}

// soughtIn binds the values that ANY compares with each row. Several are equal to a row if each is equal to its column. For any other
// comparison they are one struct, and the subquery's columns are made one too.
func soughtIn(sub *plan.Subquery, e *syntax.Expr, s *bind.Scope) ([]*plan.Expr, error) {
	parts, listed := []*syntax.Expr{e.Child}, plan.Refs(plan.Visible(sub.Plan.Columns()))
	if e.Child.Class == "FUNCTION" && strings.EqualFold(e.Child.Function, "row") && len(listed) > 1 {
		parts = e.Child.Children
	}
	sought, err := s.Exprs(parts...)
	switch {
	case err != nil:
		return nil, err
	case len(sought) != len(listed):
		return nil, errColumns(e, len(listed), len(sought))
	case len(sought) > 1 && sub.Compare == plan.OpNe: // DuckDB follows neither SQL nor its own structs where one has a NULL
		return nil, refuse(e.Span, "<> ANY or = ALL with several columns", "use EXISTS")
	case len(sought) > 1 && sub.Compare != plan.OpEq:
		row := plan.Compute("row", plan.Tuple(listed...))
		if sub.Plan, err = plan.NewProject(plan.Origin{}, sub.Plan, []plan.Item{row}); err != nil {
			return nil, err
		}
		sought, listed = []*plan.Expr{plan.Tuple(sought...)}, []*plan.Expr{row.Ref()}
	}
	for i := range sought {
		if _, err := plan.Call(sub.Compare, sought[i], listed[i]); err != nil {
			return nil, err
		}
	}
	return sought, nil
}

// isArray reports whether a scalar subquery is what the parser makes of ARRAY(query): an array_agg that nobody wrote, over that query.
func (p *planner) isArray(e *syntax.Expr) bool {
	q := e.Subquery.Node
	if len(q.Items) != 1 || q.Items[0].Else == nil || q.Items[0].Else.Function != "array_agg" {
		return false
	}
	_, written := p.text.Locate(q.Items[0].Else.Location)
	return !written
}

// arrayRows returns the query within ARRAY, without the sort keys that the parser has added to its select list.
func arrayRows(wrapper *syntax.Query) *syntax.Query {
	q := *wrapper.From.Subquery.Node
	q.Items = q.Items[:min(1, len(q.Items))]
	return &q
}

// outerAggregate binds an aggregate in a subquery. If it reads only outer columns, it aggregates the rows of the nearest query that
// has one of them, and the subquery takes its value as a parameter.
func (b *block) outerAggregate(s *bind.Scope, e *syntax.Expr) (*plan.Expr, error) {
	defer func(was *syntax.Expr) { b.binding = was }(b.binding)
	b.binding = e
	bound, err := s.Expr(e)
	if err != nil || plan.SetOf(b.columns...).Feeds(bound) {
		return bound, err
	}
	for scope := b.env.outer; scope != nil; scope = scope.Outer {
		if scope.Parameters != nil && scope.Parameters.Feed(bound) {
			call, err := scope.Parameters.Outside(bound)
			if err != nil {
				return nil, err
			}
			return scope.Parameters.Add(call).At(e.Span), nil
		}
	}
	return bound, nil
}
