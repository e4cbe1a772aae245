// Package flat evaluates polynomials that are held in arrays. Read flat.go first.
//
// A scenario that sets much is one pass over all monomials, on all cores (dense.go). One that sets little goes through an
// index by factor, and corrects the baseline by only those monomials that it touches (eval.go). Either way, a
// polynomial whose terms cancel is left to the caller (doubt.go).
//
//   - A scenario that sets up to 16 variables, or up to a sixteenth of the variables and guards, is evaluated as a correction
//     of the baseline, from an index by variable
//   - A scenario that sets more is evaluated in one pass on all cores. Long first-degree polynomials over exactly the same
//     variables share the reading of their values, and are multiplied with AVX if the processor has it. Benchmark 1 has that
//     shape; on polynomials of another shape the pass takes about four times as long.
package flat

import (
	"math"
	"slices"
	"sync"
)

// Polynomials lists monomials in the order of their polynomials, and then of their factors.
type Polynomials struct {
	Starts       []int32 // polynomial i has the monomials from Starts[i] up to Starts[i+1]
	Coefficients []float64
	Factors      [][]int32 // Factors[d][m] is the d-th factor of monomial m; factor 0 is the constant 1
}

// Guards is a run of factors that are conditions on variables.
type Guards struct {
	First     int32
	Variables [][]int32 // Variables[v][g] is the v-th variable that guard g reads, or 0
	Holds     func(g int, values []float64) bool
}

// Setting gives values to Count variables from First: each its own of Values, or else all the one Value.
type Setting struct {
	First, Count int64
	Value        float64
	Values       []float64
}

// Result is the values of the polynomials under a scenario.
type Result struct {
	// Dense says that Values has every polynomial. Otherwise it has those in Changed, and the others are at their
	// baseline.
	Dense   bool
	Changed []int32
	Values  []float64
	Doubt   Doubt
}

// Evaluator is safe for concurrent use.
type Evaluator struct {
	Polynomials
	guards   []Guards
	defaults []float64 // of every factor
	baseline []float64
	floors   []float64 // below which a corrected polynomial is summed afresh; NaN if it always is
	recount  Recount
	columns  *columns     // if hasColumns; otherwise there are uses
	uses     index[use]   // from a factor to its monomials
	readers  index[int32] // from a variable to its guards' factors
	pass     pass
	scratch  sync.Pool
	spaces   sync.Pool // of *[]float64, with a place for each factor
}

type use struct{ monomial, polynomial int32 }

// index maps small integers to lists.
type index[T any] struct {
	starts  []int32
	members []T
}

func (x index[T]) of(i int32) []T { return x.members[x.starts[i]:x.starts[i+1]] }

// An index is built in two passes over its pairs: count each key, call allot, and then add each pair. Key 0 is left out.
func newIndex[T any](keys int) index[T] { return index[T]{starts: make([]int32, keys+2)} }

func (x *index[T]) count(key int32) {
	if key != 0 {
		x.starts[key+2]++
	}
}

func (x *index[T]) allot() {
	for i := 2; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.members = make([]T, x.starts[len(x.starts)-1])
}

func (x *index[T]) add(key int32, member T) {
	if key != 0 {
		x.members[x.starts[key+1]] = member
		x.starts[key+1]++
	}
}

// indexUses lists a monomial once under each of its different factors.
func (p Polynomials) indexUses(factors int) index[use] {
	x := newIndex[use](factors)
	for d, column := range p.Factors {
		for m, factor := range column {
			if d == 0 || factor != p.Factors[d-1][m] {
				x.count(factor)
			}
		}
	}
	x.allot()
	for d, column := range p.Factors {
		for polynomial := range int32(len(p.Starts) - 1) {
			for m := p.Starts[polynomial]; m < p.Starts[polynomial+1]; m++ {
				if d == 0 || column[m] != p.Factors[d-1][m] {
					x.add(column[m], use{m, polynomial})
				}
			}
		}
	}
	return x
}

func indexReaders(guards []Guards, factors int) index[int32] {
	x := newIndex[int32](factors)
	pairs := func(visit func(variable, guard int32)) {
		for _, run := range guards {
			for _, variables := range run.Variables {
				for g, v := range variables {
					visit(v, run.First+int32(g))
				}
			}
		}
	}
	pairs(func(variable, _ int32) { x.count(variable) })
	x.allot()
	pairs(x.add)
	return x
}

// New indexes the polynomials and evaluates them at the defaults, which has a place for every factor. It takes the
// slices as its own.
func New(p Polynomials, defaults []float64, guards []Guards, recount Recount) *Evaluator {
	e := &Evaluator{Polynomials: p, guards: guards, defaults: defaults, recount: recount}
	var indexing sync.WaitGroup
	indexing.Go(func() {
		if hasColumns(len(p.Factors), int64(len(p.Starts)-1)) {
			e.columns = newColumns(p, len(defaults))
		} else {
			e.uses = p.indexUses(len(defaults))
		}
	})
	if len(guards) > 0 {
		e.readers = indexReaders(guards, len(defaults))
	}
	e.pass = newPass(p)
	e.testGuards(defaults)
	e.baseline, e.floors = e.all(window{values: defaults}).Values, make([]float64, len(p.Starts)-1)
	for i := range e.floors {
		if e.floors[i] = math.NaN(); p.Starts[i+1]-p.Starts[i] > fewMonomials {
			_, size := e.sum(int32(i), window{values: defaults})
			e.floors[i] = LeastShare * size
		}
	}
	indexing.Wait()
	e.spaces.New = func() any { return new(make([]float64, len(defaults))) }
	e.scratch.New = func() any {
		return &scratch{
			values: slices.Clone(defaults), set: make([]bool, len(defaults)),
			touched: make([]int32, 0, len(e.baseline)), corrections: make([]correction, 0, len(e.baseline)),
			places: make([]int, len(e.baseline)), passed: 1,
		}
	}
	return e
}

// Finite reports whether no value is NaN or infinite.
func Finite(values []float64) bool {
	// A sum of products is finite only if all that went into it is. One that is not may merely have overflowed.
	n := len(values) / 4
	sums := dot4(&[4][]float64{values, values[n:], values[2*n:], values[3*n:]}, values[:n])
	if sum := sums[0] + sums[1] + sums[2] + sums[3]; sum-sum == 0 {
		values = values[4*n:]
	}
	return !slices.ContainsFunc(values, func(v float64) bool { return v-v != 0 })
}

// Baseline gives the polynomials at the defaults. The caller must not change it.
func (e *Evaluator) Baseline() []float64 { return e.baseline }

// Value gives one polynomial of a result.
func (e *Evaluator) Value(r Result, polynomial int) float64 {
	if r.Dense {
		return r.Values[polynomial]
	}
	if len(r.Changed) <= mostUnsorted {
		if i := slices.Index(r.Changed, int32(polynomial)); i >= 0 {
			return r.Values[i]
		}
	} else if i, ok := slices.BinarySearch(r.Changed, int32(polynomial)); ok {
		return r.Values[i]
	}
	return e.baseline[polynomial]
}

func (e *Evaluator) testGuards(values []float64) {
	for _, run := range e.guards {
		for g := range run.Variables[0] {
			values[int(run.First)+g] = number(run.Holds(g, values))
		}
	}
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// window is the values of the factors from first on.
type window struct {
	values []float64
	first  int32
}

func (w window) of(factor int32) float64 { return w.values[factor-w.first] }

// sum adds up a polynomial's terms, with their signs and without.
func (e *Evaluator) sum(polynomial int32, values window) (sum, size float64) {
	return e.sumRun(e.Starts[polynomial], e.Starts[polynomial+1], values)
}

// mostInTurn is the most terms that are added one after another. A longer run is halved, so that its noise does not grow with it.
const mostInTurn = 256

func (e *Evaluator) sumRun(start, end int32, values window) (sum, size float64) {
	if middle := start + (end-start)/2; end-start > mostInTurn {
		sum, size = e.sumRun(start, middle, values)
		more, moreSize := e.sumRun(middle, end, values)
		return sum + more, size + moreSize
	}
	if len(e.Factors) == 1 {
		coefficients := e.Coefficients[start:end]
		for i, factor := range e.Factors[0][start:end] {
			term := coefficients[i] * values.of(factor)
			sum, size = sum+term, size+math.Abs(term)
		}
		return sum, size
	}
	for m := start; m < end; m++ {
		term := e.term(m, values)
		sum, size = sum+term, size+math.Abs(term)
	}
	return sum, size
}

func (e *Evaluator) term(m int32, values window) float64 {
	product := e.Coefficients[m]
	for _, factors := range e.Factors {
		product *= values.of(factors[m])
	}
	return product
}
