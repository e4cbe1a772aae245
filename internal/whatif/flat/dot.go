package flat

// dot multiplies b by as much of a. It keeps four sums, so that no addition waits for the one before.
func dot(a, b []float64) float64 {
	if half := len(b) / 2; len(b) > mostInTurn {
		return dot(a, b[:half]) + dot(a[half:], b[half:])
	}
	var s0, s1, s2, s3 float64
	for a = a[:len(b)]; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	for i, x := range b {
		s0 += a[i] * x
	}
	return s0 + s1 + (s2 + s3)
}

// halvedDot4 is dot4 with no more than mostInTurn terms in each of its four lanes.
func halvedDot4(rows [4][]float64, xs []float64) [4]float64 {
	if len(xs) <= 4*mostInTurn {
		return dot4(&rows, xs)
	}
	half := len(xs) / 2
	sums := halvedDot4(rows, xs[:half])
	for i, sum := range halvedDot4([4][]float64{rows[0][half:], rows[1][half:], rows[2][half:], rows[3][half:]}, xs[half:]) {
		sums[i] += sum
	}
	return sums
}

// dot4Portable is dot for four rows at once, which memory delivers faster than one after another.
func dot4Portable(rows *[4][]float64, xs []float64) [4]float64 {
	var s0, s1, s2, s3 float64
	a, b, c, d := rows[0][:len(xs)], rows[1][:len(xs)], rows[2][:len(xs)], rows[3][:len(xs)]
	for i, x := range xs {
		s0, s1, s2, s3 = s0+a[i]*x, s1+b[i]*x, s2+c[i]*x, s3+d[i]*x
	}
	return [4]float64{s0, s1, s2, s3}
}
