package planner

// This file plans the entries of WITH RECURSIVE.

import (
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// recurring brings a recursive query's own name into reach. The finder, which plans nothing, has no rounds to give.
func (e env) recurring(q *syntax.Query, rounds *plan.Rounds) env {
	e.ctes = &cte{CTE: syntax.CTE{Name: q.Name}, env: e, rounds: rounds}
	return e
}

// recursion plans a UNION whose right side can read its last round. One that does not read it is a plain UNION. Either way the
// columns have the types of the left side, as in DuckDB.
func (p *planner) recursion(q *syntax.Query, e env) (plan.Node, error) {
	e, err := p.enter(q, e)
	if err != nil {
		return nil, err
	}
	origin := p.origin("Recursion", "", p.token(q.At))
	origin.Text = q.Name
	first, err := p.query(q.Left, e)
	if err == nil {
		first, err = p.aliased(first, "", q.Columns[:min(len(q.Columns), len(plan.Visible(first.Columns())))], q.At)
	}
	if err != nil {
		return nil, err
	}
	model := plan.Visible(first.Columns())
	for i, c := range model {
		model[i].Type = withoutNull(c.Type)
	}
	rounds := plan.NewRounds(model)
	next, err := lower(p.query(q.Right, e.recurring(q, &rounds)))
	if err != nil {
		return nil, err
	}
	if n := len(plan.Visible(next.Columns())); n != len(model) {
		return nil, syntax.Errorf(origin.Span, "one side has %d columns and the other %d", len(model), n)
	}
	sides := []plan.Node{first, next}
	for i, side := range sides {
		if sides[i], err = castTo(side, model); err != nil {
			return nil, syntax.At(origin.Span, err)
		}
	}
	if !rounds.Reads(next) {
		origin.Kind, origin.Text = "Union", ""
		return p.combine(&syntax.Query{All: q.UnionAll}, origin, sides)
	}
	node, err := plan.NewRecursion(origin, rounds, sides[0], sides[1], q.UnionAll)
	return node, syntax.At(origin.Span, err)
}

// withoutNull gives a bare NULL the type that DuckDB gives it in a result.
func withoutNull(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindNull:
		return types.Integer(types.Int32)
	case types.KindList:
		return types.ListOf(withoutNull(t.Elem))
	default:
		return t
	}
}

func castTo(node plan.Node, model []plan.Column) (plan.Node, error) {
	items := plan.Keep(plan.Visible(node.Columns())...)
	for i, item := range items {
		if to := model[i].Type; !item.Type.Equal(to) || item.Type.Native != to.Native {
			value, err := plan.WrittenCast(plan.OpCast, item.Expr, to)
			if err != nil {
				return nil, err
			}
			items[i] = plan.Compute(item.Name, value)
		}
	}
	return plan.NewProject(plan.Origin{}, node, items)
}
