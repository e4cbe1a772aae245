package files

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/quote"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// copyOptions gives the options of DuckDB's COPY for each extension.
var copyOptions = map[string]string{
	".parquet": "FORMAT parquet",
	".csv":     "FORMAT csv, HEADER true",
	".tsv":     "FORMAT csv, HEADER true, DELIMITER '\t'",
	".jsonl":   "FORMAT json",
	".ndjson":  "FORMAT json",
	".json":    "FORMAT json, ARRAY true",
}

// A spreadsheet runs text that matches formulaStart, unless it is just a signed number.
var (
	formulaStart = regexp.MustCompile(`^([\t\r\n]|\s*[=+@＝＋＠－-])`)
	signedNumber = regexp.MustCompile(`^[+-]\d+(\.\d+)?$`)
)

// Write stores the rows of query, a SELECT that gives columns by name, in the format that the extension of path names.
// The rows go to a new file that takes the place of path once it is whole, so a failure leaves what was there.
func Write(ctx context.Context, db *sql.DB, query string, columns []types.Field, path string, options source.WriteOptions) error {
	if urlStart.MatchString(path) {
		return fmt.Errorf("%s is a URL; only local files can be written", path)
	}
	ext := extension(path)
	how, known := copyOptions[ext]
	switch zipped := strings.EqualFold(filepath.Ext(path), ".gz"); {
	case !known || zipped && ext == ".parquet":
		return fmt.Errorf("cannot tell which format to write %q in; end it in .parquet, or in .csv, .tsv, .jsonl or .json "+
			"with or without .gz", path)
	case zipped:
		how += ", COMPRESSION gzip"
	}
	selected := make([]string, len(columns))
	for i, c := range columns {
		selected[i] = written(c, extensions[ext], !options.KeepFormulas)
	}
	return replace(path, func(draft string) error {
		_, err := db.ExecContext(ctx, fmt.Sprintf("COPY (SELECT %s FROM (%s\n) AS result) TO %s (%s, USE_TMP_FILE false)",
			strings.Join(selected, ", "), query, quote.Text(draft), how))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && namesFile(err, draft) {
			return cannotWrite(path, errors.New(strings.ReplaceAll(gist(err), draft, path)))
		}
		return err
	})
}

// written selects a column as a format is to hold it.
func written(c types.Field, format source.Format, guard bool) string {
	name, value := c.Name, "result."+quote.Name(c.Name)
	if format != source.Parquet {
		value = bytesAsText(value, c.Type, 0)
	}
	if format != source.CSV {
		return value + " AS " + quote.Name(name)
	}
	if c.Type.Nested() {
		value = "CAST(to_json(" + value + ") AS VARCHAR)"
	}
	if guard && (c.Type.Kind == types.KindText || c.Type.Kind == types.KindBytes) {
		value = fmt.Sprintf("CASE WHEN regexp_matches(%[1]s, %[2]s) AND NOT regexp_matches(%[1]s, %[3]s) THEN '''' || %[1]s ELSE %[1]s END",
			value, quote.Text(formulaStart.String()), quote.Text(signedNumber.String()))
	}
	if guard && formulaStart.MatchString(name) && !signedNumber.MatchString(name) {
		name = "'" + name
	}
	return value + " AS " + quote.Name(name)
}

// bytesAsText puts the bytes within a value in base64, as encoding/json does. DuckDB's own escapes no one else reads.
func bytesAsText(value string, t *types.Type, depth int) string {
	x := fmt.Sprintf("member%d", depth)
	switch t.Kind {
	case types.KindBytes:
		return "to_base64(" + value + ")"
	case types.KindList:
		if member := bytesAsText(x, t.Elem, depth+1); member != x {
			return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, x, member)
		}
	case types.KindMap:
		entry := types.StructOf(types.Field{Name: "key", Type: t.Key}, types.Field{Name: "value", Type: t.Elem})
		entries := "map_entries(" + value + ")"
		if changed := bytesAsText(entries, types.ListOf(entry), depth); changed != entries {
			return "map_from_entries(" + changed + ")"
		}
	case types.KindStruct:
		fields, changed := make([]string, len(t.Fields)), false
		for i, f := range t.Fields {
			field := "struct_extract(" + value + ", " + quote.Text(f.Name) + ")"
			text := bytesAsText(field, f.Type, depth)
			fields[i], changed = quote.Name(f.Name)+" := "+text, changed || text != field
		}
		if changed {
			return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", value, strings.Join(fields, ", "))
		}
	}
	return value
}

// replace has fill write a draft beside path, and moves it there. The file keeps its permissions, and a link to it
// stays a link.
func replace(path string, fill func(draft string) error) error {
	target, err := filepath.Abs(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	if real, err := filepath.EvalSymlinks(target); err == nil {
		target = real
	}
	mode := fs.FileMode(0o666)
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return cannotWrite(path, err)
	case !old.Mode().IsRegular():
		return cannotWrite(path, errors.New("it is a folder or a device"))
	case old.Mode().Perm()&0o222 == 0:
		return cannotWrite(path, errors.New("it is read-only"))
	default:
		mode = old.Mode().Perm()
	}

	// The name is hidden, so that a read of the folder passes over it.
	name := filepath.Join(filepath.Dir(target), ".wherefore-"+rand.Text())
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrNotExist) {
		return cannotWrite(path, fmt.Errorf("there is no folder %s", shown(filepath.Dir(target))))
	} else if err != nil {
		return cannotWrite(path, err)
	}
	defer os.Remove(name) //nolint:errcheck // after a success it is gone already
	if err := draft.Close(); err != nil {
		return cannotWrite(path, err)
	}
	if err := fill(name); err != nil {
		return err
	}
	if err = flush(name); err == nil && old != nil {
		err = os.Chmod(name, mode)
	}
	if err == nil {
		err = os.Rename(name, target)
	}
	return cannotWrite(path, err)
}

// flush puts a file on the disk, so that a crash after it is renamed cannot leave an empty one.
func flush(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// cannotWrite names the user's path in place of the draft's.
func cannotWrite(path string, err error) error {
	var inPath *fs.PathError
	if errors.As(err, &inPath) {
		err = inPath.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
