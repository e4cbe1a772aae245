package lazy

// This file brings the rows of plans into Go, in an order that is the same on each run and within the session's limit.

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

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

// Some brings up to n of a plan's rows in the engine's own order, which spares it a sort.
func (s *Session) Some(ctx context.Context, root plan.Node, n int) ([][]any, error) {
	return s.fetch(ctx, root, n)
}

func (s *Session) fetch(ctx context.Context, root plan.Node, most int) ([][]any, error) {
	if scans := plan.Scans(root); most > 0 && len(scans) == 1 && plan.InSourceOrder(root) {
		if _, ok := scans[0].Source.(*source.Attached); ok { // the rest of the table may then stay in its database
			if first, err := plan.NewFirst(plan.Origin{}, root, int64(most), 0); err == nil {
				root, most = first, 0
			}
		}
	}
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

// Totals computes aggregate calls over all of a plan's rows.
func (s *Session) Totals(ctx context.Context, root plan.Node, calls ...plan.Item) ([]any, error) {
	totals, err := plan.NewAggregate(plan.Origin{}, root, nil, calls)
	if err != nil {
		return nil, err
	}
	rows, err := s.Fetch(ctx, totals)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

// Count counts a plan's rows in the engine.
func (s *Session) Count(ctx context.Context, root plan.Node) (int64, error) {
	totals, err := s.Totals(ctx, root, plan.Compute("rows", plan.Must(plan.OpCountRows)))
	if err != nil {
		return 0, err
	}
	return totals[0].(int64), nil
}

// Results are counted in the engine before more than this many rows are converted for Go.
const (
	manyInSourceOrder = 10_000 // an engine cuts a longer stream in order on one thread only
	manySorted        = 100_000
)

// Collect fetches all of a plan's rows, in an order that is the same on each run: that of its sources where it only
// filters and maps them, and otherwise its own order and then the canonical one.
func (s *Session) Collect(ctx context.Context, root plan.Node) ([][]any, error) {
	if plan.InSourceOrder(root) {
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

func (s *Session) checkSize(ctx context.Context, root plan.Node) error {
	n, err := s.Count(ctx, root)
	if err == nil && n > int64(s.maxRows) {
		return fmt.Errorf("the result has %d rows, and at most %d are collected; "+
			"use Limit, Count or Write, or open a session with engine.MaxRows", n, s.maxRows)
	}
	return err
}
