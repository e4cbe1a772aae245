package connect

// This file moves columns in vectors, in both directions.

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func readVectors(record arrow.RecordBatch, columns []*types.Type, yield func(backend.Batch) error) error {
	for i, t := range columns {
		if _, err := newCell(record.Column(i), t, nil); err != nil {
			return fmt.Errorf("column %q: %w", record.ColumnName(i), err)
		}
	}
	batch := backend.Batch{Columns: make([]backend.Vector, len(columns))}
	for first, rows := 0, int(record.NumRows()); first < rows; first += batch.Rows {
		batch.Rows = min(rows-first, backend.BatchRows)
		for i := range columns {
			readVector(&batch.Columns[i], record.Column(i), first, batch.Rows)
		}
		if err := yield(batch); err != nil {
			return err
		}
	}
	return nil
}

// readVector borrows what it can of an array, and converts the rest into the memory of the vector before.
func readVector(v *backend.Vector, values arrow.Array, first, rows int) {
	switch a := values.(type) {
	case *array.Int64:
		v.Ints = a.Int64Values()[first:][:rows]
	case *array.Float64:
		v.Floats = a.Float64Values()[first:][:rows]
	case *array.String:
		v.Texts = filled(v.Texts, rows, func(i int) string { return a.Value(first + i) })
	case *array.Date32:
		v.Ints = filled(v.Ints, rows, func(i int) int64 { return int64(a.Value(first + i)) })
	case *array.Timestamp:
		v.Ints = filled(v.Ints, rows, func(i int) int64 { return int64(a.Value(first + i)) })
	case *array.Boolean:
		v.Ints = filled(v.Ints, rows, func(i int) int64 {
			if a.Value(first + i) {
				return 1
			}
			return 0
		})
	}
	if v.Valid = nil; values.NullN() == 0 {
		return
	}
	v.Valid = make([]uint64, (rows+63)/64)
	for i := range rows {
		if values.IsValid(first + i) {
			v.Valid[i>>6] |= 1 << (i & 63)
		}
	}
}

func filled[T any](space []T, n int, at func(int) T) []T {
	space = slices.Grow(space[:0], n)[:n]
	for i := range space {
		space[i] = at(i)
	}
	return space
}

// Batches returns a relation that carries the first of so many rows of integers and floats, and how many those are. Next writes each
// batch in turn. The relation has a row of lists for each batch, since Spark's driver takes a microsecond or more for a row.
func Batches(columns []types.Field, rows int, next func(backend.Batch)) (relation Message, taken int, err error) {
	fields := lists.Map(columns, func(c types.Field) types.Field { return types.Field{Name: c.Name, Type: types.ListOf(c.Type)} })
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(arrowFields(fields), nil))
	defer builder.Release()
	batch := backend.Batch{Columns: make([]backend.Vector, len(columns))}
	for ; taken < rows && 8*taken*len(columns) < pieceBytes; taken += batch.Rows {
		batch.Rows = min(rows-taken, backend.BatchRows)
		for i, c := range columns {
			if v := &batch.Columns[i]; c.Type.Kind == types.KindFloat {
				v.Floats = slices.Grow(v.Floats[:0], batch.Rows)[:batch.Rows]
			} else {
				v.Ints = slices.Grow(v.Ints[:0], batch.Rows)[:batch.Rows]
			}
		}
		next(batch)
		for i, v := range batch.Columns {
			list := builder.Field(i).(*array.ListBuilder)
			list.Append(true)
			switch members := list.ValueBuilder().(type) {
			case *array.Float64Builder:
				members.AppendValues(v.Floats, nil)
			case *array.Int64Builder:
				members.AppendValues(v.Ints, nil)
			}
		}
	}
	relation, err = localRelation(builder)
	return relation, taken, err
}
