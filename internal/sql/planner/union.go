package planner

// This file plans UNION.

import (
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// union plans UNION, with or without ALL and BY NAME.
func (p *planner) union(q *syntax.Query, e env) (plan.Node, error) {
	t, err := p.tailOf(q)
	if err != nil {
		return nil, err
	}
	sides, err := lists.TryMap([]*syntax.Query{q.Left, q.Right}, func(side *syntax.Query) (plan.Node, error) { return p.query(side, e) })
	if err != nil {
		return nil, err
	}
	origin := p.origin("Union", "", p.token(q.At))
	origin.Text = ""
	if q.Operation == "UNION_BY_NAME" {
		if sides, err = bind.Align(sides); err != nil {
			return nil, syntax.At(origin.Span, err)
		}
	}
	if err := roundSides(sides); err != nil {
		return nil, syntax.At(origin.Span, err)
	}
	var node plan.Node
	if node, err = plan.NewUnion(origin, sides...); err != nil {
		return nil, syntax.At(origin.Span, err)
	}
	if !q.All {
		node = p.distinct(node, origin.Span)
	}
	if node, err = p.sortUnion(node, t); err != nil {
		return nil, err
	}
	return p.limit(node, t)
}

// roundSides rounds the decimals of either side that DuckDB has no room for beside those of the other.
func roundSides(sides []plan.Node) (err error) {
	left, right := plan.Keep(plan.Visible(sides[0].Columns())...), plan.Keep(plan.Visible(sides[1].Columns())...)
	var changed [2]bool
	for i := range min(len(left), len(right)) {
		pair := []*plan.Item{&left[i], &right[i]}
		for side, e := range plan.Rounded([]*plan.Expr{left[i].Expr, right[i].Expr}) {
			if e != pair[side].Expr {
				*pair[side], changed[side] = plan.Compute(pair[side].Name, e), true
			}
		}
	}
	for side, items := range [][]plan.Item{left, right} {
		if changed[side] && err == nil {
			sides[side], err = plan.NewProject(plan.Origin{}, sides[side], items)
		}
	}
	return err
}

func (p *planner) sortUnion(node plan.Node, t tail) (plan.Node, error) {
	columns := node.Columns()
	keys, err := p.sortKeys(t, len(columns), func(e *syntax.Expr) (int, *plan.Expr, error) {
		if _, ok := bareName(e); !ok {
			return 0, nil, refuse(e.Span, "sorting a UNION by anything but a column's name or position", "put the UNION in FROM")
		}
		bound, err := (&bind.Scope{Columns: columns}).Expr(e)
		return -1, bound, err
	})
	if err != nil {
		return nil, err
	}
	sorted := make([]plan.SortKey, len(keys))
	for i, key := range keys {
		if sorted[i] = key.SortKey; key.item >= 0 {
			sorted[i].Expr = bind.StandIn(columns[key.item], key.span)
		}
	}
	return p.sort(node, t, sorted)
}
