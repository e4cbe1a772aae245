package flat

import "golang.org/x/sys/cpu"

// dot4AVX adds up n products for each row, in four lanes. N is a positive multiple of 4.
//
//go:noescape
func dot4AVX(lanes *[4][4]float64, a, b, c, d, xs *float64, n int)

// dot4 is dot4Portable, up to the order of summation.
func dot4(rows *[4][]float64, xs []float64) (sums [4]float64) {
	n := len(xs) &^ 3
	if !cpu.X86.HasAVX || n == 0 {
		return dot4Portable(rows, xs)
	}
	var rest [4][]float64
	for i, row := range rows {
		rest[i] = row[n:len(xs)]
	}
	var lanes [4][4]float64
	dot4AVX(&lanes, &rows[0][0], &rows[1][0], &rows[2][0], &rows[3][0], &xs[0], n)
	sums = dot4Portable(&rest, xs[n:])
	for i, l := range lanes {
		sums[i] += l[0] + l[1] + (l[2] + l[3])
	}
	return sums
}
