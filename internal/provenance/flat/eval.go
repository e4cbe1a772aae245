package flat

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
	leastShare = 1e-3
)

// scratch is the memory of one evaluation. Between two, it holds the defaults and zeros.
type scratch struct {
	values      []float64
	set         []bool
	changed     []int32 // the factors that are set
	corrections []correction
	touched     []int32 // the polynomials that have a correction
}

type correction struct {
	sum, size float64
	touched   bool
}

// Eval applies the settings in order, and evaluates.
func (e *Evaluator) Eval(settings []Setting) Result {
	s := e.scratch.Get().(*scratch)
	defer e.scratch.Put(s)
	var count int64
	for _, setting := range settings {
		count += setting.Count
		values := s.values[setting.First : setting.First+setting.Count]
		if copy(values, setting.Values) == 0 {
			for i := range values {
				values[i] = setting.Value
			}
		}
	}
	if count*sparseShare > int64(len(e.defaults)) && count > fewMonomials {
		e.testGuards(s.values)
		r := Result{Dense: true, Values: e.all(s.values)}
		copy(s.values, e.defaults)
		return r
	}
	for _, setting := range settings {
		for v := int32(setting.First); v < int32(setting.First+setting.Count); v++ {
			e.note(s, v)
		}
	}
	for _, v := range s.changed { // the variables alone, since range does not see what is appended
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

func (e *Evaluator) note(s *scratch, factor int32) {
	if !s.set[factor] && s.values[factor] != e.defaults[factor] {
		s.set[factor], s.changed = true, append(s.changed, factor)
	}
}

// correct adds to the baseline the change in each monomial that has a changed factor.
func (e *Evaluator) correct(s *scratch) Result {
	for _, factor := range s.changed {
		for _, m := range e.uses.of(factor) {
			if e.firstSet(s, m) != factor {
				continue // it is counted under that other factor
			}
			c := &s.corrections[e.owners[m]]
			if !c.touched {
				c.touched, s.touched = true, append(s.touched, e.owners[m])
			}
			before, after := e.term(m, e.defaults), e.term(m, s.values)
			c.sum += after - before
			c.size += math.Abs(after) + math.Abs(before)
		}
	}
	slices.Sort(s.touched)
	r := Result{Changed: slices.Clone(s.touched), Values: make([]float64, len(s.touched))}
	for i, p := range s.touched {
		c := s.corrections[p]
		r.Values[i] = e.baseline[p] + c.sum
		if trusted := math.Abs(r.Values[i]) >= leastShare*c.size; !trusted || e.Starts[p+1]-e.Starts[p] <= fewMonomials {
			r.Values[i] = e.sum(p, s.values)
		}
		s.corrections[p] = correction{}
	}
	s.touched = s.touched[:0]
	return r
}

func (e *Evaluator) firstSet(s *scratch, m int32) int32 {
	for _, factors := range e.Factors {
		if s.set[factors[m]] {
			return factors[m]
		}
	}
	return 0
}
