package fold

// This file gives keys dense numbers. Each part of a key is first a word: itself, or the number of its text.

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/backend"
	"github.com/wherefore-kernel/wherefore/internal/provenance"
	"github.com/wherefore-kernel/wherefore/internal/provenance/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	// mostNumbers bounds the factors, the polynomials and the monomials, which are numbered in 32 bits.
	mostNumbers = math.MaxInt32 / 2
	// spread is 2⁶⁴ over the golden ratio. A product with it has all of a word in its high bits.
	spread = 0x9e3779b97f4a7c15
)

// room is what is left of the budget.
type room struct{ left, monomials atomic.Int64 }

func (r *room) take(bytes int64) error {
	if r.left.Add(-bytes) < 0 {
		return ErrUnfit
	}
	return nil
}

// texts numbers the text that it meets.
type texts struct {
	mu      sync.RWMutex
	numbers map[string]int64
	all     []string
}

// number writes the number of each row's text.
func (t *texts) number(v *backend.Vector, words []int64, room *room) error {
	complete := true
	t.mu.RLock()
	for i, text := range v.Texts {
		if i > 0 && text == v.Texts[i-1] {
			words[i] = words[i-1]
		} else if number, ok := t.numbers[text]; ok {
			words[i] = number
		} else {
			words[i], complete = -1, false
		}
	}
	t.mu.RUnlock()
	if complete {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.numbers == nil {
		t.numbers = map[string]int64{}
	}
	var size int64
	for i, text := range v.Texts {
		if words[i] >= 0 {
			continue
		}
		number, ok := t.numbers[text]
		if !ok {
			text, number = strings.Clone(text), int64(len(t.all))
			t.numbers[text], t.all, size = number, append(t.all, text), size+int64(len(text))
		}
		words[i] = number
	}
	return room.take(size)
}

// value gives what a word stands for. It is nil for a moment outside the years 1 to 9999, such as infinity.
func (t *texts) value(word int64, of *types.Type) any {
	var moment time.Time
	switch of.Kind {
	case types.KindText:
		return t.all[word]
	case types.KindBool:
		return word != 0
	case types.KindDate:
		moment = time.Unix(word*24*60*60, 0).UTC()
	case types.KindTimestamp:
		moment = time.UnixMicro(word).UTC()
	default:
		return word
	}
	if moment.Year() < 1 || moment.Year() > 9999 {
		return nil
	}
	return moment
}

// keyWords is the keys of a batch as words. A NULL is 0, with a bit set in its row's nulls.
type keyWords struct {
	columns [][]int64
	nulls   []int64 // empty if the batch has none
	own     [][]int64
}

func (k *keyWords) read(keys []backend.Vector, rows int, texts *texts, room *room) error {
	if k.own == nil {
		k.columns, k.own = make([][]int64, len(keys)), make([][]int64, len(keys))
	}
	k.nulls = k.nulls[:0]
	for c := range keys {
		v := &keys[c]
		if k.columns[c] = v.Ints; v.Texts == nil && v.Valid == nil {
			continue
		}
		k.own[c] = slices.Grow(k.own[c][:0], rows)[:rows]
		words := k.own[c]
		k.columns[c] = words
		if copy(words, v.Ints); v.Texts != nil {
			if err := texts.number(v, words, room); err != nil {
				return err
			}
		}
		if v.Valid == nil {
			continue
		}
		if len(k.nulls) == 0 {
			k.nulls = append(k.nulls, make([]int64, rows)...)
		}
		for i := range words {
			if v.Null(i) {
				words[i], k.nulls[i] = 0, k.nulls[i]|1<<c
			}
		}
	}
	return nil
}

// tuples lists, for each of some rows, the words of some columns and then a word whose bits say which of those are NULL.
func (k *keyWords) tuples(space []int64, columns []int, rows []uint16) []int64 {
	width := len(columns) + 1
	space = slices.Grow(space[:0], width*len(rows))[:width*len(rows)]
	clear(space)
	for at, c := range columns {
		words := k.columns[c]
		for i, row := range rows {
			space[i*width+at] = words[row]
		}
		for i := 0; i < len(rows) && len(k.nulls) > 0; i++ {
			space[i*width+width-1] |= k.nulls[rows[i]] >> c & 1 << at
		}
	}
	return space
}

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

// variables leads from a family's keys to its factors.
type variables struct {
	tuples
	factors []int32 // by the number of the tuple
	// direct has the factors by the key's distance from least, in place of the tuples, if keys are single words that lie
	// close together. That of NULL is apart.
	direct []int32
	least  int64
	null   int32
}

// factorsOf writes the factor of each of the tuples, or provenance.Missing.
func (v *variables) factorsOf(all []int64, factors []int32) {
	if v.direct == nil {
		v.find(all, factors)
		for i, number := range factors {
			if number >= 0 {
				factors[i] = v.factors[number]
			}
		}
		return
	}
	for i := range factors {
		switch at := uint64(all[2*i] - v.least); {
		case all[2*i+1] != 0:
			factors[i] = v.null
		case at < uint64(len(v.direct)):
			factors[i] = v.direct[at]
		default:
			factors[i] = provenance.Missing
		}
	}
}

// index takes the tuple of each of the factors.
func (v *variables) index(all []int64) {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for i := 0; v.width == 2 && i < len(all); i += 2 {
		if all[i+1] == 0 {
			least, most = min(least, all[i]), max(most, all[i])
		}
	}
	if least > most || uint64(most-least) > 8*uint64(len(v.factors)) {
		v.reserve(len(v.factors))
		for tuple := range slices.Chunk(all, v.width) {
			v.add(tuple)
		}
		return
	}
	v.least, v.null, v.direct = least, provenance.Missing, slices.Repeat([]int32{provenance.Missing}, int(most-least+1))
	for i, factor := range v.factors {
		if all[2*i+1] == 0 {
			v.direct[all[2*i]-least] = factor
		} else {
			v.null = factor
		}
	}
}

func (f *folder) list(ctx context.Context, engine backend.Vectors, family *provenance.Family) (*variables, error) {
	if err := f.room.take(family.Table.Count * bytesPerVariable); err != nil || family.End() >= mostNumbers {
		return nil, ErrUnfit
	}
	width := len(family.Key)
	v := &variables{tuples: newTuples(width), factors: make([]int32, 0, family.Table.Count)}
	columns := make([]int, width)
	for i := range columns {
		columns[i] = i
	}
	var turn sync.Mutex
	var keys keyWords
	var some []int64
	all := make([]int64, 0, cap(v.factors)*v.width)
	scan := family.Scan()
	err := engine.Stream(ctx, compose.Select(scan.Node, append(scan.Key, scan.Factor)...), func(batch backend.Batch) error {
		turn.Lock()
		defer turn.Unlock()
		if err := keys.read(batch.Columns[:width], batch.Rows, &f.texts, &f.room); err != nil {
			return err
		}
		some = keys.tuples(some, columns, everyRow[:batch.Rows])
		all = append(all, some...)
		for _, factor := range batch.Columns[width].Ints {
			v.factors = append(v.factors, int32(factor))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if v.index(all); v.direct == nil && v.count != len(v.factors) {
		return nil, ErrUnfit // the engine tells apart keys that have the same words
	}
	return v, nil
}
