package measure

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	_ "github.com/duckdb/duckdb-go/v2" // the baseline's driver

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// Bare is the baseline: a DuckDB with its default settings, which uses as many threads as a session's.
type Bare struct{ *sql.DB }

// OpenBare starts a DuckDB in memory.
func OpenBare() (Bare, error) {
	db, err := sql.Open("duckdb", "")
	return Bare{db}, err
}

// Rows runs a statement, and brings its rows into Go as the driver gives them.
func (b Bare) Rows(ctx context.Context, statement string) (all [][]any, err error) {
	rows, err := b.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	targets := make([]any, len(names))
	for rows.Next() {
		row := make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Store writes a query's result in the format that the path's extension names, unless the file exists. A file that exists is whole.
func Store(ctx context.Context, path, query string) (err error) {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	db, err := OpenBare()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	part := path + ".part" + filepath.Ext(path)
	if _, err := db.ExecContext(ctx, "COPY ("+query+") TO "+quote.Text(part)); err != nil {
		return err
	}
	return os.Rename(part, path)
}
