package rewrite

// This file picks the rule for an operator, and holds the short rules.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

func (w *rewriter) operator(node plan.Node, inputs []relation, need plan.Set) (relation, error) {
	r := inputs[0]
	if d := declare.Of(node); d != nil {
		return w.declaration(d, r, need)
	}
	switch n := node.(type) {
	case *plan.Project:
		return w.project(r, n.Items, need), nil
	case *plan.Filter:
		r, err := w.cutUnless(guardable(r.bind(n.Condition)) && (len(r.present) == 0 || !partial(r.bind(n.Condition))), n, r,
			"its condition may fail, or reads a list that varies")
		return r.where(r.bind(n.Condition)), err
	case *plan.Flatten:
		for _, c := range need.Columns(n.Fields) {
			r.columns[c.ID] = r.bind(compose.Field(n.Struct, c.Name))
		}
		return r, nil
	case *plan.Explode:
		return w.explode(n, r)
	case *plan.Sort:
		r.order = slices.Clone(n.Keys)
		for i, key := range n.Keys {
			r.order[i].Expr = r.bind(key.Expr)
		}
		return r, nil
	case *plan.Limit:
		return w.limit(n, r)
	case *plan.Aggregate:
		return w.aggregate(n, r, n.Keys, settled(r, need.Items(n.Calls), n.Ties()))
	case *plan.Distinct:
		return w.aggregate(n, r, plan.Keep(n.Columns()...), nil)
	case *plan.Join:
		return w.join(n, inputs[0], inputs[1], need)
	case *plan.Union:
		return w.union(n, inputs, need)
	case *plan.Window:
		return w.window(n, r, need)
	case *plan.Scan, *plan.Recursion, *plan.LastRound:
	}
	return relation{}, provenance.Refuse(node.Origin(), "what-if analysis has no rule for this operator; declare the variables above it")
}

func (w *rewriter) project(r relation, items []plan.Item, need plan.Set) relation {
	columns := map[plan.ID]*plan.Expr{}
	for _, item := range need.Items(items) {
		columns[item.ID] = r.bind(item.Expr)
		if label := w.labels[item.Expr.Column]; label != nil && item.Expr.Op == plan.OpColumn {
			*label, w.labels[item.ID] = item.Name, label
		} else {
			w.name(item.Column)
		}
	}
	r.columns = columns
	return r
}

// name starts a label for a column that a later cut may show.
func (w *rewriter) name(c plan.Column) { w.labels[c.ID] = &c.Name }

// explode opens the list as it is in the data, and applies to the member what was to be applied to each.
func (w *rewriter) explode(n *plan.Explode, r relation) (relation, error) {
	list := r.bind(n.List)
	if !compose.Varies(list) {
		r.columns[n.Member.ID] = w.open(&r, list, n.Outer)
		return r, nil
	}
	data, each, ok := mapped(list)
	if !ok {
		r, err := w.cutRows(n.Origin(), r, "the members of its list vary")
		if err != nil {
			return r, err
		}
		return w.explode(n, r)
	}
	member := w.open(&r, data, n.Outer)
	r.columns[n.Member.ID] = each(member)
	if n.Outer {
		r.columns[n.Member.ID] = compose.When(plan.Must(plan.OpGt, plan.Must("length", data), plan.Int(0)), each(member))
	}
	return r, nil
}

// open repeats each row for the members of a list that has no variables, and returns the member.
func (w *rewriter) open(r *relation, list *plan.Expr, outer bool) (member *plan.Expr) {
	if !w.inOrder {
		r.node, member = compose.Explode(r.node, list, outer)
		return member
	}
	var index *plan.Expr
	r.node, index = compose.Explode(r.node, plan.Must(plan.OpRange, plan.Must("length", list)), outer)
	r.order = append(slices.Clip(r.order), plan.SortKey{Expr: index})
	item := plan.Compute("member", plan.Must("element", list, plan.Must(plan.OpAdd, index, plan.Int(1))))
	r.node = compose.Extend(r.node, item)
	return item.Ref()
}

// limit needs to know which rows there are and how they compare. It breaks ties by every column, as the query does, and
// that order lasts.
func (w *rewriter) limit(n *plan.Limit, r relation) (relation, error) {
	r, err := w.cutUnless(r.fixed(), n, r, "which rows come first varies")
	if err != nil {
		return r, err
	}
	columns := n.Ties()
	order := slices.Concat(r.order, compose.Ascending(lists.Map(plan.Refs(columns), r.bind)...))
	var keys compose.Exprs
	for _, key := range order {
		keys.Add(key.Expr)
	}
	r.node = compose.Select(r.node, keys.List...)
	refs := plan.Refs(r.node.Columns())
	for i, key := range order {
		order[i].Expr = refs[keys.Add(key.Expr)]
	}
	for _, c := range columns {
		r.columns[c.ID] = refs[keys.Add(r.bind(c.Ref()))]
	}
	r.node, r.order = compose.Limit(compose.Sort(r.node, order...), n.Count, n.Offset), order
	return r, nil
}
