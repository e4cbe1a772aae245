package flat

// This file evaluates all polynomials. The order of each summation is fixed, whatever the count of cores.

import (
	"math"
	"slices"
	"sync"
)

const (
	// Polynomials of at least this many monomials are looked at for factors that they share.
	leastShared = 256
	// gathered is how many values are fetched at a time for polynomials that share factors.
	gathered = 4096
	// taskSize is about how many monomials a core takes at a time.
	taskSize = 1 << 15
)

// pass is the polynomials, cut into tasks.
type pass struct {
	order       []int32 // every polynomial once
	tasks       []task
	least, most int32 // of the factors that monomials have
}

// task is a run of a pass's order. If it is shared, its polynomials have one list of factors, as those of a set of
// customers do month after month. Their values are then fetched once, and each polynomial reads only its coefficients.
type task struct {
	start, end int
	shared     bool
	lengths    []float64 // of each polynomial's coefficients, if it is shared
}

func newPass(p Polynomials) (s pass) {
	factors := func(i int32) []int32 { return p.Factors[0][p.Starts[i]:p.Starts[i+1]] }
	s.least = math.MaxInt32
	for _, column := range p.Factors {
		for _, factor := range column {
			s.least, s.most = min(s.least, factor), max(s.most, factor)
		}
	}
	var bundles [][]int32
	var others []int32
	latest := map[[4]int32]int{} // the last bundle with this length and these first, middle and last factors
	for i := range int32(len(p.Starts) - 1) {
		list := factors(i)
		if len(p.Factors) > 1 || len(list) < leastShared {
			others = append(others, i)
			continue
		}
		sketch := [4]int32{int32(len(list)), list[0], list[len(list)/2], list[len(list)-1]}
		if b, ok := latest[sketch]; ok && len(bundles[b]) < 16 && slices.Equal(factors(bundles[b][0]), list) {
			bundles[b] = append(bundles[b], i)
		} else {
			latest[sketch], bundles = len(bundles), append(bundles, []int32{i})
		}
	}
	for _, bundle := range bundles {
		t := task{start: len(s.order), end: len(s.order) + len(bundle), shared: true}
		for _, i := range bundle {
			coefficients := p.Coefficients[p.Starts[i]:p.Starts[i+1]]
			t.lengths = append(t.lengths, length(dot(coefficients, coefficients)))
		}
		s.tasks, s.order = append(s.tasks, t), append(s.order, bundle...)
	}
	start, size := len(s.order), 0
	for n, i := range others {
		s.order = append(s.order, i)
		if size += len(factors(i)) + 1; size >= taskSize || n == len(others)-1 {
			s.tasks = append(s.tasks, task{start: start, end: len(s.order)})
			start, size = len(s.order), 0
		}
	}
	return s
}

func (e *Evaluator) evalDense(settings []Setting) Result {
	// A setting that has a value for all that is read needs no copy. It cannot reach a guard.
	if last := settings[len(settings)-1]; last.First <= int64(e.pass.least) && int64(e.pass.most) < last.First+int64(len(last.Values)) {
		return e.all(window{last.Values, int32(last.First)})
	}
	space := e.spaces.Get().(*[]float64)
	defer e.spaces.Put(space)
	values, first := *space, settings[0]
	copy(values[:first.First], e.defaults)
	copy(values[first.First+first.Count:], e.defaults[first.First+first.Count:])
	apply(settings, values)
	e.testGuards(values)
	return e.all(window{values: values})
}

func (e *Evaluator) all(values window) Result {
	sums, doubts := make([]float64, len(e.Starts)-1), make([]Doubt, len(e.pass.tasks)+1)
	share(len(e.pass.tasks), len(e.Coefficients)/(2*taskSize), func(i int) {
		t, read := e.pass.tasks[i], 0.0
		if t.shared {
			read = e.sumShared(e.pass.order[t.start:t.end], values, sums)
		}
		for j, p := range e.pass.order[t.start:t.end] {
			if t.shared && !Cancels(sums[p], t.lengths[j]*read) {
				continue
			}
			var doubt Doubt
			if sums[p], doubt = e.checked(p, values); doubt > doubts[i] {
				doubts[i] = doubt
			}
		}
	})
	return Result{Dense: true, Values: sums, Doubt: slices.Max(doubts)}
}

var gatherSpaces = sync.Pool{New: func() any { return new([gathered]float64) }}

// sumShared returns the length of the values that it read.
func (e *Evaluator) sumShared(polynomials []int32, values window, sums []float64) float64 {
	space := gatherSpaces.Get().(*[gathered]float64)
	defer gatherSpaces.Put(space)
	factors := e.Factors[0][e.Starts[polynomials[0]]:e.Starts[polynomials[0]+1]]
	squares := 0.0
	for done := 0; done < len(factors); done += gathered {
		xs := space[:min(gathered, len(factors)-done)]
		for i, factor := range factors[done:][:len(xs)] {
			x := values.of(factor)
			xs[i], squares = x, squares+x*x
		}
		row := func(p int32) []float64 { return e.Coefficients[int(e.Starts[p])+done:] }
		left := polynomials
		for ; len(left) >= 4; left = left[4:] {
			for i, sum := range halvedDot4([4][]float64{row(left[0]), row(left[1]), row(left[2]), row(left[3])}, xs) {
				sums[left[i]] += sum
			}
		}
		for _, p := range left {
			sums[p] += dot(row(p), xs)
		}
	}
	return length(squares)
}
