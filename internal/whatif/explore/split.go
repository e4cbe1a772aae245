package explore

// This file splits the change in a cell among the steps of a scenario. A step's part is its Shapley value: the mean of what it adds, over
// all the orders in which the steps could be taken.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// The most scenarios that one split evaluates, which are all the subsets of 16 and of 10 steps.
const (
	mostSplitInGo     = 1 << 16
	mostSplitInEngine = 1 << 10
)

// Shares is a change with a part for each step.
type Shares struct {
	Baseline, Result float64
	Parts            []float64
	// Vanishes says that the cell has no rows under some of the steps, and was taken as 0 there.
	Vanishes bool
}

// Split gives parts whose digits add up to those of the change.
func Split(ctx context.Context, c *Cell, steps []provenance.Step) (Shares, error) {
	steps = owned(steps, c.p.Model().Variables())
	var players []int
	for i, step := range steps {
		if len(step.Settings) > 0 {
			players = append(players, i)
		}
	}
	degree, err := c.degree(ctx)
	if err != nil {
		return Shares{}, err
	}
	// No more steps than the degree act together, so the larger subsets follow from those up to that size.
	most := min(degree, len(players))
	subsets, err := c.subsets(players, most)
	if err != nil {
		return Shares{}, err
	}
	values := make([]float64, len(subsets))
	chosen := func(i int) []provenance.Step {
		return lists.Map(subsets[i], func(step int) provenance.Step { return steps[step] })
	}
	under := func(i int) string {
		if len(subsets[i]) == 0 {
			return "in the baseline"
		}
		return fmt.Sprintf("under %.200s", strings.Join(lists.Map(chosen(i), func(s provenance.Step) string { return s.Caption }), " with "))
	}
	err = c.p.Each(ctx, len(subsets), func(i int) (err error) {
		if values[i], err = c.under(ctx, c.p.Eval, provenance.Settings(chosen(i))); err != nil {
			return fmt.Errorf("%s: %w", under(i), err)
		}
		return nil
	})
	if err != nil {
		return Shares{}, err
	}
	if !slices.ContainsFunc(values, func(x float64) bool { return !math.IsNaN(x) }) {
		return Shares{}, fmt.Errorf("%s has no value with or without the assignments; %s", c.Name, c.advice())
	}
	var shares Shares
	total, size := c.isTotal(), 0.0
	for i, x := range values {
		if math.IsNaN(x) && total {
			values[i], shares.Vanishes = 0, true
		} else if math.IsNaN(x) || math.IsInf(x, 0) {
			return Shares{}, fmt.Errorf("%w: %s has no finite value %s, and each part depends on that; only a plain sum or count is then taken as 0",
				provenance.ErrUnanswerable, c.Name, under(i))
		}
		size = max(size, math.Abs(values[i]))
	}
	shares.Baseline, shares.Result = values[0], values[len(values)-1]
	change := figure.Change(shares.Baseline, shares.Result)
	if math.IsInf(change, 0) {
		return Shares{}, fmt.Errorf("the change in %s overflows", c.Name)
	}
	shares.Parts = rounded(shapley(subsets, values, players, most, len(steps)), steps, change, figure.Places(shares.Baseline, shares.Result, size))
	return shares, nil
}

// owned leaves each step only the variables that no later one sets. The steps can then be taken in any order.
func owned(steps []provenance.Step, variables int64) []provenance.Step {
	taken, own := make([]bool, variables), make([]provenance.Step, len(steps))
	for i, step := range slices.Backward(steps) {
		own[i].Caption = step.Caption
		for _, s := range slices.Backward(step.Settings) {
			for from, end := s.First, s.First+s.Count; from < end; from++ {
				to := from
				for ; to < end && !taken[to]; to++ {
					taken[to] = true
				}
				if to > from {
					run := provenance.Setting{First: from, Count: to - from, Value: s.Value}
					if s.Values != nil {
						run.Values = s.Values[from-s.First : to-s.First]
					}
					own[i].Settings, from = append(own[i].Settings, run), to
				}
			}
		}
	}
	return own
}

// subsets lists those of up to most players by their size. The last is that of them all, whatever its size.
func (c *Cell) subsets(players []int, most int) ([][]int, error) {
	limit := mostSplitInEngine
	if c.p.FinishesInGo() {
		limit = mostSplitInGo
	}
	all := [][]int{nil}
	for i := 0; i < len(all) && len(all[i]) < most; i++ {
		next := 0
		if n := len(all[i]); n > 0 {
			next, _ = slices.BinarySearch(players, all[i][n-1]+1)
		}
		for _, player := range players[next:] {
			all = append(all, append(slices.Clip(all[i]), player))
		}
		if len(all) > limit {
			return nil, fmt.Errorf("%s can act together on %s in more than %s ways, and each is a scenario; "+
				"give several variables one assignment, as with a map", wording.Counted(len(players), "assignment"), c.Name, wording.Grouped(int64(limit)))
		}
	}
	if most < len(players) {
		all = append(all, players)
	}
	return all, nil
}

// shapley shares what each subset adds to its own subsets equally among its members. Summed over the subsets of up to most players,
// that gives each value a weight, which depends only on its subset's size and on whether the player is in it.
func shapley(subsets [][]int, values []float64, players []int, most, steps int) []big.Rat {
	weight := func(size, least int) *big.Rat { // over the subsets of at least some size that hold a given one and the player
		sum := new(big.Rat)
		for t := least; t <= most; t++ {
			term := new(big.Rat).SetFrac(new(big.Int).Binomial(int64(len(players)-least), int64(t-least)), big.NewInt(int64(t)))
			if (t-size)%2 == 1 {
				term.Neg(term)
			}
			sum.Add(sum, term)
		}
		return sum
	}
	baseline, parts := figure.Exact(values[0]), make([]big.Rat, steps)
	for size, i := 1, 1; size <= most; size++ {
		all, with := new(big.Rat), make([]big.Rat, steps)
		for ; i < len(subsets) && len(subsets[i]) == size; i++ {
			gain := new(big.Rat).Sub(figure.Exact(values[i]), baseline)
			all.Add(all, gain)
			for _, player := range subsets[i] {
				with[player].Add(&with[player], gain)
			}
		}
		inside, outside := weight(size, size), weight(size, size+1)
		for _, player := range players {
			without := new(big.Rat).Sub(all, &with[player])
			parts[player].Add(&parts[player], without.Mul(without, outside))
			parts[player].Add(&parts[player], new(big.Rat).Mul(&with[player], inside))
		}
	}
	return parts
}

// rounded cuts parts to some places, or to those of their total. The units that are then missing go to the parts that lost most, and never
// to a step that has no effect.
func rounded(parts []big.Rat, steps []provenance.Step, total float64, places int) []float64 {
	for !new(big.Rat).Mul(figure.Exact(total), tenTo(places)).IsInt() {
		places++
	}
	scale, units, lost := tenTo(places), make([]big.Int, len(parts)), make([]big.Rat, len(parts))
	missing := new(big.Rat).Mul(figure.Exact(total), scale).Num()
	var order []int
	for i := range parts {
		if parts[i].Sign() != 0 {
			lost[i].Mul(&parts[i], scale)
			units[i].SetString(lost[i].FloatString(0), 10)
			lost[i].Sub(&lost[i], new(big.Rat).SetInt(&units[i]))
			missing.Sub(missing, &units[i])
			order = append(order, i)
		}
	}
	sign := missing.Sign()
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(sign*lost[b].Cmp(&lost[a]), strings.Compare(steps[a].Caption, steps[b].Caption))
	})
	figures := make([]float64, len(parts))
	for n, i := range order {
		each, left := new(big.Int).QuoRem(missing, big.NewInt(int64(len(order))), new(big.Int))
		if units[i].Add(&units[i], each); left.CmpAbs(big.NewInt(int64(n))) > 0 {
			units[i].Add(&units[i], big.NewInt(int64(sign)))
		}
		figures[i] = types.NewDecimal(&units[i], places).Float64()
	}
	return figures
}
