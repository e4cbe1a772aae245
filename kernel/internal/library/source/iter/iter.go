// Package iter is what a cell gets when it imports "iter". It has the sequence types, and lacks Pull and Pull2.
package iter

// Seq calls yield with each value until yield returns false.
type Seq[V any] func(yield func(V) bool)

// Seq2 calls yield with each pair until yield returns false.
type Seq2[K, V any] func(yield func(K, V) bool)
