package engine

// This file has the actions that run a query.

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Collect runs the query and returns all its rows. They come in the order of the sources where the query only filters
// and maps those, and otherwise sorted: by OrderBy's keys, then by each column in turn.
func (f *Frame) Collect(ctx context.Context) ([]Row, error) {
	table, err := f.inner().Collect(ctx)
	if err != nil {
		return nil, err
	}
	return table.Maps(), nil
}

// Scan runs the query and stores its rows in dst, which points to a slice of structs, of maps or, for one column, of
// plain values. For a result of exactly one row it may point to one of those. Each struct field needs a column, named
// by its json tag or by its own name, in any letter case and with or without underscores. A NULL needs a pointer, and a
// number must fit. After an error dst is as it was.
func (f *Frame) Scan(ctx context.Context, dst any) error {
	table, err := f.inner().Collect(ctx)
	if err != nil {
		return err
	}
	if err := govalue.Scan(dst, table.Columns, table.Maps()); err != nil {
		return fmt.Errorf("Scan: %w", err)
	}
	return nil
}

// Count returns the number of rows, without fetching them.
func (f *Frame) Count(ctx context.Context) (int64, error) { return f.inner().Count(ctx) }

// SQL returns the statement that the session's engine runs for the query.
func (f *Frame) SQL(ctx context.Context) (string, error) {
	root, _, err := f.inner().Result(ctx)
	if err != nil {
		return "", err
	}
	return backend.Statement(root, f.inner().Session().Backend().SQL)
}

// Write stores the result as Parquet, CSV, JSON or an Excel workbook, by the path's extension. An old file is replaced only on
// success.
func (f *Frame) Write(ctx context.Context, path string, opts ...WriteOption) error {
	ctx, end := lazy.Begin(ctx)
	defer end()
	root, _, err := f.inner().Result(ctx)
	if err != nil {
		return err
	}
	var options source.WriteOptions
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&options)
		}
	}
	return f.inner().Session().Backend().Write(ctx, root, path, options)
}
