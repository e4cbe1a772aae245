package duck

// This file readies the attached tables of a plan. DuckDB reads those of its own files in place. Of any other, the columns that are
// read are copied into the engine, where they stay until the table may have changed.

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// copied is a table of the engine with some columns of an attached one, under their names in the plan.
type copied struct {
	db      *sql.DB
	name    string
	columns []types.Field
	users   atomic.Int64
}

var lastCopy atomic.Int64

func (c *copied) release() {
	if c != nil && c.users.Add(-1) == 0 {
		_, _ = c.db.ExecContext(context.Background(), "DROP TABLE IF EXISTS "+c.name) // or it went with its database
	}
}

// covers reports whether some columns include all the others.
func covers(columns, others []types.Field) bool { return len(united(columns, others)) == len(columns) }

// united returns some columns, and then those of the others that are not among them.
func united(columns, others []types.Field) []types.Field {
	columns = slices.Clip(columns)
	for _, c := range others {
		if !slices.ContainsFunc(columns, func(had types.Field) bool { return had.Name == c.Name }) {
			columns = append(columns, c)
		}
	}
	return columns
}

// reads returns the attached tables of a plan, each with only the columns that its statement names.
func reads(root plan.Node) (tables []*source.Attached) {
	if !slices.ContainsFunc(plan.Scans(root), func(scan *plan.Scan) bool { _, ok := scan.Source.(*source.Attached); return ok }) {
		return nil
	}
	dialect := ducksql.Dialect{Loaded: map[*source.Rows]string{}, Attached: func(table *source.Attached) string {
		tables = append(tables, table)
		return ""
	}}
	for _, scan := range plan.Scans(root) {
		if rows, ok := scan.Source.(*source.Rows); ok {
			dialect.Loaded[rows] = ""
		}
	}
	_, _ = backend.Statement(root, func(part plan.Node) (string, error) { return gen.Select(dialect, part) }) // a plan that has none fails when it is run
	return tables
}

func columnsOf(name source.Name, tables []*source.Attached) (columns []types.Field) {
	for _, table := range tables {
		if table.Name == name {
			columns = united(columns, table.Columns)
		}
	}
	return columns
}

// ready makes the attached tables of a plan readable, and returns what the dialect needs to name them.
func (v *visit) ready(ctx context.Context, root plan.Node) (func(*source.Attached) string, error) {
	tables, places := reads(root), map[source.Name]string{}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, then := range tables {
		t, err := v.table(ctx, then.Name)
		if err != nil {
			return nil, err
		}
		if t == nil || !t.gives(then.Columns) {
			return nil, fmt.Errorf("%s has changed its columns since it was read; ask again", strings.Join(then.Name.Parts(), "."))
		}
	}
	for _, then := range tables {
		if places[then.Name] != "" {
			continue
		}
		var err error
		if places[then.Name], err = v.place(ctx, v.tables[then.Name], columnsOf(then.Name, tables)); err != nil {
			return nil, err
		}
	}
	return func(table *source.Attached) string { return places[table.Name] }, nil
}

// gives reports whether a table still has some columns.
func (t *visited) gives(columns []types.Field) bool {
	return !slices.ContainsFunc(columns, func(c types.Field) bool {
		return !slices.ContainsFunc(t.table.Columns, func(now types.Field) bool { return now.Name == c.Name && now.Type.Equal(c.Type) })
	})
}

// place returns a table expression that has some columns of a table.
func (v *visit) place(ctx context.Context, t *visited, columns []types.Field) (string, error) {
	if file, ok := t.snapshot.(*duckSnapshot); ok && file.inPlace[t.table.Name] != "" {
		return file.inPlace[t.table.Name], v.note(ctx, t)
	}
	if t.copy != nil && covers(t.copy.columns, columns) {
		return t.copy.name, v.note(ctx, t)
	}
	if t.fetched { // an analysis looks beyond the query's columns, and is spared a fetch for each
		columns = united(t.copy.columns, t.table.Columns)
	} else {
		var expected []*source.Attached
		for _, query := range v.action.Queries() {
			expected = append(expected, reads(query)...)
		}
		wanted := united(columns, columnsOf(t.table.Name, expected))
		columns = slices.DeleteFunc(slices.Clone(t.table.Columns), func(c types.Field) bool { return !covers(wanted, []types.Field{c}) })
	}
	if err := v.fetch(ctx, t, columns); err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(t.table.Name.Parts(), "."), explain(ctx, err, nil))
	}
	return t.copy.name, v.note(ctx, t)
}

// fetch gives a table a new copy.
func (v *visit) fetch(ctx context.Context, t *visited, columns []types.Field) (err error) {
	defer progress.Step(ctx, "Fetching "+strings.Join(t.table.Name.Parts(), "."))()
	c := &copied{db: v.db, name: fmt.Sprint("copy_", lastCopy.Add(1)), columns: columns}
	v.use(c)
	if file, ok := t.snapshot.(*duckSnapshot); ok {
		err = file.copyView(ctx, t.table, c)
	} else {
		err = c.fill(ctx, t.snapshot.(database.Fetcher), t.table)
	}
	if err != nil {
		return err
	}
	if t.copy, t.fetched = c, true; !t.passing {
		t.from.remember(t.known)
	}
	return nil
}

// fill appends the rows as they arrive, and then gives them their types.
func (c *copied) fill(ctx context.Context, from database.Fetcher, table *source.Attached) error {
	sent := lists.Map(c.columns, func(f types.Field) types.Field { return types.Field{Name: f.Name, Type: database.Sent(f.Type)} })
	if len(sent) == 0 {
		sent = []types.Field{{Name: "row", Type: types.Bool}}
	}
	err := create(ctx, c.db, c.name, sent, func(conn *watched) (err error) {
		appender, err := duckdb.NewAppenderFromConn(conn.Conn, "", c.name)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, appender.Close()) }()
		values := make([]driver.Value, len(sent))
		return from.Fetch(ctx, table, c.columns, func(row []any) error {
			for i, value := range row {
				values[i] = value
			}
			return appender.AppendRow(values...)
		})
	})
	for _, f := range c.columns {
		if err != nil || database.Sent(f.Type).Equal(f.Type) {
			continue
		}
		value, typed := quote.Name(f.Name), quote.NativeType(f.Type)
		if f.Type.Kind == types.KindList {
			texts := "VARCHAR"
			for t := f.Type; t.Elem != nil; t = t.Elem {
				texts += "[]"
			}
			value = "CAST(CAST(" + value + " AS JSON) AS " + texts + ")"
		}
		_, err = c.db.ExecContext(ctx, fmt.Sprintf("ALTER TABLE %s ALTER %s TYPE %s USING CAST(%s AS %[3]s)", c.name, quote.Name(f.Name), typed, value))
		if raw, ok := errors.AsType[*duckdb.Error](err); ok && raw.Type == duckdb.ErrorTypeConversion {
			reason, _, _ := strings.Cut(strings.TrimPrefix(raw.Msg, "Conversion Error: "), "\n")
			return fmt.Errorf("column %q cannot be read as %s: %s; leave it out, or cast it in a view of the database", f.Name, f.Type, reason)
		}
	}
	return err
}
