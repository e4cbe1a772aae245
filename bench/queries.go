package main

// This file times plain queries against bare DuckDB.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var queryTrials = []measure.Trial{queryTrial("flat"), queryTrial("nested")}

// The scale factors: the one of the target, and a tenth of it for the growth.
const fullScale, tenthScale = 1, 0.1

func queryTrial(shape string) measure.Trial {
	return measure.Trial{
		Name: "queries-" + shape,
		Prepare: func(_ context.Context, s measure.Setup) error {
			return errors.Join(s.EnsureTPCH(fullScale), s.EnsureTPCH(tenthScale))
		},
		Run: measure.WithEngines(func(ctx context.Context, s measure.Engines) ([]measure.Figure, error) {
			return raceQueries(ctx, s, shape)
		}),
	}
}

func raceQueries(ctx context.Context, s measure.Engines, shape string) ([]measure.Figure, error) {
	fmt.Printf("\n| TPC-H, %s | Bare DuckDB | Wherefore | Ratio | Growth from scale 0.1 |\n|---|--:|--:|--:|--:|\n", shape)
	queries := plainQueries(shape == "nested")
	var ratios, growths []float64
	for _, q := range queries {
		baseline, full, tenth, err := q.race(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", q.name, err)
		}
		ratio, growth := measure.Ratio(full, baseline), measure.Ratio(full, tenth)
		ratios, growths = append(ratios, ratio), append(growths, growth)
		fmt.Printf("| %s | %d ms | %d ms | %.2f× | %.1f× |\n", q.name, baseline.Milliseconds(), full.Milliseconds(), ratio, growth)
	}
	worst := func(work string, all []float64, limit float64) measure.Figure {
		most := slices.Max(all)
		return measure.AtMost(fmt.Sprintf("%s: the worst, %s", work, queries[slices.Index(all, most)].name), most, limit)
	}
	work := "Plain queries, " + shape
	return []measure.Figure{
		measure.AtMost(fmt.Sprintf("%s: geometric mean of %d", work, len(ratios)), measure.GeometricMean(ratios), 1.1),
		worst(work, ratios, 1.1),
		worst(work+", at ten times the data", growths, 12),
	}, nil
}

// race times a query from its text to its rows in Go, and checks those at both scales.
func (q plainQuery) race(ctx context.Context, s measure.Engines) (baseline, full, tenth time.Duration, err error) {
	dirs := [2]string{s.TPCH(fullScale), s.TPCH(tenthScale)}
	var want [2][][]any
	var got [2][]engine.Row
	theirs := func(i int) func() error {
		text := q.bare(dirs[i])
		return func() (err error) { want[i], err = s.Bare.Rows(ctx, text); return err }
	}
	ours := func(i int) func() error {
		return func() (err error) { got[i], err = q.frame(s.DB, dirs[i]).Collect(ctx); return err }
	}
	// The worst of many queries would show only the noise of the shortest, so those get more rounds.
	start := time.Now()
	if err := theirs(0)(); err != nil {
		return 0, 0, 0, err
	}
	s.Runs *= max(1, int(300*time.Millisecond/time.Since(start)))
	times, err := s.Race(theirs(0), ours(0), ours(1))
	if err == nil {
		err = theirs(1)()
	}
	if err != nil {
		return 0, 0, 0, err
	}
	for i, dir := range dirs {
		schema, err := q.frame(s.DB, dir).Schema(ctx)
		if err != nil {
			return 0, 0, 0, err
		}
		if err := sameRows(want[i], got[i], schema, 1e-12); err != nil {
			return 0, 0, 0, fmt.Errorf("%s: %w", filepath.Base(dir), err)
		}
	}
	return times[0], times[1], times[2], nil
}

// sameRows compares two results in order. Only floats may differ, by rounding.
func sameRows(want [][]any, got []engine.Row, schema engine.Schema, within float64) error {
	if len(want) != len(got) || len(want) == 0 {
		return fmt.Errorf("the result has %d rows, and bare DuckDB's %d", len(got), len(want))
	}
	for i, row := range want {
		if len(row) != len(schema.Columns) {
			return fmt.Errorf("the result has %d columns, and bare DuckDB's %d", len(schema.Columns), len(row))
		}
		for j, c := range schema.Columns {
			if !sameValue(row[j], got[i][c.Name], within) {
				return fmt.Errorf("row %d has %s = %v, and bare DuckDB's %v", i+1, c.Name, got[i][c.Name], row[j])
			}
		}
	}
	return nil
}

func sameValue(want, got any, within float64) bool {
	switch w := want.(type) {
	case duckdb.Decimal:
		g, ok := got.(engine.Decimal)
		return ok && g.Cmp(types.NewDecimal(w.Value, int(w.Scale))) == 0
	case float64:
		g, ok := got.(float64)
		return ok && math.Abs(g-w) <= within*math.Abs(w)
	case *big.Int:
		g, ok := got.(int64)
		return ok && w.IsInt64() && w.Int64() == g
	case time.Time:
		g, ok := got.(time.Time)
		return ok && g.Equal(w)
	default:
		return want == got
	}
}
