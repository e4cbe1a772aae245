package explore

// This file finds the value at which a cell reaches a target, among the cell's roots or by a search.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// ErrNoSolution says that no value brings a cell to its target.
var ErrNoSolution = errors.New("no solution")

const (
	// A cell has reached the target when it is this close, relative to the target. It may instead be this close relative
	// to its start, as it must for a target of 0, if the target also lies within what a nudge of the variable does.
	tolerance = 1e-9
	nudge     = 1e-7
	// A root that misses by less than this may have done so through rounding alone, and so rules nothing out.
	nearMiss = 1e-5
)

type solver struct {
	axis   *Axis
	cell   *Cell
	target float64
	// size is that of the cell at the start. Scale is that of the target, or else size.
	size, scale float64
	// failure is the first error that a value gave, such as a logarithm's.
	failure error
}

// Solve finds where on an axis a cell reaches a target.
func Solve(ctx context.Context, axis *Axis, cell *Cell, target float64) (float64, error) {
	if math.IsNaN(target) || math.IsInf(target, 0) {
		return 0, fmt.Errorf("the target must be a finite number, not %v", target)
	}
	cell.digits = provenance.Raw
	s := &solver{axis: axis, cell: cell, target: target}
	start, err := cell.under(ctx, s.eval, axis.at(axis.start))
	if err != nil {
		return 0, err
	}
	if start == target {
		return axis.start, nil
	}
	if s.size = math.Abs(start); math.IsNaN(start) || math.IsInf(start, 0) {
		s.size = 1
	}
	s.scale = cmp.Or(math.Abs(target), s.size)
	roots, complete, err := s.roots(ctx)
	if err != nil {
		return 0, err
	}
	slices.SortStableFunc(roots, func(a, b float64) int { return cmp.Compare(math.Abs(a-axis.start), math.Abs(b-axis.start)) })
	for _, root := range roots {
		// Short forms are tried first, so that an answer of 0.9 is not given as 0.8999999999999999, nor 0 as 1e-162.
		short, _ := strconv.ParseFloat(strconv.FormatFloat(root, 'g', 13, 64), 64)
		forms := []float64{short + 0, root}
		if math.Abs(root) < 1e-15 {
			forms = slices.Insert(forms, 0, 0)
		}
		for _, x := range slices.Compact(forms) {
			at, err := s.try(ctx, x)
			if err != nil {
				return 0, err
			}
			if reached, err := s.reached(ctx, at, x == root); reached || err != nil {
				return x, err
			}
			complete = complete && (math.IsNaN(at.miss) || math.Abs(at.miss) > nearMiss)
		}
	}
	goal := types.Show(target, types.Float)
	if complete && s.failure == nil {
		return 0, fmt.Errorf("%w: %s is never %s", ErrNoSolution, cell.Name, goal)
	}
	x, found, err := s.search(ctx)
	if err != nil || found {
		return x, err
	}
	err = fmt.Errorf("%w: a search found no value at which %s is %s, but it may have missed one; Sweep shows the cell's shape",
		provenance.ErrUnanswerable, cell.Name, goal)
	if s.failure != nil {
		err = fmt.Errorf("%w; %w", err, s.failure)
	}
	return 0, err
}

// eval evaluates a scenario for the solver. Where terms cancel, an exact value needs the data's rows. An estimate serves
// instead if the target is 0, which is reached by cancelling, or if the rows are gone. A solution is then judged by what a
// nudge of the variable does.
func (s *solver) eval(ctx context.Context, settings []provenance.Setting) (*provenance.Outcome, error) {
	if s.target != 0 {
		if o, err := s.cell.p.Eval(ctx, settings); !errors.Is(err, provenance.ErrCancels) {
			return o, err
		}
	}
	return s.cell.p.Estimate(ctx, settings)
}

// point is a value of the variable, and how far the cell is then above the target, relative to the scale. That is NaN
// where the cell has no value.
type point struct{ x, miss float64 }

// try evaluates a point. The cell has no value where it overflows or where the query fails.
func (s *solver) try(ctx context.Context, x float64) (point, error) {
	value, err := s.cell.under(ctx, s.eval, s.axis.at(x))
	if err == nil || ctx.Err() != nil || errors.Is(err, errAmbiguous) {
		return point{x, (value - s.target) / s.scale}, err
	}
	if s.failure == nil && !errors.Is(err, provenance.ErrUnanswerable) {
		s.failure = fmt.Errorf("at %s, %w", types.Show(x, types.Float), err)
	}
	return point{x, math.NaN()}, nil
}

// reached reports whether a point is a solution. At a root, rounding may keep the cell from a target that is small
// beside its terms.
func (s *solver) reached(ctx context.Context, at point, isRoot bool) (bool, error) {
	miss := math.Abs(at.miss)
	if miss == 0 || s.target != 0 && miss <= tolerance {
		return true, nil
	}
	if near := miss*s.scale <= tolerance*s.size; !near || s.target != 0 && !isRoot {
		return false, nil
	}
	// A cell that is merely small, as at the bottom of a parabola or along an asymptote, hardly moves.
	step := nudge * max(math.Abs(at.x), math.Abs(s.axis.start))
	for _, x := range []float64{at.x - step, at.x + step} {
		if beside, err := s.try(ctx, x); err != nil || miss <= math.Abs(beside.miss-at.miss) {
			return err == nil, err
		}
	}
	return false, nil
}

// search steps outwards in both directions, doubling each step, and halves each interval over which the cell crosses the
// target or gains or loses its value.
func (s *solver) search(ctx context.Context) (float64, bool, error) {
	start := s.axis.start
	first, err := s.try(ctx, start)
	if err != nil || math.Abs(first.miss) <= tolerance {
		return start, true, err
	}
	last := [2]point{first, first}
	for step := max(1, math.Abs(start)) / 64; step < max(1, math.Abs(start))*(1<<30); step *= 2 {
		for side, x := range []float64{start + step, start - step} {
			at, err := s.try(ctx, x)
			if err != nil {
				return 0, false, err
			}
			if found, err := s.reached(ctx, at, false); found || err != nil {
				return x, found, err
			}
			if x, found, err := s.bisect(ctx, last[side], at, 60); found || err != nil {
				return x, found, err
			}
			last[side] = at
		}
	}
	return 0, false, nil
}

// side is −1 below the target, 1 above it, and 0 where the cell has no value.
func (p point) side() int {
	if math.IsNaN(p.miss) {
		return 0
	}
	return cmp.Compare(p.miss, 0)
}

func (s *solver) bisect(ctx context.Context, a, b point, depth int) (float64, bool, error) {
	x := a.x + (b.x-a.x)/2
	if a.side() == b.side() || depth == 0 || x == a.x || x == b.x {
		return 0, false, nil
	}
	middle, err := s.try(ctx, x)
	if err != nil {
		return 0, false, err
	}
	if math.Abs(middle.miss) <= tolerance/1000 {
		if found, err := s.reached(ctx, middle, false); found || err != nil {
			return x, found, err
		}
	}
	if x, found, err := s.bisect(ctx, a, middle, depth-1); found || err != nil {
		return x, found, err
	}
	if x, found, err := s.bisect(ctx, middle, b, depth-1); found || err != nil {
		return x, found, err
	}
	found, err := s.reached(ctx, middle, false)
	return x, found, err
}
