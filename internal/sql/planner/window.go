package planner

// This file plans window functions, QUALIFY and DISTINCT ON.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// qualify binds QUALIFY. A name there is a column first, and an alias only failing that.
func (b *block) qualify() (conditions, error) {
	c, err := b.conditions(b.q.Qualify, b.scope(names{aliases: len(b.q.Items), unnest: true}))
	if err == nil && b.q.Qualify != nil && !b.windows.Any() {
		err = syntax.Errorf(b.q.Qualify.Span, "QUALIFY needs a window function, in itself or in the select list; use WHERE or HAVING")
	}
	return c, err
}

// window adds the windows and QUALIFY, given the expressions that are computed after them.
func (b *block) window(last []**plan.Expr, qualify conditions) (err error) {
	if !b.windows.Any() {
		return nil
	}
	for _, e := range b.windows.Exprs() {
		if b.unnests(*e) {
			return syntax.Errorf((*e).Span, "unnest cannot stand inside a window function; unnest in FROM")
		}
	}
	used := plan.Set{}
	for _, e := range slices.Concat(last, qualify.exprs(), b.unnesting.exprs()) {
		used.AddReads(*e)
	}
	if b.node, err = b.windows.Apply(b.node, used); err != nil {
		return err
	}
	return b.filter(qualify)
}

// distinctOn binds the keys of DISTINCT ON, like those of ORDER BY. A plain DISTINCT is on the whole select list if the query
// sorts by a value that the list drops. There are no keys for any other query.
func (b *block) distinctOn(order []sortKey) (on []sortKey, err error) {
	if len(b.tail.on) > 0 {
		return b.orderBy(tail{orders: lists.Map(b.tail.on, func(e *syntax.Expr) syntax.Order { return syntax.Order{Expression: e} })})
	}
	if b.tail.distinct && slices.ContainsFunc(order, sortKey.dropped) {
		for i := range b.items {
			on = append(on, sortKey{item: i})
		}
	}
	return on, nil
}

// keepFirst keeps the first of the rows that agree on the keys of DISTINCT ON, in the query's order.
func (b *block) keepFirst(on, order []sortKey, last []**plan.Expr) (err error) {
	if on == nil {
		return nil
	}
	keyword := b.text.Forward(b.q.At, "DISTINCT")
	origin := b.origin("Distinct", "", b.token(keyword))
	if origin.Text = ""; len(b.tail.on) > 0 {
		origin = b.origin("Distinct", "", b.text.Between(keyword+1, b.text.Tokens[keyword+2].Pair))
	}
	keys := lists.Map(b.belowItems(on), func(key plan.SortKey) *plan.Expr { return key.Expr })
	sorted := lists.Map(b.belowItems(order), plan.SortKey.Unplaced)
	for i, key := range order { // a repair may turn a key's direction
		sorted[i].Expr = sorted[i].Expr.At(key.span)
	}
	used := plan.ReadBy(lists.Map(last, func(e **plan.Expr) *plan.Expr { return *e })...)
	b.node, err = bind.FirstOfEach(origin, b.node, keys, sorted, used)
	return err
}
