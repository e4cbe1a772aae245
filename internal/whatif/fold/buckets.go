package fold

// This file merges the monomials that have one polynomial and one factor.

import (
	"runtime"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
)

const (
	bucketBits    = 10
	bucketFactors = 1 << bucketBits
	blockSize     = 256
	// A bucket is merged when its loose monomials outnumber its merged ones by this many.
	mostLoose = 16 * bucketFactors
)

type monomial struct {
	polynomial, factor int32
	coefficient        float64
}

// bucket has the monomials of a run of bucketFactors factors.
type bucket struct {
	mu     sync.Mutex
	merged []monomial // ascending by factor, no two alike
	blocks [][]monomial
	loose  int // the monomials in the blocks
}

// merger is the memory for merging buckets.
type merger struct {
	sorted []monomial
	places []int32      // by polynomial: where its last monomial was put, in this merge or an earlier one
	spare  [][]monomial // empty blocks
}

// deliver moves a full block to its bucket, and puts an empty one in its place.
func (m *merger) deliver(b *bucket, block *[]monomial, room *room) (err error) {
	if len(*block) > 0 {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.blocks, b.loose = append(b.blocks, *block), b.loose+len(*block)
		if b.loose > len(b.merged)+mostLoose {
			err = m.merge(b, room)
		}
	}
	if last := len(m.spare) - 1; last >= 0 {
		*block, m.spare = m.spare[last], m.spare[:last]
	} else {
		*block = make([]monomial, 0, blockSize)
	}
	return err
}

// merge empties the bucket's blocks into its merged monomials.
func (m *merger) merge(b *bucket, room *room) error {
	var starts [bucketFactors + 1]int
	var polynomials int32
	all := append(b.blocks, b.merged)
	for _, block := range all {
		for _, x := range block {
			starts[uint32(x.factor)%bucketFactors+1]++
			polynomials = max(polynomials, x.polynomial+1)
		}
	}
	for i := range bucketFactors {
		starts[i+1] += starts[i]
	}
	m.sorted = slices.Grow(m.sorted[:0], starts[bucketFactors])
	sorted := m.sorted[:starts[bucketFactors]]
	for _, block := range all {
		for _, x := range block {
			at := &starts[uint32(x.factor)%bucketFactors]
			sorted[*at] = x
			*at++
		}
	}
	m.places = append(m.places, make([]int32, max(0, int(polynomials)-len(m.places)))...)
	places, n := m.places, int32(0)
	for _, x := range sorted {
		if at := places[x.polynomial]; at < n && sorted[at].polynomial == x.polynomial && sorted[at].factor == x.factor {
			sorted[at].coefficient += x.coefficient
		} else {
			sorted[n], places[x.polynomial] = x, n
			n++
		}
	}
	for _, block := range b.blocks {
		if cap(block) > 0 {
			m.spare = append(m.spare, block[:0])
		}
	}
	added := int64(int(n) - len(b.merged))
	b.merged, b.blocks, b.loose = append(b.merged[:0], sorted[:n]...), nil, 0
	if room.monomials.Add(added) >= mostNumbers {
		return ErrUnfit
	}
	return room.take(added * bytesPerMonomial)
}

// gather lists the monomials of merged buckets, polynomial by polynomial in the given order, which names each once.
func gather(buckets []bucket, order []int32) flat.Polynomials {
	shares := shareOut(buckets)
	nexts := make([][]int32, len(shares)) // by share and polynomial: first its count, and then its next place
	together(len(shares), func(s int) {
		next := make([]int32, len(order))
		for i := range shares[s] {
			for _, x := range shares[s][i].merged {
				if x.coefficient != 0 {
					next[x.polynomial]++
				}
			}
		}
		nexts[s] = next
	})
	starts, count := make([]int32, len(order)+1), int32(0)
	for i, polynomial := range order {
		for _, next := range nexts {
			next[polynomial], count = count, count+next[polynomial]
		}
		starts[i+1] = count
	}
	coefficients, factors := make([]float64, count), make([]int32, count)
	together(len(shares), func(s int) {
		next := nexts[s]
		for i := range shares[s] {
			for _, x := range shares[s][i].merged {
				if at := next[x.polynomial]; x.coefficient != 0 {
					coefficients[at], factors[at], next[x.polynomial] = x.coefficient, x.factor, at+1
				}
			}
		}
	})
	return flat.Polynomials{Starts: starts, Coefficients: coefficients, Factors: [][]int32{factors}}
}

// shareOut cuts the buckets into a run for each of a few cores.
func shareOut(buckets []bucket) [][]bucket {
	cores := min(runtime.GOMAXPROCS(0), 8)
	return slices.Collect(slices.Chunk(buckets, (len(buckets)+cores-1)/cores))
}

func together(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}
