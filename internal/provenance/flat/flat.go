// Package flat evaluates polynomials that are held in arrays. Read flat.go first.
//
// A scenario that sets much is one pass over all monomials. One that sets little goes through an index by factor, and
// corrects the baseline by only those monomials that it touches.
package flat

import (
	"math"
	"slices"
	"sync"
)

// Polynomials lists monomials in the order of their polynomials.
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
	// Dense says that Values has every polynomial. Otherwise it has those in Changed, which ascends, and the others are
	// at their baseline.
	Dense   bool
	Changed []int32
	Values  []float64
}

// Evaluator is safe for concurrent use.
type Evaluator struct {
	Polynomials
	guards   []Guards
	defaults []float64 // of every factor
	baseline []float64
	owners   []int32 // the polynomial of each monomial
	uses     index   // from a factor to its monomials
	readers  index   // from a variable to its guards' factors
	scratch  sync.Pool
}

// index maps small integers to lists of them.
type index struct{ starts, members []int32 }

func (x index) of(i int32) []int32 { return x.members[x.starts[i]:x.starts[i+1]] }

// newIndex runs pairs twice, to count and then to fill. It leaves out key 0.
func newIndex(keys int, pairs func(add func(key, member int32))) index {
	x := index{starts: make([]int32, keys+2)}
	pairs(func(key, _ int32) {
		if key != 0 {
			x.starts[key+2]++
		}
	})
	for i := 2; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.members = make([]int32, x.starts[keys+1])
	pairs(func(key, member int32) {
		if key != 0 {
			x.members[x.starts[key+1]] = member
			x.starts[key+1]++
		}
	})
	return x
}

// New indexes the polynomials and evaluates them at the defaults, which has a place for every factor. It takes the
// slices as its own.
func New(p Polynomials, defaults []float64, guards []Guards) *Evaluator {
	e := &Evaluator{Polynomials: p, guards: guards, defaults: defaults, owners: make([]int32, len(p.Coefficients))}
	for i := range len(p.Starts) - 1 {
		for m := p.Starts[i]; m < p.Starts[i+1]; m++ {
			e.owners[m] = int32(i)
		}
	}
	e.uses = newIndex(len(defaults), func(add func(key, member int32)) {
		for m := range p.Coefficients {
			for d, factors := range p.Factors {
				if d == 0 || factors[m] != p.Factors[d-1][m] {
					add(factors[m], int32(m))
				}
			}
		}
	})
	e.readers = newIndex(len(defaults), func(add func(key, member int32)) {
		for _, run := range guards {
			for _, variables := range run.Variables {
				for g, v := range variables {
					add(v, run.First+int32(g))
				}
			}
		}
	})
	e.testGuards(defaults)
	e.baseline = e.all(defaults)
	e.scratch.New = func() any {
		return &scratch{values: slices.Clone(defaults), set: make([]bool, len(defaults)), corrections: make([]correction, len(e.baseline))}
	}
	return e
}

// Baseline gives the polynomials at the defaults. The caller must not change it.
func (e *Evaluator) Baseline() []float64 { return e.baseline }

// Value gives one polynomial of a result.
func (e *Evaluator) Value(r Result, polynomial int) float64 {
	if r.Dense {
		return r.Values[polynomial]
	}
	if i, ok := slices.BinarySearch(r.Changed, int32(polynomial)); ok {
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

func (e *Evaluator) all(values []float64) []float64 {
	sums := make([]float64, len(e.Starts)-1)
	for i := range sums {
		sums[i] = e.sum(int32(i), values)
	}
	return sums
}

// A sum is 0 if it is below both NoiseFloor, which spares integers, and NoiseShare of the size of its terms. Such a sum is
// only what rounding left of terms that cancel, and must not pass a filter such as gain > 0.
const (
	NoiseFloor = 0.5
	NoiseShare = 1e-12
)

func (e *Evaluator) sum(polynomial int32, values []float64) (sum float64) {
	start, end := e.Starts[polynomial], e.Starts[polynomial+1]
	if len(e.Factors) == 1 {
		coefficients := e.Coefficients[start:end]
		for i, factor := range e.Factors[0][start:end] {
			sum += coefficients[i] * values[factor]
		}
	} else {
		for m := start; m < end; m++ {
			sum += e.term(m, values)
		}
	}
	if sum == 0 || math.Abs(sum) >= NoiseFloor {
		return sum
	}
	size := 0.0
	for m := start; m < end; m++ {
		size += math.Abs(e.term(m, values))
	}
	if math.Abs(sum) < NoiseShare*size {
		return 0
	}
	return sum
}

func (e *Evaluator) term(m int32, values []float64) float64 {
	product := e.Coefficients[m]
	for _, factors := range e.Factors {
		product *= values[factors[m]]
	}
	return product
}
