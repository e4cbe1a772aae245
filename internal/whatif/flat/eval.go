package flat

// This file evaluates a scenario that sets little, as a correction of the baseline.

import (
	"math"
	"math/bits"
	"slices"
	"sort"
)

const (
	// A scenario goes through the index while it sets less than one factor in sparseShare.
	sparseShare = 16
	// A polynomial of at most this many monomials is always summed afresh.
	fewMonomials = 16
	// A corrected value is trusted while it is at least this share of what was added and taken away. Below that the
	// rounding errors of the baseline would show, as when every term is set to 0.
	leastCorrected = 1e-3
)

// scratch is the memory of one evaluation. Between two, it holds the defaults and zeros.
type scratch struct {
	values      []float64
	set         []bool
	changed     []int32 // the factors that are set
	corrections []correction
	touched     []int32  // the polynomials that have a correction
	marks       []uint64 // the same, as bits
	read        float64  // keeps the compiler from dropping what prefetch reads
}

type correction struct {
	sum, size float64
	touched   bool
}

// Eval applies the settings in order, and evaluates.
func (e *Evaluator) Eval(settings []Setting) Result {
	var count int64
	for _, setting := range settings {
		count += setting.Count
	}
	if count*sparseShare > int64(len(e.defaults)) && count > fewMonomials {
		return e.evalDense(settings)
	}
	s := e.scratch.Get().(*scratch)
	defer e.scratch.Put(s)
	e.prefetch(s, settings)
	apply(settings, s.values)
	for _, setting := range settings {
		for v := int32(setting.First); v < int32(setting.First+setting.Count); v++ {
			e.note(s, v)
		}
	}
	for _, v := range s.changed { // the variables alone, since range does not see what is appended
		if len(e.guards) == 0 {
			break
		}
		for _, factor := range e.readers.of(v) {
			run := e.guards[sort.Search(len(e.guards), func(i int) bool { return e.guards[i].First > factor })-1]
			s.values[factor] = number(run.Holds(int(factor-run.First), s.values))
			e.note(s, factor)
		}
	}
	r := e.correct(s)
	for _, factor := range s.changed {
		s.values[factor], s.set[factor] = e.defaults[factor], false
	}
	s.changed = s.changed[:0]
	return r
}

// prefetch reads what each setting leads to. A loop that does nothing else has it all on its way from memory at once.
func (e *Evaluator) prefetch(s *scratch, settings []Setting) {
	c, sum := e.columns, 0.0
	if c == nil || len(settings) > 256 {
		return
	}
	for i := range settings {
		if v := settings[i].First; settings[i].Count > 0 && !s.set[v] {
			sum += s.values[v] + e.defaults[v] + float64(c.starts[v])
		}
	}
	for i := range settings {
		if v := settings[i].First; settings[i].Count > 0 && c.starts[v] < c.starts[v+1] {
			first, last := c.starts[v], c.starts[v+1]-1
			sum += c.coefficients[first] + c.coefficients[(first+last)/2] + c.coefficients[last] + float64(c.polynomials[first])
		}
	}
	s.read = sum
}

func apply(settings []Setting, all []float64) {
	for _, setting := range settings {
		values := all[setting.First : setting.First+setting.Count]
		if copy(values, setting.Values) == 0 {
			for i := range values {
				values[i] = setting.Value
			}
		}
	}
}

func (e *Evaluator) note(s *scratch, factor int32) {
	if !s.set[factor] && s.values[factor] != e.defaults[factor] {
		s.set[factor], s.changed = true, append(s.changed, factor)
	}
}

// correct adds to the baseline the change in each monomial that has a changed factor.
func (e *Evaluator) correct(s *scratch) Result {
	if c := e.columns; c != nil {
		for _, factor := range s.changed {
			start, end, before, after := c.starts[factor], c.starts[factor+1], e.defaults[factor], s.values[factor]
			polynomials := c.polynomials[start:end]
			for i, coefficient := range c.coefficients[start:end] {
				s.change(int32(polynomials[i]), coefficient*before, coefficient*after)
			}
		}
	} else {
		for _, factor := range s.changed {
			for _, u := range e.uses.of(factor) {
				if e.firstSet(s, u.monomial) == factor { // or else it is counted under that other factor
					s.change(u.polynomial, e.term(u.monomial, window{values: e.defaults}), e.term(u.monomial, window{values: s.values}))
				}
			}
		}
	}
	s.sortTouched()
	r := Result{Changed: slices.Clone(s.touched), Values: make([]float64, len(s.touched))}
	for i, p := range s.touched {
		c := s.corrections[p]
		r.Values[i] = e.baseline[p] + c.sum
		trusted := math.Abs(r.Values[i]) >= leastCorrected*c.size && !cancels(r.Values[i], e.sizes[p]+c.size)
		if !trusted || e.Starts[p+1]-e.Starts[p] <= fewMonomials {
			value, doubt := e.checked(p, window{values: s.values})
			r.Values[i], r.Doubt = value, max(r.Doubt, doubt)
		}
		s.corrections[p], s.marks[p>>6] = correction{}, 0
	}
	s.touched = s.touched[:0]
	return r
}

// change notes the values of one monomial.
func (s *scratch) change(polynomial int32, before, after float64) {
	s.marks[polynomial>>6] |= 1 << (polynomial & 63)
	c := &s.corrections[polynomial]
	if !c.touched {
		c.touched, s.touched = true, append(s.touched, polynomial)
	}
	c.sum += after - before
	c.size += math.Abs(after) + math.Abs(before)
}

// sortTouched reads the order off the marks, unless they are too many to look through.
func (s *scratch) sortTouched() {
	if len(s.marks) > 16*len(s.touched) {
		slices.Sort(s.touched)
		return
	}
	s.touched = s.touched[:0]
	for i, mark := range s.marks {
		for ; mark != 0; mark &= mark - 1 {
			s.touched = append(s.touched, int32(i<<6+bits.TrailingZeros64(mark)))
		}
	}
}

func (e *Evaluator) firstSet(s *scratch, m int32) int32 {
	for _, factors := range e.Factors {
		if s.set[factors[m]] {
			return factors[m]
		}
	}
	return 0
}
