// Package database says what the embedded engine needs of a database that is attached to it. Read database.go first. The packages
// below it read SQLite and PostgreSQL, and package duck reads DuckDB's own files.
package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Database is where some tables are. It is safe for concurrent use, and holds no lock and no transaction outside a Snapshot.
type Database interface {
	// Own is the name that the database has for itself, which SQL written for it may put before a schema.
	Own() string
	Open(ctx context.Context) (Snapshot, error)
}

// Snapshot is one state of a database. It takes one call at a time.
type Snapshot interface {
	// Names lists the tables and the views, and leaves the database out of their names.
	Names(ctx context.Context) ([]source.Listed, error)
	// Describe takes one of those names. The result has no Version if nothing tells when the rows change.
	Describe(ctx context.Context, name source.Name) (*source.Attached, error)
	Close()
}

// Fetcher is a Snapshot whose rows reach the engine through Go.
type Fetcher interface {
	// Fetch passes some columns of each row to yield, which must not keep the slice. Each value has the type that Sent gives its
	// column. If there are no columns, the rows are empty. With a positive most, it stops after that many.
	Fetch(ctx context.Context, table *source.Attached, columns []types.Field, most int64, yield func(row []any) error) error
}

// Modest is the most bytes that a database may have to read for a look at a table that no query names.
const Modest = 64 << 20

// Sent returns the type in which a Fetcher gives the values of t. Where that is text, it is what DuckDB casts to t, and for a list it
// is a JSON array of such texts.
func Sent(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindBool, types.KindBytes:
		return t
	case types.KindInt:
		return types.Int
	case types.KindFloat:
		return types.Float
	default:
		return types.Text
	}
}

// FileVersion returns text that changes whenever a database's file or its log is written, and the size of the two. It opens neither,
// since to close a file is to give up every lock that the process has on it.
func FileVersion(ctx context.Context, path string, logs ...string) (version string, bytes int64, err error) {
	view := disk.Local{}.View(ctx)
	for _, name := range append([]string{path}, logs...) {
		info, err := view.Stat(name)
		if name != path && (errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0) { // a reader may make an empty one
			continue
		}
		if err != nil {
			return "", 0, fmt.Errorf("%s: %w", name, disk.Cause(err))
		}
		version, bytes = fmt.Sprintln(version, name, info.Size(), info.ModTime().UnixNano(), view.Identity(name)), bytes+info.Size()
	}
	return version, bytes, nil
}

// Stem returns the name that DuckDB and dbt give the database in a file.
func Stem(path string) string {
	stem, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "."), ".")
	return stem
}
