package duck

// This file reports how far each statement is.

import (
	"context"
	"database/sql/driver"
	"errors"
	"reflect"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
)

// watching makes connections whose statements report to the tracker of their context.
type watching struct{ *duckdb.Connector }

// Connect implements driver.Connector.
func (w watching) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := w.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &watched{Conn: opened.(*duckdb.Conn)}
	if _, err := c.Conn.ExecContext(ctx, "SET enable_progress_bar_print = false; SET enable_progress_bar = true", nil); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	// The driver binds DuckDB's call for progress, but keeps to itself the handle that the call takes.
	if handle := reflect.ValueOf(c.Conn).Elem().FieldByName("conn"); handle.IsValid() && handle.Type() == reflect.TypeOf(c.handle) {
		c.handle.Ptr = handle.FieldByName("Ptr").UnsafePointer()
	}
	return c, nil
}

type watched struct {
	*duckdb.Conn
	handle mapping.Connection
}

// QueryContext implements driver.QueryerContext. The driver has the whole result when it returns.
func (c *watched) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	defer progress.Query(ctx, c.fraction)()
	return c.Conn.QueryContext(ctx, query, args)
}

// ExecContext implements driver.ExecerContext.
func (c *watched) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	defer progress.Query(ctx, c.fraction)()
	return c.Conn.ExecContext(ctx, query, args)
}

func (c *watched) fraction() float64 {
	if c.handle.Ptr == nil {
		return progress.Unknown
	}
	state := mapping.QueryProgress(c.handle)
	if percent, _, _ := mapping.QueryProgressTypeMembers(&state); percent > 0 {
		return min(percent/100, 1)
	}
	return progress.Unknown
}
