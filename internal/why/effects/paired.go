package effects

// This file gives a result the columns of another, so that the two can be compared.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Paired gives a result, under the name of each column of a table, its own column at some place. Where the two have nothing in common
// but their text, as '7' and 7, both become text.
func Paired(result, table Side, places []int) (Side, Side) {
	own := plan.Visible(result.Root.Columns())
	var items [2][]plan.Item
	for i, c := range plan.Visible(table.Root.Columns()) {
		values := [2]*plan.Expr{own[places[i]].Ref(), c.Ref()}
		_, related := types.Common(values[0].Type, c.Type)
		for side, value := range values {
			if !related {
				value = compose.Cast(value, types.Text)
			}
			items[side] = append(items[side], plan.Compute(c.Name, value))
		}
	}
	return result.over(items[0]), table.over(items[1])
}

func (s Side) over(items []plan.Item) Side {
	if s.Root = compose.Project(s.Root, items...); s.Held != nil {
		s.Held = compose.Project(s.Held, items...)
	}
	return s
}

// Whole returns the side of a plan that no pattern is about.
func Whole(root plan.Node) Side { return Side{Root: root, Match: plan.Bool(false)} }

// Renamed gives the columns of a result that another lacks the names of those that only the other has, in their order. So a row
// whose values are the same counts as the same, although an edit has changed a column's name.
func Renamed(result Side, other plan.Node) Side {
	own, theirs := plan.Visible(result.Root.Columns()), plan.Visible(other.Columns())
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
	return result.over(items)
}
