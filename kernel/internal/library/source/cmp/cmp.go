// Package cmp is what a cell gets when it imports "cmp". Each function means what the standard library's does.
package cmp

// Ordered is the types that have <.
type Ordered interface {
	~string | ~float32 | ~float64 | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// unordered reports whether two values are neither less, equal nor greater, which takes a NaN.
func unordered[T Ordered](x, y T) bool { return x != y && !(x < y) && !(x > y) } //nolint:staticcheck // x >= y differs for NaN

func Less[T Ordered](x, y T) bool { return Compare(x, y) < 0 }

func Compare[T Ordered](x, y T) int {
	switch {
	case x < y:
		return -1
	case x > y:
		return 1
	case x == y:
		return 0
	case !unordered(x, x):
		return 1
	case !unordered(y, y):
		return -1
	}
	return 0
}

func Or[T comparable](values ...T) (first T) {
	for _, v := range values {
		if v != first {
			return v
		}
	}
	return first
}
