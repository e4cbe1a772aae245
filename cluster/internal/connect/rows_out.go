package connect

// This file writes Go rows as Arrow, to send them.

import (
	"bytes"
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wherefore-kernel/wherefore/internal/types"
)

// pieceBytes is about the most that one relation carries. Spark refuses a request of over 128 MiB.
const pieceBytes = 16 << 20

// Rows returns a relation that carries the first of these rows, and how many those are.
func Rows(columns []types.Field, rows [][]any) (relation Message, taken int, err error) {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(arrowFields(columns), nil))
	defer builder.Release()
	for size := 0; taken < len(rows) && size < pieceBytes; taken++ {
		for i, value := range rows[taken] {
			size += appendValue(builder.Field(i), value, columns[i].Type)
		}
	}
	relation, err = localRelation(builder)
	return relation, taken, err
}

func localRelation(builder *array.RecordBuilder) (Message, error) {
	batch := builder.NewRecordBatch()
	defer batch.Release()
	var data bytes.Buffer
	writer := ipc.NewWriter(&data, ipc.WithSchema(builder.Schema()))
	err := errors.Join(writer.Write(batch), writer.Close())
	return Message{"local_relation": Message{"data": data.Bytes()}}, err
}

func arrowFields(fields []types.Field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, f := range fields {
		converted[i] = arrow.Field{Name: f.Name, Type: arrowType(f.Type), Nullable: true}
	}
	return converted
}

var arrowScalars = map[types.Kind]arrow.DataType{
	types.KindNull: arrow.PrimitiveTypes.Int32, types.KindBool: arrow.FixedWidthTypes.Boolean,
	types.KindInt: arrow.PrimitiveTypes.Int64, types.KindFloat: arrow.PrimitiveTypes.Float64,
	types.KindText: arrow.BinaryTypes.String, types.KindOther: arrow.BinaryTypes.String, types.KindBytes: arrow.BinaryTypes.Binary,
	types.KindDate: arrow.FixedWidthTypes.Date32, types.KindTimestamp: arrow.FixedWidthTypes.Timestamp_us,
}

func arrowType(t *types.Type) arrow.DataType {
	switch t.Kind {
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.KindStruct:
		return arrow.StructOf(arrowFields(t.Fields)...)
	case types.KindList, types.KindMap:
		return arrow.ListOf(arrowType(t.Member()))
	default:
		return arrowScalars[t.Kind]
	}
}

// appendValue returns roughly the bytes that the value takes.
func appendValue(to array.Builder, value any, t *types.Type) int {
	size := 16
	if value == nil {
		to.AppendNull()
		return size * (1 + len(t.Fields))
	}
	switch b := to.(type) {
	case *array.BooleanBuilder:
		b.Append(value.(bool))
	case *array.Int64Builder:
		b.Append(value.(int64))
	case *array.Float64Builder:
		b.Append(value.(float64))
	case *array.StringBuilder:
		b.Append(value.(string))
		size += len(value.(string))
	case *array.BinaryBuilder:
		b.Append(value.([]byte))
		size += len(value.([]byte))
	case *array.Date32Builder:
		b.Append(arrow.Date32FromTime(value.(time.Time)))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(value.(time.Time).UnixMicro()))
	case *array.Decimal128Builder:
		b.Append(decimal128.FromBigInt(types.Unscaled(value.(types.Decimal), t.Scale)))
	case *array.StructBuilder:
		b.Append(true)
		for i, f := range t.Fields {
			size += appendValue(b.FieldBuilder(i), value.(map[string]any)[f.Name], f.Type)
		}
	case *array.ListBuilder:
		b.Append(true)
		memberType := t.Member()
		for _, member := range types.Members(value, t) {
			size += appendValue(b.ValueBuilder(), member, memberType)
		}
	}
	return size
}
