package fold

// This file gives dense numbers to tuples of words, such as the keys of groups.

import (
	"slices"
	"sync"
)

// spread is 2⁶⁴ over the golden ratio. A product with it has all of a word in its high bits.
const spread = 0x9e3779b97f4a7c15

// tuples numbers tuples of one width from 0.
type tuples struct {
	width, count int
	words        []int64
	slots        []int32 // a number plus 1, or 0; at most half are taken
	shift        uint
}

func newTuples(columns int) tuples {
	return tuples{width: columns + 1, slots: make([]int32, 1<<13), shift: 64 - 13}
}

func (t *tuples) at(number int32) []int64 { return t.words[int(number)*t.width:][:t.width] }

// slot gives the tuple's slot, or the free one where it belongs.
func (t *tuples) slot(tuple []int64) *int32 {
	var hash uint64
	for _, word := range tuple {
		hash = (hash ^ hash>>32 ^ uint64(word)) * spread
	}
	for i := int(hash >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; *s == 0 || slices.Equal(t.at(*s-1), tuple) {
			return s
		}
	}
}

// find writes the number of each of the tuples, or -1, and reports whether all have one.
func (t *tuples) find(all []int64, numbers []int32) (complete bool) {
	complete = true
	for i := range numbers {
		tuple := all[i*t.width:][:t.width]
		if i > 0 && slices.Equal(tuple, all[(i-1)*t.width:][:t.width]) {
			numbers[i] = numbers[i-1]
		} else if numbers[i] = *t.slot(tuple) - 1; numbers[i] < 0 {
			complete = false
		}
	}
	return complete
}

// add gives the tuple's number, which may be new.
func (t *tuples) add(tuple []int64) int32 {
	t.reserve(t.count + 1)
	s := t.slot(tuple)
	if *s == 0 {
		t.words, t.count = append(t.words, tuple...), t.count+1
		*s = int32(t.count)
	}
	return *s - 1
}

func (t *tuples) reserve(count int) {
	size := len(t.slots)
	for ; size < 2*count; size *= 2 {
		t.shift--
	}
	if size == len(t.slots) {
		return
	}
	t.slots, t.words = make([]int32, size), slices.Grow(t.words, (size/2-t.count)*t.width)
	for number := range int32(t.count) {
		*t.slot(t.at(number)) = number + 1
	}
}

// groups numbers the groups as workers meet them.
type groups struct {
	mu sync.RWMutex
	tuples
}

// numberGroups writes the number of each of the tuples, and returns the count of all groups.
func (f *folder) numberGroups(all []int64, numbers []int32) (int, error) {
	g := &f.groups
	g.mu.RLock()
	complete, before := g.find(all, numbers), g.count
	g.mu.RUnlock()
	if complete {
		return before, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	before = g.count
	for i, number := range numbers {
		if number < 0 {
			numbers[i] = g.add(all[i*g.width:][:g.width])
		}
	}
	if g.count*f.Slots >= mostNumbers {
		return 0, ErrUnfit
	}
	return g.count, f.room.take(int64((g.count - before) * (g.width + len(f.totals) + f.Slots) * bytesPerValue))
}
