// Package sqlite reads a SQLite file. Read sqlite.go first; columns.go gives each column a type that holds all its values.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Header is how every SQLite file starts.
const Header = "SQLite format 3\x00"

// File is a database.Database.
type File struct {
	Path      string   // absolute, and through no link
	described sync.Map // the last *source.Attached for each name
}

// Own returns the file's stem.
func (f *File) Own() string { return database.Stem(f.Path) }

type snapshot struct {
	*File
	db      *sql.DB
	conn    *sql.Conn
	version string
	bytes   int64
	views   map[string]bool
	texts   map[string]string // that made each table
	trees   map[string]string // for each table WITHOUT ROWID, the index that holds its rows
}

// Open begins a transaction that only reads.
func (f *File) Open(ctx context.Context) (database.Snapshot, error) {
	before, bytes, err := database.FileVersion(ctx, f.Path, f.Path+"-wal")
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: f.Path, RawQuery: "mode=ro&_pragma=busy_timeout(1000)"}
	s := &snapshot{File: f, bytes: bytes, views: map[string]bool{}, texts: map[string]string{}, trees: map[string]string{}}
	if s.db, err = sql.Open("sqlite", address.String()); err != nil {
		return nil, f.explain(err)
	}
	if s.conn, err = s.db.Conn(ctx); err == nil {
		_, err = s.conn.ExecContext(ctx, "BEGIN; SELECT count(*) FROM sqlite_schema") // the snapshot starts with the first read
	}
	if err != nil {
		s.Close()
		return nil, f.explain(err)
	}
	// A log is written before its commit counts, so beside one the files do not tell which state this is.
	after, _, _ := database.FileVersion(ctx, f.Path, f.Path+"-wal")
	if alone, _, _ := database.FileVersion(ctx, f.Path); after == before && alone == before {
		s.version = before
	}
	return s, nil
}

func (f *File) explain(err error) error {
	raw, ok := errors.AsType[*driver.Error](err)
	switch {
	case !ok:
		return err
	case raw.Code()&0xff == codes.SQLITE_BUSY:
		return fmt.Errorf("%s is locked by another process that is writing it; try again when that has finished", f.Path)
	default:
		return fmt.Errorf("%s cannot be read: %w", f.Path, err)
	}
}

// Close ends the transaction with its connection. Nothing was written, so nothing is lost if that fails.
func (s *snapshot) Close() {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	_ = s.db.Close()
}

// each passes on the rows of a query, whose values are nil, int64, float64, string or []byte.
func (s *snapshot) each(ctx context.Context, query string, yield func(row []any) error) (err error) {
	rows, err := s.conn.QueryContext(ctx, query)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close() //nolint:errcheck // it repeats the error of Err
	names, err := rows.Columns()
	row, targets := make([]any, len(names)), make([]any, len(names))
	for i := range row {
		targets[i] = &row[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = yield(row)
		}
	}
	if err != nil {
		return err
	}
	return s.explain(rows.Err())
}

func (s *snapshot) Names(ctx context.Context) (names []source.Listed, err error) {
	const query = `SELECT name, l.type, coalesce(sql, ''),
			CASE WHEN wr THEN (SELECT i.name FROM pragma_index_list(l.name) AS i WHERE origin = 'pk') END
		FROM pragma_table_list AS l JOIN sqlite_schema AS s USING (name)
		WHERE schema = 'main' AND l.type <> 'shadow' AND s.type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`
	err = s.each(ctx, query, func(row []any) error {
		name := fmt.Sprint(row[0])
		names, s.views[name], s.texts[name] = append(names, source.Listed{Name: source.Name{Schema: "main", Table: name}}), row[1] == "view", fmt.Sprint(row[2])
		s.trees[name], _ = row[3].(string)
		return nil
	})
	for i := 0; s.bytes > database.Modest && i < len(names); i++ {
		const mostRows = 200_000
		var span sql.NullInt64 // which a table WITHOUT ROWID lacks
		query := fmt.Sprintf("SELECT (SELECT max(rowid) FROM %s) - (SELECT min(rowid) FROM %[1]s)", quote.Name(names[i].Table))
		names[i].Costly = s.views[names[i].Table] || s.conn.QueryRowContext(ctx, query).Scan(&span) != nil || span.Int64 > mostRows
	}
	return names, err
}

// selecting returns the query for some columns of a table. A plus changes no value, but hides the declared type, by which the driver would
// guess at dates. An index could give the rows in another order for other columns, and NOT INDEXED does not keep one from a table WITHOUT ROWID.
func (s *snapshot) selecting(table string, keys []string) string {
	columns := append(lists.Map(keys, func(key string) string { return "+t." + quote.Name(key) }), "NULL")
	index := "NOT INDEXED"
	if s.trees[table] != "" {
		index = "INDEXED BY " + quote.Name(s.trees[table])
	}
	return "SELECT " + strings.Join(columns[:max(len(keys), 1)], ", ") + " FROM " + quote.Name(table) + " AS t " + index
}

// gathered has a view's query find all its rows before it gives one. The driver can be interrupted only until the first row, and a view
// may take any time to find the next.
func (s *snapshot) gathered(table, query string) string {
	if !s.views[table] {
		return query
	}
	return "WITH sqlite_rows AS MATERIALIZED (" + query + ") SELECT * FROM sqlite_rows" // no table of a user's has such a name
}

var collation = regexp.MustCompile(`(?i)\bCOLLATE\s+["']?(NOCASE|RTRIM)\b`)

// Describe looks at every value, once for each version of the file.
func (s *snapshot) Describe(ctx context.Context, name source.Name) (*source.Attached, error) {
	lasting := s.version != "" && !s.views[name.Table] // a view may read the clock
	if last, ok := s.described.Load(name); ok && lasting && last.(*source.Attached).Version == s.version {
		return last.(*source.Attached), nil
	}
	var surveys []*survey
	err := s.each(ctx, "SELECT name, type FROM pragma_table_xinfo("+quote.Text(name.Table)+") WHERE hidden <> 1", func(row []any) error {
		surveys = append(surveys, newSurvey(fmt.Sprint(row[0]), fmt.Sprint(row[1])))
		return nil
	})
	if err != nil {
		return nil, err
	}
	var cells int64
	query := s.selecting(name.Table, lists.Map(surveys, func(c *survey) string { return c.key }))
	err = s.each(ctx, s.gathered(name.Table, query), func(row []any) error {
		for i, c := range surveys {
			c.see(row[i])
		}
		cells += int64(len(surveys))
		return nil
	})
	if err != nil {
		return nil, err
	}
	table := files.Describe(name, lists.Map(surveys, (*survey).column))
	table.View, table.Bytes = s.views[name.Table], 8*cells
	if found := collation.FindStringSubmatch(s.texts[name.Table]); found != nil {
		table.Notes = append(table.Notes, "text is compared exactly here, though SQLite has COLLATE "+strings.ToUpper(found[1]))
	}
	if lasting {
		table.Version = s.version
		s.described.Store(name, table)
	}
	return table, nil
}

// Fetch implements database.Fetcher.
func (s *snapshot) Fetch(ctx context.Context, table *source.Attached, columns []types.Field, most int64, yield func(row []any) error) error {
	selected := columns
	if table.View { // the order of its rows may depend on what is selected
		selected = table.Columns
	}
	places := lists.Map(columns, func(c types.Field) int {
		return slices.IndexFunc(selected, func(other types.Field) bool { return other.Name == c.Name })
	})
	sent := make([]any, len(columns))
	query := s.selecting(table.Name.Table, lists.Map(selected, func(c types.Field) string { return table.Keys[c.Name] }))
	if most > 0 {
		query += fmt.Sprint(" LIMIT ", most)
	}
	return s.each(ctx, s.gathered(table.Name.Table, query), func(row []any) error {
		for i, c := range columns {
			var fits bool
			if sent[i], fits = send(row[places[i]], c.Type); !fits {
				return fmt.Errorf("column %q gives values of other types each time that it is read", c.Name)
			}
		}
		return yield(sent)
	})
}
