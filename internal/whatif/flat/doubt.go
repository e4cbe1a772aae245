package flat

// This file hands over the polynomials whose terms cancel, of which a sum in floats keeps few digits.

import (
	"iter"
	"math"
)

// LeastShare is how small a sum may be beside the size of its terms, and still have some ten digits.
const LeastShare = 1e-5

// Factor is a factor of a monomial under a scenario.
type Factor struct {
	Number         int64
	Value, Default float64
}

// Recount gives the value of a polynomial whose terms cancel, and how far that can be trusted. The monomials are
// coefficients with their factors, which last until the next.
type Recount func(polynomial int64, monomials iter.Seq2[float64, []Factor]) (float64, Doubt)

// Doubt says how a value may differ from that of a rerun. A result has the greatest doubt of its values.
type Doubt int

// The doubts.
const (
	Sure    Doubt = iota
	Rounded       // it is off by about as much as a rerun is, but not in the same digits
	Lost          // a rerun may keep digits that it lacks
)

// Cancels reports whether a sum needs a recount. One that has overflowed does not.
func Cancels(sum, size float64) bool { return math.Abs(sum) < LeastShare*size }

// checked sums a polynomial, and recounts it if its terms cancel.
func (e *Evaluator) checked(polynomial int32, values window) (float64, Doubt) {
	sum, size := e.sum(polynomial, values)
	if !Cancels(sum, size) {
		return sum, Sure
	}
	return e.recount(int64(polynomial), func(yield func(float64, []Factor) bool) {
		factors := make([]Factor, len(e.Factors))
		for m := e.Starts[polynomial]; m < e.Starts[polynomial+1]; m++ {
			for d, column := range e.Factors {
				factors[d] = Factor{int64(column[m]), values.of(column[m]), e.defaults[column[m]]}
			}
			if !yield(e.Coefficients[m], factors) {
				return
			}
		}
	})
}

// length is the root of the sum of the squares, or more where they underflow. The size of a first-degree polynomial's
// terms is at most the length of its coefficients times that of its values.
func length(squares float64) float64 { return math.Sqrt(squares + 1e-300) }
