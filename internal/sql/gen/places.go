package gen

// This file takes the places of rows from the Parquet files that hold them. Counting them instead would take one thread.

import (
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// placed returns a node with one more column, which grows from row to row. It returns nil unless the node only maps and filters
// the rows of a source that can give their places.
func placed(node plan.Node, place plan.Column) plan.Node {
	items := plan.Keep(node.Columns()...)
	var input plan.Node
	switch n := node.(type) {
	case *plan.Scan:
		file, ok := n.Source.(*source.File)
		if !ok || !file.HasPlaces() {
			return nil
		}
		input = plan.NewScan(plan.Origin{}, file.WithPlaces())
		items = append(items, plan.Item{Column: place})
		for i, c := range input.Columns() {
			items[i].Expr = c.Ref()
		}
	case *plan.Filter:
		if input = placed(n.Input, place); input == nil {
			return nil
		}
		filter, _ := plan.NewFilter(plan.Origin{}, input, n.Condition) // the input has lost no column
		return filter
	case *plan.Project, *plan.Flatten:
		if input = placed(n.Inputs()[0], place); input == nil {
			return nil
		}
		computes := n.Properties().Computes
		items = slices.Concat(items[:len(items)-len(computes)], computes, plan.Keep(place))
	case *plan.Explode, *plan.Join, *plan.Aggregate, *plan.Distinct, *plan.Union, *plan.Sort, *plan.Window, *plan.Limit, *plan.Recursion, *plan.LastRound:
	}
	if input == nil {
		return nil
	}
	project, _ := plan.NewProject(plan.Origin{}, input, items) // as above
	return project
}
