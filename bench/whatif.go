package main

// This file lists the what-if trials, and has what they share.

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/telephony"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/lists"
)

var whatIfTrials = []measure.Trial{
	callsTrial("whatif-provision", provisionAgainstQuery, nil, telephony.Calls{Each: 128}),
	callsTrial("whatif-shuffled", provisionAgainstQuery, nil, telephony.Calls{Each: 128, Shuffled: true}),
	callsTrial("whatif-eval", evalAgainstRerun, nil, telephony.Calls{Each: 128}, telephony.Calls{Each: 2048}),
	callsTrial("whatif-many", evalManyRate, nil, telephony.Calls{Each: 128}),
	callsTrial("whatif-heap", evaluatorHeap, nil, telephony.Calls{Each: 128}),
	callsTrial("whatif-layouts", autoAgainstLayouts, nil, telephony.Calls{Each: 32}),
	callsTrial("whatif-scale", provisionAtTenTimes, nil, telephony.Calls{Each: 128}, telephony.Calls{Each: 1280}),
	callsTrial("whatif-memory", provisionPastMemory, []engine.Option{engine.MemoryLimit(memoryLimit)}, telephony.Calls{Each: 1024, Shuffled: true}),
}

// callsBench is a session and a baseline, with some tables of calls.
type callsBench struct {
	measure.Engines
	calls []telephony.Calls
	data  []telephony.Data
}

func callsTrial(name string, run func(context.Context, callsBench) ([]measure.Figure, error), opts []engine.Option, calls ...telephony.Calls) measure.Trial {
	ensure := func(ctx context.Context, s measure.Setup) ([]telephony.Data, error) {
		return lists.TryMap(calls, func(c telephony.Calls) (telephony.Data, error) { return telephony.Ensure(ctx, s.Dir, c) })
	}
	return measure.Trial{
		Name: name,
		Prepare: func(ctx context.Context, s measure.Setup) error {
			_, err := ensure(ctx, s)
			return err
		},
		Run: measure.WithEngines(func(ctx context.Context, e measure.Engines) ([]measure.Figure, error) {
			data, err := ensure(ctx, e.Setup)
			if err != nil {
				return nil, err
			}
			return run(ctx, callsBench{e, calls, data})
		}, opts...),
	}
}

// everyPrice is a scenario that gives each of so many customers a factor of its own. It returns the price in SQL too.
func everyPrice(customers int) (whatif.Assignment, string) {
	factors := make([]float64, customers)
	for num := range factors {
		factors[num] = 0.5 + float64(num%1009)/1000
	}
	return whatif.Set("c", factors), "Price * (0.5 + Num % 1009 / 1000)"
}

// rerun is the work of the baseline.
func (b callsBench) rerun(ctx context.Context, d telephony.Data, s telephony.Shape) func() error {
	return func() error {
		_, err := b.Bare.Rows(ctx, d.SQL(s, "Price"))
		return err
	}
}

// provisioning is the work of Provision, which leaves its result in pe.
func (b callsBench) provisioning(ctx context.Context, pe **whatif.Provenance, d telephony.Data, s telephony.Shape, opts ...whatif.Option) func() error {
	return func() (err error) {
		*pe = nil
		*pe, err = whatif.Provision(ctx, d.Varying(b.DB, s), opts...)
		return err
	}
}

// checkEveryPrice holds the outcome of everyPrice to a rerun.
func (b callsBench) checkEveryPrice(ctx context.Context, pe *whatif.Provenance, d telephony.Data, s telephony.Shape) error {
	scenario, price := everyPrice(s.Customers)
	outcome, err := pe.Eval(ctx, scenario)
	if err != nil {
		return err
	}
	return b.checkOutcome(ctx, outcome, d, s, price)
}

// checkOutcome holds an outcome to a rerun by the baseline with another price.
func (b callsBench) checkOutcome(ctx context.Context, outcome *whatif.Outcome, d telephony.Data, s telephony.Shape, price string) error {
	want, err := b.Bare.Rows(ctx, d.SQL(s, price))
	if err != nil {
		return err
	}
	got, err := outcome.Collect(ctx)
	if err != nil {
		return err
	}
	if len(got) != len(want) || len(want) == 0 {
		return fmt.Errorf("the outcome has %d rows, and a rerun %d", len(got), len(want))
	}
	for i, row := range want {
		revenue, _ := got[i]["Revenue"].(float64)
		same := math.Abs(revenue-row[len(s.Keys)].(float64)) <= 1e-9*revenue
		for k, key := range s.Keys {
			same = same && got[i][key[strings.LastIndex(key, " ")+1:]] == row[k]
		}
		if !same {
			return fmt.Errorf("the outcome has the row %v, and a rerun %v", got[i], row)
		}
	}
	return nil
}
