package planner

// This file turns the subqueries of expressions into joins.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// around returns the scope that one of the block's subqueries sees: the block's own columns, and then those of outer
// queries.
func (b *block) around() *bind.Scope { return &bind.Scope{Columns: b.columns, Outer: b.env.outer} }

// subquery plans a query inside an expression. A correlated one is only started, and comes back as a block.
func (b *block) subquery(e *syntax.Expr, around *bind.Scope) (plan.Node, *block, error) {
	inside := env{ctes: b.env.ctes, outer: around}
	if e.Subquery.Node.Type != "SELECT_NODE" {
		node, err := b.query(e.Subquery.Node, inside)
		return node, nil, err
	}
	inner, err := b.start(e.Subquery.Node, inside, true)
	if err != nil || len(inner.correlated) > 0 {
		return nil, inner, err
	}
	node, err := inner.finish()
	return node, nil, err
}

// plainRows reports whether the block has no clause that looks at several rows, other than DISTINCT, and no unnest.
func (b *block) plainRows() bool {
	return len(b.q.GroupSets) == 0 && b.q.Grouping == "STANDARD_HANDLING" && b.q.Having == nil &&
		b.tail.orders == nil && b.tail.limit == nil && b.unnesting == nil
}

func (b *block) aggregates() bool {
	return slices.ContainsFunc(b.items, func(item plan.Item) bool { return item.Expr.Has(plan.IsAggregate) })
}

func errColumns(e *syntax.Expr, n int) error {
	return syntax.Errorf(e.Span, "the subquery gives %d columns, where one is needed", n)
}

// semi is a conjunct with EXISTS or IN: a join that lacks only its left input.
type semi struct {
	join plan.Join
	span plan.Span
}

// semi plans a conjunct as a semi or an anti join. It returns nil if the conjunct is of another kind.
func (b *block) semi(conjunct *syntax.Expr, scope *bind.Scope) (*semi, error) {
	e, negated := conjunct, false
	for e.Type == "OPERATOR_NOT" {
		e, negated = e.Children[0], !negated
	}
	if e.Class != "SUBQUERY" || e.SubqueryType == "SCALAR" {
		return nil, nil
	}
	s := &semi{join: plan.Join{Type: plan.Semi}, span: conjunct.Span}
	op, compares := bind.Operators[e.Comparison]
	switch {
	case e.SubqueryType != "EXISTS" && (e.SubqueryType != "ANY" || !compares):
		return nil, refuse(s.span, "this kind of subquery", "")
	case compares && e.Child.Function == "row":
		return nil, refuse(s.span, "IN with several columns", "use EXISTS")
	case negated && compares && op != plan.OpEq:
		return nil, refuse(s.span, "a comparison with ALL", "use NOT EXISTS, or compare with a min or max")
	case negated && compares:
		s.join.Type = plan.NotIn
	case negated:
		s.join.Type = plan.Anti
	}
	values, err := b.rightSide(e, &s.join, compares)
	if err != nil || !compares {
		return s, err
	}
	if len(values) != 1 {
		return nil, errColumns(e, len(values))
	}
	sought, err := scope.Expr(e.Child)
	if err != nil {
		return nil, err
	}
	match, err := plan.Call(op, sought, values[0])
	if err != nil {
		return nil, syntax.At(s.span, err)
	}
	s.join.Conditions = slices.Insert(s.join.Conditions, 0, match.At(s.span))
	return s, nil
}

// rightSide gives the join the subquery's rows and its correlated conjuncts, and returns the values that it selects.
//
// Those conjuncts can move up to the join only if each row of the subquery comes from one row of its FROM. Under a LIMIT,
// say, they decide which rows there are.
func (b *block) rightSide(e *syntax.Expr, join *plan.Join, needValues bool) ([]*plan.Expr, error) {
	node, inner, err := b.subquery(e, b.around())
	if err != nil {
		return nil, err
	}
	if inner == nil {
		join.Right = node
		return plan.Refs(plan.Visible(node.Columns())), nil
	}
	if !inner.plainRows() || inner.aggregates() {
		return nil, refuse(inner.correlated[0].Span,
			"reading the outer query from an EXISTS or IN that groups, sorts, limits or selects unnest", "do that in a CTE")
	}
	var values []*plan.Expr
	if needValues {
		for _, item := range inner.items {
			value := item.Expr.At(item.Expr.Span)
			value.Naming = false // nothing sees its name
			values = append(values, value)
		}
	}
	err = inner.attach(values...)
	join.Right, join.Conditions, join.Correlated = inner.node, inner.correlated, true
	return values, err
}

// scalar is a subquery that gives one value: a join that lacks only its left input, and then an item to compute.
type scalar struct {
	join  plan.Join
	value *plan.Item // nil if the join itself gives the value
	span  plan.Span
}

func (b *block) isScalar(id plan.ID) bool { return b.scalars[id] != nil }

// scalar binds a subquery to a column, which attach adds to the plan where it is needed.
func (b *block) scalar(e *syntax.Expr, around *bind.Scope) (*plan.Expr, error) {
	if e.SubqueryType != "SCALAR" {
		return nil, refuse(e.Span, "EXISTS, IN, ANY or ALL with a subquery, other than as a whole conjunct of WHERE or HAVING,",
			"use a LEFT JOIN or a UNION")
	}
	if b.text.Key(b.text.First(b.text.Call(e))) == "ARRAY" {
		return nil, refuse(e.Span, "ARRAY with a subquery", "select the aggregate list")
	}
	node, inner, err := b.subquery(e, around)
	if err != nil {
		return nil, err
	}
	s := &scalar{join: plan.Join{Type: plan.Scalar, Right: node}, span: e.Span}
	var column plan.Column
	switch {
	case inner == nil && len(node.Columns()) != 1:
		return nil, errColumns(e, len(node.Columns()))
	case inner == nil:
		column = node.Columns()[0]
	case len(inner.items) != 1:
		return nil, errColumns(e, len(inner.items))
	default:
		if err := inner.decorrelate(s); err != nil {
			return nil, err
		}
		column = s.value.Column
	}
	b.scalars[column.ID] = s
	return bind.StandIn(column, e.Span), nil
}

// decorrelate turns an aggregate over the rows that equal some outer values into a left join with all such groups.
//
// An outer row without a group gets NULL for each aggregate, which is their value over no rows, except for a count.
func (b *block) decorrelate(s *scalar) error {
	if !b.plainRows() || !b.aggregates() {
		return refuse(b.correlated[0].Span, "reading the outer query from a scalar subquery that is not a single aggregate",
			"use a LEFT JOIN, or an aggregate such as min")
	}
	own, outer := plan.SetOf(b.node.Columns()...), plan.SetOf(b.env.outer.Columns...)
	var keys []plan.Item
	for _, e := range b.correlated {
		if !(link{condition: e}).equates(own, outer) {
			return refuse(e.Span, "reading the outer query from a scalar subquery, other than to equate its columns with the subquery's,", "use a LEFT JOIN")
		}
		args := slices.Clone(e.Args)
		i := slices.IndexFunc(args, func(arg *plan.Expr) bool { return within(arg, own) })
		// The key is grouped as it is compared, since a cast can make two values one.
		key := plan.Compute("key", args[i].At(args[i].Span))
		key.Expr.Implicit = false
		keys, args[i] = append(keys, key), key.Ref()
		s.join.Conditions = append(s.join.Conditions, plan.Must(e.Op, args...))
	}
	value, err := b.grouping.Lift(b.items[0].Expr, b.isScalar)
	if err != nil {
		return err
	}
	if part, span := reading(value, b.isScalar, value.Span); part != nil {
		return refuse(span, "a subquery beside the aggregate of one that reads the outer query", "move it to the outer query")
	}
	b.grouping.Keys = keys
	if err := b.group(); err != nil {
		return err
	}
	value, err = value.Rewrite(func(part *plan.Expr) (*plan.Expr, error) {
		for _, call := range b.grouping.Calls {
			if part.Op == plan.OpColumn && part.Column == call.ID && call.Expr.Function().Is.Any(plan.Counts) {
				return plan.Call(plan.OpCoalesce, part, plan.Int(0))
			}
		}
		return nil, nil
	})
	if err != nil {
		return err
	}
	item := plan.Compute(b.items[0].Name, value)
	s.join.Type, s.join.Right, s.join.Correlated, s.value = plan.Left, b.node, true, &item
	return nil
}

// attach adds to the plan the scalar subqueries that the expressions read and that it lacks. No name reaches them.
func (b *block) attach(exprs ...*plan.Expr) error {
	for _, e := range exprs {
		for _, id := range e.Reads() {
			s := b.scalars[id]
			if s == nil || plan.SetOf(b.node.Columns()...)[id] {
				continue
			}
			join := s.join
			join.Left = b.node
			joined, err := plan.NewJoin(plan.Origin{}, join)
			if err != nil {
				return refuse(s.span, "a subquery that reads the groups of the query around it", "group in a CTE first")
			}
			items := plan.Keep(b.node.Columns()...)
			if s.value != nil {
				items = append(items, *s.value)
			} else {
				items = append(items, plan.Keep(join.Right.Columns()...)...)
			}
			items[len(items)-1].Hidden, items[len(items)-1].Table = true, ""
			if b.node, err = plan.NewProject(plan.Origin{}, joined, items); err != nil {
				return syntax.At(s.span, err)
			}
		}
	}
	return nil
}
