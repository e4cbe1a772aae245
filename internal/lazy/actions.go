package lazy

import (
	"context"
	"errors"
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
	return rows
}

// Result returns the frame's plan and its result's columns.
func (f *Frame) Result(ctx context.Context) (plan.Node, []types.Field, error) {
	root, err := f.Plan(ctx)
	if err != nil {
		return nil, nil, err
	}
	columns, err := plan.Result(root)
	if err != nil {
		return nil, nil, f.blame(err)
	}
	return root, columns, nil
}

// Preview fetches the first n rows in the canonical order, and reports whether there are more.
func (f *Frame) Preview(ctx context.Context, n int) (table Table, more bool, err error) {
	root, columns, err := f.Result(ctx)
	if err != nil {
		return Table{}, false, err
	}
	rows, err := f.session.First(ctx, root, n+1)
	if err != nil {
		return Table{}, false, f.Wrap(err)
	}
	return Table{Columns: columns, Rows: rows[:min(n, len(rows))], Notes: FileNotes(root)}, len(rows) > n, nil
}

// Collect fetches the frame's whole result.
func (f *Frame) Collect(ctx context.Context) (Table, error) {
	root, columns, err := f.Result(ctx)
	if err != nil {
		return Table{}, err
	}
	rows, err := f.session.Collect(ctx, root)
	return Table{Columns: columns, Rows: rows}, f.Wrap(err)
}

// First fetches up to n rows of a plan, in its order and then the canonical one.
func (s *Session) First(ctx context.Context, root plan.Node, n int) ([][]any, error) {
	limited, err := plan.NewLimit(plan.Origin{}, shownOnly(root), int64(n), 0)
	if err != nil {
		return nil, err
	}
	return s.fetch(ctx, limited, 0)
}

// shownOnly drops hidden columns, which would otherwise be read only to break ties between equal rows.
func shownOnly(root plan.Node) plan.Node {
	visible, err := plan.NewProject(plan.Origin{}, root, plan.Keep(plan.Visible(root.Columns())...))
	if err != nil {
		return root
	}
	return visible
}

// Fetch brings all of a plan's rows in the engine's own order. It is for plans that are known to give few.
func (s *Session) Fetch(ctx context.Context, root plan.Node) ([][]any, error) {
	return s.fetch(ctx, root, 0)
}

func (s *Session) fetch(ctx context.Context, root plan.Node, most int) ([][]any, error) {
	var rows [][]any
	err := s.backend.Query(ctx, root, most, func(row []any) error {
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// Count counts a plan's rows in the engine.
func (s *Session) Count(ctx context.Context, root plan.Node) (int64, error) {
	counted, err := plan.NewAggregate(plan.Origin{}, root, nil, []plan.Item{plan.Compute("rows", plan.Must(plan.OpCountRows))})
	if err != nil {
		return 0, err
	}
	rows, err := s.fetch(ctx, counted, 0)
	if err != nil {
		return 0, err
	}
	return rows[0][0].(int64), nil
}

// Results are counted in the engine before more than this many rows are converted for Go.
const (
	manyInSourceOrder = 10_000 // an engine cuts a longer stream in order on one thread only
	manySorted        = 100_000
)

// Collect fetches all of a plan's rows, in an order that is the same on each run: that of its sources where it only
// filters and maps them, and otherwise its own order and then the canonical one.
func (s *Session) Collect(ctx context.Context, root plan.Node) ([][]any, error) {
	if KeepsSourceOrder(root) {
		many := min(manyInSourceOrder, s.maxRows+1)
		rows, err := s.fetch(ctx, root, many)
		if err != nil || len(rows) < many {
			return rows, err
		}
		if err := s.checkSize(ctx, root); err != nil {
			return nil, err
		}
		return s.fetch(ctx, root, 0)
	}
	limited, err := plan.NewLimit(plan.Origin{}, shownOnly(root), int64(s.maxRows)+1, 0)
	if err != nil {
		return nil, err
	}
	var rows [][]any
	err = s.backend.Query(ctx, limited, 0, func(row []any) error {
		if rows = append(rows, row); len(rows) == min(manySorted, s.maxRows+1) {
			return s.checkSize(ctx, root)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// ErrTooManyRows refuses a result that is too large to bring into Go.
var ErrTooManyRows = errors.New("use Limit, Count or Write, or open a session with engine.MaxRows")

func (s *Session) checkSize(ctx context.Context, root plan.Node) error {
	n, err := s.Count(ctx, root)
	if err == nil && n > int64(s.maxRows) {
		return fmt.Errorf("the result has %d rows, and at most %d are collected; %w", n, s.maxRows, ErrTooManyRows)
	}
	return err
}

// KeepsSourceOrder reports whether an engine is to give a plan's rows in the order of its sources.
func KeepsSourceOrder(root plan.Node) bool {
	for node := range plan.Nodes(root) {
		switch node.(type) {
		case *plan.Scan, *plan.Project, *plan.Filter, *plan.Flatten, *plan.Explode, *plan.Union:
		default:
			return false
		}
	}
	return true
}
