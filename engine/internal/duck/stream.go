package duck

// This file hands a query's vectors to Go as DuckDB makes them. A scalar function takes the columns as its arguments, so
// it runs on all of DuckDB's threads, and the result is never held whole.

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const sinkName = "wherefore_sink"

var vectorTypes = map[types.Kind]mapping.Type{
	types.KindInt: mapping.TypeBigInt, types.KindBool: mapping.TypeBoolean, types.KindDate: mapping.TypeDate,
	types.KindTimestamp: mapping.TypeTimestamp, types.KindFloat: mapping.TypeDouble, types.KindText: mapping.TypeVarchar,
}

// sink is the function. Its first argument is the number of a stream.
type sink struct {
	connector *duckdb.Connector
	mu        sync.Mutex
	config    *duckdb.ScalarFuncConfig // once it is registered
	last      atomic.Int64
	streams   sync.Map
}

type stream struct {
	columns []*types.Type
	yield   func(backend.Batch) error
	rows    atomic.Int64
	failure atomic.Pointer[error]
	spaces  sync.Pool // of *[]space
}

// space is where a column is converted, if Go cannot read it in place.
type space struct {
	ints    []int64
	texts   []string
	checked bool // its type
}

// Stream implements backend.Vectors.
func (b *Backend) Stream(ctx context.Context, root plan.Node, yield func(backend.Batch) error) error {
	e, err := b.start(ctx)
	if err != nil {
		return err
	}
	return b.run(ctx, root, func(_ *sql.DB, statement string) error {
		return e.stream(ctx, statement, lists.Map(plan.Visible(root.Columns()), func(c plan.Column) *types.Type { return c.Type }), yield)
	})
}

// streamTexts is a files.Stream.
func (e *engine) streamTexts(ctx context.Context, statement string, texts int, yield func(files.Batch) error) error {
	return e.stream(ctx, statement, append([]*types.Type{types.Int}, slices.Repeat([]*types.Type{types.Text}, texts)...), func(b backend.Batch) error {
		return yield(files.Batch{
			Numbers: b.Columns[0].Ints, Texts: lists.Map(b.Columns[1:], func(v backend.Vector) []string { return v.Texts }),
			Null: func(column, row int) bool { return b.Columns[1+column].Null(row) },
		})
	})
}

// stream passes on the first columns of a statement, given their types.
func (e *engine) stream(ctx context.Context, statement string, columns []*types.Type, yield func(backend.Batch) error) error {
	if err := e.sink.register(ctx); err != nil {
		return err
	}
	s := &stream{columns: columns, yield: yield}
	s.spaces.New = func() any { return new(make([]space, len(s.columns))) }
	number := e.sink.last.Add(1)
	e.sink.streams.Store(number, s)
	defer e.sink.streams.Delete(number)
	places := make([]string, len(columns))
	for i := range places {
		places[i] = fmt.Sprint("#", i+1)
	}
	var rows, sunk int64
	statement = fmt.Sprintf("SELECT count(*), count(%s(%d::BIGINT, %s)) FROM (%s)", sinkName, number, strings.Join(places, ", "), statement)
	err := e.db.QueryRowContext(ctx, statement).Scan(&rows, &sunk)
	switch failure := s.failure.Load(); {
	case failure != nil && ctx.Err() == nil:
		return *failure
	case err == nil && rows != s.rows.Load():
		return fmt.Errorf("DuckDB handed over %d rows of %d", s.rows.Load(), rows)
	default:
		return err
	}
}

// register gives the function to the database, unless it has it.
func (k *sink) register(ctx context.Context) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.config != nil {
		return nil
	}
	anything, err := duckdb.NewTypeInfo(duckdb.TYPE_ANY)
	if err != nil {
		return err
	}
	boolean, err := duckdb.NewTypeInfo(duckdb.TYPE_BOOLEAN)
	if err != nil {
		return err
	}
	// The driver takes only its own connections, which ours wrap. The struct hides the connector's Close from the pool.
	plain := sql.OpenDB(struct{ driver.Connector }{k.connector})
	defer func() { err = errors.Join(err, plain.Close()) }()
	conn, err := plain.Conn(ctx)
	if err != nil {
		return err
	}
	k.config = &duckdb.ScalarFuncConfig{VariadicTypeInfo: anything, ResultTypeInfo: boolean, Volatile: true, SpecialNullHandling: true}
	if err = duckdb.RegisterScalarUDF(conn, sinkName, k); err != nil {
		k.config = nil
	}
	return errors.Join(err, conn.Close())
}

// Config implements duckdb.ScalarFunc.
func (k *sink) Config() duckdb.ScalarFuncConfig { return *k.config }

// Executor implements duckdb.ScalarFunc.
func (k *sink) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{
		ChunkContextExecutor: k.receive,
		// Without a binder, the driver's threads race to store a context.
		ScalarBinder: func(context.Context, []duckdb.ScalarUDFArg) (context.Context, error) {
			return context.Background(), nil
		},
	}
}

func (k *sink) receive(_ context.Context, state *duckdb.ChunkIteratorState) (err error) {
	// The driver gives values one by one, and keeps to itself the handle that leads to the vectors.
	var chunk mapping.DataChunk
	handle := reflect.ValueOf(state.GetInputChunk()).Elem().FieldByName("chunk")
	if !handle.IsValid() || handle.Type() != reflect.TypeOf(chunk) {
		return errors.New("this release of the driver hides its vectors")
	}
	chunk.Ptr = handle.Field(0).UnsafePointer()
	rows := int(mapping.DataChunkGetSize(chunk))
	if rows == 0 {
		return nil
	}
	found, ok := k.streams.Load(*(*int64)(mapping.VectorGetData(mapping.DataChunkGetVector(chunk, 0))))
	if !ok {
		return errors.New("the stream has ended")
	}
	s := found.(*stream)
	defer func() {
		if p := recover(); p != nil { // it cannot unwind through DuckDB
			err = fmt.Errorf("panic while reading a query's vectors: %v", p)
		}
		if failure := err; failure != nil {
			s.failure.CompareAndSwap(nil, &failure)
		}
	}()
	if rows > backend.BatchRows {
		return fmt.Errorf("DuckDB gave a vector of %d rows", rows)
	}
	spaces := s.spaces.Get().(*[]space)
	defer s.spaces.Put(spaces)
	batch := backend.Batch{Rows: rows, Columns: make([]backend.Vector, len(s.columns))}
	for i, t := range s.columns {
		if batch.Columns[i], err = (*spaces)[i].view(mapping.DataChunkGetVector(chunk, mapping.IdxT(i+1)), rows, t); err != nil {
			return err
		}
	}
	s.rows.Add(int64(rows))
	return s.yield(batch)
}

// view reads a flat vector. One of another type than the plan's is an error, as in decode.
func (s *space) view(vector mapping.Vector, rows int, t *types.Type) (v backend.Vector, err error) {
	if !s.checked {
		logical := mapping.VectorGetColumnType(vector)
		given := mapping.GetTypeId(logical)
		mapping.DestroyLogicalType(&logical)
		if wanted, ok := vectorTypes[t.Kind]; !ok || given != wanted {
			return v, fmt.Errorf("DuckDB gave a vector of its type %d for values of type %s", given, t.Brief())
		}
		s.checked = true
	}
	if mask := mapping.VectorGetValidity(vector); mask != nil {
		words := unsafe.Slice((*uint64)(mask), (rows+63)/64)
		for i, word := range words {
			if ^word<<max(0, 64*(i+1)-rows) != 0 {
				v.Valid = words
			}
		}
	}
	switch data := mapping.VectorGetData(vector); t.Kind {
	case types.KindFloat:
		v.Floats = unsafe.Slice((*float64)(data), rows)
	case types.KindBool:
		v.Ints = widen(s, unsafe.Slice((*uint8)(data), rows))
	case types.KindDate:
		v.Ints = widen(s, unsafe.Slice((*int32)(data), rows))
	case types.KindText:
		s.texts = append(s.texts[:0], make([]string, rows)...)
		for i := range s.texts {
			if !v.Null(i) {
				s.texts[i] = textAt(unsafe.Add(data, 16*i))
			}
		}
		v.Texts = s.texts
	default:
		v.Ints = unsafe.Slice((*int64)(data), rows)
	}
	return v, nil
}

func widen[T uint8 | int32](s *space, narrow []T) []int64 {
	s.ints = s.ints[:0]
	for _, n := range narrow {
		s.ints = append(s.ints, int64(n))
	}
	return s.ints
}

// textAt borrows a duckdb_string_t: four bytes of length, and then either up to twelve of text, or four and a pointer.
func textAt(p unsafe.Pointer) string {
	length := *(*uint32)(p)
	if length <= 12 {
		return unsafe.String((*byte)(unsafe.Add(p, 4)), length)
	}
	return unsafe.String(*(**byte)(unsafe.Add(p, 8)), length)
}
