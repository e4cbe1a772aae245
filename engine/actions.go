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
//
//   - An order lasts until a join, an aggregation, a set operation, `Distinct()` or another OrderBy. A subquery in a condition
//     is a join, so put `ORDER BY` in the query that has the `LIMIT`.
//   - Unsorted rows leave a window without partitions in that window's order.
//   - Write keeps the order of the sources or of OrderBy, but does not sort by the other columns.
//
// SQL leaves some results open, and DuckDB can give another on each run. Here each has one, on both engines:
//
//   - ties in `row_number`, `lag`, `first_value`, a `ROWS` frame or `DISTINCT ON`: by the order of a sorted input, or else of
//     the sources, or else of the columns that the query reads
//   - `string_agg`, SQL text's `list`, `first`, `any_value`; ties in `arg_max`, `mode` or an aggregate's `ORDER BY`: likewise,
//     but in the last case by the aggregates' arguments; with `DISTINCT` the values ascend
//   - Nest, `list_distinct`, and in Agg a `list` without `ORDER BY`: in ascending order
//   - rows that are equally near in an `ASOF` join: the least by each column in turn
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
//
// It fills a file in a hidden folder, .wherefore-…, and renames it. A replaced file keeps its permissions. If the kernel is
// killed, the hidden folder stays until the next Write or Save in the same folder. One that was left from another machine or
// container, or before a reboot, is cleared once it has had no writer for a day.
//
// In CSV, text or a name that starts with `=`, `+`, `-`, `@`, a tab or a line end gets an apostrophe in front, so that a
// spreadsheet does not run it. Plain signed numbers are left alone. Text that has apostrophes before such a start gets one
// more, and so does the text in a row that would otherwise be blank. `engine.KeepFormulas()` turns all this off.
//
// That text is put in quotes, as is text that looks like a number, a date or a boolean. Where the first 256 KB of a file have
// quotes in just those places, Read removes the apostrophes and keeps the text as text, with a note. Other files keep their
// apostrophes, as does one that has such a value without quotes anywhere. Quotes that other programs write too are no sign of
// text: those around commas, ISO dates and times, or around every cell of several columns. A CSV file that has no other sign is
// typed like any other. A row that repeats the header is left out, with a note.
//
// Values are written so:
//
//   - NULL: in CSV nothing, and in JSON `null`; empty text is `""` in both
//   - a row of NULLs: in CSV `""` in its first cell, and in JSON `null` for each
//   - structs, lists and maps: in CSV JSON text, and in JSON nested
//   - bytes: base64
//   - intervals, times of day, UUIDs: their text
//   - NaN and infinities: in CSV `nan`, `inf`, and in JSON NaN, Infinity, which strict parsers refuse
//
// Only Parquet keeps the types, short of enums, bits, `BIGNUM` and times with a zone, which it has as text. It cannot hold an
// interval that is negative, is finer than a millisecond or has over 1192 hours beside its days, so Write fails on one.
//
// In a workbook it makes no formulas, and its values read back the same. What Excel would change is stored as text: integers
// and decimals of over 15 digits, NaN, dates before March 1900, and times finer than a millisecond. It refuses by name nested
// values, bytes, text with a control character or over 32,767 characters, years outside 1 to 9999, and over 1,048,575 rows.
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
