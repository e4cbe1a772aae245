package decorrelate

// This file gives each outer row the value of a subquery, or keeps the rows for which it is true.

import (
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// outer is the input of an operator, which gains a column for each of its subqueries.
type outer struct {
	node  plan.Node
	known map[string]*plan.Expr
}

func newOuter(node plan.Node) *outer { return &outer{node: node, known: map[string]*plan.Expr{}} }

// value replaces an expression's subqueries. If tested is set, it matters only whether the expression is true.
func (o *outer) value(e *plan.Expr, tested bool) *plan.Expr {
	if !e.Has(plan.IsSubquery) {
		return e
	}
	if !plan.IsSubquery(e) {
		args := make([]*plan.Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = o.value(arg, tested && (e.Op == plan.OpAnd || e.Op == plan.OpOr) || e.Op == plan.OpCase && i%2 == 0 && i < len(args)-1)
		}
		rebuilt := *e // each argument keeps its type
		rebuilt.Args = args
		return &rebuilt
	}
	key := fmt.Sprint(tested, e.Key())
	if o.known[key] == nil {
		o.known[key] = o.compute(e, tested)
	}
	return o.known[key].At(e.Span)
}

// column returns a value as a path, and computes it first if it is none.
func (o *outer) column(e *plan.Expr) *plan.Expr {
	if _, _, isPath := e.Path(); isPath {
		return e
	}
	item := hidden("subquery", e.Unplaced())
	o.node = compose.Extend(o.node, item)
	return standIn(item.Column)
}

// open computes a subquery's arguments, and the subqueries among the values that it compares.
func (o *outer) open(e *plan.Expr) (*plan.Subquery, lifter, []*plan.Expr) {
	s, arguments, sought := e.Subquery()
	arguments = lists.Map(arguments, func(arg *plan.Expr) *plan.Expr { return o.column(o.value(arg, false)) })
	sought = lists.Map(sought, func(arg *plan.Expr) *plan.Expr { return o.value(arg, false) })
	return s, lifter{outer: o.node, parameters: s.Parameters, arguments: arguments}, sought
}

func (o *outer) compute(e *plan.Expr, tested bool) *plan.Expr {
	s, l, sought := o.open(e)
	var value *plan.Expr
	switch s.Kind {
	case plan.OnlyValue:
		return o.only(l, s.Plan)
	case plan.AllValues:
		value = o.all(l, s.Plan)
	case plan.Exists:
		node, _ := bare(s)
		value = o.exists(l, l.lift(node, unordered))
	case plan.AnyRow:
		value = o.any(l, s, lists.Map(sought, (*plan.Expr).Unplaced), tested)
	}
	return o.column(compose.Cast(value, e.Type))
}

// lookUp gives each outer row its single row, unless that is a row of constants which none of the expressions reads.
func (l lifter) lookUp(node plan.Node, r rows, exprs []*plan.Expr) plan.Node {
	if oneRow(r.node) && !slices.ContainsFunc(exprs, plan.SetOf(r.node.Columns()...).Feeds) {
		return node
	}
	join := plan.Join{Type: plan.Left, Left: node, Right: r.node, Correlated: len(r.conditions) > 0, Domain: r.grounded()}
	join.Conditions = lists.Map(r.exprs(), l.outside)
	return checkSize(compose.Must(plan.NewJoin(plan.Origin{}, join)))
}

// fetch returns, over the outer rows, some expressions over a single row.
func (o *outer) fetch(l lifter, r rows, exprs ...*plan.Expr) []*plan.Expr {
	exprs = lists.Map(exprs, r.read)
	o.node = l.lookUp(o.node, r, exprs)
	return lists.Map(exprs, l.outside)
}

// totals returns aggregates of the rows that each outer row has.
func (o *outer) totals(l lifter, r rows, calls ...*plan.Expr) []*plan.Expr {
	items := lists.Map(calls, func(e *plan.Expr) plan.Item { return hidden(string(e.Op), e.Unplaced()) })
	return o.fetch(l, l.group(plan.Origin{}, r, nil, items), lists.Map(items, func(item plan.Item) *plan.Expr { return standIn(item.Column) })...)
}

// only returns the value of a scalar subquery. Its rows are counted where it is read, so too many fail only a row that gets there.
func (o *outer) only(l lifter, node plan.Node) *plan.Expr {
	column := plan.Visible(node.Columns())[0]
	if len(l.parameters) == 0 {
		if plan.Index(o.node.Columns(), column.ID) >= 0 || len(node.Columns()) > 1 {
			node = compose.Select(node, column.Ref())
			column = node.Columns()[0]
		}
		items := plan.Keep(slices.Concat(o.node.Columns(), node.Columns())...)
		items[len(items)-1].Hidden, items[len(items)-1].Table = true, ""
		o.node = compose.Project(compose.Join(plan.Scalar, o.node, node), items...)
		return standIn(column)
	}
	r := l.lift(node, unordered)
	if r.single {
		value := hidden(column.Name, o.fetch(l, r, column.Ref())[0].Unplaced())
		o.node = compose.Project(o.node, append(plan.Keep(l.outer.Columns()...), value)...)
		return standIn(value.Column)
	}
	totals := o.totals(l, r, call(plan.OpCountRows), call(plan.OpMin, column.Ref()))
	return compose.Cast(compose.When(call(plan.OpAtMostOne, totals[0]), totals[1]), column.Type)
}

// all returns a subquery's values as a list. Each goes with its row's number, by which the list is sorted.
func (o *outer) all(l lifter, node plan.Node) *plan.Expr {
	column := plan.Visible(node.Columns())[0]
	r := l.number(plan.Origin{}, l.lift(node, orderingOf(plan.InSourceOrder(node))), []plan.Column{column})
	pairs := o.totals(l, r, call(plan.OpList, plan.Tuple(r.order[0].Expr, column.Ref())))[0]
	list := compose.Each("list_transform", call("list_sort", pairs), func(pair *plan.Expr) *plan.Expr { return plan.Part(pair, 1) })
	return call(plan.OpCoalesce, list, call("list_value"))
}

func (o *outer) exists(l lifter, r rows) *plan.Expr {
	if r.single {
		return plan.Bool(true)
	}
	return call(plan.OpGt, o.totals(l, r, call(plan.OpCountRows))[0], plan.Int(0))
}

// any compares values with a subquery's rows. The result is true if one comparison is, or else NULL if one is, or else false.
func (o *outer) any(l lifter, s *plan.Subquery, sought []*plan.Expr, tested bool) *plan.Expr {
	r, listed := l.lift(s.Plan, unordered), plan.Refs(plan.Visible(s.Plan.Columns()))
	if r.single {
		return plan.And(comparisons(s.Compare, sought, o.fetch(l, r, listed...))...)
	}
	r = l.keyed(r, listed...)
	var found *plan.Expr
	if s.Compare == plan.OpEq {
		found = o.finds(l, r, sought, listed)
	} else { // it is enough to compare with the least value, or the greatest, or both
		value := compose.Cast(listed[0], comparisons(s.Compare, sought, listed)[0].Args[1].Type)
		ends := lists.Map(extremes[s.Compare], func(op plan.Op) *plan.Expr { return call(op, value) })
		found = plan.Or(lists.Map(o.totals(l, r, ends...), func(end *plan.Expr) *plan.Expr { return call(s.Compare, sought[0], end) })...)
	}
	if tested {
		return found
	}
	return call(plan.OpCase, found, plan.Bool(true), o.doubts(l, r, sought, listed), compose.Null(types.Bool), plan.Bool(false))
}

var extremes = map[plan.Op][]plan.Op{
	plan.OpGt: {plan.OpMin}, plan.OpGe: {plan.OpMin}, plan.OpLt: {plan.OpMax}, plan.OpLe: {plan.OpMax}, plan.OpNe: {plan.OpMin, plan.OpMax},
}

func comparisons(op plan.Op, sought, listed []*plan.Expr) []*plan.Expr {
	all := make([]*plan.Expr, len(sought))
	for i := range sought {
		all[i] = call(op, sought[i], listed[i])
	}
	return all
}

// finds returns whether any row has the sought values. Those are further parameters, so the rows are grouped by what they list.
func (o *outer) finds(l lifter, r rows, sought, listed []*plan.Expr) *plan.Expr {
	for i, e := range sought {
		if len(e.Reads()) > 0 {
			l, e = l.with(e)
		}
		r = l.filter(plan.Origin{}, r, call(plan.OpEq, e, listed[i]))
	}
	return o.exists(l, r)
}

// doubts returns whether the comparison with any row is NULL, given that none is true. With several columns DuckDB takes it to be so
// if either side has a NULL, even where another column differs.
func (o *outer) doubts(l lifter, r rows, sought, listed []*plan.Expr) *plan.Expr {
	whole := func(values []*plan.Expr) *plan.Expr {
		return plan.And(lists.Map(values, func(e *plan.Expr) *plan.Expr { return call(plan.OpIsNotNull, e) })...)
	}
	totals := o.totals(l, r, call(plan.OpCountRows), call(plan.OpCount, plan.If(whole(listed), plan.Int(1))))
	return call(plan.OpGt, totals[0], compose.If(whole(sought), totals[1], plan.Int(0)))
}

// SeeksNull reports whether a join only looks up the totals of doubts. Its left input is then the join that looks for the value itself.
func SeeksNull(join *plan.Join) bool {
	finds, joins := join.Left.(*plan.Join)
	totals, groups := join.Right.(*plan.Aggregate)
	return joins && groups && finds.Type == plan.Left && join.Type == plan.Left &&
		slices.ContainsFunc(totals.Calls, func(item plan.Item) bool { return item.Name == string(plan.OpCount) && !item.Expr.Span.Known() })
}

// bare returns the plan of an EXISTS or an ANY without the last operators, where they have no bearing on its value, and the values
// that it selects. The conditions on parameters can then reach the join with the outer rows.
func bare(s *plan.Subquery) (plan.Node, []*plan.Expr) {
	node, values, selected := s.Plan, plan.Refs(plan.Visible(s.Plan.Columns())), false
	for len(s.Parameters) > 0 {
		limit, limits := node.(*plan.Limit)
		if n, ok := node.(*plan.Project); ok && !selected {
			selected, values = true, lists.Map(values, func(e *plan.Expr) *plan.Expr {
				value := *n.Items[plan.Index(n.Columns(), e.Column)].Expr
				value.Naming = false // nothing sees its name
				return &value
			})
		} else if !plan.Is[*plan.Sort](node) && !plan.Is[*plan.Distinct](node) && (!limits || s.Kind != plan.Exists || limit.Offset > 0 || limit.Count == 0) {
			break
		}
		node = node.Inputs()[0]
	}
	return node, values
}

// filter keeps the rows that meet a condition with subqueries. One that is only an EXISTS or an IN becomes a semi or an anti join.
func filter(origin plan.Origin, input plan.Node, test *plan.Expr) plan.Node {
	o := newOuter(input)
	if e, negated := plan.Quantified(test); e != nil {
		if s, _, sought := e.Subquery(); !negated || s.Kind == plan.Exists || s.Compare == plan.OpEq && len(sought) == 1 {
			return o.semi(origin, e, negated, test.Span)
		}
	}
	test = o.value(test, true)
	return compose.Must(plan.NewFilter(origin, o.node, test))
}

func (o *outer) semi(origin plan.Origin, e *plan.Expr, negated bool, span plan.Span) plan.Node {
	s, l, sought := o.open(e)
	node, listed := bare(s)
	r := l.plain(l.lift(node, unordered))
	join := plan.Join{Type: plan.Semi, Left: o.node, Correlated: len(s.Parameters) > 0, Domain: r.grounded()}
	label := "SemiJoin"
	if negated {
		join.Type, label = plan.Anti, "AntiJoin"
	}
	if s.Kind == plan.AnyRow {
		// Engines take NOT IN as a subquery, which should then read the outer row only in its WHERE.
		simple := !join.Correlated || !r.dependsOn(listed...) && !join.Domain && !plan.HasDomain(r.node)
		listed = lists.Map(listed, func(value *plan.Expr) *plan.Expr { return l.outside(r.read(value)) })
		if join.Conditions = comparisons(s.Compare, sought, listed); len(sought) == 1 {
			join.Conditions[0] = join.Conditions[0].At(span)
		}
		if negated && simple {
			join.Type = plan.NotIn
		} else if negated {
			join.Conditions[0] = call(plan.OpCoalesce, join.Conditions[0].Unplaced(), plan.Bool(true))
		}
	}
	join.Right, join.Conditions = r.node, append(join.Conditions, lists.Map(r.exprs(), l.outside)...)
	if origin.Kind == "Where" {
		origin.Kind, origin.Label = "Join", label
	}
	return compose.Must(plan.NewJoin(origin, join))
}
