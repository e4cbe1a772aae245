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
//
// While another process writes a file, an action fails and says that it is locked. One that meets a PostgreSQL table which was
// truncated, rewritten or replaced after it began fails too, and can be run again.
//
// # Reading
//
// DuckDB's tables are read in place. A view that does more than filter and map, or reads the clock, is run once for each
// action. A view names its database as that was called when the view was made. The file's stem always works, even where two
// attached files have the same one. If the file has been renamed since, or the view reads another file, attach that file under
// the name that the view uses.
//
// Those of SQLite and PostgreSQL are copied. The copy of a table serves later actions until its database is written. Each
// action fetches anew a view, a PostgreSQL table with partitions, children or row-level security, and a table of a SQLite file
// whose `-wal` file is not empty. No filter is sent to the server, so put a view in front of a table that is too large to
// fetch. Ties are settled by the other columns, so `SELECT * ... ORDER BY ... LIMIT` in a subquery reads them all. An analysis
// that needs more columns than the query fetches the table once more, in the same snapshot.
//
// A repair may join another table of a schema that the query reads. It leaves out those that could take long to look at:
// PostgreSQL's views and its tables of over 64 MB, the views and the long tables of a SQLite file of that size, the views of
// such a DuckDB file, and all on a cluster.
//
// # Types
//
// A value is kept exactly, or its column is refused. Only a query that reads that column fails, and a cast reads its text:
// `TRY_CAST(price AS DOUBLE)` or `shape::TEXT`. Schema has a note for each such column, and for each judgement.
//
// DuckDB and Spark have the types that they would in Parquet, and an `ENUM` keeps its order. Unions, variants and Spark's
// intervals are refused.
//
// SQLite lets a column hold anything, so the first action on a table looks at every value.
//
//   - `INTEGER`, `REAL`, `TEXT`, `BLOB`: that type, if all the values have it
//   - `NUMERIC(p,s)`, `DECIMAL(p,s)`: a decimal, if no value has more than `s` digits after the point
//   - `BOOLEAN`: a boolean, if all are 0 or 1
//   - `DATE`, `DATETIME`, `TIMESTAMP`: a date or a timestamp, if all are ISO 8601 text. An offset is taken to UTC.
//   - anything else, or where the values do not fit: the first of integer, float, text and bytes that holds them all. A column
//     that mixes numbers with text, even empty text, is refused.
//
// PostgreSQL's types are read so:
//
//   - integers, floats, `boolean`, text, `bytea`, dates, times, `interval`, `uuid`, `json`, `jsonb`, enums, domains: the same.
//     `char(n)` loses its padding, and `timestamptz` is in UTC.
//   - `numeric`, `money`: a decimal. Without a declared size, the server first measures the digits of all the values. More than
//     38 digits, NaN and infinity are refused.
//   - arrays: lists, if all have as many dimensions and start at index 1. `bytea[]` is refused.
//   - `inet`, `cidr`, `macaddr`, `bit`, `xml`, `citext`, `ltree`: text
//   - any other: refused
//
// A column that the user may not read is left out. Text from SQLite and PostgreSQL is compared and sorted by its bytes,
// whatever its collation.
func (s *Session) Attach(ctx context.Context, name, target string) error {
	if err := s.inner().Attach(ctx, name, target); err != nil {
		return fmt.Errorf("Attach: %w", err)
	}
	return nil
}

// Table returns the rows of a table or a view of an attached database or, on a cluster, of Spark's catalog. The name is
// database.schema.table, or any end of that which means one table, or database.table. Its parts may have SQL's quotes.
// The columns have the table's name as their alias, as in orders.id. Each action sees the table as it is then.
//
// Parts match in any letter case unless two tables differ only in that. The database may also go by its own name, such as the
// file's stem, so dbt's `"jaffle_shop"."main"."orders"` works under any other. SQLite's schema is `main`. Columns that differ
// only in case, such as `"Id"` and `id`, become `Id_1` and `id_2`.
//
// In SQL, `orders` is a CTE or a frame of that name if there is one, while `shop.orders` is the table. On a cluster, a name is
// first looked for in the session's catalog and schema.
func (s *Session) Table(name string) *Frame {
	return (*Frame)(s.inner().Table(site.Caller(), name, planner.PartsOf(name)))
}
