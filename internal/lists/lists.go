// Package lists has the functions on slices that the standard library lacks.
package lists

// Map returns what a function gives for each element, in order. The result is never nil.
func Map[T, U any](all []T, to func(T) U) []U {
	mapped := make([]U, len(all))
	for i, element := range all {
		mapped[i] = to(element)
	}
	return mapped
}

// TryMap is Map for a function that can fail. It stops at the first error.
func TryMap[T, U any](all []T, to func(T) (U, error)) (_ []U, err error) {
	mapped := make([]U, len(all))
	for i, element := range all {
		if mapped[i], err = to(element); err != nil {
			return nil, err
		}
	}
	return mapped, nil
}
