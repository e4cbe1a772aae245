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
