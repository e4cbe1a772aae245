// Package decorrelate turns subqueries and lateral joins into ordinary joins.
//
// Read decorrelate.go first, then rows.go. A subquery is planned like any query, and reads the queries around it through
// parameters. The rules of operators.go and joins.go move each condition on a parameter up through the subquery's operators, until
// it can be a condition of the join with the outer rows. Where one cannot move, the subquery is first joined with the distinct
// values of its parameters, which are called its domain. That follows Neumann and Kemper, "Unnesting Arbitrary Queries" (BTW
// 2015). values.go then makes one value of the rows that each outer row has.
package decorrelate

import (
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// Refusal names a form that cannot be turned into joins.
type Refusal struct {
	Span plan.Span
	What string
}

func (r *Refusal) Error() string { return r.What + " is not supported" }

// ErrTooLarge refuses a plan that grows past maxNodes. A domain reads the outer rows again, so nested ones multiply.
var ErrTooLarge = errors.New("the query is too large once its subqueries are joins, or they read each other too deeply; Write a part of it to a file and Read that")

const maxNodes = 5000

func checkSize(root plan.Node) plan.Node {
	nodes := 0
	if plan.HasNode(root, func(plan.Node) bool { nodes++; return nodes > maxNodes }) {
		compose.Check(ErrTooLarge)
	}
	return root
}

// Plan returns a plan with the same columns and rows, and with no subquery in its expressions. The plans of those subqueries must
// have been through Plan already.
func Plan(root plan.Node) (_ plan.Node, err error) {
	defer compose.Recover(&err)
	done := map[plan.Node]plan.Node{} // a node that is read twice stays one node
	var visit func(plan.Node) plan.Node
	visit = func(node plan.Node) plan.Node {
		if done[node] == nil {
			done[node] = lower(plan.WithInputs(node, lists.Map(node.Inputs(), visit)...))
		}
		return done[node]
	}
	return visit(root), nil
}

// lower computes a node's subqueries below it.
func lower(node plan.Node) plan.Node {
	if !plan.HasSubquery(node) {
		return node
	}
	var lowered plan.Node
	if n, ok := node.(*plan.Join); ok {
		lowered = lowerJoin(n)
	} else if n, ok := node.(*plan.Filter); ok {
		lowered = filter(n.Origin(), n.Input, n.Condition)
	} else {
		input, resort := node.Inputs()[0], func(rows plan.Node) plan.Node { return rows }
		if sort := sortUnder(input); sort != nil && plan.Is[*plan.Project](node) { // a join would lose the order
			input, resort = sort.Input, func(rows plan.Node) plan.Node { return rebuild(sort, rows, func(e *plan.Expr) *plan.Expr { return e }) }
		}
		o := newOuter(input)
		for _, e := range node.Exprs() {
			o.value(e, false)
		}
		lowered = rebuild(node, resort(o.node), func(e *plan.Expr) *plan.Expr { return o.value(e, false) })
	}
	return checkSize(restore(lowered, node.Columns(), renamed(node, lowered)))
}

// sortUnder returns the sort that a node is, or that it only drops columns of.
func sortUnder(node plan.Node) *plan.Sort {
	if n, ok := node.(*plan.Project); ok && !slices.ContainsFunc(n.Items, func(item plan.Item) bool { return item.Expr.Column != item.ID }) {
		node = n.Input
	}
	sort, _ := node.(*plan.Sort)
	return sort
}

// rebuild returns a node of one input over another, which may have other columns, and with each expression replaced.
func rebuild(node, input plan.Node, replace func(*plan.Expr) *plan.Expr) plan.Node {
	origin := node.Origin()
	switch n := node.(type) {
	case *plan.Project:
		return compose.Must(plan.NewProject(origin, input, mapItems(n.Items, replace)))
	case *plan.Aggregate:
		return compose.Must(plan.NewAggregate(origin, input, mapItems(n.Keys, replace), mapItems(n.Calls, replace)))
	case *plan.Sort:
		return compose.Must(plan.NewSort(origin, input, mapKeys(n.Keys, replace)))
	case *plan.Flatten:
		return compose.Must(plan.NewFlatten(origin, input, replace(n.Struct)))
	case *plan.Explode:
		return compose.Must(plan.NewExplode(origin, input, replace(n.List), n.Member.Table, n.Member.Name, n.Outer))
	case *plan.Window:
		return compose.Must(overWindow(n, input, replace).Complete(origin))
	case *plan.Scan, *plan.Filter, *plan.Join, *plan.Union, *plan.Distinct, *plan.Limit, *plan.Recursion, *plan.LastRound:
	}
	compose.Check(&Refusal{origin.Span, "a subquery in " + origin.Name()})
	return nil
}

func overWindow(n *plan.Window, input plan.Node, replace func(*plan.Expr) *plan.Expr) plan.Window {
	window := compose.Must(n.Mapped(func(e *plan.Expr) (*plan.Expr, error) { return replace(e), nil }))
	window.Input = input
	return window
}

func mapItems(items []plan.Item, replace func(*plan.Expr) *plan.Expr) []plan.Item {
	return lists.Map(items, func(item plan.Item) plan.Item {
		item.Expr = replace(item.Expr)
		return item
	})
}

func mapKeys(keys []plan.SortKey, replace func(*plan.Expr) *plan.Expr) []plan.SortKey {
	return lists.Map(keys, func(key plan.SortKey) plan.SortKey {
		key.Expr = replace(key.Expr)
		return key
	})
}

// renamed maps the columns of a node to those that its rebuilt copy has made anew, which are the last of both.
func renamed(node, rebuilt plan.Node) map[plan.ID]*plan.Expr {
	values, has := map[plan.ID]*plan.Expr{}, plan.SetOf(rebuilt.Columns()...)
	for i, c := range node.Columns() {
		if made := !has[c.ID] && plan.Index(node.Inputs()[0].Columns(), c.ID) < 0; made {
			values[c.ID] = rebuilt.Columns()[len(rebuilt.Columns())-len(node.Columns())+i].Ref()
		}
	}
	return values
}

// restore gives a node exactly these columns. Values has those that it lacks.
func restore(node plan.Node, columns []plan.Column, values map[plan.ID]*plan.Expr) plan.Node {
	if slices.Equal(node.Columns(), columns) {
		return node
	}
	return compose.Project(node, mapItems(plan.Keep(columns...), func(e *plan.Expr) *plan.Expr { return substitute(e, values) })...)
}

// substitute replaces the columns that have an entry. What replaces one stands at its place in the text.
func substitute(e *plan.Expr, values map[plan.ID]*plan.Expr) *plan.Expr {
	if !slices.ContainsFunc(e.Reads(), func(id plan.ID) bool { return values[id] != nil }) {
		return e
	}
	return compose.Swap(e, func(part *plan.Expr) *plan.Expr {
		if part.Op != plan.OpColumn || values[part.Column] == nil {
			return nil
		}
		value := values[part.Column].Unplaced().At(part.Span)
		value.Lifted, value.Naming = value.Lifted || part.Lifted, part.Naming
		return value
	})
}

// hidden makes a column that no name reaches.
func hidden(name string, e *plan.Expr) plan.Item {
	item := plan.Compute(name, e)
	item.Hidden = true
	return item
}

// standIn reads a column that holds the value of something that the user wrote, and that a repair cannot swap for another.
func standIn(c plan.Column) *plan.Expr {
	ref := c.Ref()
	ref.Lifted = true
	return ref
}

func call(op plan.Op, args ...*plan.Expr) *plan.Expr { return compose.Must(plan.Call(op, args...)) }

func dependent(e *plan.Expr) bool { return e.Has(plan.IsParameter) }

// risky reports whether ordinary values of a column can fail an expression.
func risky(e *plan.Expr) bool {
	return e.Has(func(part *plan.Expr) bool {
		return part.Fails() == plan.OnSome && !plan.IsAggregate(part) && len(part.Reads()) > 0
	})
}

// long reports whether an expression should be computed before it is substituted again, since that can double it each time.
func long(e *plan.Expr) bool { return compose.Longer(e, 500) }
