package flat

// This file evaluates a scenario that sets little, as a correction of the baseline.

import (
	"math"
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
	// A result of at most this many values is searched from end to end, and so needs no sorting.
	mostUnsorted = 256
)

// scratch is the memory of one evaluation. Between two, it holds the defaults.
type scratch struct {
	values      []float64
	set         []bool
	changed     []int32      // the factors that are set
	touched     []int32      // the polynomials that have a correction
	corrections []correction // of each of those
	// places has for each polynomial its place among the touched, plus passed. What earlier evaluations left there is less.
	places []int
	passed int
	read   float64 // keeps the compiler from dropping what prefetch reads
}

type correction struct{ sum, size float64 }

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
			s.changeAll(c.polynomials[start:end], c.coefficients[start:end], after-before, math.Abs(after)+math.Abs(before))
		}
	} else {
		for _, factor := range s.changed {
			for _, u := range e.uses.of(factor) {
				if e.firstSet(s, u.monomial) == factor { // or else it is counted under that other factor
					before, after := e.term(u.monomial, window{values: e.defaults}), e.term(u.monomial, window{values: s.values})
					s.change(u.polynomial, after-before, math.Abs(after)+math.Abs(before))
				}
			}
		}
	}
	if len(s.touched) > mostUnsorted {
		s.sortTouched()
	}
	r := Result{Changed: slices.Clone(s.touched), Values: make([]float64, len(s.touched))}
	for i := e.addBaseline(r, s.corrections, 0); i < len(r.Values); i = e.addBaseline(r, s.corrections, i+1) {
		value, doubt := e.checked(r.Changed[i], window{values: s.values})
		r.Values[i], r.Doubt = value, max(r.Doubt, doubt)
	}
	s.passed, s.touched, s.corrections = s.passed+len(s.touched), s.touched[:0], s.corrections[:0]
	return r
}

// addBaseline writes a result's values from one on, and returns the place of the first that cannot be trusted.
func (e *Evaluator) addBaseline(r Result, corrections []correction, from int) int {
	changed, baseline := r.Changed, e.baseline
	values, corrections, floors := r.Values[:len(changed)], corrections[:len(changed)], e.floors[:len(baseline)]
	for i := from; i < len(changed); i++ {
		p, c := changed[i], corrections[i]
		value := baseline[p] + c.sum
		if trusted := math.Abs(value) >= floors[p]+leastCorrected*c.size; !trusted {
			return i
		}
		values[i] = value
	}
	return len(changed)
}

// change notes how much one monomial changes, and the size of its two values.
func (s *scratch) change(polynomial int32, by, size float64) {
	if at := s.places[polynomial] - s.passed; at >= 0 {
		s.corrections[at].sum += by
		s.corrections[at].size += size
		return
	}
	s.places[polynomial] = s.passed + len(s.touched)
	s.touched, s.corrections = append(s.touched, polynomial), append(s.corrections, correction{by, size})
}

// changeAll is change for the first-degree monomials of one factor, in a loop that calls nothing.
func (s *scratch) changeAll(polynomials []uint16, coefficients []float64, by, size float64) {
	n, places, passed := len(s.touched), s.places, s.passed
	touched := s.touched[:cap(s.touched)]
	corrections, coefficients := s.corrections[:len(touched)], coefficients[:len(polynomials)]
	for i, p := range polynomials {
		c := correction{coefficients[i] * by, math.Abs(coefficients[i]) * size}
		if at := places[p] - passed; at >= 0 {
			corrections[at].sum += c.sum
			corrections[at].size += c.size
		} else {
			places[p], touched[n], corrections[n] = passed+n, int32(p), c
			n++
		}
	}
	s.touched, s.corrections = s.touched[:n], s.corrections[:n]
}

func (s *scratch) sortTouched() {
	slices.Sort(s.touched)
	unsorted := slices.Clone(s.corrections)
	for i, p := range s.touched {
		s.corrections[i] = unsorted[s.places[p]-s.passed]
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
