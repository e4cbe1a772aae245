package display

import (
	"context"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// previewRows is the most rows that a table shows.
const previewRows = 20

func frame(ctx context.Context, q *engine.Frame) (bundle, error) {
	preview, more, err := (*lazy.Frame)(q).Preview(ctx, previewRows)
	if err != nil {
		return nil, err
	}
	root, err := (*lazy.Frame)(q).Plan(ctx)
	if err != nil {
		return nil, err
	}
	t := table.Table{Columns: table.Of(preview.Columns), Rows: preview.Rows}
	weighComputed(t, root)
	return markup.Fit(func(room markup.Room) (bundle, error) {
		if len(t.Columns) > table.MostColumns/2 { // a wide table gives up rows before it cuts names and values
			t.Rows = preview.Rows[:min(len(preview.Rows), room.For(previewRows, previewRows/2))]
		}
		size := wording.Counted(len(t.Rows), "row")
		if more || len(t.Rows) < len(preview.Rows) {
			size = fmt.Sprintf("The first %d rows; there are more", len(t.Rows))
		}
		t.Notes = append([]string{size}, preview.Notes...)
		return t.Bundle(room), nil
	})
}

// weighComputed marks the computed columns in a table of a plan's rows.
func weighComputed(t table.Table, root plan.Node) {
	made := computed(root)
	for i, c := range t.Columns {
		t.Columns[i].Weight = made[c.Name]
	}
}

// computed weighs, by name, the columns of a result that are not simply those of a table.
func computed(root plan.Node) map[string]table.Weight {
	made := map[plan.ID]bool{}
	for node := range plan.Throughout(root) {
		known := map[plan.ID]bool{}
		for _, input := range node.Inputs() {
			for _, c := range input.Columns() {
				known[c.ID] = true
			}
		}
		project, _ := node.(*plan.Project)
		for i, c := range node.Columns() {
			switch feeds := plan.Feeds(node); {
			case known[c.ID] || feeds == nil:
			case project != nil:
				e := project.Items[i].Expr
				made[c.ID] = e.Op != plan.OpColumn || made[e.Reads()[0]]
			case plan.StageOf(node) != nil || plan.Is[*plan.Union](node):
				made[c.ID] = slices.ContainsFunc(feeds, func(feed plan.Node) bool { return i < len(feed.Columns()) && made[feed.Columns()[i].ID] })
			default:
				made[c.ID] = true
			}
		}
	}
	weights := map[string]table.Weight{}
	for _, c := range root.Columns() {
		if made[c.ID] {
			weights[c.Name] = table.Computed
		}
	}
	return weights
}

func tabled(t table.Table) (bundle, error) {
	return markup.Fit(func(room markup.Room) (bundle, error) { return t.Bundle(room), nil })
}
