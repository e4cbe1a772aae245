package planner

// This file resolves the ORDER BY of a set operation, which can name a column as any of its SELECTs does.

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// branch holds the columns of one SELECT within a set operation.
type branch []output

type output struct {
	plan.Column
	item  *syntax.Expr // nil for a column that lies between the first star and the last
	place int          // among the columns of the set operation
}

func newBranch(q *syntax.Query, node plan.Node) branch {
	var b branch
	for i, c := range plan.Visible(node.Columns()) {
		b = append(b, output{Column: c, place: i})
	}
	for i := 0; i < min(len(q.Items), len(b)) && !maySpread(q.Items[i]); i++ {
		b[i].item = q.Items[i]
	}
	for i := 1; i <= min(len(q.Items), len(b)) && !maySpread(q.Items[len(q.Items)-i]); i++ {
		b[len(b)-i].item = q.Items[len(q.Items)-i]
	}
	return b
}

// maySpread reports whether an entry of a select list can give several columns.
func maySpread(item *syntax.Expr) bool { return isUnnest(item) || bind.Spreads(item) }

// moved follows the columns of a side to their places in a union by name.
func (b branch) moved(side, union []plan.Column) branch {
	return lists.Map(b, func(o output) output {
		name := side[o.place].Name
		o.place = slices.IndexFunc(union, func(c plan.Column) bool { return strings.EqualFold(c.Name, name) })
		return o
	})
}

func (p *planner) sortSet(node plan.Node, t tail, branches []branch) (plan.Node, error) {
	columns, outputs := node.Columns(), slices.Concat(branches...)
	keys, err := p.sortKeys(t, len(columns), func(e *syntax.Expr) ([]sortKey, error) {
		i, err := p.placeOf(e, outputs)
		if i >= 0 || err != nil {
			return []sortKey{{item: i}}, err
		}
		if _, ok := bareName(e); ok {
			if _, err := (&bind.Scope{Columns: columns}).Expr(e); err != nil {
				return nil, err
			}
		}
		return nil, syntax.Errorf(e.Span, "a set operation can be sorted only by what one of its SELECTs gives; put it in FROM")
	})
	if err != nil {
		return nil, err
	}
	return p.sort(node, t, lists.Map(keys, func(key sortKey) plan.SortKey {
		key.Expr = bind.StandIn(columns[key.item], key.span)
		return key.SortKey
	}))
}

// placeOf finds the first column that has a key for its name, or else the one whose item spells the key. It gives -1 for none.
func (p *planner) placeOf(key *syntax.Expr, outputs []output) (int, error) {
	if name, ok := bareName(key); ok {
		if i := slices.IndexFunc(outputs, func(o output) bool { return strings.EqualFold(o.Name, name) }); i >= 0 {
			return outputs[i].place, nil
		}
	}
	place := -1
	for _, o := range outputs {
		if o.item != nil && p.sameExpr(o.item, key) && (o.Table == "" || len(key.Names) != 2 || len(o.item.Names) != 1) ||
			key.Class == "COLUMN_REF" && sameName(key.Names, []string{o.Table, o.Name}) {
			if place >= 0 && place != o.place {
				return 0, syntax.Errorf(key.Span, "%s is column %d of one SELECT and column %d of another; sort by a position",
					p.text.Of(key.Span), place+1, o.place+1)
			}
			place = o.place
		}
	}
	return place, nil
}

// sameExpr reports whether two expressions differ at most in their layout, their aliases, and the tables before their columns.
func (p *planner) sameExpr(a, b *syntax.Expr) bool {
	if a.Type != b.Type {
		return false
	}
	switch a.Class {
	case "COLUMN_REF":
		return endsIn(a.Names, b.Names) || endsIn(b.Names, a.Names)
	case "CONSTANT":
		return reflect.DeepEqual(a.Value.Type, b.Value.Type) && bytes.Equal(a.Value.Value, b.Value.Value)
	case "FUNCTION", "OPERATOR", "CAST", "CASE", "COMPARISON", "CONJUNCTION", "BETWEEN":
		if len(a.OrderBy.Orders) == 0 {
			return a.Function == b.Function && a.Distinct == b.Distinct && a.TryCast == b.TryCast &&
				reflect.DeepEqual(a.CastType, b.CastType) && slices.EqualFunc(a.Parts(), b.Parts(), p.sameExpr)
		}
	}
	return a.Span.Known() && slices.Equal(strings.Fields(p.text.Of(a.Span)), strings.Fields(p.text.Of(b.Span)))
}
