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
