package files

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/disk"
	"github.com/wherefore-kernel/wherefore/internal/quote"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/sqlgen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Write stores the rows of query, a SELECT that gives columns by name, in the format that the extension of path names.
// The rows go to a new file that takes the place of path once it is whole, so a failure leaves what was there.
func Write(ctx context.Context, db *sql.DB, query string, columns []types.Field, path string, options source.WriteOptions) error {
	target, err := NewTarget(disk.Local{}, path, options)
	if err != nil {
		return err
	}
	how := "FORMAT " + string(target.Format)
	switch {
	case target.Format == source.CSV:
		how += ", HEADER true, DELIMITER " + quote.Text(target.Separator)
	case target.Array:
		how += ", ARRAY true"
	}
	if target.Gzip {
		how += ", COMPRESSION gzip"
	}
	selected := make([]string, len(columns))
	for i, c := range columns {
		selected[i] = written(c, target)
	}
	return replace(ctx, target, func(draft string) error {
		_, err := db.ExecContext(ctx, fmt.Sprintf("COPY (SELECT %s FROM (%s\n) AS result) TO %s (%s, USE_TMP_FILE false)",
			strings.Join(selected, ", "), query, quote.Text(draft), how))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && namesFile(err, draft) {
			return CannotWrite(path, errors.New(strings.ReplaceAll(gist(err), draft, path)))
		}
		return err
	})
}

// written selects a column as a format is to hold it.
func written(c types.Field, target Target) string {
	name, value := target.Heading(c.Name), "result."+quote.Name(c.Name)
	if target.Format != source.Parquet {
		value = sqlgen.Rebuild{Base64: true}.DuckDB(value, c.Type) // DuckDB's own escapes no one else reads
	}
	if target.Format != source.CSV {
		return value + " AS " + quote.Name(name)
	}
	if c.Type.Nested() {
		value = "CAST(to_json(" + value + ") AS VARCHAR)"
	}
	if target.Guard && (c.Type.Kind == types.KindText || c.Type.Kind == types.KindBytes) {
		value = fmt.Sprintf("CASE WHEN regexp_matches(%[1]s, %[2]s) AND NOT regexp_matches(%[1]s, %[3]s) THEN '''' || %[1]s ELSE %[1]s END",
			value, quote.Text(FormulaStart), quote.Text(SignedNumber))
	}
	return value + " AS " + quote.Name(name)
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
