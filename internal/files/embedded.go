package files

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// embedded reads this machine's files with DuckDB. It finds the lines of faults in csv_faults.go and json_faults.go.
type embedded struct{ *probe }

func (embedded) ends(ctx context.Context, paths []string, visit func(Ends) error) error {
	for _, path := range paths {
		f, err := peek(ctx, path)
		if err == nil {
			err = visit(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e embedded) sniff(ctx context.Context, f Ends) (separator string) {
	options := "ignore_errors = true, null_padding = true, strict_mode = false, sample_size = 2048"
	if f.Compression != source.Uncompressed && f.decoded == "" {
		options += ", compression = " + quote.Text(string(f.Compression))
	}
	query := fmt.Sprintf("SELECT Delimiter FROM sniff_csv(%s[1], all_varchar = true, %s)", ducksql.Paths([]string{f.decoded + f.Path}), options)
	_ = e.db.QueryRowContext(ctx, query).Scan(&separator) // DuckDB fails where it cannot tell
	return separator
}

func (e embedded) eachStructure(ctx context.Context, part *source.Part, add addStructure) error {
	for {
		records := ducksql.Records(*part)
		skeletons, err := e.skeletons(ctx, records)
		if err == nil {
			err = e.eachStructureIn(ctx, records, skeletons, add)
		}
		room := max(part.JSON.MaxRecordBytes, usualRecordBytes)
		switch {
		case err == nil || !aboutInput(err):
			return err
		case strings.Contains(err.Error(), "maximum_object_size") && room < maxRecordBytes:
			part.JSON.MaxRecordBytes = 4 * room
		default:
			return explainJSON(ctx, err, *part)
		}
	}
}

// A pass takes about columnBytes on each thread for each column that it looks at, however few rows there are. It always
// has room for fewestColumns.
const (
	columnBytes   = 256 << 10
	fewestColumns = 100
)

// inShares goes through a wide table a share of its columns at a time, if they would not all fit in memory.
func (e embedded) inShares(ctx context.Context, values []Values, read func([]Values) error) error {
	if len(values) == 0 {
		return nil
	}
	var indexes []int
	for _, v := range values {
		for _, place := range v.Places {
			indexes = append(indexes, place.Index)
		}
	}
	slices.Sort(indexes)
	if indexes = slices.Compact(indexes); len(indexes) <= fewestColumns {
		return read(values)
	}
	var room int
	const perThread = "SELECT CAST(parse_formatted_bytes(current_setting('memory_limit')) // current_setting('threads') AS BIGINT)"
	if err := e.db.QueryRowContext(ctx, perThread).Scan(&room); err != nil {
		return err
	}
	most := max(fewestColumns, room/columnBytes)
	values = slices.Clone(values)
	for i, v := range values {
		// To set a row apart takes all its cells, but the first few mostly show that no row will be.
		if len(v.Apart) > 0 && v.Width > most {
			var found bool
			if err := e.db.QueryRowContext(ctx, anyApart(v, fewestColumns)).Scan(&found); err != nil {
				return err
			} else if !found {
				values[i].Apart = nil
			}
		}
	}
	listed := slices.DeleteFunc(slices.Clone(values), func(v Values) bool { return v.listed == nil })
	for share := range slices.Chunk(indexes, most) {
		if err := read(append(only(values, func(i int) bool { return i >= share[0] && i <= share[len(share)-1] }), listed...)); err != nil {
			return err
		}
		listed = nil
	}
	return nil
}

func (e embedded) pass(ctx context.Context, values []Values, query string, dst []any, visit func() error) error {
	return e.inShares(ctx, values, func(values []Values) error {
		// trim decodes every character, so it is spared ASCII that has nothing to lose.
		return e.each(ctx, `WITH texts AS NOT MATERIALIZED (
			SELECT i, v, n, CASE WHEN strlen(v) = length(v) AND NOT starts_with(v, ' ') AND NOT ends_with(v, ' ') THEN v ELSE trim(v) END AS t
			FROM `+valuesTable(values)+")\n"+query, dst, visit)
	})
}

func (embedded) weight() string { return "n" }

func (embedded) length() string { return "strlen" }

func (embedded) explain(err error, scanned *source.File) error {
	return Explain(err, []*source.File{scanned})
}

func (embedded) locate(ctx context.Context, values []Values, value string) (string, int) {
	if values[0].Format == source.JSON {
		return locateInJSON(ctx, values, value)
	}
	for _, v := range values {
		at := v.Places[0].Cell
		for _, path := range v.Part.Paths {
			line := 0
			// This only adds a line to a message, so a file that cannot be read has none.
			_ = eachDataRow(ctx, path, v.Part, func(r row) bool {
				if at < len(r.cells) && r.cells[at] == value {
					line = r.line
				}
				return line == 0
			})
			if line > 0 {
				return path, line
			}
		}
	}
	return "", 0
}

// locateInJSON looks for the value as it is most often written, on a line with its key if there is one.
func locateInJSON(ctx context.Context, values []Values, value string) (string, int) {
	var key string
	for _, s := range values[0].Places[0].Steps {
		if s.Name != "" {
			key = s.Name
		}
	}
	for _, pattern := range []string{`"` + key + `":"` + value + `"`, `"` + key + `":` + value, `"` + value + `"`} {
		compact := []byte(strings.ReplaceAll(pattern, " ", ""))
		for _, v := range values {
			for _, path := range v.Part.Paths {
				line := firstLine(ctx, path, v.Part.Compression, "utf-8", func(line []byte) bool {
					return bytes.Contains(bytes.ReplaceAll(line, []byte(" "), nil), compact)
				})
				if line > 0 {
					return path, line
				}
			}
		}
	}
	return "", 0
}
