package search

// This file restates what a question asks of the result as what it asks of each operator's rows.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
)

// wish picks the rows of a node that a question is about.
type wish struct {
	goal    []*plan.Expr // holds for those rows
	values  plan.Set     // the columns from which the values in question are computed
	counted bool         // such a value depends on how many of the rows there are
	vital   bool         // without such a row, the part of the query has none either
}

// mostParts bounds a condition, which can double at each operator.
const mostParts = 500

// weighs reports whether it matters which of the rows there are, and not only whether there is any.
func (w wish) weighs() bool { return w.counted || len(w.values) > 0 }

// below gives the wish on an input of a node, or on the root of the stage that it scans.
func (w wish) below(node plan.Node, i int) wish {
	input, defined := plan.Feeds(node)[i], map[plan.ID]*plan.Expr{}
	for _, item := range node.Properties().Computes {
		defined[item.ID] = item.Expr
	}
	switch n := node.(type) {
	case *plan.Scan:
		defined = plan.Bind(n.Columns(), plan.Refs(input.Columns()))
	case *plan.Union:
		w.vital, defined = false, plan.Bind(n.Columns(), plan.Refs(input.Columns()))
	case *plan.Join:
		w = w.across(n, i)
	case *plan.Aggregate:
		w = w.before(n.Calls)
		w.vital = w.vital && len(n.Keys) > 0
	case *plan.Window:
		w = w.before(n.Calls)
	case *plan.Explode:
		if w.values[n.Member.ID] {
			w.values = plan.SetOf(w.values.Columns(input.Columns())...).AddReads(n.List)
		}
	case *plan.Recursion, *plan.LastRound:
		return wish{}
	case *plan.Project, *plan.Filter, *plan.Flatten, *plan.Distinct, *plan.Sort, *plan.Limit:
	}
	return w.restated(defined, input)
}

// before gives the wish on the rows that some aggregates or windows are computed from. A condition on one becomes a value in question.
func (w wish) before(calls []plan.Item) wish {
	tested := plan.ReadBy(w.goal...).Items(calls)
	w.counted = w.counted || len(tested)+len(w.values.Items(calls)) > 0
	w.goal = slices.DeleteFunc(slices.Clone(w.goal), func(g *plan.Expr) bool { return len(plan.ReadBy(g).Items(calls)) > 0 })
	values := plan.ReadBy(plan.Exprs(tested)...)
	for id := range w.values {
		values[id] = true
	}
	w.values = values
	return w
}

// restated replaces some columns by their definitions. A condition that then reads a column which the input lacks is left out, and what
// it reads of the input becomes a value in question.
func (w wish) restated(defined map[plan.ID]*plan.Expr, input plan.Node) wish {
	values, has := plan.Set{}, plan.SetOf(input.Columns()...)
	for id := range w.values {
		if defined[id] == nil {
			values[id] = true
		} else {
			values.AddReads(defined[id])
		}
	}
	goal := w.goal
	w.goal = nil
	for _, g := range goal {
		e, err := g.Substitute(defined)
		if err == nil && has.Covers(e) && len(e.Reads()) > 0 && !compose.Longer(e, mostParts) {
			w.goal = append(w.goal, e)
		} else if err == nil && has.Feeds(e) {
			values.AddReads(e)
		}
	}
	w.values = plan.SetOf(values.Columns(input.Columns())...)
	return w
}

// across gives the wish on one side of a join. What is asked of a key is asked of its partner too.
func (w wish) across(n *plan.Join, side int) wish {
	own, partners := plan.SetOf(n.Inputs()[side].Columns()...), map[plan.ID]*plan.Expr{}
	for _, pair := range keyPairs(n, side) {
		if key := pair[1].Uncast(); key.Op == plan.OpColumn {
			partners[key.Column] = pair[0]
		}
	}
	optional := n.Type == plan.Full || n.Type == plan.Right && side == 0 || side == 1 && !slices.Contains([]plan.JoinType{plan.Inner, plan.Semi, plan.Right}, n.Type)
	if optional { // a row has a partner if something is asked of that
		asked := slices.ContainsFunc(w.goal, own.Covers)
		w.vital = w.vital && asked && n.Type != plan.Full
		w.counted = w.counted && (asked || n.Type == plan.Full || n.Type.Filters())
	}
	if len(w.values.Columns(n.Right.Columns())) > 0 { // the keys decide which value a row gets
		w.values = plan.ReadBy(n.Conditions...).Add(w.values.Columns(n.Columns())...)
	}
	goal := w.goal
	w.goal = nil
	for _, g := range goal {
		if e, err := g.Substitute(partners); err == nil {
			w.goal = append(w.goal, e)
		}
	}
	return w
}

// keyPairs lists what a join equates: an expression over one side, and one over the other.
func keyPairs(n *plan.Join, side int) (pairs [][2]*plan.Expr) {
	own, other := plan.SetOf(n.Inputs()[side].Columns()...), plan.SetOf(n.Inputs()[1-side].Columns()...)
	for _, e := range n.Conditions {
		for i := 0; (e.Op == plan.OpEq || e.Op == plan.OpSame) && i < 2; i++ {
			if a, b := e.Args[i], e.Args[1-i]; own.Feeds(a) && own.Covers(a) && other.Feeds(b) && other.Covers(b) {
				pairs = append(pairs, [2]*plan.Expr{a, b})
			}
		}
	}
	return pairs
}
