package files

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Write stores the rows of query, a SELECT that gives columns by name, as CSV, JSON or Parquet.
// The rows go to a new file that takes the target's place once it is whole, so a failure leaves what was there.
func Write(ctx context.Context, db *sql.DB, query string, columns []types.Field, target Target) error {
	how := "FORMAT " + string(target.Format)
	switch {
	case target.Format == source.CSV:
		how += ", HEADER true, QUOTE '', ESCAPE '', DELIMITER " + quote.Text(target.Separator)
	case target.Array:
		how += ", ARRAY true"
	}
	if target.Compression != source.Uncompressed {
		how += ", COMPRESSION " + string(target.Compression)
	}
	switch target.Format {
	case source.CSV:
		query = csvSelect(query, columns, target)
	default:
		selected := make([]string, len(columns))
		for i, c := range columns {
			value := "result." + quote.Name(c.Name)
			if target.Format == source.JSON {
				value = ducksql.Rebuild{Base64: true, ToText: true}.DuckDB(value, c.Type) // DuckDB's own escapes no one else reads
			} else {
				value = ducksql.Rebuild{Parquet: true}.DuckDB(ducksql.Shown(value, c.Type), c.Type)
			}
			selected[i] = value + " AS " + quote.Name(c.Name)
		}
		query = fmt.Sprintf("SELECT %s FROM (%s\n) AS result", strings.Join(selected, ", "), query)
	}
	return replace(ctx, target, func(draft string) error {
		_, err := db.ExecContext(ctx, fmt.Sprintf("COPY (%s) TO %s (%s, USE_TMP_FILE false)", query, quote.Text(draft), how))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && namesFile(err, draft) {
			return CannotWrite(target.Given, errors.New(strings.ReplaceAll(gist(err), draft, target.Given)))
		}
		return err
	})
}

// replace has fill write a file, and moves it to the target. The file keeps its permissions, and a link to it stays a link.
func replace(ctx context.Context, t Target, fill func(draft string) error) error {
	d := disk.Local{}
	return t.Replace(ctx, d, d.View(ctx).Real(t.Path), func(whole string, old fs.FileInfo) error {
		mode := fs.FileMode(0o666)
		if old != nil {
			mode = old.Mode().Perm()
		}
		if err := os.WriteFile(whole, nil, mode); err != nil {
			return CannotWrite(t.Given, err)
		}
		if err := fill(whole); err != nil {
			return err
		}
		err := flush(whole)
		if err == nil && old != nil {
			err = os.Chmod(whole, mode)
		}
		return CannotWrite(t.Given, err)
	})
}

// flush puts a file on the disk, so that a crash after it is renamed cannot leave an empty one.
func flush(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
