// Package hold keeps results in the engine for the length of one analysis, so that its inputs are read less often.
package hold

import (
	"context"
	"slices"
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
type Store struct {
	// Embedded, if set, gives an engine in this process. A cluster's small results are then brought here, where a query starts no job.
	Embedded func() (*lazy.Session, error)

	kept []*source.Kept
}

// mostBrought is the most rows of a result that a store brings from a cluster.
const mostBrought = 10_000

// Near returns the session on which a plan is best run: the embedded one, if the plan reads only rows that an analysis holds in Go.
func (s *Store) Near(session *lazy.Session, root plan.Node) *lazy.Session {
	if s.Embedded == nil || session.Embedded() || slices.ContainsFunc(plan.Find[*plan.Scan](root), func(scan *plan.Scan) bool {
		_, inGo := scan.Source.(*source.Rows)
		return !inGo || scan.Origin().Known()
	}) {
		return session
	}
	near, err := s.Embedded()
	if err != nil { // the cluster gives the same rows
		return session
	}
	return near
}

// First brings some columns of up to so many rows of a plan. It returns a plan that gives those under their own ids, and their number.
func First(ctx context.Context, session *lazy.Session, root plan.Node, columns []plan.Column, most int) (_ plan.Node, _ int, err error) {
	defer compose.Recover(&err)
	selected := compose.Select(root, plan.Refs(columns)...)
	rows := &source.Rows{Columns: compose.Must(plan.Result(selected)), Values: compose.Must(session.Some(ctx, selected, most))}
	scan, stored := compose.Scan(rows)
	return compose.Alias(scan, columns, plan.Refs(stored)), len(rows.Values), nil
}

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
	held := compose.Alias(scan, columns, plan.Refs(stored))
	if s.Embedded != nil && !session.Embedded() && kept.Count <= mostBrought && !slices.ContainsFunc(columns, func(c plan.Column) bool { return c.Type.Nested() }) {
		held, _, err = First(ctx, session, held, columns, 0)
	}
	return held, kept.Count, err
}

// Release frees all the results in the store.
func (s *Store) Release() {
	for _, kept := range s.kept {
		kept.Release()
	}
	s.kept = nil
}
