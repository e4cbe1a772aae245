package flat

// This file indexes first-degree monomials by their factor.

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// columns is a second copy of first-degree monomials, in the order of their factors. A scenario that sets a variable
// then reads a few lines of memory, and not one for each monomial.
type columns struct {
	starts       []int32 // factor f has the monomials from starts[f] up to starts[f+1]
	coefficients []float64
	polynomials  []uint16
}

// BytesEach is what an evaluator takes for each monomial.
func BytesEach(degree int, polynomials int64) int64 {
	if hasColumns(degree, polynomials) {
		return 22
	}
	return 8 + 12*int64(degree)
}

func hasColumns(degree int, polynomials int64) bool {
	return degree == 1 && polynomials <= math.MaxUint16+1
}

// newColumns copies a run of factors at a time, so that it writes within the cache.
func newColumns(p Polynomials, factors int) *columns {
	column, polynomials := p.Factors[0], len(p.Starts)-1
	c := &columns{starts: make([]int32, factors+2), coefficients: make([]float64, len(column)), polynomials: make([]uint16, len(column))}
	for _, factor := range column {
		c.starts[factor+2]++
	}
	for i := 2; i < len(c.starts); i++ {
		c.starts[i] += c.starts[i-1]
	}
	runs := max(1, len(column)/max(taskSize, 64*polynomials)) // each searches every polynomial
	width, next := factors/runs+1, c.starts[1:]
	share(runs, runs, func(run int) {
		first, end := int32(run*width), int32((run+1)*width)
		for polynomial := range polynomials {
			start, stop := int(p.Starts[polynomial]), int(p.Starts[polynomial+1])
			skipped, _ := slices.BinarySearch(column[start:stop], first)
			for m := start + skipped; m < stop && column[m] < end; m++ {
				at := &next[column[m]]
				c.coefficients[*at], c.polynomials[*at] = p.Coefficients[m], uint16(polynomial)
				*at++
			}
		}
	})
	return c
}

// share does n tasks on at most so many cores.
func share(n, cores int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n, cores) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
