package dbt

// This file gives a model's columns the names and the types that its table has.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/dbt/manifest"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// asTable converts the result of a model's SQL as storing it does. A contract gives the order and the types of the columns. Without
// one, a column of NULLs alone holds integers.
func asTable(n *manifest.Node, node plan.Node) (plan.Node, error) {
	if n.Config.Materialized != "table" {
		return node, nil
	}
	node = plan.Uniquely(node)
	own := plan.Visible(node.Columns())
	columns, wanted := own, lists.Map(own, func(c plan.Column) *types.Type { return storable(c.Type) })
	if n.Config.Contract.Enforced {
		columns, wanted = nil, nil
		for _, declared := range n.Columns {
			i := slices.IndexFunc(own, func(c plan.Column) bool { return strings.EqualFold(c.Name, declared.Name) })
			if i < 0 {
				return nil, fmt.Errorf("the model's contract has the column %q, but its SQL does not", declared.Name)
			}
			t, err := planner.TypeNamed(declared.Type)
			if err != nil {
				return nil, fmt.Errorf("column %q of the model's contract %w", declared.Name, err)
			}
			columns, wanted = append(columns, own[i]), append(wanted, t)
		}
		if i := slices.IndexFunc(own, func(c plan.Column) bool { return !slices.Contains(columns, c) }); i >= 0 {
			return nil, fmt.Errorf("the model's SQL has the column %q, but its contract does not", own[i].Name)
		}
	}
	items, same := plan.Keep(columns...), slices.Equal(columns, own)
	for i, c := range columns {
		if !c.Type.Equal(wanted[i]) || c.Type.Native != wanted[i].Native {
			value, err := plan.WrittenCast(plan.OpCast, c.Ref(), wanted[i])
			if err != nil {
				return nil, fmt.Errorf("column %q: %w", c.Name, err)
			}
			items[i], same = plan.Compute(c.Name, value), false
		}
	}
	if same {
		return node, nil
	}
	return plan.NewProject(plan.Origin{}, node, items)
}

// storable puts INTEGER in the place of the type of NULL, at any depth.
func storable(t *types.Type) *types.Type {
	isNull := func(t *types.Type) bool { return t.Kind == types.KindNull }
	switch copied := *t; {
	case isNull(t):
		return types.Integer(types.Int32)
	case t.Kind == types.KindList && t.Has(isNull):
		copied.Elem = storable(t.Elem)
		return &copied
	case t.Kind == types.KindStruct && t.Has(isNull):
		copied.Fields = lists.Map(t.Fields, func(f types.Field) types.Field { return types.Field{Name: f.Name, Type: storable(f.Type)} })
		return &copied
	default:
		return t
	}
}
