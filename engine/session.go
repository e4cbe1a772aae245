// Package engine builds and runs queries over nested data.
//
// A [Session] reads files and Go values into a [Frame]. Builders make new frames and run nothing; actions such as
// [Frame.Collect] run the query. Builders never fail: the first mistake comes back from the action, with the line of
// the call that made it. Expressions are SQL, and names match in any letter case.
//
// Read session.go first, then frame.go and actions.go.
package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine/internal/duck"
	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// Session is an engine that runs queries. It is safe for concurrent use.
type Session lazy.Session

// Option changes how a session is set up.
type Option lazy.Option

// MaxRows sets the most rows that Collect and Scan bring into Go. It is 1,000,000 by default.
func MaxRows(n int) Option { return Option(lazy.MaxRows(n)) }

// MemoryLimit sets the most memory, in bytes, that the embedded engine takes for its work. Past it, joins, groups and
// sorts spill to the temporary folder. It is 80% of the machine's by default, and does not count rows that are brought
// into Go. A session on a cluster refuses it.
func MemoryLimit(bytes int64) Option { return Option(lazy.MemoryLimit(bytes)) }

// Open returns a session on an embedded DuckDB.
func Open(opts ...Option) (*Session, error) {
	s, err := lazy.Open(new(duck.Backend), opts)
	return (*Session)(s), err
}

// Close frees the engine. The session's frames can no longer run.
func (s *Session) Close() error {
	if s == nil || s.inner().Backend() == nil {
		return nil
	}
	return s.inner().Close()
}

func (s *Session) inner() *lazy.Session { return (*lazy.Session)(s) }

// Read returns the rows of a CSV, TSV, JSON, JSON Lines, Parquet or Excel file, or of all such files in a folder or a
// glob. CSV and JSON may be compressed with gzip or zstd. Its columns have the file's stem as their alias, as in
// calls.Num. Each action sees the file as it is then.
//
// # Paths
//
// The extensions are .csv, .tsv, .tab, .psv and .txt; .json, .jsonl and .ndjson; .parquet, .parq and .pq; .xlsx and .xlsm. A
// pattern has `*`, `**`, `?`, `[a-z]` or `{a,b}`, and a path that exists is never taken for one.
//
//   - Rows come in file order, and files in the order of their names, with `part-2` before `part-10`.
//   - Names that start with `.`, `_` or `~$`, such as `_SUCCESS`, are passed over. So are empty CSV and JSON files and, beside
//     the data in a folder, `.txt` files, workbooks and files of no known format, with a note.
//   - Links are followed, and each file is read once: beside `2024`, a link `latest` to it adds only a note. A link back to a
//     folder above it is passed over. `a.csv` beside `a.csv.gz` is an error.
//   - Columns match by name across files, in any letter case. One that a file lacks is NULL in its rows. Where a file has both
//     `t` and `T`, another that has only `T`, or has it first, is an error.
//   - Folders such as `year=2024` below the one that you name become columns. Files that have such a column keep their own,
//     with a note. `Year=` beside `year=` is an error.
//
// # Types
//
// A column has a type other than text only if all its values have that type. The judgements are in docs/files.md.
//
// An empty field is NULL. In a text column `""` is empty text, unless the file quotes everything, as its header shows. `a;b`
// over `x;y` is two columns, unless each is in quotes or `Separator(",")` says otherwise. A row of words at the top is the
// header, so a file of nothing but text that has none needs `Header(false)`.
//
// JSON keeps its own kinds, so `"12"` is text. Text that is all dates becomes dates, at any depth. A field that is always null
// has the type null, a list that is always empty is `list<null>`, and an object that is always empty is `map<text, null>`.
// Numbers have the types that they would in CSV. One that is read as text or as a decimal has the file's digits: `19.90` stays
// `19.90`.
//
// Parquet's integers and floats are read as 64 bits, and compare as in DuckDB. Unsigned 64-bit integers are `decimal(20,0)`,
// and timestamps are in UTC. Times of day, intervals, UUIDs and JSON keep their types, and enums are text. A duration from
// pandas, Polars or Arrow is a struct with one exact decimal, so `avg(wait.seconds)` is the mean wait. A pandas period is the
// date or timestamp at which it starts, and a named index is a column.
//
// A footer's rows have a label: a balance, a total or, in a row with no figures, any word under numbers or dates. They also
// have a shape that no cut could give: too few fields and then a line end, or an empty row above. For any other, use Footer. A
// JSON object with one key twice is an error. A file that is cut in the last field of a CSV row, or between two rows or lines,
// looks whole unless it is compressed.
//
// # Limits
//
//   - CSV columns: 10,000, with the header within the first 256 KB
//   - A CSV row: 256 MB; a JSON record: 1 GB
//   - A workbook, unzipped: 1 GB; the rectangle of a sheet's values: 100 million cells
//   - zstd's window: 128 MB
//   - JSON nesting: 64 levels
//   - Keys of a JSON object: 10,000, above which it is a map
//   - Tables whose schemas a session keeps: the last 256
//
// Further:
//
//   - A query takes memory for each column that it reads, however few rows there are: 2,000 fit in a MemoryLimit of 256 MiB.
//     Where a CSV file has rows to leave out, every query reads all its columns, and 1,000 fit.
//   - Without a cluster, only local files are read. Delta Lake and Hudi folders and their partitions are refused, as are zip
//     archives, `.xls` and `.xlsb` files, and workbooks with a password.
//   - The embedded engine reads a workbook, a file that is not UTF-8, and a few that have a byte order mark, from a private
//     copy under `TMPDIR`. Frame.SQL names that copy, which goes when the session closes.
//   - Quotes are double quotes, at most one space after the separator. Any others stay in the text. In a title or a header, a
//     quoted value must end its cell, even in rows that SkipRows leaves out. Lower down, spaces after it may be refused.
//   - A Parquet map that repeats a key cannot be shown or collected; Explode gives each entry. Keys that are bytes are
//     collected as `0x00ff`.
//   - An infinite date or timestamp shows as `infinity`. Collect and Scan refuse it, since a `time.Time` has no such value. On
//     a cluster, functions such as `year` take it for the furthest date.
//   - Timestamps keep microseconds, and a note says where a file has, or in Parquet can have, finer ones.
//   - A Parquet file with a variant, a decimal of over 38 digits, a map with nested keys, a struct with an unnamed field, or
//     periods of business days or nanoseconds is refused, with the column's name.
func (s *Session) Read(path string, opts ...ReadOption) *Frame {
	var options source.ReadOptions
	args := []string{lazy.GoString(path)}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&options)
			args = append(args, opt.source)
		}
	}
	return (*Frame)(lazy.New(s.inner(), site.Caller(), lazy.Call{
		Name:  "Read",
		Texts: []string{path},
		Build: func(ctx context.Context, step *lazy.Step) (plan.Node, error) {
			file, err := step.Session.Probe(ctx, path, options)
			if err != nil {
				return nil, err
			}
			return plan.NewScan(step.Origin("Read", path), file), nil
		},
		Code: func(lazy.Call, []string) string { return "db.Read(" + strings.Join(args, ", ") + ")" },
	}))
}

// From returns a copy of a slice of structs or maps. A json tag renames a field or leaves it out. Nested structs, and
// maps with string keys, become structs; slices become lists; a nil pointer is NULL.
func (s *Session) From(rows any) *Frame {
	table, err := govalue.Table(rows)
	return (*Frame)(lazy.New(s.inner(), site.Caller(), lazy.Call{
		Name: "From",
		Err:  err,
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			text := fmt.Sprintf("%d rows", len(table.Values))
			if len(table.Values) == 1 {
				text = "1 row"
			}
			return plan.NewScan(step.Origin("From", text), table), nil
		},
		StandIn: lazy.StandIn{Name: "rows", Value: table},
		Code:    func(_ lazy.Call, names []string) string { return "db.From(" + names[0] + ")" },
	}))
}
