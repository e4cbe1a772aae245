package planner

// This file plans ORDER BY and LIMIT.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// tail holds the clauses that apply to a query's result.
type tail struct {
	at       int // the query's own token
	distinct bool
	on       []*syntax.Expr // the keys of DISTINCT ON
	orders   []syntax.Order
	limit    *syntax.Modifier
}

func (p *planner) tailOf(q *syntax.Query) (tail, error) {
	t := tail{at: q.At}
	for _, m := range q.Modifiers {
		switch {
		case m.Type == "DISTINCT_MODIFIER" && q.Type == "SELECT_NODE":
			t.distinct, t.on = true, m.DistinctOn
		case m.Type == "ORDER_MODIFIER" && t.orders == nil && t.limit == nil:
			t.orders = m.Orders
		case m.Type == "LIMIT_MODIFIER" && t.limit == nil:
			t.limit = &m
		case m.Type == "LIMIT_PERCENT_MODIFIER":
			return t, p.refuse(p.text.Forward(q.At, "LIMIT"), "LIMIT with a percentage", "give a count of rows")
		default:
			return t, p.refuse(q.At, "this "+words(m.Type), "")
		}
	}
	return t, nil
}

// sortKey is a key of ORDER BY. Its Expr is nil where it only points at an item.
type sortKey struct {
	plan.SortKey
	item int // the item of the select list that it equals, or -1
	span plan.Span
}

// sortKeys expands ALL and positions among n columns, and leaves any other key to resolve.
func (p *planner) sortKeys(t tail, n int, resolve func(*syntax.Expr) (int, *plan.Expr, error)) ([]sortKey, error) {
	var keys []sortKey
	for _, order := range t.orders {
		e := order.Expression
		if at, ok := p.text.Locate(e.Location); ok && e.Class == "STAR" && p.text.Key(at) == "ALL" {
			for i := range n {
				keys = append(keys, sortKey{SortKey: bind.SortKey(order, nil), item: i})
			}
			continue
		}
		var bound *plan.Expr
		i, err := position(e.Ordinal(), n)
		if err == nil && i < 0 {
			i, bound, err = resolve(e)
		}
		if err != nil {
			return nil, err
		}
		keys = append(keys, sortKey{SortKey: bind.SortKey(order, bound), item: i, span: e.Span})
	}
	return keys, nil
}

// orderBy binds the keys. A name that stands alone is an item's first; inside an expression it is a column's first.
func (b *block) orderBy(t tail) ([]sortKey, error) {
	return b.sortKeys(t, len(b.items), func(e *syntax.Expr) (int, *plan.Expr, error) {
		if name, ok := bareName(e); ok {
			if i := b.namedItem(name); i >= 0 {
				return i, nil, nil
			}
		}
		bound, err := b.bind(e, names{aliases: len(b.q.Items), unnest: true})
		if err != nil {
			return 0, nil, err
		}
		if bound.Op == plan.OpLiteral {
			return 0, nil, syntax.Errorf(e.Span, "a constant sorts nothing; name a column")
		}
		key := bound.Key()
		return slices.IndexFunc(b.items, func(item plan.Item) bool { return item.Expr.Key() == key }), bound, nil
	})
}

// namedItem returns the item with an alias, or else the only one with that name, or -1. An item that is named after a
// struct's field gives way to a column.
func (b *block) namedItem(name string) int {
	if i := b.aliasedItem(name); i >= 0 {
		return i
	}
	found, isColumn := -1, b.scope(names{}).Has([]string{name})
	for i, item := range b.items {
		if strings.EqualFold(item.Name, name) && (item.Expr.Op == plan.OpColumn || !isColumn) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

func (p *planner) sort(node plan.Node, t tail, keys []plan.SortKey) (plan.Node, error) {
	if len(keys) == 0 {
		return node, nil
	}
	keyword := p.text.Forward(t.at, "ORDER")
	if first := t.orders[0].Expression.Span; first.Known() {
		keyword = p.text.Back(p.text.First(first), "ORDER")
	}
	span := p.text.Clause(keyword)
	sorted, err := plan.NewSort(p.origin("OrderBy", "", span), node, keys)
	return sorted, syntax.At(span, err)
}

func (p *planner) limit(node plan.Node, t tail) (plan.Node, error) {
	if t.limit == nil {
		return node, nil
	}
	count, span, err := p.rows(t.limit.Limit, plan.Endless)
	if err != nil {
		return nil, err
	}
	offset, offsetSpan, err := p.rows(t.limit.Offset, 0)
	if err != nil {
		return nil, err
	}
	if count == plan.Endless && offset == 0 {
		return node, nil
	}
	origin := p.origin("Limit", "", span)
	if !span.Known() { // there is no count to edit, but the place still tells this limit from others
		start := p.token(p.text.Forward(t.at, "OFFSET", "FETCH")).Start
		if origin.Span = p.text.Span(start, start); count != plan.Endless {
			origin.Text = "1"
		}
	}
	if offsetSpan.Known() {
		origin.Text = strings.TrimSpace(origin.Text + " OFFSET " + p.text.Of(offsetSpan))
	}
	return plan.NewFirst(origin, node, count, offset)
}

// rows reads a count of rows and finds its token. It gives the default where there is none, or NULL.
func (p *planner) rows(e *syntax.Expr, otherwise int64) (int64, plan.Span, error) {
	if e == nil {
		return otherwise, plan.Span{}, nil
	}
	if e.Class != "CONSTANT" && e.Class != "ARGUMENT" {
		return 0, e.Span, refuse(e.Span, "an expression as a count of rows", "give a whole number, or an argument such as $1")
	}
	bound, err := (&bind.Scope{Args: p.step.Args}).Expr(e)
	if err != nil {
		return 0, e.Span, err
	}
	var span plan.Span
	if at, ok := p.text.Locate(e.Location); ok {
		span = p.token(at)
	}
	n, whole := bound.Value.(int64)
	switch {
	case bound.Type.Kind == types.KindNull:
		return otherwise, span, nil
	case !whole || n < 0:
		return 0, span, syntax.Errorf(e.Span, "a count of rows must be a whole number, and not negative")
	}
	return min(n, plan.Endless), span, nil
}
