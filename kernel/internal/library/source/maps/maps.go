// Package maps is what a cell gets when it imports "maps". Each function means what the standard library's does.
package maps

import "iter"

func All[M ~map[K]V, K comparable, V any](m M) iter.Seq2[K, V] {
	return func(more func(K, V) bool) {
		for key, value := range m {
			if !more(key, value) {
				break
			}
		}
	}
}

func Keys[M ~map[K]V, K comparable, V any](m M) iter.Seq[K] {
	return func(more func(K) bool) { All(m)(func(key K, _ V) bool { return more(key) }) }
}

func Values[M ~map[K]V, K comparable, V any](m M) iter.Seq[V] {
	return func(more func(V) bool) { All(m)(func(_ K, value V) bool { return more(value) }) }
}

func Insert[M ~map[K]V, K comparable, V any](m M, pairs iter.Seq2[K, V]) {
	pairs(func(key K, value V) bool {
		m[key] = value
		return true
	})
}

func Collect[K comparable, V any](pairs iter.Seq2[K, V]) map[K]V {
	collected := map[K]V{}
	Insert(collected, pairs)
	return collected
}

func Copy[To ~map[K]V, From ~map[K]V, K comparable, V any](to To, from From) { Insert(to, All(from)) }

func Clone[M ~map[K]V, K comparable, V any](m M) (clone M) {
	if m != nil {
		clone = make(M, len(m))
		Copy(clone, m)
	}
	return clone
}

func DeleteFunc[M ~map[K]V, K comparable, V any](m M, unwanted func(K, V) bool) {
	for key, value := range m {
		if unwanted(key, value) {
			delete(m, key)
		}
	}
}

func Equal[A, B ~map[K]V, K, V comparable](a A, b B) bool {
	return EqualFunc(a, b, func(x, y V) bool { return x == y })
}

func EqualFunc[A ~map[K]X, B ~map[K]Y, K comparable, X, Y any](a A, b B, same func(X, Y) bool) bool {
	matched := 0
	for key, x := range a {
		y, found := b[key]
		if !found || !same(x, y) {
			return false
		}
		matched++
	}
	return matched == len(b)
}
