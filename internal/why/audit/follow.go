package audit

// This file follows values down the plan, to where they come from.

import (
	"iter"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// longest bounds an expression that is followed further. Each step down can double it.
const longest = 200

// below restates an expression over a node's columns as one over an input's. It reports false if the node itself makes the value, as
// an aggregate or a union does, or if it needs both sides of a join.
func below(node plan.Node, e *plan.Expr) (plan.Node, *plan.Expr, bool) {
	if computes := node.Properties().Computes; len(computes) > 0 {
		values := map[plan.ID]*plan.Expr{}
		for _, item := range plan.ReadBy(e).Items(computes) {
			if plan.IsAggregate(item.Expr) {
				return nil, nil, false
			}
			values[item.ID] = item.Expr
		}
		var err error
		if e, err = e.Substitute(values); err != nil || compose.Longer(e, longest) {
			return nil, nil, false
		}
	}
	for _, input := range node.Inputs() {
		if plan.SetOf(input.Columns()...).Covers(e) && !plan.Is[*plan.Union](node) && !plan.Is[*plan.Recursion](node) {
			return input, e, true
		}
	}
	return nil, nil, false
}

// downTo restates an expression over a node's columns as one over those of a node further down.
func downTo(node plan.Node, e *plan.Expr, target plan.Node) (*plan.Expr, bool) {
	for node != target {
		var ok bool
		if node, e, ok = below(node, e); !ok {
			return nil, false
		}
	}
	return e, true
}

// source follows a value down as far as it goes. There it has every value that it has above, and maybe more. One that can fail stays
// above the filters that may guard it.
func source(node plan.Node, e *plan.Expr) (plan.Node, *plan.Expr) {
	for {
		input, restated, ok := below(node, e)
		if !ok || risky(e) && !plan.Is[*plan.Project](node) {
			return node, e
		}
		node, e = input, restated
	}
}

func risky(e *plan.Expr) bool {
	return e.Has(func(part *plan.Expr) bool { return part.Fails() == plan.OnSome && len(part.Reads()) > 0 })
}

// valuesOf returns a plan whose one column has the values of an expression at its sources.
func valuesOf(node plan.Node, e *plan.Expr) plan.Node {
	node, e = source(node, e)
	union, ok := node.(*plan.Union)
	if !ok {
		return compose.Select(node, e)
	}
	return compose.Union(lists.Map(union.Inputs(), func(input plan.Node) plan.Node {
		return valuesOf(input, compose.Substitute(e, plan.Bind(union.Columns(), plan.Refs(input.Columns()))))
	})...)
}

// tests visits the conditions in the check's expressions that the result depends on, if the user wrote the operator.
func (c *check) tests() iter.Seq[*plan.Expr] {
	return func(yield func(*plan.Expr) bool) {
		if !c.node.Origin().Known() {
			return
		}
		available, unused := plan.Set{}, map[*plan.Expr]bool{}
		for _, input := range c.node.Inputs() {
			available.Add(input.Columns()...)
		}
		for _, item := range c.node.Properties().Computes {
			unused[item.Expr] = !c.needed[c.node][item.ID] && (plan.IsAggregate(item.Expr) || !plan.Is[*plan.Aggregate](c.node))
		}
		for _, e := range c.node.Exprs() {
			for part := range e.All() {
				if overMembers(part) {
					available[part.Args[1].Column] = true
				}
				if !unused[e] && len(part.Args) > 0 && part.Type.Kind == types.KindBool && available.Covers(part) && !yield(part) {
					return
				}
			}
		}
	}
}

// overMembers reports whether an expression applies a lambda to each member of a list.
func overMembers(e *plan.Expr) bool { return e.Op == "list_filter" || e.Op == "list_transform" }

func contains(e, part *plan.Expr) bool { return e.Has(func(p *plan.Expr) bool { return p == part }) }

// rowsFor returns the rows on which a node evaluates a part of its expressions. For a join those are the rows of one side, or else the
// pairs that meet its other conditions. Inside a lambda there is a row for each member of its list.
func rowsFor(node plan.Node, part *plan.Expr) plan.Node {
	for _, input := range node.Inputs() {
		if plan.SetOf(input.Columns()...).Covers(part) {
			return input
		}
	}
	rows := node.Inputs()[0]
	if join, ok := node.(*plan.Join); ok {
		rows = rejoined(join, plan.Inner, slices.DeleteFunc(slices.Clone(join.Conditions), func(e *plan.Expr) bool { return contains(e, part) }))
	}
	for _, e := range node.Exprs() {
		for each := range e.All() {
			if overMembers(each) && contains(each.Args[1], part) {
				exploded, member := compose.Explode(rows, each.Args[0], false)
				parameter := plan.Column{ID: each.Args[1].Column, Name: each.Args[1].Name, Type: member.Type}
				rows = compose.Project(exploded, append(plan.Keep(rows.Columns()...), plan.Item{Column: parameter, Expr: member})...)
			}
		}
	}
	return rows
}

// key is an equality between the two sides of a join.
type key struct {
	condition *plan.Expr
	sides     [2]*plan.Expr // over the left input and over the right
}

// keysOf lists a join's equalities, and its conditions with some other operators.
func keysOf(n *plan.Join, also ...plan.Op) (keys []key) {
	left, right := plan.SetOf(n.Left.Columns()...), plan.SetOf(n.Right.Columns()...)
	within := func(e *plan.Expr, side plan.Set) bool { return side.Feeds(e) && side.Covers(e) }
	for _, e := range n.Conditions {
		for i := 0; (e.Op == plan.OpEq || slices.Contains(also, e.Op)) && i < 2; i++ {
			if within(e.Args[i], left) && within(e.Args[1-i], right) {
				keys = append(keys, key{e, [2]*plan.Expr{e.Args[i], e.Args[1-i]}})
			}
		}
	}
	return keys
}

// sideOf returns one side of each key.
func sideOf(keys []key, side int) []*plan.Expr {
	return lists.Map(keys, func(k key) *plan.Expr { return k.sides[side] })
}

// holds reports whether a node is the top or lies below it.
func (a *auditor) holds(top, node plan.Node) bool {
	for node != nil && node != top {
		node = a.parents[node]
	}
	return node != nil
}

// feeds reports whether some columns of a node go into any of some expressions over the rows of a node above it.
func (a *auditor) feeds(columns []plan.Column, node, top plan.Node, exprs ...*plan.Expr) bool {
	fed := plan.SetOf(columns...)
	for node != top {
		node = a.parents[node]
		for _, item := range node.Properties().Computes {
			fed[item.ID] = fed[item.ID] || fed.Feeds(item.Expr)
		}
		if n, ok := node.(*plan.Explode); ok {
			fed[n.Member.ID] = fed.Feeds(n.List)
		}
		for _, input := range node.Inputs() {
			for i := 0; plan.Is[*plan.Union](node) && i < len(input.Columns()); i++ {
				fed[node.Columns()[i].ID] = fed[node.Columns()[i].ID] || fed[input.Columns()[i].ID]
			}
		}
	}
	return slices.ContainsFunc(exprs, fed.Feeds)
}
