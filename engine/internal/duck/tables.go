package duck

// This file loads Go rows into DuckDB.

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// tables holds Go rows in DuckDB, each set for as long as a frame refers to it.
type tables struct {
	mu     sync.Mutex
	names  map[weak.Pointer[source.Rows]]string
	loaded int
}

// load returns the name of the table that holds the rows, and fills it on first use.
func (t *tables) load(ctx context.Context, db *sql.DB, rows *source.Rows) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := weak.Make(rows)
	if name, ok := t.names[key]; ok {
		return name, nil
	}
	t.loaded++
	name := fmt.Sprintf("go_rows_%d", t.loaded)
	lasting := context.Background() // ctx holds the progress and the files of an action that will be long over
	// A table that cannot be dropped went with its database.
	drop := func() { _, _ = db.ExecContext(lasting, "DROP TABLE IF EXISTS "+name) }
	if err := fill(ctx, db, name, rows); err != nil {
		drop()
		return "", err
	}
	if t.names == nil {
		t.names = map[weak.Pointer[source.Rows]]string{}
	}
	t.names[key] = name
	runtime.AddCleanup(rows, func(key weak.Pointer[source.Rows]) {
		t.mu.Lock()
		delete(t.names, key)
		t.mu.Unlock()
		drop()
	}, key)
	return name, nil
}

// create makes an empty table, and lends a connection of the driver to a function that appends its rows.
func create(ctx context.Context, db *sql.DB, name string, columns []types.Field, add func(*watched) error) (err error) {
	declared := lists.Map(columns, func(c types.Field) string { return quote.Name(c.Name) + " " + quote.Type(forDriver(c.Type)) })
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	if _, err := conn.ExecContext(ctx, "CREATE OR REPLACE TABLE "+name+" ("+strings.Join(declared, ", ")+")"); err != nil {
		return err
	}
	return conn.Raw(func(raw any) error { return add(raw.(*watched)) })
}

func fill(ctx context.Context, db *sql.DB, name string, rows *source.Rows) error {
	err := create(ctx, db, name, rows.Columns, func(conn *watched) (err error) {
		appender, err := duckdb.NewAppenderFromConn(conn.Conn, "", name)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, appender.Close()) }()
		encoded := make([]driver.Value, len(rows.Columns))
		for _, row := range rows.Values {
			for i, value := range row {
				encoded[i] = encode(value, rows.Columns[i].Type)
			}
			if err := errors.Join(ctx.Err(), appender.AppendRow(encoded...)); err != nil {
				return err
			}
		}
		return nil
	})
	if typed := rebuilt(ducksql.Rebuild{FromEntries: true, FromText: true}, rows.Columns, name); typed != "" && err == nil {
		_, err = db.ExecContext(ctx, "CREATE OR REPLACE TABLE "+name+" AS "+typed)
	}
	return err
}
