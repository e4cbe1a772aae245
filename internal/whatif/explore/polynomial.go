package explore

// This file computes with polynomials in one variable.

import (
	"math"
	"slices"
)

// polynomial has one variable. It lists the coefficients from the constant up.
type polynomial []float64

func (p polynomial) at(x float64) (y float64) {
	for _, c := range slices.Backward(p) {
		y = y*x + c
	}
	return y
}

func (p polynomial) times(q polynomial) polynomial {
	product := make(polynomial, max(0, len(p)+len(q)-1))
	for i, a := range p {
		for j, b := range q {
			product[i+j] += a * b
		}
	}
	return product
}

// minus takes coefficients that differ only by rounding to be equal. Otherwise a ratio would seem to reach its asymptote,
// somewhere very far out.
func (p polynomial) minus(q polynomial) polynomial {
	difference := make(polynomial, max(len(p), len(q)))
	copy(difference, p)
	for i, b := range q {
		if difference[i] -= b; math.Abs(difference[i]) <= 1e-13*math.Abs(b) {
			difference[i] = 0
		}
	}
	for len(difference) > 0 && difference[len(difference)-1] == 0 {
		difference = difference[:len(difference)-1]
	}
	return difference
}

func (p polynomial) derivative() (d polynomial) {
	for i := 1; i < len(p); i++ {
		d = append(d, float64(i)*p[i])
	}
	return d
}

// roots lists where the polynomial changes its sign, in ascending order. Its last coefficient must not be 0. Between two
// turning points there is one such place at most.
func (p polynomial) roots() (roots []float64) {
	if len(p) < 2 {
		return nil
	}
	if len(p) == 2 {
		return []float64{-p[0] / p[1]}
	}
	bound := 1.0 // no root lies further out
	for _, c := range p[:len(p)-1] {
		bound = max(bound, 1+math.Abs(c/p[len(p)-1]))
	}
	ends := slices.Concat([]float64{-2 * bound}, p.derivative().roots(), []float64{2 * bound})
	for i, high := range ends[1:] {
		low := ends[i]
		rising := p.at(high) > 0
		if p.at(low) > 0 == rising {
			continue
		}
		for middle := low/2 + high/2; low < middle && middle < high; middle = low/2 + high/2 {
			if p.at(middle) > 0 == rising {
				high = middle
			} else {
				low = middle
			}
		}
		if math.Abs(p.at(high)) < math.Abs(p.at(low)) {
			low = high
		}
		roots = append(roots, low)
	}
	return roots
}
