package gen

// This file writes the operators that depend on the order of rows.

import (
	"maps"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// sort only computes the keys. The ORDER BY is written where the order matters: at a limit, or at the end.
func (g *generator) sort(n *plan.Sort, need plan.Set, ordered bool) relation {
	if !ordered {
		return g.relation(n.Input, need, false)
	}
	order := slices.Clone(n.Keys)
	items := maps.Clone(need).AddReads(n.Exprs()...).Items(plan.Keep(n.Input.Columns()...))
	for i, key := range order {
		if key.Expr.Op != plan.OpColumn {
			item := plan.Compute("sort_key", key.Expr)
			items, order[i].Expr = append(items, item), item.Ref()
		}
	}
	r := g.compute(n, items, false)
	r.order = order
	return r
}

// limit writes a limit that is not the root, and seals it against filters from above. A limit whose rows must stay in the
// order of the sources is left unsealed, since sealing would lose that order. That is safe, because no operator between it
// and the root, or the next limit, adds a filter.
func (g *generator) limit(n *plan.Limit, need plan.Set, ordered bool) relation {
	r, tail := g.limited(n, need)
	r = g.project(r, need.Items(plan.Keep(n.Columns()...)), nil, g.orderBy(r)+tail)
	if !ordered {
		r.order = nil
	}
	if g.inOrder && n.InOrder {
		return r
	}
	return r.wrapped(g.dialect.Sealed)
}

// inSourceOrder writes a node whose rows keep the order of their sources, as far as the plan does.
func (g *generator) inSourceOrder(node plan.Node, need plan.Set) relation {
	defer func(was bool) { g.inOrder = was }(g.inOrder)
	g.inOrder = true
	return g.relation(node, need, true)
}

// asTheyCome writes the input of a node that wants its rows in the order of their sources. If the engine would lose that order
// there, as every engine does in an aggregation, the relation has it as a key.
func (g *generator) asTheyCome(node plan.Node, need plan.Set) relation {
	input := node.Inputs()[0]
	r := g.inSourceOrder(input, need)
	if !g.dialect.Scrambles(node) && !plan.Is[*plan.Aggregate](node) {
		return r
	}
	place := plan.NewColumn("place", types.Int)
	r = g.project(r, need.Items(plan.Keep(input.Columns()...)), []string{alias(g.dialect.Place(), g.name(place.ID, place.Name))}, "")
	r.order = append(slices.Clip(r.order), plan.SortKey{Expr: place.Ref()})
	return r
}

// input writes the input of a row-by-row operator. The caller passes the result to unscrambled.
func (g *generator) input(node plan.Node, need plan.Set, ordered bool) relation {
	if g.inOrder && g.dialect.Scrambles(node) {
		return g.asTheyCome(node, need)
	}
	return g.relation(node.Inputs()[0], need, ordered)
}

// unscrambled sorts the rows of an operator back into the order of the sources, if that is wanted and the engine loses it there.
// The members of one list stay in their order, since they are opened after the sort.
func (g *generator) unscrambled(node plan.Node, r relation, items []plan.Item) relation {
	if g.inOrder && g.dialect.Scrambles(node) {
		r = g.project(r, items, nil, g.orderBy(r))
		r.order = nil
	}
	return r
}

// limited returns a limit's input in its total order, and the clause that cuts it.
func (g *generator) limited(n *plan.Limit, need plan.Set) (relation, string) {
	clause := "\n" + g.dialect.Limit(n.Count, n.Offset)
	if n.InOrder {
		return g.asTheyCome(n, need), clause
	}
	columns := n.Ties()
	r := g.relation(n.Input, plan.SetOf(columns...), !plan.InSourceOrder(n.Input))
	if r.alias == "" {
		r = g.project(r, plan.Keep(columns...), nil, "")
	}
	keyed := plan.Set{}
	for _, key := range r.order {
		keyed[key.Expr.Column] = true
	}
	for _, c := range columns {
		if !keyed[c.ID] {
			r.order = append(r.order, plan.SortKey{Expr: c.Ref()})
		}
	}
	return r, clause
}
