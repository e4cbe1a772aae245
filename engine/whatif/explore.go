package whatif

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/whatif/explore"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Cell picks one value of a result.
type Cell struct {
	column string
	key    []any
}

// CellOf picks a column in the row with a key. The key is the values of the columns that do not vary, such as the grouping
// keys, in their order. It may stop as soon as it picks one row, so a result with one row needs none.
func CellOf(column string, key ...any) Cell { return Cell{column, slices.Clone(key)} }

// Series is the outcomes of one variable over a range.
type Series struct {
	Variable string
	Values   []float64
	Outcomes *Outcomes // one for each value
}

// mostPoints is the most values in one sweep.
const mostPoints = 10_000

// Sweep evaluates a value variable, or a whole family at once, at evenly spaced points from one value to another. The
// given assignments hold throughout. There are from 2 to 10,000 points.
func (p *Provenance) Sweep(ctx context.Context, variable string, from, to float64, points int, given ...Assignment) (*Series, error) {
	if points < 2 || points > mostPoints {
		return nil, fmt.Errorf("Sweep takes from 2 to %d points, not %d", mostPoints, points)
	}
	if span := to - from; math.IsNaN(span) || math.IsInf(span, 0) {
		return nil, fmt.Errorf("Sweep takes a finite range, not %v to %v", from, to)
	}
	axis, err := p.axis(ctx, variable, given)
	if err != nil {
		return nil, fmt.Errorf("Sweep(%s): %w", lazy.GoString(variable), err)
	}
	defer progress.Step(ctx, "Sweeping")()
	series := &Series{Variable: variable, Values: explore.Points(from, to, points)}
	all := make([]*provenance.Outcome, points)
	err = p.inner().Each(ctx, points, func(i int) (err error) {
		all[i], err = axis.Eval(ctx, series.Values[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	series.Outcomes = (*Outcomes)(provenance.NewOutcomes(all))
	return series, nil
}

func (p *Provenance) axis(ctx context.Context, variable string, given []Assignment) (*explore.Axis, error) {
	settings, err := p.resolve(ctx, given)
	if err != nil {
		return nil, err
	}
	return explore.NewAxis(ctx, p.inner(), variable, settings)
}

// Ranking is the variables in the order of their effect on a cell.
type Ranking struct {
	Cell     string // such as Revenue[Jan]
	Baseline float64
	Effects  []Effect // the largest first
}

// Effect is what moving one variable does to a cell.
type Effect struct {
	Variable string
	// Value is what the variable was set to.
	Value any
	// Result is the cell then, and Change its difference from the baseline. Both are NaN if the cell becomes NULL or its
	// row goes, and such effects rank first.
	Result, Change float64
}

// Sensitivity moves each variable alone, and ranks them by the change in a cell. A value variable rises by 1, which for a
// cell that is linear in it gives the slope. A row is deleted. A choice takes whichever other value changes the cell most.
// Without families it ranks them all.
//
// It evaluates up to 10,000,000 scenarios in Go, or 1,000 where each needs the engine.
func (p *Provenance) Sensitivity(ctx context.Context, cell Cell, families ...string) (*Ranking, error) {
	defer progress.Step(ctx, "Moving each variable")()
	c, err := explore.NewCell(ctx, p.inner(), cell.column, cell.key)
	if err != nil {
		return nil, fmt.Errorf("Sensitivity: %w", err)
	}
	baseline, effects, err := explore.Sensitivity(ctx, c, families)
	if err != nil {
		return nil, fmt.Errorf("Sensitivity: %w", err)
	}
	ranking := &Ranking{Cell: c.Name, Baseline: baseline, Effects: make([]Effect, len(effects))}
	for i, e := range effects {
		ranking.Effects[i] = Effect{Variable: e.Variable, Value: e.Value, Result: e.Result, Change: figure.Change(baseline, e.Result)}
	}
	return ranking, nil
}

// ErrNoSolution says that no value of the variable brings the cell to the target.
var ErrNoSolution = explore.ErrNoSolution

// Solve finds the value of a value variable, or of a whole family at once, at which a cell reaches a target. The given
// assignments hold throughout. Each answer is checked by evaluating it.
//
// Where the cell is a polynomial or a ratio in the variable, Solve gives the solution nearest to the variable's present
// value, or [ErrNoSolution]. Otherwise, as under a filter on the variable, it searches outwards from that value, and gives
// [ErrUnanswerable] if it finds none, since it may have missed one.
//
// It searches too under a function such as `round`, a join or a window after evaluation, and if a root misses so narrowly that
// rounding may be the cause. It passes over values at which the query fails. At an answer, the cell is within 10⁻⁹
// of the target, relative to the target. For a target that is 0 or tiny, it may instead be that close relative to its start, if
// changing the variable by one part in 10⁷ moves it by more than it misses.
func (p *Provenance) Solve(ctx context.Context, variable string, cell Cell, target float64, given ...Assignment) (float64, error) {
	defer progress.Step(ctx, "Solving")()
	axis, err := p.axis(ctx, variable, given)
	var c *explore.Cell
	if err == nil {
		c, err = explore.NewCell(ctx, p.inner(), cell.column, cell.key)
	}
	var x float64
	if err == nil {
		x, err = explore.Solve(ctx, axis, c, target)
	}
	if err != nil {
		return 0, fmt.Errorf("Solve(%s): %w", lazy.GoString(variable), err)
	}
	return x, nil
}

// Waterfall is the change in a cell, split among the assignments that made it. It displays as a chart.
type Waterfall struct {
	Cell                     string // such as Revenue[Jan]
	Baseline, Result, Change float64
	Parts                    []Part // one for each assignment; as decimal numbers they add up to Change
	Notes                    []string
}

// Part is what one assignment adds to a cell.
type Part struct {
	Assignment string
	Change     float64
}

// Split says how much of the change in a cell each assignment makes. A [Named] scenario counts as its own assignments.
//
// A part is the mean of what the assignment adds over all the orders in which they could be made, which is its Shapley value. So what two
// assignments do only together is shared equally. A variable that several set belongs to the last.
//
// Any cell can be split among 16 assignments, or 10 where each scenario needs the engine. A sum can be split among many more.
//
// A plain sum or count is taken as 0 where it has no rows, and
// any other cell that lacks a value under some of the assignments is refused. Split evaluates every subset of the assignments.
// For a polynomial it needs only those up to its degree, so it takes 361 assignments at the second degree.
func (p *Provenance) Split(ctx context.Context, cell Cell, scenario ...Assignment) (*Waterfall, error) {
	defer progress.Step(ctx, "Splitting the change")()
	steps, err := p.steps(ctx, scenario)
	var c *explore.Cell
	if err == nil {
		c, err = explore.NewCell(ctx, p.inner(), cell.column, cell.key)
	}
	var shares explore.Shares
	if err == nil {
		shares, err = explore.Split(ctx, c, steps)
	}
	if err != nil {
		return nil, fmt.Errorf("Split: %w", err)
	}
	w := &Waterfall{Cell: c.Name, Baseline: shares.Baseline, Result: shares.Result, Change: figure.Change(shares.Baseline, shares.Result)}
	for i, step := range steps {
		w.Parts = append(w.Parts, Part{step.Caption, shares.Parts[i]})
	}
	if shares.Vanishes {
		w.Notes = []string{c.Name + " counts as 0 where it has no rows"}
	}
	return w, nil
}
