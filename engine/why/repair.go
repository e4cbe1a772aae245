package why

// This file has the two questions that share their search with whynot.Explain.

import (
	"context"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/internal/reports"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/why/search"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

// Unwanted finds out why some rows are in the result of q. A repair is verified if no row then matches the pattern, and all the
// others stay.
func Unwanted(ctx context.Context, q *engine.Frame, rows *whynot.Tree, opts ...whynot.Option) (*whynot.Report, error) {
	return repair(ctx, witness.Case{Original: (*lazy.Frame)(q), Goal: witness.Unwanted, Pattern: (*pattern.Tree)(rows)}, opts)
}

// Differs finds out why the result of q is not the expected table. A repair is verified if it gives just those rows, each as
// often. Columns pair by name, and failing that by their values.
//
// No repair has two constants that are tuned to one number. How many changes are tried depends on the data:
//
//   - tables of up to 10,000 rows: about a thousand of them, on copies in this process, even for a cluster
//   - larger tables, where a column of the result picks out few of their rows: a few hundred, on the rows behind 36 of its
//     values, some wrong and some right
//   - other large tables, on all the data: a few hundred on a megabyte, down to the eight likeliest from about 20 MB
//
// Whatever is listed has run on all the data, on the session's own engine. On a cluster each such run is a job, so a lower
// effort may suit tables of a few megabytes there.
func Differs(ctx context.Context, q, expected *engine.Frame, opts ...whynot.Option) (*whynot.Report, error) {
	return repair(ctx, witness.Case{Original: (*lazy.Frame)(q), Goal: witness.Expected, Expected: (*lazy.Frame)(expected)}, opts)
}

func repair(ctx context.Context, asked witness.Case, opts []whynot.Option) (*whynot.Report, error) {
	found, err := search.Run(ctx, asked, search.OptionsOf(opts, reports.Embedded))
	if err != nil {
		return nil, err
	}
	return newReport(found), nil
}
