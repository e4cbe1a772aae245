// Package lists has the one function on slices that the standard library lacks.
package lists

// Map returns what a function gives for each element, in order. The result is never nil.
func Map[T, U any](all []T, to func(T) U) []U {
	mapped := make([]U, len(all))
	for i, element := range all {
		mapped[i] = to(element)
	}
	return mapped
}
