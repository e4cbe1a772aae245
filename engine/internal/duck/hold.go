package duck

// This file fills a table from Go, a vector at a time, when a plan first reads it.

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// held is the tables of Hold that no plan has read yet, by name.
type held struct{ waiting sync.Map }

type filling struct {
	mu      sync.Mutex
	batches func() func(backend.Batch) // nil once the table is filled or released
}

// Hold implements backend.Vectors.
func (b *Backend) Hold(ctx context.Context, columns []types.Field, count int, batches func() func(backend.Batch)) (*source.Kept, error) {
	e, err := b.start(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		if c.Type.Kind != types.KindInt && c.Type.Kind != types.KindFloat {
			return nil, fmt.Errorf("a column of type %s cannot be filled in vectors", c.Type.Brief())
		}
	}
	return backend.NewKept(columns, func(kept *source.Kept) error {
		name, f := kept.Name, &filling{batches: batches}
		e.held.waiting.Store(name, f)
		kept.Count = int64(count)
		kept.Release = sync.OnceFunc(func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.batches = nil
			e.held.waiting.Delete(name)
			_, _ = e.db.ExecContext(context.Background(), "DROP TABLE IF EXISTS "+name) // or it went with its database
		})
		return nil
	})
}

// fill makes a table that is waiting. If it fails, the table waits on.
func (h *held) fill(ctx context.Context, db *sql.DB, table *source.Kept) error {
	found, ok := h.waiting.Load(table.Name)
	if !ok {
		return nil
	}
	f := found.(*filling)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.batches == nil {
		return nil
	}
	add := func(conn *watched) error { return appendVectors(ctx, conn.handle, table, f.batches()) }
	if err := create(ctx, db, table.Name, table.Columns, add); err != nil {
		return err
	}
	f.batches = nil
	h.waiting.Delete(table.Name)
	return nil
}

func appendVectors(ctx context.Context, conn mapping.Connection, table *source.Kept, fill func(backend.Batch)) error {
	if conn.Ptr == nil {
		return errors.New("this release of the driver hides its connections")
	}
	var appender mapping.Appender
	defer mapping.AppenderDestroy(&appender)
	failure := func() error { return errors.New("the query failed: " + mapping.AppenderError(appender)) }
	if mapping.AppenderCreate(conn, "main", table.Name, &appender) == mapping.StateError {
		return failure()
	}
	logical := make([]mapping.LogicalType, len(table.Columns))
	for i, c := range table.Columns {
		logical[i] = mapping.CreateLogicalType(vectorTypes[c.Type.Kind])
		defer mapping.DestroyLogicalType(&logical[i])
	}
	chunk := mapping.CreateDataChunk(logical)
	defer mapping.DestroyDataChunk(&chunk)
	batch := backend.Batch{Columns: make([]backend.Vector, len(logical))}
	for left := int(table.Count); left > 0; left -= batch.Rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		mapping.DataChunkReset(chunk)
		batch.Rows = min(left, backend.BatchRows, int(mapping.VectorSize()))
		for i, c := range table.Columns {
			if data := mapping.VectorGetData(mapping.DataChunkGetVector(chunk, mapping.IdxT(i))); c.Type.Kind == types.KindFloat {
				batch.Columns[i].Floats = unsafe.Slice((*float64)(data), batch.Rows)
			} else {
				batch.Columns[i].Ints = unsafe.Slice((*int64)(data), batch.Rows)
			}
		}
		fill(batch)
		mapping.DataChunkSetSize(chunk, mapping.IdxT(batch.Rows))
		if mapping.AppendDataChunk(appender, chunk) == mapping.StateError {
			return failure()
		}
	}
	if mapping.AppenderClose(appender) == mapping.StateError {
		return failure()
	}
	return nil
}
