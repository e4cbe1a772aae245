package engine

// This file reads the tables of databases.

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
)

// Attach lets Table and SQL read the tables and views of a database under a name, as in shop.main.orders. The target is the path of
// a DuckDB or SQLite file, or PostgreSQL's URL or key=value settings. A second call with the same name replaces the first.
//
// The database is never written, and is held only while an action runs. Each action, even a whole analysis, sees one state of it.
func (s *Session) Attach(ctx context.Context, name, target string) error {
	if err := s.inner().Attach(ctx, name, target); err != nil {
		return fmt.Errorf("Attach: %w", err)
	}
	return nil
}

// Table returns the rows of a table or a view of an attached database or, on a cluster, of Spark's catalog. The name is
// database.schema.table, or any end of that which means one table, or database.table. Its parts may have SQL's quotes.
// The columns have the table's name as their alias, as in orders.id. Each action sees the table as it is then.
func (s *Session) Table(name string) *Frame {
	return (*Frame)(s.inner().Table(site.Caller(), name, planner.PartsOf(name)))
}
