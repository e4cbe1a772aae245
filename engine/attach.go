package engine

// This file reads the tables of databases.

import (
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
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
	return (*Frame)(lazy.New(s.inner(), site.Caller(), lazy.Call{
		Name:  "Table",
		Texts: []string{name},
		Build: func(ctx context.Context, step *lazy.Step) (plan.Node, error) {
			table, err := step.Session.Find(ctx, planner.PartsOf(name))
			if err != nil {
				return nil, err
			}
			if table != nil {
				return plan.NewScan(step.Origin("Read", strings.Join(table.Name.Parts(), ".")), table), nil
			}
			if names := step.Session.TableNames(ctx, name); len(names) > 0 {
				return nil, fmt.Errorf("no table %q%s", name, nearest.Hint(name, names))
			}
			return nil, fmt.Errorf("no table %q; Attach a database that has it, or Read a file", name)
		},
		Code: func(lazy.Call, []string) string { return "db.Table(" + lazy.GoString(name) + ")" },
	}))
}
