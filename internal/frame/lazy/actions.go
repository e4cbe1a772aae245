package lazy

// This file runs a frame.

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Table is a result held in Go.
type Table struct {
	Columns []types.Field
	Rows    [][]any
	Notes   []string // of a preview: the judgements made in reading its files
}

// Maps gives the rows by column name.
func (t Table) Maps() []map[string]any {
	rows := make([]map[string]any, len(t.Rows))
	share := max(2048, len(rows)/runtime.GOMAXPROCS(0)+1) // a map costs about as much as fetching its row
	var workers sync.WaitGroup
	for start := 0; start < len(rows); start += share {
		workers.Go(func() {
			for i := start; i < min(start+share, len(rows)); i++ {
				rows[i] = make(map[string]any, len(t.Columns))
				for j, c := range t.Columns {
					rows[i][c.Name] = t.Rows[i][j]
				}
			}
		})
	}
	workers.Wait()
	for _, c := range t.Columns {
		if c.Type.Has(types.FineTimestamp.Equal) {
			for _, row := range rows {
				row[c.Name] = types.ForUsers(row[c.Name], c.Type)
			}
		}
	}
	return rows
}

// CheckFinite refuses an infinite date or timestamp, which a user's time.Time would pass off as an ordinary one.
func (t Table) CheckFinite() error {
	for j, c := range t.Columns {
		for i := 0; (c.Type.Temporal() || c.Type.Nested()) && i < len(t.Rows); i++ {
			if types.HasInfinity(t.Rows[i][j]) {
				return fmt.Errorf("column %q has an infinite date or timestamp, which a time.Time cannot hold; "+
					"cast it to text, or keep only the rows between the years 1 and 9999", c.Name)
			}
		}
	}
	return nil
}

// Result returns the frame's plan and its result's columns.
func (f *Frame) Result(ctx context.Context) (plan.Node, []types.Field, error) {
	root, _, err := f.Shape(ctx)
	if err != nil {
		return nil, nil, err
	}
	if root, err = f.reading(ctx, root); err != nil {
		return nil, nil, err
	}
	columns, err := plan.Result(root)
	return root, columns, err
}

// Shape is Result for a caller that reads none of the values, and so does not mind a column that cannot be read.
func (f *Frame) Shape(ctx context.Context) (plan.Node, []types.Field, error) {
	root, err := f.PlanAsInput(ctx)
	if err != nil {
		return nil, nil, err
	}
	root = plan.Uniquely(root)
	columns, err := plan.Result(root)
	if err != nil {
		return nil, nil, f.blame(err)
	}
	return root, columns, nil
}

// Preview fetches the first n rows that Collect would give, and reports whether there are more.
func (f *Frame) Preview(ctx context.Context, n int) (table Table, more bool, err error) {
	ctx, end := Begin(ctx)
	defer end()
	root, columns, err := f.Result(ctx)
	if err != nil {
		return Table{}, false, err
	}
	first, err := plan.NewFirst(plan.Origin{}, shownOnly(root), int64(n+1), 0)
	if err != nil {
		return Table{}, false, err
	}
	rows, err := f.session.Fetch(ctx, first)
	if err != nil {
		return Table{}, false, f.failed(root, err)
	}
	return Table{Columns: columns, Rows: rows[:min(n, len(rows))], Notes: FileNotes(root)}, len(rows) > n, nil
}

// Collect fetches the frame's whole result.
func (f *Frame) Collect(ctx context.Context) (Table, error) {
	ctx, end := Begin(ctx)
	defer end()
	root, columns, err := f.Result(ctx)
	if err != nil {
		return Table{}, err
	}
	rows, err := f.session.Collect(ctx, root)
	table := Table{Columns: columns, Rows: rows}
	return table, f.failed(root, cmp.Or(err, table.CheckFinite()))
}

// Count counts the frame's rows in the engine.
func (f *Frame) Count(ctx context.Context) (int64, error) {
	ctx, end := Begin(ctx)
	defer end()
	root, _, err := f.Shape(ctx)
	if err != nil {
		return 0, err
	}
	if err := f.readable(root, plan.Set{}); err != nil {
		return 0, err
	}
	n, err := f.session.Count(ctx, root)
	return n, f.failed(root, err)
}
