package interpret

// This file numbers the distinct keys of some rows.

import (
	"math/bits"
	"math/rand/v2"
)

// numbering is a hash table of keys, each known by the first row that has it.
type numbering struct {
	keys   []Vector
	firsts []int32 // by the key's number
	places []int32 // each a number plus 1, or 0
	shift  int
}

// scatter keeps any data from making the keys collide on every run.
var scatter = rand.Uint64()

// number gives each row the number of its key. Keys are numbered in the order in which they first come.
func number(keys []Vector, rows int) (*numbering, []int32) {
	n, numbers := &numbering{keys: keys}, make([]int32, rows)
	n.grow(min(rows, 1024))
	for row := range numbers {
		place := n.place(keys, row)
		if *place == 0 {
			n.firsts = append(n.firsts, int32(row))
			*place = int32(len(n.firsts))
		}
		if numbers[row] = *place - 1; 2*len(n.firsts) > len(n.places) {
			n.grow(min(rows, 8*len(n.firsts)))
		}
	}
	return n, numbers
}

func (n *numbering) grow(keys int) {
	size := bits.Len(uint(keys)) + 1
	n.places, n.shift = make([]int32, 1<<size), 64-size
	for i, row := range n.firsts {
		*n.place(n.keys, int(row)) = int32(i + 1)
	}
}

// place finds where a row's key is, or else where it would go.
func (n *numbering) place(keys []Vector, row int) *int32 {
	hash := scatter
	for _, key := range keys {
		high, low := bits.Mul64(hash^uint64(key[row]), 0x9e3779b97f4a7c15)
		hash = high ^ low
	}
search:
	for i := int(hash * 0x9e3779b97f4a7c15 >> n.shift); ; i = (i + 1) & (len(n.places) - 1) {
		if found := n.places[i]; found != 0 {
			first := n.firsts[found-1]
			for k, key := range keys {
				if key[row] != n.keys[k][first] {
					continue search
				}
			}
		}
		return &n.places[i]
	}
}
