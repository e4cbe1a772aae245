package backend

// This file moves columns between an engine and Go in vectors.

import (
	"context"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Vectors is the part of a Backend that hands over many rows, without a Go value for each.
type Vectors interface {
	// Stream passes the visible columns of the result to yield while the query runs, in no order and perhaps from
	// several threads at once. Each must be Streamable. Yield must neither change a batch nor keep any of it, text included.
	Stream(ctx context.Context, root plan.Node, yield func(Batch) error) error
	// Hold keeps count rows of integers and floats, none of them NULL. It copies them only when a plan first reads
	// them: batches then gives a function that writes each batch in turn.
	Hold(ctx context.Context, columns []types.Field, count int, batches func() func(Batch)) (*source.Kept, error)
}

// Streamable reports whether a Vector can hold a type.
func Streamable(t *types.Type) bool {
	switch t.Kind {
	case types.KindInt, types.KindBool, types.KindDate, types.KindTimestamp, types.KindFloat, types.KindText:
		return true
	default:
		return false
	}
}

// BatchRows is the most rows in a batch.
const BatchRows = 2048

// Batch is some rows, column by column.
type Batch struct {
	Rows    int
	Columns []Vector
}

// Vector is a column of a batch, in the one slice that suits its type. What stands in the place of a NULL is arbitrary.
type Vector struct {
	Ints   []int64 // also booleans as 0 and 1, dates as days since 1970, and timestamps as microseconds
	Floats []float64
	Texts  []string
	Valid  []uint64 // a bit for each row that is not NULL; nil if none is NULL
}

// Null reports whether a row is NULL.
func (v *Vector) Null(row int) bool { return v.Valid != nil && v.Valid[row>>6]>>(row&63)&1 == 0 }

// Numbers is Stream with one batch at a time.
func Numbers(ctx context.Context, b Backend, root plan.Node, yield func(Batch) error) error {
	var turn sync.Mutex
	return b.Stream(ctx, root, func(batch Batch) error {
		turn.Lock()
		defer turn.Unlock()
		return yield(batch)
	})
}
