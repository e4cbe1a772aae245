package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// ErrNoSolution says that no value brings a cell to its target.
var ErrNoSolution = errors.New("no solution")

const (
	// A cell has reached the target when it is this close, relative to the target or, if that is 0, to the cell's start.
	tolerance = 1e-9
	// A root that misses by less than this may have done so through rounding alone, and so rules nothing out.
	nearMiss = 1e-5
)

type solver struct {
	axis          *Axis
	cell          *Cell
	target, scale float64
}

// Solve finds where on an axis a cell reaches a target.
func Solve(ctx context.Context, axis *Axis, cell *Cell, target float64) (float64, error) {
	if math.IsNaN(target) || math.IsInf(target, 0) {
		return 0, fmt.Errorf("the target must be a finite number, not %v", target)
	}
	s := &solver{axis: axis, cell: cell, target: target, scale: math.Abs(target)}
	start, err := cell.under(ctx, axis.at(axis.start))
	if err != nil {
		return 0, err
	}
	if start == target {
		return axis.start, nil
	}
	if target == 0 {
		if s.scale = math.Abs(start); math.IsNaN(start) || math.IsInf(start, 0) {
			s.scale = 1
		}
	}
	roots, complete, err := s.roots(ctx)
	if err != nil {
		return 0, err
	}
	slices.SortStableFunc(roots, func(a, b float64) int { return cmp.Compare(math.Abs(a-axis.start), math.Abs(b-axis.start)) })
	for _, x := range roots {
		// The short form is tried first, so that an answer of 0.9 is not given as 0.8999999999999999.
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 13, 64), 64)
		for _, x := range []float64{short + 0, x} {
			miss, err := s.miss(ctx, x)
			if err != nil || math.Abs(miss) <= tolerance {
				return x, err
			}
			complete = complete && (math.IsNaN(miss) || math.Abs(miss) > nearMiss)
		}
	}
	goal := types.Show(target, types.Float)
	if complete {
		return 0, fmt.Errorf("%w: %s is never %s", ErrNoSolution, cell.Name, goal)
	}
	x, found, err := s.search(ctx)
	if err == nil && !found {
		err = fmt.Errorf("%w: a search found no value at which %s is %s, but the cell is not a polynomial or a ratio in the "+
			"variable, so there may be one; Sweep shows its shape", provenance.ErrUnanswerable, cell.Name, goal)
	}
	return x, err
}

// miss gives how far the cell is above the target, relative to the scale. It is NaN where the cell has no value.
func (s *solver) miss(ctx context.Context, x float64) (float64, error) {
	value, err := s.cell.under(ctx, s.axis.at(x))
	if errors.Is(err, provenance.ErrUnanswerable) {
		return math.NaN(), nil // so far out that it overflows
	}
	return (value - s.target) / s.scale, err
}

// search steps outwards in both directions, doubling each step, and halves each interval over which the cell crosses the
// target or gains or loses its value.
func (s *solver) search(ctx context.Context) (float64, bool, error) {
	start := s.axis.start
	first, err := s.miss(ctx, start)
	if err != nil || math.Abs(first) <= tolerance {
		return start, true, err
	}
	last := [2]point{{start, first}, {start, first}}
	for step := max(1, math.Abs(start)) / 64; step < max(1, math.Abs(start))*(1<<30); step *= 2 {
		for side, x := range []float64{start + step, start - step} {
			miss, err := s.miss(ctx, x)
			if err != nil || math.Abs(miss) <= tolerance {
				return x, true, err
			}
			if x, found, err := s.bisect(ctx, last[side], point{x, miss}, 60); found || err != nil {
				return x, found, err
			}
			last[side] = point{x, miss}
		}
	}
	return 0, false, nil
}

type point struct{ x, miss float64 }

// side is −1 below the target, 1 above it, and 0 where the cell has no value.
func (p point) side() int {
	if math.IsNaN(p.miss) {
		return 0
	}
	return cmp.Compare(p.miss, 0)
}

func (s *solver) bisect(ctx context.Context, a, b point, depth int) (float64, bool, error) {
	middle := point{x: a.x + (b.x-a.x)/2}
	if a.side() == b.side() || depth == 0 || middle.x == a.x || middle.x == b.x {
		return 0, false, nil
	}
	var err error
	if middle.miss, err = s.miss(ctx, middle.x); err != nil || math.Abs(middle.miss) <= tolerance/1000 {
		return middle.x, true, err
	}
	if x, found, err := s.bisect(ctx, a, middle, depth-1); found || err != nil {
		return x, found, err
	}
	if x, found, err := s.bisect(ctx, middle, b, depth-1); found || err != nil {
		return x, found, err
	}
	return middle.x, math.Abs(middle.miss) <= tolerance, nil
}
