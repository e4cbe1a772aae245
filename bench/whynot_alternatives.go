package main

import (
	"context"
	"fmt"
	"os"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/bench/internal/wide"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

var alternativesTrial = measure.Trial{
	Name:    "explain-alternatives",
	Prepare: func(ctx context.Context, s measure.Setup) error { return wide.Ensure(ctx, s.Dir) },
	Run:     measure.WithEngines(timeAlternatives),
}

func timeAlternatives(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	file, err := os.Stat(wide.Path(s.Dir))
	if err != nil {
		return nil, err
	}
	question, err := wide.Ask(ctx, s.DB, s.Dir)
	if err != nil {
		return nil, err
	}
	var thirteen []string
	for n := 1; n <= 13; n++ {
		thirteen = append(thirteen, wide.Part(n))
	}
	with := func(opt whynot.Option) func() error { return func() error { return question.Explain(ctx, opt) } }
	times, err := s.Race(
		with(whynot.Alternatives(wide.Part(wide.Written), wide.Part(wide.Meant))), with(whynot.Alternatives(thirteen...)), with(whynot.Discover()))
	if err != nil {
		return nil, err
	}
	fmt.Printf("\nOn the wide file: %.2f s with one alternative, %.2f s with twelve, %.2f s with `Discover`.\n",
		times[0].Seconds(), times[1].Seconds(), times[2].Seconds())
	return []measure.Figure{
		measure.AtMost("`Explain` with 12 alternatives, against 1", measure.Ratio(times[1], times[0]), 2),
		measure.AtMost(fmt.Sprintf("`Discover` on 500 attributes and %.1f GB, against the right alternative", float64(file.Size())/1e9),
			measure.Ratio(times[2], times[0]), 3),
	}, nil
}
