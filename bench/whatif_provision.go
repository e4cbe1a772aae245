package main

// This file measures Provision: its time, how that grows, and its memory.

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/telephony"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

func provisionAgainstQuery(ctx context.Context, b callsBench) ([]measure.Figure, error) {
	d, s := b.data[0], telephony.Monthly
	var pe *whatif.Provenance
	times, err := b.Race(b.rerun(ctx, d, s), b.provisioning(ctx, &pe, d, s))
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(pe.String(), "compiled") {
		return nil, fmt.Errorf("the provenance is not ready to evaluate in Go: %s", pe)
	}
	order, limit := "stored by customer", 2.1
	if b.calls[0].Shuffled {
		order, limit = "shuffled", 2.5
	}
	f := measure.AtMost("`Provision`, benchmark 1, calls "+order, measure.Ratio(times[1], times[0]), limit)
	f.Measured += fmt.Sprintf(" (%.2f s against %.2f s)", times[1].Seconds(), times[0].Seconds())
	return []measure.Figure{f}, b.checkEveryPrice(ctx, pe, d, s)
}

// provisionAtTenTimes grows the calls, which leaves the provenance as it is, and the customers, which does not.
func provisionAtTenTimes(ctx context.Context, b callsBench) ([]measure.Figure, error) {
	tenth := telephony.Shape{Customers: telephony.Customers / 10, Keys: telephony.Monthly.Keys}
	data, shapes := []telephony.Data{b.data[0], b.data[0], b.data[1]}, []telephony.Shape{tenth, telephony.Monthly, telephony.Monthly}
	all := make([]*whatif.Provenance, len(data))
	var works []func() error
	for i := range all {
		works = append(works, b.provisioning(ctx, &all[i], data[i], shapes[i]))
	}
	times, err := b.Race(works...)
	for i := 0; i < len(all) && err == nil; i++ {
		err = b.checkEveryPrice(ctx, all[i], data[i], shapes[i])
	}
	if err != nil {
		return nil, err
	}
	return []measure.Figure{
		measure.AtMost("`Provision`, ten times the customers", measure.Ratio(times[1], times[0]), 12),
		measure.AtMost("`Provision`, ten times the calls", measure.Ratio(times[2], times[1]), 12),
	}, nil
}

func provisionPastMemory(ctx context.Context, b callsBench) ([]measure.Figure, error) {
	d, s := b.data[0], telephony.Monthly
	file, err := os.Stat(d.Calls)
	if err != nil {
		return nil, err
	}
	var pe *whatif.Provenance
	start := time.Now()
	if err := b.provisioning(ctx, &pe, d, s)(); err != nil {
		return nil, err
	}
	return []measure.Figure{{
		Work: "`Provision` and `Eval`, with the engine's memory limit at 1 GB", Target: "finishes on a larger input",
		Measured: fmt.Sprintf("%.0f s on %.1f GB of Parquet", time.Since(start).Seconds(), float64(file.Size())/1e9),
		Met:      file.Size() > memoryLimit,
	}}, b.checkEveryPrice(ctx, pe, d, s)
}

// evaluatorHeap measures all that a provenance holds in Go, with the memory that an evaluation leaves for the next.
func evaluatorHeap(ctx context.Context, b callsBench) ([]measure.Figure, error) {
	d, s := b.data[0], telephony.Monthly
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	runtime.GC()
	before := live()
	var pe *whatif.Provenance
	if err := b.provisioning(ctx, &pe, d, s)(); err != nil {
		return nil, err
	}
	runtime.GC()
	if _, err := pe.Eval(ctx, whatif.Set("c", 2)); err != nil {
		return nil, err
	}
	inner := (*provenance.Provenance)(pe)
	each := (live() - before) / float64(inner.Model().Monomials.Count)
	return []measure.Figure{{
		Work: "The compiled evaluator's heap, for each monomial", Target: "at most 24 bytes",
		Measured: fmt.Sprintf("%.1f bytes", each), Met: each <= 24 && inner.Compiled(),
	}}, b.checkEveryPrice(ctx, pe, d, s)
}
