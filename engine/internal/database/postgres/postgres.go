// Package postgres reads a PostgreSQL database. Read postgres.go first; columns.go types the columns, and target.go keeps the password.
package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Server is a database.Database.
type Server struct {
	config    *pgx.ConnConfig
	described sync.Map // the last *described for each name
}

type described struct {
	table   *source.Attached
	columns map[string]*column // by key
}

// Own returns the name of the database on its server.
func (s *Server) Own() string { return cmp.Or(s.config.Database, s.config.User) }

type snapshot struct {
	*Server
	conn    *pgx.Conn
	version string
	kinds   map[source.Name]kind
	tables  map[source.Name]*described
}

type kind struct {
	oid  uint32
	view bool
	open bool // no policy hides rows of it, as one might by the clock
}

// begin settles how values are spelt, whatever the server's and the user's settings, and that a table's rows come in the order in which
// they are stored.
const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;
	SET LOCAL synchronize_seqscans = off; SET LOCAL enable_indexonlyscan = off; SET LOCAL max_parallel_workers_per_gather = 0`

// Open connects, and begins a transaction that only reads.
func (s *Server) Open(ctx context.Context) (database.Snapshot, error) {
	conn, err := pgx.ConnectConfig(ctx, s.config)
	if err != nil {
		return nil, s.hidden(err)
	}
	opened := &snapshot{Server: s, conn: conn, kinds: map[source.Name]kind{}, tables: map[source.Name]*described{}}
	if _, err = conn.PgConn().Exec(ctx, begin).ReadAll(); err == nil {
		err = conn.QueryRow(ctx, "SELECT concat(extract(epoch FROM pg_postmaster_start_time()), ' ', pg_current_snapshot())").Scan(&opened.version)
	}
	if err != nil {
		opened.Close()
		return nil, s.hidden(err)
	}
	return opened, nil
}

// patience is how long the server may take over a statement that does no work.
const patience = 2 * time.Second

// Close ends the transaction, so that its locks are gone on return. If that fails, they go with the connection.
func (s *snapshot) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, _ = s.conn.Exec(ctx, "ROLLBACK")
	_ = s.conn.Close(ctx)
}

// try runs statements so that the transaction outlives their failure.
func (s *snapshot) try(ctx context.Context, do func() error) error {
	if _, err := s.conn.Exec(ctx, "SAVEPOINT attempt"); err != nil {
		return s.hidden(err)
	}
	err, last := do(), "RELEASE attempt"
	if err != nil {
		last = "ROLLBACK TO attempt"
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*patience)
	defer cancel()
	_, ending := s.conn.Exec(ctx, last)
	return cmp.Or(err, s.hidden(ending))
}

func (s *snapshot) Names(ctx context.Context) (names []source.Listed, err error) {
	rows, _ := s.conn.Query(ctx, `SELECT nspname, relname, c.oid, relkind = 'v', NOT relrowsecurity,
			relkind IN ('v', 'f', 'p') OR relpages > $1 / current_setting('block_size')::int
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND has_schema_privilege(n.oid, 'USAGE')
		ORDER BY 1, 2`, database.Modest) // its error is also that of the rows
	var name source.Listed
	var k kind
	_, err = pgx.ForEachRow(rows, []any{&name.Schema, &name.Table, &k.oid, &k.view, &k.open, &name.Costly}, func() error {
		names, s.kinds[name.Name] = append(names, name), k
		return nil
	})
	return names, s.hidden(err)
}

func qualified(name source.Name) string { return pgx.Identifier{name.Schema, name.Table}.Sanitize() }

func (s *snapshot) kind(name source.Name) kind {
	return s.kinds[source.Name{Schema: name.Schema, Table: name.Table}]
}

// replacedQuery asks whether a name has come to mean another table, or a table that this transaction has locked has other storage
// than the snapshot knows. The catalog's tables are read in the snapshot, while its functions see the present.
const replacedQuery = `SELECT $1::text::regclass <> $2::oid OR EXISTS (
	SELECT FROM pg_catalog.pg_locks LEFT JOIN pg_catalog.pg_class c ON c.oid = relation
	WHERE pid = pg_backend_pid() AND relation >= 16384 AND pg_get_indexdef(relation) IS NULL
		AND relfilenode IS DISTINCT FROM coalesce(pg_relation_filenode(relation), 0))`

// intact fails if a table, or one below it, was truncated, rewritten or replaced between the start of the snapshot and its lock.
// PostgreSQL would show that table as empty, which it may never have been.
func (s *snapshot) intact(ctx context.Context, name source.Name) error {
	var replaced bool
	if err := s.conn.QueryRow(ctx, replacedQuery, qualified(name), s.kind(name).oid).Scan(&replaced); err != nil || !replaced {
		return s.hidden(err)
	}
	return errors.New("it was reloaded or replaced after this action began; ask again")
}

func (s *snapshot) Describe(ctx context.Context, name source.Name) (*source.Attached, error) {
	k := s.kind(name)
	// This also takes the lock that keeps the table from being emptied or replaced, which a snapshot alone does not.
	var plans []struct {
		Plan struct {
			Kind string  `json:"Node Type"`
			Rows float64 `json:"Plan Rows"`
		}
	}
	var columns []*column
	last, known := s.described.Load(name)
	known = known && last.(*described).table.Version == s.version
	err := s.try(ctx, func() (err error) {
		var text string
		if err := s.conn.QueryRow(ctx, "EXPLAIN (FORMAT json) SELECT FROM "+qualified(name)).Scan(&text); err != nil {
			return s.hidden(err)
		}
		if err := s.intact(ctx, name); err != nil || known {
			return err
		}
		if err := json.Unmarshal([]byte(text), &plans); err != nil || len(plans) == 0 {
			return errors.New("the server gives no plan for it")
		}
		columns, err = s.columns(ctx, k.oid)
		return s.hidden(err)
	})
	if err != nil {
		return nil, err
	}
	if known {
		s.tables[name] = last.(*described)
		return s.tables[name].table, nil
	}
	d := &described{columns: map[string]*column{}}
	var readable []*column
	var notes []string
	for _, c := range columns {
		if d.columns[c.Key] = c; c.allowed {
			readable = append(readable, c)
		} else {
			notes = append(notes, c.Key+": left out, since this user may not read it")
		}
	}
	if len(readable) == 0 {
		return nil, errors.New("it has no columns")
	}
	if err := s.measure(ctx, name, readable); err != nil {
		return nil, err
	}
	d.table = files.Describe(name, lists.Map(readable, func(c *column) files.Column { return c.Column }))
	d.table.View, d.table.Bytes, d.table.Notes = k.view, 8*int64(min(plans[0].Plan.Rows, 1e12))*int64(len(readable)), append(d.table.Notes, notes...)
	// Only the rows of a plain table are sure to change by nothing but a transaction of this server.
	if s.tables[name] = d; k.open && !k.view && plans[0].Plan.Kind == "Seq Scan" {
		d.table.Version = s.version
		s.described.Store(name, d)
	}
	return d.table, nil
}

// Fetch implements database.Fetcher. It holds one row at a time.
func (s *snapshot) Fetch(ctx context.Context, table *source.Attached, fields []types.Field, most int64, yield func(row []any) error) error {
	columns := lists.Map(fields, func(f types.Field) *column { return s.tables[table.Name].columns[table.Keys[f.Name]] })
	query := "SELECT " + strings.Join(lists.Map(columns, (*column).selected), ", ") + " FROM " + qualified(table.Name)
	if most > 0 && !table.View { // under a limit, a view's rows may come in another order
		query, most = fmt.Sprint(query, " LIMIT ", most), 0
	}
	err := s.try(ctx, func() (err error) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		result, row := s.conn.PgConn().ExecParams(ctx, query, nil, nil, nil, nil), make([]any, len(columns))
		for err == nil && ctx.Err() == nil && result.NextRow() {
			for i, text := range result.Values() {
				if row[i], err = columns[i].send(text); err != nil {
					err = fmt.Errorf("column %q: %w", fields[i].Name, err)
					break
				}
			}
			if err == nil {
				err = yield(row)
			}
			if most--; most == 0 && err == nil {
				err = errEnough
			}
		}
		if err != nil {
			stop() // or the server would send the rest
		}
		_, closing := result.Close()
		if err = cmp.Or(err, ctx.Err(), s.hidden(closing)); err == nil && table.View { // its functions lock their tables only as they run
			return s.intact(ctx, table.Name)
		}
		return err
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

var errEnough = errors.New("no more rows are wanted")
