package bind

// This file binds and names the entries of a select list. stars.go has those that give several columns.

import (
	"cmp"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// Items binds one entry of a select list. A star gives several items. An item is named by its alias, else by the end
// of its path, else by its text. A column that is selected as it is keeps its table's alias.
func (s *Scope) Items(text *syntax.Text, e *syntax.Expr) ([]plan.Item, error) {
	if Spreads(e) {
		items, err := s.Each(e)
		return items, syntax.At(e.Span, err)
	}
	bound, err := s.Unpacked(e)
	if err != nil {
		return nil, err
	}
	switch {
	case bound.Op == plan.OpStruct && bound.Name == spread:
		return spreadItems(bound), nil
	case e.Alias != "":
		return []plan.Item{plan.Compute(e.Alias, bound)}, nil
	case e.Class == "COLUMN_REF":
		item := s.Named(bound)
		if _, _, isPath := bound.Path(); !isPath {
			item.Name = e.Names[len(e.Names)-1]
		}
		return []plan.Item{item}, nil
	default:
		return []plan.Item{plan.Compute(cmp.Or(text.Of(e.Span), "[]"), bound)}, nil // the parser gives only [] no place
	}
}

// Named returns the item for a path that stands alone, which takes the name of the path's end.
func (s *Scope) Named(path *plan.Expr) plan.Item {
	naming := *path
	naming.Naming = true
	item := plan.Compute(path.Name, &naming)
	for _, c := range s.Columns {
		if c.ID == path.Column {
			item.Table = c.Table
		}
	}
	return item
}

const spread = "spread"

// Spread packs items into the value of an entry of a select list, which Items unpacks again.
func Spread(items []plan.Item) *plan.Expr {
	packed := plan.Tuple(plan.Exprs(items)...)
	packed.Name = spread
	for i, item := range items {
		packed.Type.Fields[i].Name = item.Name
	}
	return packed
}

func spreadItems(packed *plan.Expr) (items []plan.Item) {
	for i, f := range packed.Type.Fields {
		items = append(items, plan.Compute(f.Name, packed.Args[i]))
	}
	return items
}

// SortKey gives an order's direction to its bound expression.
func SortKey(order syntax.Order, e *plan.Expr) plan.SortKey {
	return plan.SortKey{Expr: e, Descending: order.Type == "DESCENDING", NullsFirst: order.Nulls == "NULLS FIRST"}
}
