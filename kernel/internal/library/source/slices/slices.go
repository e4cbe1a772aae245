// Package slices is what a cell gets when it imports "slices". Each function means what the standard library's does.
// Sorting and searching go through the compiled sort package, which is faster than interpreted loops.
package slices

import (
	"cmp"
	"iter"
	"sort"
)

func same[E comparable](a, b E) bool { return a == b }

// Searching.

func IndexFunc[S ~[]E, E any](s S, wanted func(E) bool) int {
	for at, e := range s {
		if wanted(e) {
			return at
		}
	}
	return -1
}

func Index[S ~[]E, E comparable](s S, v E) int {
	return IndexFunc(s, func(e E) bool { return e == v })
}

func Contains[S ~[]E, E comparable](s S, v E) bool { return Index(s, v) != -1 }

func ContainsFunc[S ~[]E, E any](s S, wanted func(E) bool) bool { return IndexFunc(s, wanted) != -1 }

func BinarySearch[S ~[]E, E cmp.Ordered](s S, v E) (int, bool) {
	return BinarySearchFunc(s, v, cmp.Compare[E])
}

func BinarySearchFunc[S ~[]E, E, T any](s S, v T, order func(E, T) int) (int, bool) {
	at := sort.Search(len(s), func(i int) bool { return order(s[i], v) >= 0 })
	return at, at < len(s) && order(s[at], v) == 0
}

func fold[E any](name string, s []E, pick func(best, next E) E) E {
	if len(s) == 0 {
		panic("slices." + name + ": empty list")
	}
	best := s[0]
	for _, next := range s[1:] {
		best = pick(best, next)
	}
	return best
}

func Min[S ~[]E, E cmp.Ordered](s S) E { return fold("Min", s, func(a, b E) E { return min(a, b) }) }

func Max[S ~[]E, E cmp.Ordered](s S) E { return fold("Max", s, func(a, b E) E { return max(a, b) }) }

func MinFunc[S ~[]E, E any](s S, order func(a, b E) int) E {
	return fold("MinFunc", s, func(best, next E) E {
		if order(next, best) < 0 {
			return next
		}
		return best
	})
}

func MaxFunc[S ~[]E, E any](s S, order func(a, b E) int) E {
	return fold("MaxFunc", s, func(best, next E) E {
		if order(next, best) > 0 {
			return next
		}
		return best
	})
}

// Comparing.

func Equal[S ~[]E, E comparable](a, b S) bool { return EqualFunc(a, b, same[E]) }

func EqualFunc[A ~[]X, B ~[]Y, X, Y any](a A, b B, equal func(X, Y) bool) bool {
	alike := len(a) == len(b)
	for i := 0; alike && i < len(a); i++ {
		alike = equal(a[i], b[i])
	}
	return alike
}

func Compare[S ~[]E, E cmp.Ordered](a, b S) int { return CompareFunc(a, b, cmp.Compare[E]) }

func CompareFunc[A ~[]X, B ~[]Y, X, Y any](a A, b B, order func(X, Y) int) int {
	for i := range min(len(a), len(b)) {
		if sign := order(a[i], b[i]); sign != 0 {
			return sign
		}
	}
	return cmp.Compare(len(a), len(b))
}

// Sorting.

func Sort[S ~[]E, E cmp.Ordered](s S) {
	switch plain := any([]E(s)).(type) {
	case []int:
		sort.Ints(plain)
	case []float64:
		sort.Float64s(plain)
	case []string:
		sort.Strings(plain)
	default:
		SortFunc(s, cmp.Compare[E])
	}
}

func SortFunc[S ~[]E, E any](s S, order func(a, b E) int) {
	sort.Slice(s, func(i, j int) bool { return order(s[i], s[j]) < 0 })
}

func SortStableFunc[S ~[]E, E any](s S, order func(a, b E) int) {
	sort.SliceStable(s, func(i, j int) bool { return order(s[i], s[j]) < 0 })
}

func IsSorted[S ~[]E, E cmp.Ordered](s S) bool { return IsSortedFunc(s, cmp.Compare[E]) }

func IsSortedFunc[S ~[]E, E any](s S, order func(a, b E) int) bool {
	return sort.SliceIsSorted(s, func(i, j int) bool { return order(s[i], s[j]) < 0 })
}

func Sorted[E cmp.Ordered](values iter.Seq[E]) []E {
	sorted := Collect(values)
	Sort(sorted)
	return sorted
}

func SortedFunc[E any](values iter.Seq[E], order func(E, E) int) []E {
	sorted := Collect(values)
	SortFunc(sorted, order)
	return sorted
}

func SortedStableFunc[E any](values iter.Seq[E], order func(E, E) int) []E {
	sorted := Collect(values)
	SortStableFunc(sorted, order)
	return sorted
}

// Editing. A function that shortens a slice zeroes the elements that it leaves behind.

func Reverse[S ~[]E, E any](s S) {
	for i := range len(s) / 2 {
		mirror := len(s) - 1 - i
		s[i], s[mirror] = s[mirror], s[i]
	}
}

func Replace[S ~[]E, E any](s S, from, to int, values ...E) S {
	_ = s[from:to:len(s)]
	rest := append(Clone(values), s[to:]...)
	edited := append(s[:from], rest...)
	if len(edited) < len(s) {
		clear(s[len(edited):])
	}
	return edited
}

func Insert[S ~[]E, E any](s S, at int, values ...E) S { return Replace(s, at, at, values...) }

func Delete[S ~[]E, E any](s S, from, to int) S { return Replace(s, from, to) }

func DeleteFunc[S ~[]E, E any](s S, unwanted func(E) bool) S {
	kept := s[:0]
	for _, e := range s {
		if !unwanted(e) {
			kept = append(kept, e)
		}
	}
	clear(s[len(kept):])
	return kept
}

func Compact[S ~[]E, E comparable](s S) S { return CompactFunc(s, same[E]) }

func CompactFunc[S ~[]E, E any](s S, equal func(E, E) bool) S {
	var previous E
	started := false
	return DeleteFunc(s, func(e E) bool {
		repeats := started && equal(e, previous)
		previous, started = e, true
		return repeats
	})
}

// Building.

func Clone[S ~[]E, E any](s S) (clone S) {
	if s != nil {
		clone = append(make(S, 0), s...)
	}
	return clone
}

func Clip[S ~[]E, E any](s S) S {
	n := len(s)
	return s[0:n:n]
}

func Grow[S ~[]E, E any](s S, n int) S {
	if n < 0 {
		panic("cannot be negative")
	}
	if len(s)+n <= cap(s) {
		return s
	}
	return append(s, make(S, n)...)[:len(s)]
}

func Concat[S ~[]E, E any](parts ...S) (whole S) {
	for _, part := range parts {
		whole = append(whole, part...)
	}
	return whole
}

func Repeat[S ~[]E, E any](s S, times int) S {
	if times < 0 {
		panic("cannot be negative")
	}
	repeated := make(S, 0, len(s)*times)
	for range times {
		repeated = append(repeated, s...)
	}
	return repeated
}

// Iterating.

func All[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(more func(int, E) bool) {
		for i := 0; i < len(s) && more(i, s[i]); i++ {
		}
	}
}

func Backward[S ~[]E, E any](s S) iter.Seq2[int, E] {
	return func(more func(int, E) bool) {
		for i := len(s) - 1; i >= 0 && more(i, s[i]); i-- {
		}
	}
}

func Values[S ~[]E, E any](s S) iter.Seq[E] {
	return func(more func(E) bool) {
		for i := 0; i < len(s) && more(s[i]); i++ {
		}
	}
}

func Chunk[S ~[]E, E any](s S, size int) iter.Seq[S] {
	if size < 1 {
		panic("cannot be less than 1")
	}
	return func(more func(S) bool) {
		for rest := s; len(rest) > 0; {
			n := min(size, len(rest))
			if !more(Clip(rest[:n])) {
				break
			}
			rest = rest[n:]
		}
	}
}

func AppendSeq[S ~[]E, E any](s S, values iter.Seq[E]) S {
	values(func(e E) bool {
		s = append(s, e)
		return true
	})
	return s
}

func Collect[E any](values iter.Seq[E]) []E {
	var none []E
	return AppendSeq(none, values)
}
