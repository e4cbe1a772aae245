package effects

// This file gives a result the columns of another, so that the two can be compared.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Paired gives, under the name of each column of a table, the result's column at some place. One whose type has nothing in common
// with the table's, as text has with a number, is converted if it can be.
func Paired(result plan.Node, places []int, table plan.Node) *plan.Project {
	own, items := plan.Visible(result.Columns()), make([]plan.Item, len(places))
	for i, c := range plan.Visible(table.Columns()) {
		value := own[places[i]].Ref()
		if _, related := types.Common(value.Type, c.Type); !related {
			if converted, err := plan.TryCast(value, c.Type); err == nil {
				value = converted
			}
		}
		items[i] = plan.Compute(c.Name, value)
	}
	return compose.Must(plan.NewProject(plan.Origin{}, result, items))
}

// Renamed gives the columns of a result that another lacks the names of those that only the other has, in their order. So a row
// whose values are the same counts as the same, although an edit has changed a column's name.
func Renamed(result, other plan.Node) plan.Node {
	own, theirs := plan.Visible(result.Columns()), plan.Visible(other.Columns())
	among := func(columns []plan.Column) func(plan.Column) bool {
		return func(c plan.Column) bool {
			return slices.ContainsFunc(columns, func(d plan.Column) bool { return strings.EqualFold(c.Name, d.Name) })
		}
	}
	free := slices.DeleteFunc(slices.Clone(theirs), among(own))
	if len(free) == 0 || len(own) != len(theirs) {
		return result
	}
	items := plan.Keep(own...)
	for i, c := range own {
		if !among(theirs)(c) {
			items[i].Name, free = free[0].Name, free[1:]
		}
	}
	return compose.Project(result, items...)
}
