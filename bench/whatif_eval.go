package main

// This file measures scenarios.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/telephony"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// evaluating is the work of so many evaluations in a row, with or without their rows.
func evaluating(ctx context.Context, pe **whatif.Provenance, scenario whatif.Assignment, times int, collect bool) func() error {
	return func() error {
		for range times {
			outcome, err := (*pe).Eval(ctx, scenario)
			if err == nil && collect {
				_, err = outcome.Collect(ctx)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func evalAgainstRerun(ctx context.Context, b callsBench) ([]measure.Figure, error) {
	const repeats = 200
	s, all := telephony.Monthly, make([]*whatif.Provenance, len(b.data))
	for i, d := range b.data {
		if err := b.provisioning(ctx, &all[i], d, s)(); err != nil {
			return nil, err
		}
		if err := b.checkEveryPrice(ctx, all[i], d, s); err != nil {
			return nil, err
		}
	}
	scenario, _ := everyPrice(s.Customers)
	times, err := b.Race(b.rerun(ctx, b.data[0], s), evaluating(ctx, &all[0], scenario, repeats, false),
		evaluating(ctx, &all[1], scenario, repeats, false), evaluating(ctx, &all[0], scenario, repeats, true))
	if err != nil {
		return nil, err
	}
	ms := func(d time.Duration) float64 { return 1000 * d.Seconds() / repeats }
	faster := repeats * measure.Ratio(times[0], times[1])
	flat := measure.AtMost("The same at 2,048 calls, against 128", measure.Ratio(times[2], times[1]), 1.2)
	flat.Target = "flat: " + flat.Target
	return []measure.Figure{{
		Work: "`Eval`, all 262,144 variables set, at 128 calls", Target: "at least 400× faster than a rerun", Met: faster >= 400,
		Measured: fmt.Sprintf("%.0f× (%.2f ms; %.2f ms with `Collect`)", faster, ms(times[1]), ms(times[3])),
	}, flat}, nil
}

func evalManyRate(ctx context.Context, b callsBench) ([]measure.Figure, error) {
	const count, variables, checked = 100_000, 10, 5
	d, s := b.data[0], telephony.Monthly
	var pe *whatif.Provenance
	if err := b.provisioning(ctx, &pe, d, s)(); err != nil {
		return nil, err
	}
	r, scenarios, prices := rand.New(rand.NewPCG(1, 2)), make([]whatif.Scenario, count), map[int]string{}
	for i := range scenarios {
		var cases string
		for range variables {
			num, factor := r.IntN(s.Customers), float64(r.IntN(300))/100
			scenarios[i] = append(scenarios[i], whatif.Set(fmt.Sprintf("c[%d]", num), factor))
			if i%(count/checked) == count/checked-1 {
				cases = fmt.Sprintf(" WHEN %d THEN %v%s", num, factor, cases) // later assignments win
				prices[i] = "Price * CASE Num" + cases + " ELSE 1 END"
			}
		}
	}
	var outcomes *whatif.Outcomes
	times, err := b.Race(b.rerun(ctx, d, s), func() (err error) {
		outcomes = nil
		outcomes, err = pe.EvalMany(ctx, scenarios)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, price := range prices {
		if err := b.checkOutcome(ctx, outcomes.At(i), d, s, price); err != nil {
			return nil, fmt.Errorf("scenario %d: %w", i, err)
		}
	}
	rate := count / times[1].Seconds()
	thousands := func(x float64) string { return wording.Grouped(int64(x/1000) * 1000) }
	return []measure.Figure{{
		Work: "`EvalMany`, scenarios that set 10 variables", Target: "at least 1,000,000 a second", Met: rate >= 1_000_000,
		Measured: fmt.Sprintf("%s a second (%s× a rerun)", thousands(rate), thousands(rate*times[0].Seconds())),
	}}, nil
}

// autoAgainstLayouts is benchmark 2. It keeps evaluation in the engine, since a compiled provenance has no layout.
func autoAgainstLayouts(ctx context.Context, b callsBench) ([]measure.Figure, error) {
	const repeats = 3
	d, layouts := b.data[0], []whatif.Layout{whatif.Auto, whatif.Combined, whatif.Separated, whatif.Hybrid}
	b.Runs *= 2 // the work is short, and so its times scatter
	var worstWhole, worstEval float64
	fmt.Print("\n| Monomials | Auto: `Provision` + `Eval`, ms | Combined | Separated | Hybrid |\n|--:|--:|--:|--:|--:|\n")
	for size := 1 << 10; size <= telephony.Customers; size *= 4 {
		s, all := telephony.Shape{Customers: size}, make([]*whatif.Provenance, len(layouts))
		scenario, _ := everyPrice(size)
		var works []func() error
		for i, layout := range layouts {
			works = append(works, b.provisioning(ctx, &all[i], d, s, whatif.WithLayout(layout), whatif.MemoryBudget(0)),
				evaluating(ctx, &all[i], scenario, repeats, true))
		}
		times, err := b.Race(works...)
		if err != nil {
			return nil, err
		}
		var wholes, evals []time.Duration
		fmt.Printf("| %s |", wording.Grouped(int64(size)))
		for i, pe := range all {
			if err := b.checkEveryPrice(ctx, pe, d, s); err != nil {
				return nil, fmt.Errorf("%v at %d: %w", layouts[i], size, err)
			}
			provision, eval := times[2*i], times[2*i+1]/repeats
			wholes, evals = append(wholes, provision+eval), append(evals, eval)
			fmt.Printf(" %.0f + %.0f |", 1000*provision.Seconds(), 1000*eval.Seconds())
		}
		fmt.Println()
		worstWhole = max(worstWhole, measure.Ratio(wholes[0], slices.Min(wholes[1:])))
		worstEval = max(worstEval, measure.Ratio(evals[0], slices.Min(evals[1:])))
	}
	return []measure.Figure{
		measure.AtMost("Benchmark 2, `Provision` and one `Eval`: `Auto` against the best layout, at its worst size", worstWhole, 1.2),
		measure.AtMost("The same for `Eval` alone", worstEval, 1.2),
	}, nil
}
