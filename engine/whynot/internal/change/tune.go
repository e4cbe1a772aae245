package change

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"sort"
	"time"
)

// Survey is what an atom's operand holds in the rows that matter.
type Survey struct {
	Values   []any // all that are distinct, in order; nil if they are too many
	Min, Max any
}

// How many constants are tried on each side of the written one, and of each further sort.
const (
	nearby = 60
	spread = 120
)

// Tune lists the other constants to try for an atom whose effect depends on many rows at once, both looser and tighter,
// and the likelier first. It reports whether those give every split of the values that a change of one constant can.
func (a *Atom) Tune(s Survey) (options []*Option, all bool) {
	if s.Min == nil {
		return nil, true
	}
	var found []Option
	values := s.Values
	if all = values != nil && len(values) <= 2*nearby+spread; !all {
		values = a.likely(s)
	}
	for _, value := range values {
		found = append(found, a.around(value)...)
	}
	if first, count := a.months(); count > 0 {
		from, to := monthOf(s.Min.(time.Time))-count+1, monthOf(s.Max.(time.Time))
		for month := max(from, first-2*spread); month <= min(to, first+2*spread); month++ {
			if month != first {
				found = append(found, a.movedToMonth(month))
			}
		}
	}
	for i := 0; i < len(a.values) && len(a.values) > 1 && a.form != ranged; i++ {
		found = append(found, a.shortened(i))
	}
	// Each shape takes its turn, so that a budget cuts all of them evenly.
	slices.SortStableFunc(found, func(x, y Option) int { return cmp.Compare(x.Distance, y.Distance) })
	turn, taken := map[*Option]int{}, map[string]int{}
	for _, o := range found {
		offered := a.guard.Choice.Offer(o)
		if _, seen := turn[offered]; !seen && offered.Tuning != nil && offered.After != offered.Choice.Before {
			turn[offered], options = taken[o.Shape], append(options, offered)
			taken[o.Shape]++
		}
	}
	slices.SortStableFunc(options, func(x, y *Option) int { return turn[x] - turn[y] })
	return options, all
}

// around lists the smallest changes of one constant, or moves of a range, that take a value in or leave it out.
func (a *Atom) around(value any) []Option {
	if a.form != ranged {
		if a.index(value) >= 0 {
			return nil
		}
		var options []Option
		if a.form == among || a.form == notAmong {
			options = append(options, a.extended(value))
		}
		for i := range min(len(a.values), 8) {
			options = append(options, a.replaced(i, value))
		}
		return options
	}
	var options []Option
	switch {
	case a.outside(value) != 0:
		options = append(options, a.widened(value))
	case a.guard.Count:
	default:
		if a.Low != nil {
			options = append(options, a.between("low", &Bound{Value: value, Strict: true}, a.High))
		}
		if a.High != nil {
			options = append(options, a.between("high", a.Low, &Bound{Value: value, Strict: true}))
		}
	}
	if _, count := a.months(); count == 0 {
		for _, end := range []int{-1, 1} {
			if moved, ok := a.moved(value, end); ok {
				options = append(options, moved)
			}
		}
	}
	return options
}

// likely picks from too many values those near a written constant, and those beside the constants that people write:
// round numbers and the starts of months.
func (a *Atom) likely(s Survey) []any {
	round := a.round(s)
	if s.Values == nil {
		return round
	}
	picked := map[int]bool{}
	pick := func(value any, reach int) {
		middle := sort.Search(len(s.Values), func(i int) bool { return compare(s.Values[i], value) >= 0 })
		for i := max(0, middle-reach); i < min(len(s.Values), middle+reach+1); i++ {
			picked[i] = true
		}
	}
	for _, b := range []*Bound{a.Low, a.High} {
		if b != nil {
			pick(b.Value, nearby)
		}
	}
	for _, value := range round {
		pick(value, 1)
	}
	var values []any
	for i, value := range s.Values {
		if picked[i] || len(round) == 0 && i%(len(s.Values)/spread+1) == 0 {
			values = append(values, value)
		}
	}
	return values
}

func (a *Atom) round(s Survey) []any {
	var values []any
	if from, ok := s.Min.(time.Time); ok {
		first, last := monthOf(from), monthOf(s.Max.(time.Time))
		stride := 1
		if last-first > spread {
			first, stride = first-first%12, 12*((last-first)/12/spread+1)
		}
		for month := first; month <= last; month += stride {
			values = append(values, monthStart(month))
		}
		return values
	}
	low, high := position(s.Min), position(s.Max)
	width := distance(s.Min, s.Max)
	if width == 0 || math.IsInf(width, 0) {
		return nil
	}
	unit := position(math.Pow(10, math.Ceil(math.Log10(width/spread))))
	steps := new(big.Rat).Quo(low, unit)
	p := new(big.Rat).Mul(unit, new(big.Rat).SetInt(new(big.Int).Quo(steps.Num(), steps.Denom())))
	for ; p.Cmp(high) <= 0; p.Add(p, unit) {
		if value := at(p, a.Operand.Type); value != nil {
			values = append(values, value)
		}
	}
	return values
}
