package change

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"sort"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Survey lists the values that an atom tests in the rows that can affect the answer.
type Survey struct {
	Values   []any // all that are distinct, in order; nil if they are too many
	Min, Max any
}

// How many constants are tried on each side of the written one, and of each further sort.
const (
	nearby = 60
	spread = 120
)

// Tune lists the other constants to try for an atom whose effect depends on many rows at once. They are both looser and
// tighter, and the likelier come first. It reports whether they are complete: any other constant would pass the same rows as
// one of them.
func (a *Atom) Tune(s Survey) (options []*Option, all bool) {
	if s.Min == nil {
		return nil, true
	}
	var found []Option
	values := s.Values
	if all = values != nil && len(values) <= 2*nearby+spread; !all {
		values = a.near(values)
		for _, value := range a.round(s) {
			found = append(found, a.placed(value)...)
		}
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
	for i := range a.values {
		if a.form != ranged && a.removable(i) {
			found = append(found, a.shortened(i))
		}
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
		for i := range min(len(a.values), 8) {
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

// Retuned returns the guard's condition with other constants in its i-th atom.
func (g *Guard) Retuned(i int, t *Tuning) *plan.Expr {
	var build func(c *clause) *plan.Expr
	build = func(c *clause) *plan.Expr {
		if c.parts == nil && c.atom == i {
			return g.Atoms[i].tuned(t)
		}
		if c.parts == nil {
			return g.Atoms[c.atom].Test
		}
		parts := lists.Map(c.parts, build)
		if c.any {
			return plan.Or(parts...)
		}
		return plan.And(parts...)
	}
	return build(g.tree)
}

func (a *Atom) tuned(t *Tuning) *plan.Expr {
	test := plan.Bool(true)
	if t.Base == AsWritten {
		test = a.Test
	}
	var constants [Slots]*plan.Expr
	for i, value := range t.Constants() {
		if value != nil {
			constants[i] = plan.Literal(value, a.Operand.Type)
		}
	}
	return Admits(test, a.Operand, constants)
}
