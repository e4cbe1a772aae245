// Package hold keeps results in the engine for the length of one analysis, so that its inputs are read less often.
package hold

import (
	"context"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Large is the size of a plan's inputs, in bytes, from which a second run costs more than to keep its result. Answers do
// not depend on it, and only tests change it.
var Large int64 = 4 << 20

// Worth reports whether a plan's inputs are large.
func Worth(root plan.Node) bool {
	const cellBytes = 8
	var size int64
	for node := range plan.Nodes(root) {
		scan, ok := node.(*plan.Scan)
		if !ok {
			continue
		}
		switch from := scan.Source.(type) {
		case *source.File:
			for _, bytes := range from.Sizes {
				size += bytes
			}
		case *source.Rows:
			size += cellBytes * int64(len(from.Values)*len(from.Columns))
		case *source.Kept:
			size += cellBytes * from.Count * int64(len(from.Columns))
		}
	}
	return size >= Large
}

// Store is the results that one analysis has kept. The zero value is empty.
type Store struct{ kept []*source.Kept }

// Keep runs a plan. It returns one that gives the same rows in any order, with just these columns under their own
// ids, and the number of rows. There must be a column.
func (s *Store) Keep(ctx context.Context, session *lazy.Session, root plan.Node, columns []plan.Column) (plan.Node, int64, error) {
	items := make([]plan.Item, len(columns))
	for i, c := range columns {
		items[i] = plan.Compute("held "+strconv.Itoa(i), c.Ref())
	}
	named, err := plan.NewProject(plan.Origin{}, root, items)
	if err != nil {
		return nil, 0, err
	}
	kept, err := session.Backend().Keep(ctx, named, "")
	if err != nil {
		return nil, 0, err
	}
	s.kept = append(s.kept, kept)
	scan := plan.NewScan(plan.Origin{}, kept)
	items = slices.Clone(items)
	for i, c := range columns {
		items[i] = plan.Item{Column: c, Expr: scan.Columns()[i].Ref()}
	}
	node, err := plan.NewProject(plan.Origin{}, scan, items)
	return node, kept.Count, err
}

// Release frees them all.
func (s *Store) Release() {
	for _, kept := range s.kept {
		kept.Release()
	}
	s.kept = nil
}
