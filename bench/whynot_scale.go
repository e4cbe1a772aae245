package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

var explainGrowthTrial = measure.Trial{
	Name:    "explain-growth",
	Prepare: func(_ context.Context, s measure.Setup) error { return errors.Join(s.EnsureTPCH(0.1), s.EnsureTPCH(1)) },
	Run:     measure.WithEngines(timeExplainGrowth),
}

func timeExplainGrowth(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	var worst float64
	for _, c := range worked.Form(false) {
		var works []func() error
		for _, dir := range []string{s.TPCH(0.1), s.TPCH(1)} {
			missing, err := c.Ask(ctx, s.DB, dir)
			if err != nil {
				return nil, err
			}
			_, faulty := c.Queries(s.DB, dir)
			works = append(works, explaining(ctx, c, faulty, missing))
		}
		times, err := s.Race(works...)
		if err != nil {
			return nil, err
		}
		worst = max(worst, measure.Ratio(times[1], times[0]))
	}
	return []measure.Figure{measure.AtMost("`Explain` at ten times the data, the worst flat question", worst, 12)}, nil
}

var explainMemoryTrial = measure.Trial{
	Name:    "explain-memory",
	Prepare: repeatLineItems,
	Run:     measure.WithEngines(explainWithinLimit, engine.MemoryLimit(memoryLimit)),
}

// lineItemCopies makes the line items larger than the limit, even compressed.
const lineItemCopies = 6

func repeatedDir(s measure.Setup) string { return filepath.Join(s.Dir, "tpch-repeated") }

// repeatLineItems links scale factor 1 into a folder in which every line item occurs several times.
func repeatLineItems(_ context.Context, s measure.Setup) error {
	dir := repeatedDir(s)
	if err := errors.Join(s.EnsureTPCH(1), os.RemoveAll(dir), os.MkdirAll(tpch.Path(dir, "lineitem"), 0o777)); err != nil {
		return err
	}
	var err error
	for _, table := range tpch.Tables {
		if table != "lineitem" {
			err = errors.Join(err, os.Link(tpch.Path(s.TPCH(1), table), tpch.Path(dir, table)))
		}
	}
	for i := range lineItemCopies {
		err = errors.Join(err, os.Link(tpch.Path(s.TPCH(1), "lineitem"), tpch.Path(tpch.Path(dir, "lineitem"), fmt.Sprint(i))))
	}
	return err
}

func explainWithinLimit(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	file, err := os.Stat(tpch.Path(s.TPCH(1), "lineitem"))
	if err != nil {
		return nil, err
	}
	start := time.Now()
	for _, c := range worked.Form(false) {
		var missing *whynot.Tree
		if missing, err = c.Ask(ctx, s.DB, repeatedDir(s.Setup)); err != nil {
			return nil, err
		}
		_, faulty := c.Queries(s.DB, repeatedDir(s.Setup))
		if err := explaining(ctx, c, faulty, missing)(); err != nil {
			return nil, err
		}
	}
	size := file.Size() * lineItemCopies
	return []measure.Figure{{
		Work:   fmt.Sprintf("`Explain` of the flat questions on %.1f GB of line items, with a memory limit of 1 GB", float64(size)/1e9),
		Target: "finishes", Measured: fmt.Sprintf("%.0f s", time.Since(start).Seconds()), Met: size > memoryLimit,
	}}, nil
}
