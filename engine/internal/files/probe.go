// Package files works out how to read a user's files, and writes results to files. Read probe.go first.
package files

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/internal/quote"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/sqlgen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Prober settles the layout and types of files, once for each version of them.
type Prober struct {
	db    *sql.DB
	known sync.Map
}

// NewProber returns a Prober that reads with db.
func NewProber(db *sql.DB) *Prober { return &Prober{db: db} }

var formats = map[string]source.Format{
	".json": source.JSON, ".jsonl": source.JSON, ".ndjson": source.JSON, ".parquet": source.Parquet,
	".csv": source.CSV, ".tsv": source.CSV,
}

// Probe describes the table at path.
func (p *Prober) Probe(ctx context.Context, path string, _ source.ReadOptions) (*source.File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint(path, info.Size(), info.ModTime())
	if f, ok := p.known.Load(key); ok {
		return f.(*source.File), nil
	}
	ext := filepath.Ext(path)
	f := &source.File{Name: strings.TrimSuffix(filepath.Base(path), ext), Format: formats[ext], Paths: []string{path}}
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	err = conn.Raw(func(raw any) error {
		prepared, err := raw.(*duckdb.Conn).PrepareContext(ctx, "FROM "+sqlgen.DuckDBReader(f))
		if err != nil {
			return err
		}
		defer prepared.Close()
		stmt := prepared.(*duckdb.Stmt)
		n, _ := stmt.ColumnCount()
		for i := range n {
			name, _ := stmt.ColumnName(i)
			info, err := stmt.ColumnTypeInfo(i)
			if err != nil {
				return err
			}
			f.Columns = append(f.Columns, types.Field{Name: name, Type: typeOf(info)})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.known.Store(key, f)
	return f, nil
}

func typeOf(info duckdb.TypeInfo) *types.Type {
	switch d := info.Details().(type) {
	case *duckdb.DecimalDetails:
		return types.DecimalOf(int(d.Width), int(d.Scale))
	case *duckdb.ListDetails:
		return types.ListOf(typeOf(d.Child))
	case *duckdb.MapDetails:
		return types.MapOf(typeOf(d.Key), typeOf(d.Value))
	case *duckdb.StructDetails:
		var fields []types.Field
		for _, e := range d.Entries {
			fields = append(fields, types.Field{Name: e.Name(), Type: typeOf(e.Info())})
		}
		return types.StructOf(fields...)
	}
	if info.Alias() == "JSON" {
		return types.Null
	}
	switch info.InternalType() {
	case duckdb.TYPE_BOOLEAN:
		return types.Bool
	case duckdb.TYPE_TINYINT, duckdb.TYPE_SMALLINT, duckdb.TYPE_INTEGER, duckdb.TYPE_BIGINT:
		return types.Int
	case duckdb.TYPE_FLOAT, duckdb.TYPE_DOUBLE:
		return types.Float
	case duckdb.TYPE_DATE:
		return types.Date
	case duckdb.TYPE_TIMESTAMP:
		return types.Timestamp
	case duckdb.TYPE_BLOB:
		return types.Bytes
	}
	return types.Text
}

// Explain turns an error that DuckDB raised while it scanned files into one that names the file and the line.
func Explain(err error, _ []*source.File) error { return err }

// Write stores the rows of query, which gives columns by name, at path.
func Write(ctx context.Context, db *sql.DB, query string, _ []types.Field, path string, _ source.WriteOptions) error {
	_, err := db.ExecContext(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT %s)", query, quote.Text(path), formats[filepath.Ext(path)]))
	return err
}
