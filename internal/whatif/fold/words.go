package fold

// This file turns each part of a key into a word: itself, or the number of its text.

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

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
