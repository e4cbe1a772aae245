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
