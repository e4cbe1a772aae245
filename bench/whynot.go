package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

var whyNotTrials = []measure.Trial{
	explainTrial("flat"),
	explainTrial("nested"),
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

// explainTrial times the questions of one form. The two are kept apart, since the nested queries are slow themselves.
func explainTrial(form string) measure.Trial {
	run := func(ctx context.Context, s measure.Engines) ([]measure.Figure, error) {
		cases := worked.Form(form == "nested")
		quick, verified, err := timeExplain(ctx, s, cases)
		if err != nil {
			return nil, err
		}
		worst := slices.Index(verified, slices.Max(verified))
		return []measure.Figure{
			measure.AtMost("`Explain` with `Quick`, "+form+": geometric mean of 6", measure.GeometricMean(quick), 2.5),
			measure.AtMost("`Explain`, verified, "+form+": geometric mean of 6", measure.GeometricMean(verified), 4),
			measure.AtMost(fmt.Sprintf("`Explain`, verified, %s: the worst, Q%d", form, cases[worst].Number), verified[worst], 6),
		}, nil
	}
	return measure.Trial{
		Name: "explain-" + form, Prepare: func(_ context.Context, s measure.Setup) error { return s.EnsureTPCH(1) }, Run: measure.WithEngines(run),
	}
}

// timeExplain gives each question's ratios to the plain query.
func timeExplain(ctx context.Context, s measure.Engines, cases []worked.Case) (quick, verified []float64, err error) {
	fmt.Print("\n| Faulty query | Bare DuckDB | `Quick` | Verified |\n|---|--:|--:|--:|\n")
	for _, c := range cases {
		_, faulty := c.Queries(s.DB, s.TPCH(1))
		size, err := faulty.Count(ctx)
		if err != nil {
			return nil, nil, err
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
			return nil, nil, err
		}
		q, v := measure.Ratio(times[1], times[0]), measure.Ratio(times[2], times[0])
		quick, verified = append(quick, q), append(verified, v)
		fmt.Printf("| %s | %.2f s | %.1f× | %.1f× |\n", c, times[0].Seconds(), q, v)
	}
	return quick, verified, nil
}
