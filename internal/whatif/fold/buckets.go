package fold

// This file merges the monomials that have one polynomial and one factor.

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/whatif/flat"
)

const (
	bucketBits    = 10
	bucketFactors = 1 << bucketBits
	blockSize     = 128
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
	merged []monomial // no two alike
	blocks [][]monomial
	loose  int // the monomials in the blocks
}

// merger is the memory for merging buckets.
type merger struct {
	copied []monomial
	places []int32      // a hash table of places among the merged monomials, plus 1
	spare  [][]monomial // empty blocks
}

// deliver copies a worker's full block into its bucket. The worker goes on with the same memory, which is in the cache:
// scattering monomials to memory that is not takes several times as long as this copy.
func (m *merger) deliver(b *bucket, block []monomial, room *room) error {
	var spare []monomial
	if last := len(m.spare) - 1; last >= 0 {
		spare, m.spare = m.spare[last], m.spare[:last]
	}
	spare = append(spare, block...)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.blocks, b.loose = append(b.blocks, spare), b.loose+len(spare); b.loose > len(b.merged)+mostLoose {
		return m.merge(b, room)
	}
	return nil
}

// merge empties the bucket's blocks into its merged monomials.
func (m *merger) merge(b *bucket, room *room) error {
	before, likely := len(b.merged), min(len(m.copied), len(b.merged)+b.loose) // as many as the last bucket had
	merged := m.index(slices.Grow(m.copied[:0], before+b.loose), b.merged, likely)
	for _, block := range b.blocks {
		if 2*(len(merged)+len(block)) > len(m.places) {
			merged = m.index(merged[:0], merged, 0)
		}
		merged, m.spare = absorb(merged, m.places, block), append(m.spare, block[:0])
	}
	added := int64(len(merged) - before)
	m.copied, b.merged, b.blocks, b.loose = merged, append(b.merged[:0], merged...), b.blocks[:0], 0
	if room.monomials.Add(added) >= mostNumbers {
		return ErrUnfit
	}
	return room.take(added * bytesPerMonomial)
}

// index copies different monomials into a space, which may be their own. It makes a table of their places that is at most half
// full with one more block, and no larger than that or a likely count needs, since it should stay in the cache.
func (m *merger) index(space, different []monomial, likely int) []monomial {
	m.places = append(m.places[:0], make([]int32, 2<<bits.Len(uint(max(len(different), likely)+blockSize)))...)
	return absorb(space, m.places, different)
}

// absorb adds monomials to the merged ones, which must have the capacity.
func absorb(merged []monomial, places []int32, more []monomial) []monomial {
	all, n, mask := merged[:cap(merged)], int32(len(merged)), uint64(len(places)-1)
	shift := bits.LeadingZeros64(mask) % 64
	for _, x := range more {
		for at := (uint64(x.polynomial)<<bucketBits + uint64(x.factor)) * spread >> shift; ; at = (at + 1) & mask {
			place := places[at]
			if place == 0 {
				all[n], places[at] = x, n+1
				n++
				break
			}
			if y := &all[place-1]; y.polynomial == x.polynomial && y.factor == x.factor {
				y.coefficient += x.coefficient
				break
			}
		}
	}
	return all[:n]
}

// sort orders a bucket's merged monomials by factor.
func (m *merger) sort(b *bucket) {
	var starts [bucketFactors + 1]int
	m.copied, b.blocks = append(m.copied[:0], b.merged...), nil
	for _, x := range m.copied {
		starts[uint32(x.factor)%bucketFactors+1]++
	}
	for i := range bucketFactors {
		starts[i+1] += starts[i]
	}
	for _, x := range m.copied {
		at := &starts[uint32(x.factor)%bucketFactors]
		b.merged[*at] = x
		*at++
	}
}

// gather lists the monomials of sorted buckets, polynomial by polynomial in the given order, which names each once.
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
