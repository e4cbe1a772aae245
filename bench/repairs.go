package main

// This file times the search for repairs against the query that it repairs.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

var repairTrials = []measure.Trial{
	{Name: "repairs", Prepare: func(_ context.Context, s measure.Setup) error { return s.EnsureTPCH(1) }, Run: measure.WithEngines(timeRepairs)},
}

// slips each put a text in the place of another in a query of TPC-H. The term that is left out is beyond any small change, so there the
// search uses up its work.
var slips = []struct {
	query        int
	name         string
	right, wrong string
}{
	{1, "a boundary", "l_shipdate <=", "l_shipdate <"},
	{3, "a spelling", "'BUILDING'", "'Building'"},
	{3, "a direction", "revenue DESC", "revenue"},
	{4, "a negation", "EXISTS", "NOT EXISTS"},
	{5, "a region", "'ASIA'", "'EUROPE'"},
	{6, "a threshold", "l_quantity < 24", "l_quantity < 30"},
	{10, "a missing filter", "AND l_returnflag = 'R'", ""},
	{12, "a member", "('MAIL', 'SHIP')", "('MAIL')"},
	{13, "a count", "count(o_orderkey)", "count(*)"},
	{16, "a missing DISTINCT", "count(DISTINCT ", "count("},
	{18, "an aggregate", "HAVING sum(", "HAVING max("},
	{1, "a term left out", " * (1 + l_tax)", ""},
	{14, "a factor", "100.00 *", "17.00 *"},
}

func timeRepairs(ctx context.Context, s measure.Engines) ([]measure.Figure, error) {
	fmt.Print("\n| TPC-H | The right query | The wrong query | `Differs` | Against the wrong query | Verified repair |\n|---|--:|--:|--:|--:|---|\n")
	tables, path := worked.Tables(s.DB, s.TPCH(1)), filepath.Join(s.Dir, "expected.parquet")
	defer os.Remove(path) //nolint:errcheck // the next run replaces it
	var ratios []float64
	for _, slip := range slips {
		right := tpch.Query(slip.query)
		wrong := strings.Replace(right, slip.right, slip.wrong, 1)
		if wrong == right {
			return nil, fmt.Errorf("query %d has no %q", slip.query, slip.right)
		}
		if err := s.DB.SQL(right, tables).Write(ctx, path); err != nil {
			return nil, err
		}
		var report *whynot.Report
		times, err := s.Race(func() error {
			_, err := s.Bare.Rows(ctx, worked.OverFiles(wrong, s.TPCH(1)))
			return err
		}, func() (err error) {
			report, err = why.Differs(ctx, s.DB.SQL(wrong, tables), s.DB.Read(path))
			return err
		}, func() error {
			_, err := s.Bare.Rows(ctx, worked.OverFiles(right, s.TPCH(1)))
			return err
		})
		if err != nil {
			return nil, err
		}
		found := "none"
		if len(report.Explanations) > 0 && report.Explanations[0].Repairs[0].Verified {
			found = "`" + report.Explanations[0].Repairs[0].String() + "`"
		}
		ratio := measure.Ratio(times[1], times[0])
		ratios = append(ratios, ratio)
		fmt.Printf("| Q%d, %s | %d ms | %d ms | %d ms | %.1f× | %s |\n",
			slip.query, slip.name, times[2].Milliseconds(), times[0].Milliseconds(), times[1].Milliseconds(), ratio, found)
	}
	return []measure.Figure{
		measure.AtMost(fmt.Sprintf("`Differs`, geometric mean of %d", len(slips)), measure.GeometricMean(ratios), 20),
		measure.AtMost("`Differs`, the slowest of those", slices.Max(ratios), 20),
	}, nil
}
