package duck

// This file readies the attached tables of a plan. DuckDB reads those of its own files in place. Of any other, the columns that are
// read are copied into the engine, where they stay until the table may have changed.

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// copied is a table of the engine with some columns of an attached one, under their names in the plan.
type copied struct {
	db      *sql.DB
	name    string
	columns []types.Field
	most    int64 // if positive, it has only so many of the first rows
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
		if places[then.Name], err = v.place(ctx, v.tables[then.Name], columnsOf(then.Name, tables), head(root)); err != nil {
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

// head returns how many of the first rows of its one table a plan reads, or 0 if it may read them all.
func head(root plan.Node) (rows int64) {
	for len(root.Inputs()) > 0 {
		if limit, ok := root.(*plan.Limit); ok && limit.InOrder && limit.Count != plan.Endless {
			rows = max(limit.Count+limit.Offset, 1)
		} else if len(root.Inputs()) > 1 || plan.HasSubquery(root) {
			return 0
		} else if !plan.Is[*plan.Project](root) {
			rows = 0
		}
		root = root.Inputs()[0]
	}
	return rows
}

// place returns a table expression that has some columns of a table. With a positive most, it may have only so many of the first rows.
func (v *visit) place(ctx context.Context, t *visited, columns []types.Field, most int64) (string, error) {
	file, isFile := t.snapshot.(*duckSnapshot)
	if isFile && file.inPlace[t.table.Name] != "" {
		return file.inPlace[t.table.Name], v.note(ctx, t.table, nil)
	}
	for _, c := range []*copied{t.copy, t.head} {
		if c != nil && covers(c.columns, columns) && (c.most == 0 || most > 0 && most <= c.most) {
			return c.name, v.note(ctx, t.table, c)
		}
	}
	if isFile {
		most = 0
	}
	var expected []*source.Attached
	for _, query := range v.action.Queries() {
		expected = append(expected, reads(query)...)
	}
	wanted := united(columns, columnsOf(t.table.Name, expected))
	choices := [][]types.Field{slices.DeleteFunc(slices.Clone(t.table.Columns), func(c types.Field) bool { return !covers(wanted, []types.Field{c}) })}
	if t.fetched && most == 0 { // an analysis looks beyond the query's columns, and is spared a fetch for each, unless one of them fails
		choices = [][]types.Field{united(t.copy.columns, t.table.Columns), united(t.copy.columns, columns)}
	}
	c, err := v.fetch(ctx, t, choices[0], most)
	if err != nil && len(choices) > 1 && !covers(choices[1], choices[0]) {
		c, err = v.fetch(ctx, t, choices[1], most)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(t.table.Name.Parts(), "."), explain(ctx, err, nil))
	}
	return c.name, v.note(ctx, t.table, c)
}

// fetch gives a table a new copy.
func (v *visit) fetch(ctx context.Context, t *visited, columns []types.Field, most int64) (_ *copied, err error) {
	defer progress.Step(ctx, "Fetching "+strings.Join(t.table.Name.Parts(), "."))()
	c := &copied{db: v.db, name: fmt.Sprint("copy_", lastCopy.Add(1)), columns: columns, most: most}
	v.use(c)
	if file, ok := t.snapshot.(*duckSnapshot); ok {
		err = file.copyView(ctx, t.table, c)
	} else {
		err = c.fill(ctx, t.snapshot.(database.Fetcher), t.table)
	}
	switch {
	case err != nil:
		return nil, err
	case c.most > 0:
		t.head = c
	default:
		if t.copy, t.fetched = c, true; !t.passing {
			t.from.remember(t.known)
		}
	}
	return c, nil
}
