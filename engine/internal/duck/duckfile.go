package duck

// This file reads a DuckDB file. It is attached only while a snapshot of it is open, since no other process can write it meanwhile.

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// aliases is the names under which files are attached to the engine.
type aliases struct {
	mu    sync.Mutex
	bound map[string]*alias // by the name in lower case
	turn  sync.Mutex        // held by a file that borrows names which another may want
}

type alias struct {
	path  string
	users int
}

// bind attaches a file under a name, unless it is attached so already, and returns the function that undoes that.
func (e *engine) bind(ctx context.Context, name, path string) (release func(), err error) {
	all, key := &e.attached.aliases, strings.ToLower(name)
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	a := all.bound[key]
	if a == nil {
		// An interrupt must not leave it open whether the file is held.
		_, err := e.db.ExecContext(context.WithoutCancel(ctx), "ATTACH "+quote.Text(path)+" AS "+quote.Name(name)+" (TYPE duckdb, READ_ONLY)")
		if err != nil {
			return nil, explainAttach(err, path)
		}
		if a = (&alias{path: path}); all.bound == nil {
			all.bound = map[string]*alias{}
		}
		all.bound[key] = a
	}
	if a.path != path {
		return nil, fmt.Errorf("a query that is still running has another file under the name %s; try again", name)
	}
	a.users++
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if a.users--; a.users == 0 {
			delete(all.bound, key)
			_, _ = e.db.ExecContext(context.Background(), "DETACH "+quote.Name(name)) // or it went with the engine
		}
	}, nil
}

func explainAttach(err error, path string) error {
	raw, ok := errors.AsType[*duckdb.Error](err)
	if !ok {
		return err
	}
	if strings.Contains(raw.Msg, "Could not set lock") {
		return fmt.Errorf("%s is locked by another process that has it open for writing; try again when that has finished, or close it there", path)
	}
	reason, _, _ := strings.Cut(raw.Msg, "\n")
	return fmt.Errorf("%s cannot be opened: %s", path, reason)
}

type duckFile struct {
	*engine
	path  string
	alias string // which no view can mean
}

var lastFile atomic.Int64

func newDuckFile(e *engine, path string) *duckFile {
	return &duckFile{engine: e, path: path, alias: fmt.Sprint("attached file ", lastFile.Add(1))}
}

func (f *duckFile) Own() string { return database.Stem(f.path) }

type duckSnapshot struct {
	*duckFile
	version  string
	bytes    int64
	releases []func()
	rows     map[source.Name]sql.NullInt64 // about how many each table has; a view has NULL
	inPlace  map[source.Name]string        // the engine's names for the tables and the views that need no copy
	views    views
}

func (f *duckFile) Open(ctx context.Context) (database.Snapshot, error) {
	if _, _, err := database.FileVersion(ctx, f.path, f.path+".wal"); err != nil {
		return nil, err
	}
	release, err := f.bind(ctx, f.alias, f.path)
	if err != nil {
		return nil, err
	}
	s := &duckSnapshot{duckFile: f, releases: []func(){release}, rows: map[source.Name]sql.NullInt64{}, inPlace: map[source.Name]string{}}
	if s.version, s.bytes, err = database.FileVersion(ctx, f.path, f.path+".wal"); err != nil { // now that nobody can write it
		release()
		return nil, err
	}
	return s, nil
}

func (s *duckSnapshot) Close() {
	for _, release := range s.releases {
		release()
	}
}

// each scans the rows of a query, and calls a function after each.
func (e *engine) each(ctx context.Context, query string, targets []any, do func()) (err error) {
	rows, err := e.db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		do()
	}
	return rows.Err()
}

func (s *duckSnapshot) Names(ctx context.Context) (names []source.Listed, err error) {
	var name source.Name
	var rows sql.NullInt64
	var text string
	query := fmt.Sprintf(`SELECT schema_name, table_name, estimated_size, '' FROM duckdb_tables() WHERE database_name = %s
		UNION ALL SELECT schema_name, view_name, NULL, sql FROM duckdb_views() WHERE database_name = %[1]s AND NOT internal ORDER BY 1, 2`, quote.Text(s.alias))
	err = s.each(ctx, query, []any{&name.Schema, &name.Table, &rows, &text}, func() {
		names = append(names, source.Listed{Name: name, Costly: !rows.Valid && s.bytes > database.Modest})
		s.rows[name], s.views.texts = rows, append(s.views.texts, text)
	})
	return names, err
}

func (s *duckSnapshot) qualified(name source.Name) string {
	return strings.Join(lists.Map([]string{s.alias, name.Schema, name.Table}, quote.Name), ".")
}

// renamed returns a table expression for a table under the plan's names for its columns, since DuckDB tells É from é.
func (s *duckSnapshot) renamed(table *source.Attached) string {
	names := lists.Map(table.Columns, func(c types.Field) string { return quote.Name(c.Name) })
	return "(FROM " + s.qualified(table.Name) + " AS own(" + strings.Join(names, ", ") + "))"
}

func (s *duckSnapshot) Describe(ctx context.Context, name source.Name) (*source.Attached, error) {
	var columns []files.Column
	describe := func() error {
		var key, typed string
		return s.each(ctx, "SELECT column_name, column_type FROM (DESCRIBE FROM "+s.qualified(name)+")", []any{&key, &typed}, func() {
			columns = append(columns, duckColumn(key, typed))
		})
	}
	rows := s.rows[source.Name{Schema: name.Schema, Table: name.Table}]
	if !rows.Valid {
		return s.describeView(ctx, name, func() (*source.Attached, error) {
			err := describe()
			return files.Describe(name, columns), err
		})
	}
	if err := describe(); err != nil {
		return nil, err
	}
	table := files.Describe(name, columns)
	table.Version, table.Bytes, s.inPlace[name] = s.version, min(s.bytes, 8*rows.Int64*int64(len(columns))), s.renamed(table)
	return table, nil
}

// inNanos finds the type TIMESTAMP_NS, and passes over the names and the labels that may have the same letters.
var inNanos = regexp.MustCompile(`"(?:[^"]|"")*"|'(?:[^']|'')*'|\bTIMESTAMP_NS([,)\[]|$)`)

// duckColumn gives a column the type that it would have in Parquet, except that an ENUM keeps its order.
func duckColumn(key, typed string) files.Column {
	c := files.Column{Key: key}
	if strings.HasPrefix(typed, "GEOMETRY") {
		typed = "VARCHAR"
	}
	typed = inNanos.ReplaceAllStringFunc(typed, func(found string) string {
		rest, isType := strings.CutPrefix(found, "TIMESTAMP_NS")
		if !isType {
			return found
		}
		c.Note = "timestamps are kept to the microsecond, and finer digits dropped"
		return "TIMESTAMP" + rest
	})
	var err error
	if c.Type, err = quote.ParseType(typed); err != nil {
		c.Refused = err.Error()
	} else if c.Type.Has(func(t *types.Type) bool { return t.Key != nil && t.Key.Nested() }) {
		c.Refused = "it is a map whose keys are nested"
	}
	return c
}
