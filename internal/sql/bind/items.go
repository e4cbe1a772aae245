package bind

// This file binds and names the entries of a select list.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Items binds one entry of a select list. A star gives several items. An item is named by its alias, else by the end
// of its path, else by its text. A column that is selected as it is keeps its table's alias.
func (s *Scope) Items(text *syntax.Text, e *syntax.Expr) ([]plan.Item, error) {
	if e.Class == "STAR" {
		items, err := s.star(e)
		return items, syntax.At(e.Span, err)
	}
	bound, err := s.Expr(e)
	if err != nil {
		return nil, err
	}
	switch {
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

// star expands *, table.* and struct.*, less those that EXCLUDE names.
func (s *Scope) star(e *syntax.Expr) ([]plan.Item, error) {
	if e.Columns || e.Body != nil || len(e.Replace)+len(e.Rename)+len(e.QualifiedExclude) > 0 {
		return nil, errors.New("of the forms of *, only EXCLUDE with plain names is supported")
	}
	var items []plan.Item
	for _, c := range s.Columns {
		if e.Table == "" && !c.Hidden || e.Table != "" && strings.EqualFold(c.Table, e.Table) {
			items = append(items, s.Named(c.Ref()))
		}
	}
	if len(items) == 0 && e.Table != "" {
		whole, err := s.Path([]string{e.Table})
		if err != nil || whole.Type.Kind != types.KindStruct {
			return nil, fmt.Errorf("no table or struct is named %q", e.Table)
		}
		for _, f := range whole.Type.Fields {
			field, _ := plan.Field(whole, f.Name) // the field is the struct's own
			items = append(items, s.Named(field))
		}
	}
	names := lists.Map(items, func(item plan.Item) string { return item.Name })
	for _, name := range e.Exclude {
		kept := slices.DeleteFunc(items, func(item plan.Item) bool { return strings.EqualFold(item.Name, name) })
		if len(kept) == len(items) {
			return nil, fmt.Errorf("no column %q%s", name, nearest.Hint(name, names))
		}
		items = kept
	}
	return items, nil
}

// SortKey gives an order's direction to its bound expression.
func SortKey(order syntax.Order, e *plan.Expr) plan.SortKey {
	return plan.SortKey{Expr: e, Descending: order.Type == "DESCENDING", NullsFirst: order.Nulls == "NULLS FIRST"}
}
