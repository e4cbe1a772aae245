package flat

// dot multiplies b by as much of a. It keeps four sums, so that no addition waits for the one before.
func dot(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	for a = a[:len(b)]; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	for i, x := range b {
		s0 += a[i] * x
	}
	return s0 + s1 + (s2 + s3)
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
