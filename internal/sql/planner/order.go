package planner

// This file plans ORDER BY.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// tail holds the clauses that apply to a query's result.
type tail struct {
	at       int // the query's own token
	distinct bool
	on       []*syntax.Expr // the keys of DISTINCT ON
	orders   []syntax.Order
	limit    *syntax.Modifier
	env      env // what a subquery in the limit can name
}

func (p *planner) tailOf(q *syntax.Query, e env) (tail, error) {
	t := tail{at: q.At, env: e}
	for _, m := range q.Modifiers {
		switch {
		case m.Type == "DISTINCT_MODIFIER" && q.Type == "SELECT_NODE":
			t.distinct, t.on = true, m.DistinctOn
		case m.Type == "ORDER_MODIFIER" && t.orders == nil && t.limit == nil:
			t.orders = m.Orders
		case strings.HasPrefix(m.Type, "LIMIT_") && t.limit == nil:
			t.limit = &m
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

// sortKeys expands ALL and positions among n columns, and leaves any other key to resolve, which may give several for it.
func (p *planner) sortKeys(t tail, n int, resolve func(*syntax.Expr) ([]sortKey, error)) ([]sortKey, error) {
	var keys []sortKey
	for _, order := range t.orders {
		e := order.Expression
		// The parser makes COLUMNS(*) of ALL, and DuckDB takes any such star for it.
		if len(t.orders) == 1 && e.Class == "STAR" && e.Body == nil && len(e.Exclude)+len(e.QualifiedExclude)+len(e.Replace) == 0 {
			for i := range n {
				keys = append(keys, sortKey{SortKey: bind.SortKey(order, nil), item: i})
			}
			continue
		}
		i, err := position(e.Ordinal(), n)
		found := []sortKey{{item: i}}
		if err == nil && i < 0 {
			found, err = resolve(e)
		}
		if err != nil {
			return nil, err
		}
		for _, key := range found {
			keys = append(keys, sortKey{SortKey: bind.SortKey(order, key.Expr), item: key.item, span: e.Span})
		}
	}
	return keys, nil
}

// orderBy binds the keys. A name that stands alone is an item's first; inside an expression it is a column's first.
func (b *block) orderBy(t tail) ([]sortKey, error) {
	return b.sortKeys(t, len(b.items), func(e *syntax.Expr) ([]sortKey, error) {
		if name, ok := bareName(e); ok {
			if i := b.namedItem(name); i >= 0 {
				return []sortKey{{item: i}}, nil
			}
		}
		if e.Class == "CONSTANT" || e.Class == "ARGUMENT" {
			return nil, syntax.Errorf(e.Span, "a constant sorts nothing; name a column")
		}
		items, err := b.scope(names{aliases: len(b.q.Items), unnest: true}).Items(b.text, e)
		if err != nil {
			return nil, err
		}
		return lists.Map(plan.Exprs(items), func(bound *plan.Expr) sortKey {
			bound, key := bound.At(bound.Span), bound.Key()
			bound.Naming = false
			same := slices.IndexFunc(b.items, func(item plan.Item) bool { return item.Expr.Key() == key })
			return sortKey{SortKey: plan.SortKey{Expr: bound}, item: same}
		}), nil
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
		if strings.EqualFold(item.Name, name) && (item.Expr.Op == plan.OpColumn || !item.Expr.Naming || !isColumn) {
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
