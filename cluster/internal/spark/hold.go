package spark

// This file has the kept tables whose rows are in Go. A session is sent one when a plan first reads it there.

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// held is such a table.
type held struct {
	mu sync.Mutex
	// send makes the view of the table's name, and returns what frees it. It is nil once the table is released.
	send func(ctx context.Context, s *connect.Session) (free func(), err error)
	free func()
}

// hold must be given a function that does not refer to the table, which is released once it is garbage.
func (b *Backend) hold(table *source.Kept, count int, send func(context.Context, *connect.Session) (func(), error)) {
	name, all, h := table.Name, b.held, &held{send: send, free: func() {}}
	all.Store(name, h)
	table.Count = int64(count)
	table.Release = sync.OnceFunc(func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.send = nil
		all.Delete(name)
		h.free()
	})
}

// sendHeld gives a session a table that it lacks, if Go has the rows.
func (b *Backend) sendHeld(ctx context.Context, s *connect.Session, table *source.Kept) error {
	found, ok := b.held.Load(table.Name)
	if !ok {
		return nil
	}
	h := found.(*held)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.send == nil || s.Has(table.Name) {
		return nil
	}
	free, err := h.send(ctx, s)
	if err == nil {
		h.free = free
	}
	return err
}

// onDriver makes a view of rows that a relation carries, which costs no job.
func onDriver(ctx context.Context, s *connect.Session, name string, relation connect.Message) (free func(), err error) {
	return func() { s.Drop(name) }, s.View(ctx, name, func() (connect.Message, error) { return relation, nil })
}

// holdRows reports whether Go rows are few enough to stay on the driver.
func (b *Backend) holdRows(table *source.Kept, rows [][]any) bool {
	if len(rows) > tinyRows {
		return false
	}
	relation, taken, err := connect.Rows(table.Columns, rows)
	if err != nil || taken < len(rows) {
		return false
	}
	name := table.Name
	b.hold(table, taken, func(ctx context.Context, s *connect.Session) (func(), error) { return onDriver(ctx, s, name, relation) })
	return true
}

// Hold implements backend.Vectors.
func (b *Backend) Hold(_ context.Context, columns []types.Field, count int, batches func() func(backend.Batch)) (*source.Kept, error) {
	names := lists.Map(columns, func(c types.Field) string { return sparksql.Name(c.Name) })
	unpacked := "inline(arrays_zip(" + strings.Join(names, ", ") + "))"
	return backend.NewKept(columns, func(table *source.Kept) error {
		name := table.Name
		b.hold(table, count, func(ctx context.Context, s *connect.Session) (func(), error) {
			var pieces []string
			for next, left := batches(), count; left > 0 || pieces == nil; {
				relation, taken, err := connect.Batches(columns, left, next)
				if err != nil {
					return nil, err
				}
				if taken == count && count <= tinyRows {
					return onDriver(ctx, s, name, connect.Select(relation, unpacked))
				}
				view := fmt.Sprint("go_rows_", lastView.Add(1))
				free, err := onDriver(ctx, s, view, relation)
				if err != nil {
					return nil, err
				}
				defer free()
				pieces, left = append(pieces, "SELECT "+unpacked+" FROM "+view), left-taken
			}
			stored := &source.Kept{Name: name, Columns: columns}
			err := keep(ctx, s, stored, connect.SQL(strings.Join(pieces, " UNION ALL ")), "")
			if err != nil && stored.Release != nil {
				stored.Release()
			}
			return stored.Release, err
		})
		return nil
	})
}
