//go:build !amd64

package flat

func dot4(rows *[4][]float64, xs []float64) [4]float64 { return dot4Portable(rows, xs) }
