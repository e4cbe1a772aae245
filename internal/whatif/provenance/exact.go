package provenance

// This file multiplies and adds floats without losing their last digits.

import (
	"math"
	"slices"
)

// wide is a number with twice the digits of a float: the sum of two.
type wide struct{ high, low float64 }

// sumOf gives the rounded sum, and exactly what rounding took from it.
func sumOf(a, b float64) wide {
	sum := a + b
	taken := sum - a
	return wide{sum, (a - (sum - taken)) + (b - taken)}
}

func (a wide) minus(b wide) wide {
	difference := sumOf(a.high, -b.high)
	return wide{difference.high, difference.low + (a.low - b.low)}
}

func (a wide) times(x float64) wide {
	product := float64(a.high * x) // the conversion keeps it from being fused into a later sum
	return wide{product, math.FMA(a.high, x, -product) + a.low*x}
}

// tally is an exact sum, in whatever order its terms come, and their size.
type tally struct {
	parts []float64 // which ascend in size, and do not overlap in their digits
	size  float64
}

func (t *tally) add(term wide) {
	t.size += math.Abs(term.high + term.low)
	for _, x := range [...]float64{term.low, term.high} {
		if x == 0 {
			continue
		}
		kept := t.parts[:0]
		for _, part := range t.parts {
			sum := sumOf(x, part)
			if x = sum.high; sum.low != 0 && x-x == 0 {
				kept = append(kept, sum.low)
			}
		}
		t.parts = append(kept, x)
	}
}

func (t *tally) float() (sum float64) {
	for _, part := range slices.Backward(t.parts) {
		sum += part
	}
	return sum
}
