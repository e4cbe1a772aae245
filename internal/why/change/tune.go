package change

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"sort"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Survey lists the values that an atom tests in the rows that can affect the answer.
type Survey struct {
	Values   []any // all that are distinct, in order; nil if they are too many
	Min, Max any
	// Asked is set if the rows make an aggregate whose value was asked for.
	Asked bool
	// Effort, if it is above 1, scales the number of values that are few enough to try each.
	Effort float64
}

// How many constants are tried on each side of the written one, and of each further sort.
const (
	nearby = 60
	spread = 120
)

// maxReplaced is how many members of a list may each give way to another value.
const maxReplaced = 8

// maxLabels is the most values among which an equality is also turned round, as from = 'paid' to <> 'cancelled'.
const maxLabels = 24

// Tune lists at most so many other constants to try for an atom whose effect depends on many rows at once. They are both
// looser and tighter, and the likelier come first. It reports whether they are complete: any other constant would pass the same
// rows as one of them.
func (a *Atom) Tune(s Survey, most int) (options []*Option, all bool) {
	if s.Min == nil {
		return nil, true
	}
	var found []Option
	values, few := s.Values, int((2*nearby+spread)*min(max(1, s.Effort), math.MaxInt16))
	if all = values != nil && len(values) <= few; !all {
		values = a.near(values)
		for _, value := range a.round(s) {
			found = append(found, a.placed(value)...)
		}
	}
	for _, value := range values {
		found = append(found, a.around(value)...)
		if s.Asked && all && len(values) > 2 && len(values) <= maxLabels {
			found = append(found, a.turned(value)...)
		}
	}
	if first, count := a.months(); count > 0 {
		from, to := monthOf(s.Min.(time.Time))-count+1, monthOf(s.Max.(time.Time))
		for month := max(from, first-2*spread); month <= min(to, first+2*spread); month++ {
			if month != first {
				found = append(found, a.movedToMonth(month))
			}
		}
	}
	members := a.occurring(s)
	for _, i := range members[:min(len(members), few)] {
		found = append(found, a.shortened(i))
	}
	options, whole := a.inTurns(found, most)
	// A flag's few labels give no more freedom than the comparisons do.
	flag := a.form == equal && a.Operand.Type.Kind == types.KindText && all && len(values) <= flagLabels
	for _, o := range options {
		if s.Asked && !flag && !a.opens(o.Tuning, s) {
			o.Among = len(options)
		}
	}
	return options, all && whole && len(members) <= few
}

// flagLabels is the most values of a column of text that is taken for a flag.
const flagLabels = 3

// occurring lists the members of a list whose removal can make a difference.
func (a *Atom) occurring(s Survey) (members []int) {
	for i := 0; a.form != ranged && i < len(a.values); i++ {
		if _, occurs := slices.BinarySearchFunc(s.Values, a.values[i], types.Compare); (occurs || s.Values == nil) && a.removable(i) {
			members = append(members, i)
		}
	}
	return members
}

// inTurns offers at most so many options, and reports whether those are all. Each shape takes its turn, so that a budget cuts all
// of them evenly.
func (a *Atom) inTurns(found []Option, most int) (options []*Option, whole bool) {
	slices.SortStableFunc(found, func(x, y Option) int { return cmp.Compare(x.Distance, y.Distance) })
	turn, taken := map[*Option]int{}, map[string]int{}
	for _, o := range found {
		if taken[o.Shape] > most { // to offer it would cost a copy of the condition's text
			continue
		}
		offered := a.guard.Choice.Offer(o)
		if _, seen := turn[offered]; !seen && offered.Tuning != nil && offered.After != offered.Choice.Before {
			turn[offered], options = taken[o.Shape], append(options, offered)
			taken[o.Shape]++
		}
	}
	slices.SortStableFunc(options, func(x, y *Option) int { return turn[x] - turn[y] })
	return options[:min(len(options), most)], len(options) <= most
}

// opens reports whether the constants that a tuning changes turn away none of the surveyed values. Such a change acts as if that
// part of the condition were dropped, and so has no freedom to meet a number.
func (a *Atom) opens(t *Tuning, s Survey) bool {
	bounds := &Atom{Low: t.Low, High: t.High}
	if a.form == ranged {
		if t.Low == a.Low {
			bounds.Low = nil
		}
		if t.High == a.High {
			bounds.High = nil
		}
		return bounds.outside(s.Min) == 0 && bounds.outside(s.Max) == 0
	}
	return s.Values != nil && !slices.ContainsFunc(s.Values, func(value any) bool {
		is := func(constant any) bool { return constant != nil && types.Compare(constant, value) == 0 }
		passed := (a.index(value) >= 0) == (a.form == equal || a.form == among)
		return !is(t.Plus) && (t.Base == AsWritten && !passed || is(t.Minus) || bounds.outside(value) != 0)
	})
}

// Selects reports whether the atom is an equality or a list that one of some values passes.
func (a *Atom) Selects(values []any) bool {
	return (a.form == equal || a.form == among) && slices.ContainsFunc(values, func(value any) bool { return a.index(value) >= 0 })
}

// WithOutsider adds to a survey the value of a wider one that it lacks and that is nearest to the written constant.
func (a *Atom) WithOutsider(s, wider Survey) Survey {
	if wider.Values == nil && wider.Min != nil {
		wider.Values = []any{wider.Min, wider.Max}
	}
	others := slices.DeleteFunc(wider.Values, func(value any) bool {
		_, surveyed := slices.BinarySearchFunc(s.Values, value, types.Compare)
		return surveyed || a.index(value) >= 0
	})
	if len(others) > 0 {
		nearest := slices.MinFunc(others, func(x, y any) int { return cmp.Compare(distance(a.values[0], x), distance(a.values[0], y)) })
		s.Values = slices.SortedFunc(slices.Values(append(s.Values, nearest)), types.Compare)
	}
	return s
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
		for i := range min(len(a.values), maxReplaced) {
			if a.once(i) {
				options = append(options, a.replaced(i, value))
			}
		}
		return append(options, a.listed(value)...)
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

// placed lists the changes that put a constant in place of a written one, and keep the comparison.
func (a *Atom) placed(value any) []Option {
	if a.form != ranged {
		return a.around(value)
	}
	var options []Option
	if a.Low != nil {
		options = append(options, a.between("low", &Bound{Value: value, Strict: a.Low.Strict}, a.High))
	}
	if a.High != nil && (!a.guard.Count || a.outside(value) > 0) {
		options = append(options, a.between("high", a.Low, &Bound{Value: value, Strict: a.High.Strict}))
	}
	if _, count := a.months(); count == 0 {
		if moved, ok := a.moved(value, -1); ok {
			options = append(options, moved)
		}
	}
	return options
}

// near picks from too many values those next to a written bound or, where there is none, an even sample.
func (a *Atom) near(values []any) []any {
	var picked []any
	for i := 0; a.form != ranged && i < len(values); i += len(values)/spread + 1 {
		picked = append(picked, values[i])
	}
	for _, b := range []*Bound{a.Low, a.High} {
		if b != nil {
			middle := sort.Search(len(values), func(i int) bool { return types.Compare(values[i], b.Value) >= 0 })
			picked = append(picked, values[max(0, middle-nearby):min(len(values), middle+nearby)]...)
		}
	}
	return picked
}

// round lists the constants that people write, between the least value and the greatest: round numbers, and the starts
// of months.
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
	if a.clock != nil {
		for _, round := range []time.Duration{24 * time.Hour, time.Hour, 15 * time.Minute, time.Minute, time.Second} {
			if float64(round.Microseconds())*spread >= width {
				unit = position(round.Microseconds())
			}
		}
	}
	steps := new(big.Rat).Quo(low, unit)
	p := new(big.Rat).Mul(unit, new(big.Rat).SetInt(new(big.Int).Quo(steps.Num(), steps.Denom())))
	for ; p.Cmp(high) <= 0; p.Add(p, unit) {
		if value := at(p, a.Operand.Type); value != nil {
			values = append(values, value)
		}
	}
	return values
}
