package main

// This file times Provision and a scenario on each query of TPC-H. whatif_tpch_cases.go says what varies in each.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// tenDigits is what an outcome promises of a float.
const tenDigits = 1e-10

var whatIfTPCHTrials = []measure.Trial{{
	Name:    "whatif-tpch",
	Prepare: func(_ context.Context, s measure.Setup) error { return s.EnsureTPCH(fullScale) },
	Run:     measure.WithEngines(raceVariations),
}}

func raceVariations(ctx context.Context, s measure.Engines) ([]measure.Figure, error) {
	fmt.Print("\n| TPC-H | Varies | Query | `Provision` | Ratio | Rerun | Scenario | Faster by |\n|---|---|--:|--:|--:|--:|--:|--:|\n")
	var names []string
	var failures []error
	var provisions, scenarios []float64
	for i, variations := range tpchVariations {
		for _, v := range variations {
			name := fmt.Sprintf("Q%d with %s", i+1, v.variable())
			times, err := v.race(ctx, s, tpch.Query(i+1))
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", name, err))
				continue
			}
			provision, scenario := measure.Ratio(times[1], times[0]), measure.Ratio(times[3], times[2])
			names, provisions, scenarios = append(names, name), append(provisions, provision), append(scenarios, scenario)
			fmt.Printf("| Q%d | `%s` | %d ms | %d ms | %.1f× | %d ms | %.2f ms | %.1f× |\n", i+1, v.variable(), times[0].Milliseconds(),
				times[1].Milliseconds(), provision, times[2].Milliseconds(), 1000*times[3].Seconds(), 1/scenario)
		}
	}
	if failures != nil {
		return nil, errors.Join(failures...)
	}
	faster, slowest := 1/measure.GeometricMean(scenarios), slices.Max(scenarios)
	return []measure.Figure{
		measure.AtMost(fmt.Sprintf("`Provision` on TPC-H, geometric mean of %d", len(names)), measure.GeometricMean(provisions), 3),
		{
			Work: "A scenario with its rows on TPC-H, geometric mean", Target: "at least 100× faster than a rerun",
			Measured: fmt.Sprintf("%.0f×", faster), Met: faster >= 100,
		},
		measure.AtMost("The slowest of those against a rerun, "+names[slices.Index(scenarios, slowest)], slowest, 1.2),
	}, nil
}

// race times the query, Provision, the query on changed data, and the scenario with its rows, which must be those of that rerun.
func (v variation) race(ctx context.Context, s measure.Engines, text string) ([]time.Duration, error) {
	dir := s.TPCH(fullScale)
	tables, plain := worked.Tables(s.DB, dir), worked.OverFiles(text, dir)
	tables[v.table] = v.declare(tables[v.table])
	file := "FROM read_parquet(" + quote.Text(tpch.Path(dir, v.table)) + ")"
	q, changed := s.DB.SQL(text, tables), strings.Replace(plain, file, v.change(file), 1)
	var pe *whatif.Provenance
	var before, want [][]any
	var got []engine.Row
	times, err := s.Race(func() (err error) {
		before, err = s.Bare.Rows(ctx, plain)
		return err
	}, func() (err error) {
		pe, err = whatif.Provision(ctx, q)
		return err
	}, func() (err error) {
		want, err = s.Bare.Rows(ctx, changed)
		return err
	}, func() error {
		outcome, err := pe.Eval(ctx, v.scenario()...)
		if err == nil {
			got, err = outcome.Collect(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	schema, err := q.Schema(ctx)
	if err != nil {
		return nil, err
	}
	if sameRows(before, got, schema, tenDigits) == nil {
		return nil, fmt.Errorf("the scenario changes none of the %d rows", len(got))
	}
	return times, sameRows(want, got, schema, tenDigits)
}
