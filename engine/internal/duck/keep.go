package duck

// This file holds a result in DuckDB.

import (
	"context"
	"database/sql"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// Keep stores the result in a table, which spills to disk if it must.
func (b *Backend) Keep(ctx context.Context, root plan.Node, number string) (*source.Kept, error) {
	selected := "*"
	if number != "" {
		keys := lists.Map(plan.Visible(root.Columns()), func(c plan.Column) string { return quote.Name(c.Name) + " NULLS LAST" })
		selected += ", row_number() OVER (ORDER BY " + strings.Join(keys, ", ") + ") - 1 AS " + quote.Name(number)
	}
	return backend.Keep(root, number, func(kept *source.Kept) error {
		name := kept.Name
		return b.run(ctx, root, func(db *sql.DB, statement string) error {
			// A table that cannot be dropped went with its database.
			kept.Release = sync.OnceFunc(func() { _, _ = db.ExecContext(context.Background(), "DROP TABLE IF EXISTS "+name) })
			return db.QueryRowContext(ctx, "CREATE TABLE "+name+" AS SELECT "+selected+" FROM ("+statement+")").Scan(&kept.Count)
		})
	})
}
