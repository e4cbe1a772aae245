package bind

// This file matches the columns of a union's sides by name.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Align gives the sides the same names in the same order, which is that of their first appearance. A column that a side
// lacks is NULL there.
func Align(sides []plan.Node) ([]plan.Node, error) {
	var all Scope
	for _, side := range sides {
		if _, err := plan.Result(side); err != nil {
			return nil, err
		}
		for _, c := range plan.Visible(side.Columns()) {
			if !all.Has([]string{c.Name}) {
				all.Columns = append(all.Columns, c)
			}
		}
	}
	aligned := slices.Clone(sides)
	for i, side := range sides {
		columns, items := plan.Visible(side.Columns()), make([]plan.Item, len(all.Columns))
		for j, wanted := range all.Columns {
			found, err := (&Scope{Columns: columns}).resolve([]string{wanted.Name})
			switch {
			case err != nil:
				return nil, err
			case found == nil:
				items[j] = plan.Compute(wanted.Name, plan.Literal(nil, types.Null))
			default:
				items[j] = plan.Keep(columns[plan.Index(columns, found.Column)])[0]
			}
		}
		if slices.EqualFunc(items, side.Columns(), func(item plan.Item, c plan.Column) bool { return item.Column == c }) {
			continue
		}
		var err error
		if aligned[i], err = plan.NewProject(plan.Origin{}, side, items); err != nil {
			return nil, err
		}
	}
	return aligned, nil
}
