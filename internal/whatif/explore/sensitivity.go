package explore

// This file ranks variables by their effect on a cell.

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// The most scenarios that one ranking evaluates.
const (
	mostInGo     = 10_000_000
	mostInEngine = 1000
)

// Effect is the move of one variable that changes a cell most.
type Effect struct {
	Variable string
	Value    any
	Result   float64
	size     float64
}

// Sensitivity gives the cell's baseline, and an effect for each variable of the families that can move.
func Sensitivity(ctx context.Context, c *Cell, names []string) (float64, []Effect, error) {
	families, err := c.families(names)
	if err != nil {
		return 0, nil, err
	}
	baseline, err := c.read(ctx, c.p.Baseline())
	if err != nil {
		return 0, nil, err
	}
	if math.IsNaN(baseline) || math.IsInf(baseline, 0) {
		return 0, nil, fmt.Errorf("%s has no finite value in the baseline; %s", c.Name, c.advice())
	}
	var variables []provenance.Variable
	for _, f := range families {
		err := c.p.Variables(ctx, f, nil, func(v provenance.Variable) error {
			variables = append(variables, v)
			return nil
		})
		if err != nil {
			return 0, nil, err
		}
	}
	effects := make([]Effect, len(variables))
	err = c.p.Each(ctx, len(variables), func(i int) error {
		v := variables[i]
		for number, value := range moves(v) {
			result, err := c.under(ctx, c.p.Eval, []provenance.Setting{{First: v.Factor, Count: 1, Value: number}})
			if err != nil {
				return fmt.Errorf("moving %s: %w", v.Name(), err)
			}
			size := math.Abs(figure.Change(baseline, result))
			if math.IsNaN(size) {
				size = math.Inf(1)
			}
			if effects[i].Variable == "" || size > effects[i].size {
				effects[i] = Effect{v.Name(), value, result, size}
			}
		}
		return nil
	})
	effects = slices.DeleteFunc(effects, func(e Effect) bool { return e.Variable == "" })
	slices.SortStableFunc(effects, func(a, b Effect) int { return cmp.Compare(b.size, a.size) })
	return baseline, effects, err
}

// families finds the families to rank, and refuses too many scenarios.
func (c *Cell) families(names []string) ([]*provenance.Family, error) {
	named, err := lists.TryMap(names, func(name string) (*provenance.Family, error) { return scenario.Family(c.p, name) })
	if err != nil {
		return nil, err
	}
	families := slices.DeleteFunc(slices.Clone(c.p.Model().Families), func(f *provenance.Family) bool {
		return len(names) > 0 && !slices.Contains(named, f)
	})
	var scenarios int64
	for _, f := range families {
		scenarios += f.Table.Count * int64(max(1, len(f.Domain)))
	}
	most, where := int64(mostInEngine), "where each needs the engine"
	if c.p.FinishesInGo() {
		most, where = mostInGo, "at once"
	}
	if scenarios > most {
		return nil, fmt.Errorf("it would take %s, and at most %d are evaluated %s; name fewer families, or merge variables with whatif.Coarsen",
			wording.Counted(scenarios, "scenario"), most, where)
	}
	return families, nil
}

// moves lists the values to try for a variable, each as its number and as the user would give it.
func moves(v provenance.Variable) iter.Seq2[float64, any] {
	return func(yield func(float64, any) bool) {
		switch v.Family.Kind {
		case provenance.Value:
			yield(v.Default+1, v.Default+1)
		case provenance.Row:
			yield(0, 0.0)
		default:
			for i, value := range v.Family.Domain {
				if number := float64(i + 1); number != v.Default && !yield(number, value) {
					return
				}
			}
		}
	}
}
