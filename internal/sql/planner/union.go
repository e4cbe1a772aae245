package planner

// This file plans UNION, INTERSECT and EXCEPT.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

var setKinds = map[string]string{"UNION": "Union", "UNION_BY_NAME": "Union", "INTERSECT": "Intersect", "EXCEPT": "Except"}

// setOperation plans a set operation, and also returns its SELECTs, whose names an ORDER BY above it can use.
func (p *planner) setOperation(q *syntax.Query, e env) (plan.Node, []branch, error) {
	e, err := p.enter(q, e)
	if err != nil {
		return nil, nil, err
	}
	if setKinds[q.Operation] == "" {
		return nil, nil, p.refuse(q.At, words(q.Operation), "")
	}
	t, err := p.tailOf(q, e)
	if err != nil {
		return nil, nil, err
	}
	queries, keyword := chained(q)
	sides, below := make([]plan.Node, len(queries)), make([][]branch, len(queries))
	for i, side := range queries {
		if sides[i], below[i], err = p.side(side, e); err != nil {
			return nil, nil, err
		}
	}
	origin := p.origin(setKinds[q.Operation], "", p.token(keyword))
	origin.Text = ""
	node, err := p.combine(q, origin, sides)
	if err != nil {
		return nil, nil, syntax.At(origin.Span, err)
	}
	var branches []branch
	for i, side := range sides {
		for _, b := range below[i] {
			if q.Operation == "UNION_BY_NAME" {
				b = b.moved(plan.Visible(side.Columns()), node.Columns())
			}
			branches = append(branches, b)
		}
	}
	if node, err = p.sortSet(node, t, branches); err != nil {
		return nil, nil, err
	}
	node, err = p.limit(node, t)
	return node, branches, err
}

func (p *planner) side(q *syntax.Query, e env) (plan.Node, []branch, error) {
	if q.Type == "SET_OPERATION_NODE" {
		return p.setOperation(q, e)
	}
	node, err := p.query(q, e)
	if err != nil {
		return nil, nil, err
	}
	return node, []branch{newBranch(q, node)}, nil
}

// chained returns the sides of a set operation, and the token of its first keyword. A run of like unions is one operation, whose
// columns get their types from all its sides at once.
func chained(q *syntax.Query) (sides []*syntax.Query, keyword int) {
	keyword = q.At
	for _, side := range []*syntax.Query{q.Left, q.Right} {
		alike := side.Type == q.Type && side.Operation == q.Operation && side.All == q.All
		if !alike || setKinds[q.Operation] != "Union" || len(side.Modifiers)+len(side.With.Map) > 0 {
			sides = append(sides, side)
			continue
		}
		more, first := chained(side)
		sides, keyword = append(sides, more...), min(keyword, first)
	}
	return sides, keyword
}

func (p *planner) combine(q *syntax.Query, origin plan.Origin, sides []plan.Node) (_ plan.Node, err error) {
	if q.Operation == "UNION_BY_NAME" {
		if sides, err = bind.Align(sides); err != nil {
			return nil, err
		}
	}
	if sides, err = convertSides(sides); err != nil {
		return nil, err
	}
	union, err := plan.NewUnion(origin, sides...)
	switch {
	case err != nil:
		return nil, err
	case origin.Kind != "Union":
		return byCounts(origin, union.Inputs(), q.All)
	case q.All:
		return union, nil
	default:
		return p.distinct(union, origin.Span), nil
	}
}

// convertSides converts the columns to which DuckDB gives another type than the one that they all widen to.
func convertSides(sides []plan.Node) ([]plan.Node, error) {
	items := lists.Map(sides, func(side plan.Node) []plan.Item { return plan.Keep(plan.Visible(side.Columns())...) })
	if slices.ContainsFunc(items, func(own []plan.Item) bool { return len(own) != len(items[0]) }) {
		return sides, nil // NewUnion says so
	}
	changed := make([]bool, len(sides))
	for i := range items[0] {
		values := bind.Beside(lists.Map(items, func(own []plan.Item) *plan.Expr { return own[i].Expr }))
		for side, e := range values {
			if item := &items[side][i]; e != item.Expr {
				*item, changed[side] = plan.Compute(item.Name, e), true
			}
		}
	}
	sides = slices.Clone(sides)
	for i := range sides {
		if !changed[i] {
			continue
		}
		var err error
		if sides[i], err = plan.NewProject(plan.Origin{}, sides[i], items[i]); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

// byCounts plans INTERSECT or EXCEPT over two sides of the same types. It counts how often each row occurs on either side, and
// keeps the row as often as those counts say. Every node has the one origin, so the user sees one operator.
func byCounts(origin plan.Origin, sides []plan.Node, all bool) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	one, none := plan.Int(1), plan.Int(0)
	var node plan.Node = compose.Must(plan.NewUnion(origin,
		compose.Extend(sides[0], plan.Compute("left", one), plan.Compute("right", none)),
		compose.Extend(sides[1], plan.Compute("left", none), plan.Compute("right", one))))
	width := len(node.Columns()) - 2
	row := plan.Keep(node.Columns()[:width]...)
	counts := lists.Map(node.Columns()[width:], func(c plan.Column) plan.Item { return plan.Compute(c.Name, plan.Must(plan.OpSum, c.Ref())) })
	node = compose.Must(plan.NewAggregate(origin, node, row, counts))
	left, right := counts[0].Ref(), counts[1].Ref()
	var kept, copies *plan.Expr
	switch {
	case origin.Kind == "Intersect":
		copies = plan.Must("least", left, right)
		kept = plan.Must(plan.OpGt, copies, none)
	case all:
		kept, copies = plan.Must(plan.OpGt, left, right), plan.Must(plan.OpSub, left, right)
	default:
		kept = plan.And(plan.Must(plan.OpGt, left, none), plan.Must(plan.OpEq, right, none))
	}
	node = compose.Must(plan.NewFilter(origin, node, kept))
	if all {
		node = compose.Must(plan.NewExplode(origin, node, plan.Must(plan.OpRange, copies), "copy", "copy", false))
	}
	return plan.NewProject(origin, node, row)
}
