// Package hold keeps results in the engine for the length of one analysis, so that its inputs are read less often.
package hold

import (
	"context"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Large is the size of a plan's inputs, in bytes, from which a second run costs more than to keep its result. Answers do
// not depend on it, and only tests change it.
var Large int64 = 4 << 20

// Worth reports whether a plan's inputs are so large that its result is worth keeping.
func Worth(root plan.Node) bool { return Size(root) >= Large }

// Size estimates the bytes of a plan's inputs.
func Size(root plan.Node) (size int64) {
	const cellBytes = 8
	for _, scan := range plan.Scans(root) {
		switch from := scan.Source.(type) {
		case *source.File:
			for _, bytes := range from.Sizes {
				size += bytes
			}
		case *source.Attached:
			size += from.Bytes
		case *source.Rows:
			size += cellBytes * int64(len(from.Values)*len(from.Columns))
		case *source.Range:
			size += cellBytes * min(from.Count, 1<<32)
		case *source.Kept:
			size += cellBytes * from.Count * int64(len(from.Columns))
		}
	}
	return size
}

// Vast reports whether a plan reads a series that is too long to be read to its end, as only a query with a limit does.
func Vast(root plan.Node) bool { return plan.HasNode(root, plan.IsVast) }

// Store is the results that one analysis has kept. The zero value is empty.
type Store struct{ kept []*source.Kept }

// Keep runs a plan. It returns one that gives the same rows in any order, with just these columns under their own
// ids, and the number of rows. There must be a column.
func (s *Store) Keep(ctx context.Context, session *lazy.Session, root plan.Node, columns []plan.Column) (_ plan.Node, _ int64, err error) {
	defer compose.Recover(&err)
	items := make([]plan.Item, len(columns))
	for i, c := range columns {
		items[i] = plan.Compute("held "+strconv.Itoa(i), c.Ref())
	}
	kept := compose.Must(session.Backend().Keep(ctx, compose.Project(root, items...), ""))
	s.kept = append(s.kept, kept)
	scan, stored := compose.Scan(kept)
	return compose.Alias(scan, columns, plan.Refs(stored)), kept.Count, nil
}

// Release frees all the results in the store.
func (s *Store) Release() {
	for _, kept := range s.kept {
		kept.Release()
	}
	s.kept = nil
}
