// Package measure times work against bare DuckDB, and words the figures. Read measure.go first.
package measure

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// Trial measures one or a few targets. It runs in a process of its own, so that its peak memory is its own.
type Trial struct {
	Name string
	// Prepare makes the data, in another process than Run. It may be nil.
	Prepare func(ctx context.Context, s Setup) error
	// Run fails if a result is wrong. It may print details to standard output, as Markdown.
	Run func(ctx context.Context, s Setup) ([]Figure, error)
}

// Setup is what the command line gives every trial.
type Setup struct {
	Dir  string // for generated data, which is kept
	Runs int    // how often each piece of work is timed
}

// TPCH returns the folder of the TPC-H data at a scale factor.
func (s Setup) TPCH(scale float64) string { return filepath.Join(s.Dir, fmt.Sprint("tpch-", scale)) }

// EnsureTPCH fills that folder, unless it exists.
func (s Setup) EnsureTPCH(scale float64) error { return tpch.Ensure(s.TPCH(scale), scale) }

// Engines is a setup with a session and the baseline that it is timed against.
type Engines struct {
	Setup
	DB   *engine.Session
	Bare Bare
}

// WithEngines returns the Run of a trial that needs a session or the baseline. It opens both, and closes them afterwards.
func WithEngines(run func(context.Context, Engines) ([]Figure, error), opts ...engine.Option) func(context.Context, Setup) ([]Figure, error) {
	return func(ctx context.Context, s Setup) (_ []Figure, err error) {
		e := Engines{Setup: s}
		if e.DB, err = engine.Open(opts...); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, e.DB.Close()) }()
		if e.Bare, err = OpenBare(); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, e.Bare.Close()) }()
		return run(ctx, e)
	}
}

// Figure is a row of the table of targets.
type Figure struct {
	Work, Target, Measured string
	Met                    bool
	// Peak is the most resident memory, in bytes. Left at 0, it becomes that of the trial's process, baseline included.
	Peak int64
}

// AtMost is the figure for a ratio with an upper limit.
func AtMost(work string, ratio, limit float64) Figure {
	return Figure{Work: work, Target: fmt.Sprintf("at most %g×", limit), Measured: fmt.Sprintf("%.2f×", ratio), Met: ratio <= limit}
}

// Race gives the median time of each piece of work. They take turns, so that a busy machine slows them alike, after one
// round that warms the caches and does not count.
func (s Setup) Race(works ...func() error) ([]time.Duration, error) {
	times := make([][]time.Duration, len(works))
	for range s.Runs + 1 {
		for i, work := range works {
			start := time.Now()
			if err := work(); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	medians := make([]time.Duration, len(works))
	for i, all := range times {
		counted := slices.Sorted(slices.Values(all[1:]))
		medians[i] = (counted[(len(counted)-1)/2] + counted[len(counted)/2]) / 2
	}
	return medians, nil
}

// Ratio divides one time by another.
func Ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

// GeometricMean averages ratios.
func GeometricMean(ratios []float64) float64 {
	var sum float64
	for _, r := range ratios {
		sum += math.Log(r)
	}
	return math.Exp(sum / float64(len(ratios)))
}
