package fold

// This file finds the variable that a key has.

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// variables leads from a family's keys to its factors.
type variables struct {
	tuples
	factors []int32 // by the number of the tuple
	// If keys are single words that lie close together, span is positive, and direct has the factors by the key's distance
	// from least. It is nil if those count up from first. That of NULL is apart.
	span        uint64
	least       int64
	direct      []int32
	first, null int32
}

// hashed writes the factor of each of the tuples, or provenance.Missing.
func (v *variables) hashed(all []int64, factors []int32) {
	v.find(all, factors)
	for i, number := range factors {
		if number >= 0 {
			factors[i] = v.factors[number]
		}
	}
}

// near is hashed for some rows of one column, if there is a span.
func (v *variables) near(keys *keyWords, column int, rows []uint16, factors []int32) {
	words := keys.columns[column]
	for i, row := range rows {
		switch at := uint64(words[row] - v.least); {
		case at >= v.span:
			factors[i] = provenance.Missing
		case v.direct == nil:
			factors[i] = v.first + int32(at)
		default:
			factors[i] = v.direct[at]
		}
	}
	for i := 0; i < len(rows) && len(keys.nulls) > 0; i++ {
		if keys.nulls[rows[i]]>>column&1 != 0 {
			factors[i] = v.null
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
	v.span, v.first = uint64(len(v.direct)), v.direct[0]
	for i, factor := range v.direct {
		if factor != v.first+int32(i) {
			return
		}
	}
	v.direct = nil
}

// list reads a family's variables from the engine.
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
	if family.Integers != nil {
		for i, key := range family.Integers {
			all, v.factors = append(all, key, 0), append(v.factors, int32(family.First)+int32(i))
		}
		v.index(all)
		return v, nil
	}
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
	if v.index(all); v.span == 0 && v.count != len(v.factors) {
		return nil, ErrUnfit // the engine tells apart keys that have the same words
	}
	return v, nil
}
