package duck

// This file brings the rows of a SQLite or PostgreSQL table into the engine.

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// fill appends the rows as they arrive, and then gives them their types.
func (c *copied) fill(ctx context.Context, from database.Fetcher, table *source.Attached) error {
	sent := lists.Map(c.columns, func(f types.Field) types.Field { return types.Field{Name: f.Name, Type: database.Sent(f.Type)} })
	if len(sent) == 0 {
		sent = []types.Field{{Name: "row", Type: types.Bool}}
	}
	var rows int64
	err := create(ctx, c.db, c.name, sent, func(conn *watched) (err error) {
		appender, err := duckdb.NewAppenderFromConn(conn.Conn, "", c.name)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, appender.Close()) }()
		values := make([]driver.Value, len(sent))
		return from.Fetch(ctx, table, c.columns, c.most, func(row []any) error {
			rows++
			for i, value := range row {
				values[i] = value
			}
			return appender.AppendRow(values...)
		})
	})
	if rows < c.most { // it has them all
		c.most = 0
	}
	for _, f := range c.columns {
		if err != nil || database.Sent(f.Type).Equal(f.Type) {
			continue
		}
		value, typed := quote.Name(f.Name), quote.NativeType(f.Type)
		statement := "ALTER TABLE %[1]s ALTER %[2]s TYPE %[3]s USING CAST(%[4]s AS %[3]s)"
		if f.Type.Kind == types.KindList {
			statement = "CREATE OR REPLACE TABLE %[1]s AS SELECT * REPLACE (CAST(%[4]s AS %[3]s) AS %[2]s) FROM %[1]s" // ALTER takes no list of enums
			texts := "VARCHAR"
			for t := f.Type; t.Elem != nil; t = t.Elem {
				texts += "[]"
			}
			value = "CAST(CAST(" + value + " AS JSON) AS " + texts + ")"
		}
		_, err = c.db.ExecContext(ctx, fmt.Sprintf(statement, c.name, quote.Name(f.Name), typed, value))
		if raw, ok := errors.AsType[*duckdb.Error](err); ok && raw.Type == duckdb.ErrorTypeConversion {
			reason, _, _ := strings.Cut(strings.TrimPrefix(raw.Msg, "Conversion Error: "), "\n")
			return fmt.Errorf("column %q cannot be read as %s: %s; leave it out, or cast it in a view of the database", f.Name, f.Type, reason)
		}
	}
	return err
}
