package main

// This file times the audit against the query that it audits.

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

var auditTrials = []measure.Trial{
	{Name: "audit", Prepare: func(_ context.Context, s measure.Setup) error { return s.EnsureTPCH(1) }, Run: measure.WithEngines(timeAudit)},
}

// repeatedOrders has a fan-out, so its audit also counts the repeats and runs the repairs.
const repeatedOrders = `SELECT o_orderpriority, sum(o_totalprice) AS revenue FROM orders JOIN lineitem ON l_orderkey = o_orderkey
	WHERE l_shipmode = 'AIR' GROUP BY o_orderpriority`

func timeAudit(ctx context.Context, s measure.Engines) ([]measure.Figure, error) {
	fmt.Print("\n| TPC-H | Bare DuckDB | `Audit` | Ratio |\n|---|--:|--:|--:|\n")
	race := func(name, text string, findings int) (float64, error) {
		bare, q := worked.OverFiles(text, s.TPCH(1)), s.DB.SQL(text, worked.Tables(s.DB, s.TPCH(1)))
		times, err := s.Race(func() error {
			_, err := s.Bare.Rows(ctx, bare)
			return err
		}, func() error {
			found, err := why.Audit(ctx, q)
			if err == nil && (len(found.List) != findings || len(found.Notes) > 0) {
				return fmt.Errorf("%s should have %d findings and no note:\n%s", name, findings, found)
			}
			return err
		})
		if err != nil {
			return 0, err
		}
		ratio := measure.Ratio(times[1], times[0])
		fmt.Printf("| %s | %d ms | %d ms | %.1f× |\n", name, times[0].Milliseconds(), times[1].Milliseconds(), ratio)
		return ratio, nil
	}
	var ratios []float64
	for n := 1; n <= tpch.Queries; n++ {
		ratio, err := race(fmt.Sprint("Q", n), tpch.Query(n), 0)
		if err != nil {
			return nil, err
		}
		ratios = append(ratios, ratio)
	}
	_, err := race("A fan-out, with its repairs", repeatedOrders, 1)
	return []measure.Figure{measure.AtMost(fmt.Sprintf("`Audit`, geometric mean of %d", len(ratios)), measure.GeometricMean(ratios), 3)}, err
}
