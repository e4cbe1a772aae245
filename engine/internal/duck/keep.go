package duck

// This file holds a result in DuckDB.

import (
	"context"
	"database/sql"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var lastKept atomic.Int64

// Keep stores the result in a table, which spills to disk if it must.
func (b *Backend) Keep(ctx context.Context, root plan.Node, number string) (*source.Kept, error) {
	columns, err := plan.Result(root)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("kept_%d", lastKept.Add(1))
	kept, selected := &source.Kept{Name: name, Columns: columns}, "*"
	if number != "" {
		keys := make([]string, len(columns))
		for i, c := range columns {
			keys[i] = quote.Name(c.Name) + " NULLS LAST"
		}
		selected += ", row_number() OVER (ORDER BY " + strings.Join(keys, ", ") + ") - 1 AS " + quote.Name(number)
		kept.Columns = append(kept.Columns, types.Field{Name: number, Type: types.Int})
	}
	err = b.run(ctx, root, func(db *sql.DB, statement string) error {
		// A table that cannot be dropped went with its database.
		lasting := context.Background()
		kept.Release = sync.OnceFunc(func() { _, _ = db.ExecContext(lasting, "DROP TABLE IF EXISTS "+name) })
		runtime.AddCleanup(kept, func(release func()) { release() }, kept.Release)
		return db.QueryRowContext(ctx, "CREATE TABLE "+name+" AS SELECT "+selected+" FROM ("+statement+")").Scan(&kept.Count)
	})
	if err != nil {
		return nil, err
	}
	return kept, nil
}
