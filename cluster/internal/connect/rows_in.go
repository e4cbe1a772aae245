package connect

// This file reads the Arrow batches of a result.

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

func readRecords(data []byte, width int, yield func(arrow.RecordBatch) error) error {
	reader, err := ipc.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("the rows from Spark cannot be read: %w", err)
	}
	defer reader.Release()
	for reader.Next() {
		record := reader.RecordBatch()
		if int(record.NumCols()) != width {
			return fmt.Errorf("the rows from Spark have %d columns, not %d", record.NumCols(), width)
		}
		if err := yield(record); err != nil {
			return err
		}
	}
	return reader.Err()
}

func readRows(record arrow.RecordBatch, columns []*types.Type, yield func(row []any) error) (err error) {
	var misfit error
	cells := make([]cell, len(columns))
	for i, t := range columns {
		if cells[i], err = newCell(record.Column(i), t, &misfit); err != nil {
			return fmt.Errorf("column %q: %w", record.ColumnName(i), err)
		}
	}
	for at := range int(record.NumRows()) {
		row := make([]any, len(cells))
		for i, read := range cells {
			if row[i] = read(at); misfit != nil {
				return fmt.Errorf("column %q: %w", record.ColumnName(i), misfit)
			}
		}
		if err := yield(row); err != nil {
			return err
		}
	}
	return nil
}

// cell reads the value at an index of one array.
type cell func(at int) any

// newCell fails if the array has another type than the plan's, so that a slip in the dialect cannot pass for an answer.
// The cell sets misfit at a value that Go cannot hold.
func newCell(values arrow.Array, t *types.Type, misfit *error) (cell, error) {
	read, kind, err := presentCell(values, t, misfit)
	if err != nil {
		return nil, err
	}
	if t.Kind == types.KindNull && values.NullN() == values.Len() {
		return func(int) any { return nil }, nil
	}
	if read == nil || kind != t.Kind && (kind != types.KindText || !t.Spelt()) {
		return nil, fmt.Errorf("a %s came from Spark for a value of type %s", values.DataType(), t.Brief())
	}
	return func(at int) any {
		if values.IsNull(at) {
			return nil
		}
		return read(at)
	}, nil
}

// presentCell reads values that are not NULL, and says of what kind they are.
func presentCell(values arrow.Array, t *types.Type, misfit *error) (cell, types.Kind, error) {
	switch a := values.(type) {
	case *array.Boolean:
		return func(at int) any { return a.Value(at) }, types.KindBool, nil
	case *array.Int64:
		return func(at int) any { return a.Value(at) }, types.KindInt, nil
	case *array.Float64:
		return func(at int) any { return a.Value(at) }, types.KindFloat, nil
	case *array.String:
		return func(at int) any { return strings.Clone(a.Value(at)) }, types.KindText, nil
	case *array.Binary:
		return func(at int) any { return append([]byte{}, a.Value(at)...) }, types.KindBytes, nil
	case *array.Date32:
		return func(at int) any { return a.Value(at).ToTime() }, types.KindDate, nil
	case *array.Timestamp:
		return func(at int) any { return time.UnixMicro(int64(a.Value(at))).UTC() }, types.KindTimestamp, nil
	case *array.Decimal128:
		if int(a.DataType().(*arrow.Decimal128Type).Scale) == t.Scale {
			return func(at int) any { return types.NewDecimal(a.Value(at).BigInt(), t.Scale) }, types.KindDecimal, nil
		}
	case *array.Struct:
		if a.NumField() == len(t.Fields) {
			read, err := structCell(a, t, misfit)
			return read, types.KindStruct, err
		}
	case *array.List:
		if t.Elem != nil {
			read, err := listCell(a, t, misfit)
			return read, t.Kind, err
		}
	}
	return nil, types.KindNull, nil
}

func structCell(a *array.Struct, t *types.Type, misfit *error) (_ cell, err error) {
	fields := make([]cell, len(t.Fields))
	for i, f := range t.Fields {
		if fields[i], err = newCell(a.Field(i), f.Type, misfit); err != nil {
			return nil, err
		}
	}
	return func(at int) any {
		row := make(map[string]any, len(fields))
		for i, read := range fields {
			row[t.Fields[i].Name] = read(at)
		}
		return row
	}, nil
}

// listCell reads a list, or a map, which Spark holds as the list of its entries.
func listCell(a *array.List, t *types.Type, misfit *error) (cell, error) {
	member, err := newCell(a.ListValues(), t.Member(), misfit)
	if err != nil {
		return nil, err
	}
	return func(at int) any {
		start, end := a.ValueOffsets(at)
		members := make([]any, end-start)
		for i := range members {
			members[i] = member(int(start) + i)
		}
		if t.Kind == types.KindList {
			return members
		}
		entries, err := types.FromEntries(members, t)
		if err != nil {
			*misfit = err
		}
		return entries
	}, nil
}
