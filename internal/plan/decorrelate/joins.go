package decorrelate

// This file has the joins: those within a subquery, the lateral ones, and those with a subquery in a condition.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

func (l lifter) join(n *plan.Join) rows {
	left, right := l.plain(l.lift(n.Left, unordered)), l.plain(l.lift(n.Right, unordered))
	left.order, right.order = nil, nil
	var r rows
	var conditions []*plan.Expr
	switch n.Type {
	case plan.Inner:
		r, conditions = inner(n, left, right)
	case plan.Full:
		return l.full(n, left, right)
	case plan.Right:
		right, left, conditions = l.oneSided(n, right, l.settled(left, n.Left.Columns()))
		r = right
	case plan.Left:
		left, right, conditions = l.oneSided(n, left, l.settled(right, n.Right.Columns()))
		r = left
	default:
		left, right, conditions = l.oneSided(n, left, right)
		r = left
	}
	r.node = rejoin(n, left.node, right.node, conditions)
	return r
}

// rejoin returns a join over other inputs and conditions. A repair can then change neither its type nor its shared names.
func rejoin(n *plan.Join, left, right plan.Node, conditions []*plan.Expr) plan.Node {
	join := *n
	if join.Left, join.Right, join.Conditions, join.Shared, join.Keyword = left, right, conditions, false, (plan.Span{}); n.Shared {
		join.Conditions = lists.Map(conditions, (*plan.Expr).Unplaced)
	}
	return compose.Must(plan.NewJoin(n.Origin(), join))
}

// inner passes on the conditions of both sides, and returns those that stay with the join. Two keys that equal the same outer
// value equal each other, and saying so can spare a cross product.
func inner(n *plan.Join, left, right rows) (r rows, staying []*plan.Expr) {
	r = rows{conditions: slices.Concat(left.conditions, right.conditions), values: merged(left.values, right.values)}
	for _, e := range lists.Map(n.Conditions, r.read) {
		if dependent(e) {
			r.conditions = append(r.conditions, condition{Expr: e, origin: n.Origin()})
		} else {
			staying = append(staying, e)
		}
	}
	for _, a := range left.conditions {
		for _, b := range right.conditions {
			if i, j := a.own(), b.own(); i >= 0 && j >= 0 && a.Args[1-i].Key() == b.Args[1-j].Key() {
				staying = append(staying, call(a.Op, a.Args[i], b.Args[j]).Unplaced())
			}
		}
	}
	return r, staying
}

// oneSided readies a join that keeps or drops the rows of one side by what they match. That side's conditions pass. Those of the
// other side decide what matches, so they become the join's, which then takes the parameters from the first side.
func (l lifter) oneSided(n *plan.Join, kept, other rows) (_, _ rows, conditions []*plan.Expr) {
	for _, e := range n.Conditions {
		conditions = append(conditions, substitute(e, other.values))
	}
	conditions = append(conditions, lists.Map(other.exprs(), (*plan.Expr).Unplaced)...)
	if kept.dependsOn(conditions...) {
		kept = l.ground(kept)
	}
	return kept, other, lists.Map(conditions, kept.read)
}

// full pairs only rows for the same parameters, and takes those from whichever side a row has.
func (l lifter) full(n *plan.Join, left, right rows) rows {
	sides := []rows{left, right}
	var bound [2][]*plan.Expr
	for i, r := range sides {
		sides[i] = l.settled(l.bound(r), n.Inputs()[i].Columns())
		bound[i] = lists.Map(plan.Refs(l.parameters), sides[i].read)
	}
	conditions := append(lists.Map(n.Conditions, sides[0].read), compose.Same(bound[0], bound[1])...)
	either := make([]plan.Item, len(l.parameters))
	for i, parameter := range l.parameters {
		either[i] = hidden(parameter.Name, call(plan.OpCoalesce, bound[0][i], bound[1][i]))
	}
	return rows{
		node:       compose.Extend(rejoin(n, sides[0].node, sides[1].node, conditions), either...),
		conditions: l.bindings(lists.Map(either, func(item plan.Item) *plan.Expr { return standIn(item.Column) })),
	}
}

// Lateral returns a plan with the columns of a join whose right input is a function of its left row. That input must have been
// through Plan. The arguments give each of its parameters a value. The join must not keep the right rows that match nothing.
func Lateral(n *plan.Join, parameters []plan.Column, arguments []*plan.Expr) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	return checkSize(lateral(n, lifter{outer: n.Left, parameters: parameters, arguments: arguments})), nil
}

func lateral(n *plan.Join, l lifter) plan.Node {
	r := l.lift(n.Right, unordered)
	unconditional := !slices.ContainsFunc(n.Conditions, func(e *plan.Expr) bool { return !e.Is(true) })
	var node plan.Node
	switch {
	case r.single && (n.Type == plan.Inner || n.Type == plan.Left && unconditional):
		node = restore(l.lookUp(l.outer, r, lists.Map(plan.Refs(n.Right.Columns()), r.read)), n.Columns(), l.valuesOutside(r))
		if n.Shared {
			return compose.Filter(node, n.Conditions...)
		}
		for _, e := range n.Conditions {
			if !unconditional {
				node = compose.Must(plan.NewFilter(n.Origin(), node, e))
			}
		}
		return node
	case n.Type == plan.Left:
		r = l.settled(r, n.Right.Columns())
	default:
		r = l.plain(r)
	}
	values, join := l.valuesOutside(r), *n
	conditions := lists.Map(n.Conditions, func(e *plan.Expr) *plan.Expr { return substitute(e, values) })
	if n.Shared {
		conditions = lists.Map(conditions, (*plan.Expr).Unplaced)
	}
	join.Right, join.Conditions, join.Shared, join.Correlated = r.node, append(conditions, lists.Map(r.exprs(), l.outside)...), false, true
	if join.Domain = r.grounded(); len(values) > 0 { // under an outer join they would be computed for the padded rows too
		join.Keyword = plan.Span{}
	}
	return restore(compose.Must(plan.NewJoin(n.Origin(), join)), n.Columns(), values)
}

func (l lifter) valuesOutside(r rows) map[plan.ID]*plan.Expr {
	values := map[plan.ID]*plan.Expr{}
	for id, e := range r.values {
		values[id] = l.outside(e)
	}
	return values
}

// lowerJoin computes each subquery of a join's conditions on the side that it reads. A condition with one that reads both sides
// filters the pairs of an inner join. For any other join it filters the side that may be dropped, as a function of the other.
func lowerJoin(n *plan.Join) plan.Node {
	sides := [2]*outer{newOuter(n.Left), newOuter(n.Right)}
	var conditions, onPairs []*plan.Expr
	for _, e := range n.Conditions {
		e = compose.Swap(e, func(part *plan.Expr) *plan.Expr {
			for i, input := range n.Inputs() {
				if plan.IsSubquery(part) && plan.SetOf(input.Columns()...).Covers(part) {
					return sides[i].value(part, part == e)
				}
			}
			return nil
		})
		if e.Has(plan.IsSubquery) {
			onPairs = append(onPairs, e)
		} else {
			conditions = append(conditions, e)
		}
	}
	join := *n
	join.Left, join.Right, join.Conditions = sides[0].node, sides[1].node, conditions
	switch {
	case len(onPairs) == 0:
		return compose.Must(plan.NewJoin(n.Origin(), join))
	case n.Type == plan.Full:
		compose.Check(&Refusal{onPairs[0].Span, "a subquery that reads both sides of a FULL JOIN, in its condition,"})
	case n.Type == plan.Right:
		join.Type, join.Left, join.Right = plan.Left, join.Right, join.Left
	}
	join.Keyword = plan.Span{}
	if n.Type == plan.Inner {
		return filter(n.Origin(), compose.Must(plan.NewJoin(n.Origin(), join)), plan.And(onPairs...))
	}
	read := plan.ReadBy(onPairs...).Columns(join.Left.Columns())
	stand := lists.Map(read, func(c plan.Column) plan.Column { return plan.NewParameter(c.Name, c.Type) })
	join.Right = filter(n.Origin(), join.Right, substitute(plan.And(onPairs...), plan.Bind(read, plan.Refs(stand))))
	l := lifter{outer: join.Left, parameters: plan.ParametersOf(join.Right)}
	for _, parameter := range l.parameters {
		l.arguments = append(l.arguments, substitute(parameter.Ref(), plan.Bind(stand, plan.Refs(read))))
	}
	return lateral(compose.Must(plan.NewJoin(n.Origin(), join)), l)
}
