package main

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

var whyNotTrials = []measure.Trial{
	{Name: "explain", Prepare: func(_ context.Context, s measure.Setup) error { return s.EnsureTPCH(1) }, Run: measure.WithEngines(timeExplain)},
	alternativesTrial,
	explainGrowthTrial,
	explainSizeTrial,
	explainMemoryTrial,
}

// explaining is the work of one question, which fails unless the fault is listed.
func explaining(ctx context.Context, c worked.Case, faulty *engine.Frame, missing *whynot.Tree, opts ...whynot.Option) func() error {
	return func() error {
		_, err := c.Explain(ctx, faulty, missing, opts...)
		return err
	}
}

func timeExplain(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	fmt.Print("\n| Faulty query | Bare DuckDB | `Quick` | Verified |\n|---|--:|--:|--:|\n")
	var quick, verified []float64
	for _, c := range worked.Cases() {
		_, faulty := c.Queries(s.DB, s.TPCH(1))
		size, err := faulty.Count(ctx)
		if err != nil {
			return nil, err
		}
		missing := whynot.Pattern(c.Question)
		times, err := s.Race(func() error {
			rows, err := s.Bare.Rows(ctx, c.Bare(s.TPCH(1)))
			if err == nil && int64(len(rows)) != size {
				return fmt.Errorf("%s: the baseline gives %d rows, and the query %d", c, len(rows), size)
			}
			return err
		}, explaining(ctx, c, faulty, missing, whynot.Quick()), explaining(ctx, c, faulty, missing))
		if err != nil {
			return nil, err
		}
		q, v := measure.Ratio(times[1], times[0]), measure.Ratio(times[2], times[0])
		quick, verified = append(quick, q), append(verified, v)
		fmt.Printf("| %s | %.2f s | %.1f× | %.1f× |\n", c, times[0].Seconds(), q, v)
	}
	return []measure.Figure{
		measure.AtMost("`Explain` with `Quick`, geometric mean", measure.GeometricMean(quick), 3),
		measure.AtMost("`Explain`, verified, geometric mean", measure.GeometricMean(verified), 8),
	}, nil
}
