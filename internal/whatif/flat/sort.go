package flat

// Sort puts monomials that came in no order into that of their polynomials and then their factors, and sets Starts.
// Owners has the polynomial of each monomial, and is spoilt.
func (p *Polynomials) Sort(owners []int32, polynomials, factors int) {
	columns := append([][]int32{owners}, p.Factors...)
	places, spare, coefficients := make([]int32, len(owners)), make([]int32, len(owners)), make([]float64, len(owners))
	// Each pass sorts by one column and keeps the order of ties, so the last column goes first.
	for by := len(columns) - 1; by >= 0; by-- {
		keys := factors
		if by == 0 {
			keys = polynomials
		}
		starts := make([]int32, keys+2)
		for _, key := range columns[by] {
			starts[key+2]++
		}
		for i := 2; i < len(starts); i++ {
			starts[i] += starts[i-1]
		}
		for m, key := range columns[by] {
			places[m] = starts[key+1]
			starts[key+1]++
		}
		for i, column := range columns {
			columns[i], spare = move(spare, column, places), column
		}
		p.Coefficients, coefficients = move(coefficients, p.Coefficients, places), p.Coefficients
		p.Starts = starts[:keys+1]
	}
	copy(p.Factors, columns[1:])
}

func move[T any](to, from []T, places []int32) []T {
	for m, place := range places {
		to[place] = from[m]
	}
	return to
}
