// Package duck is the embedded backend: it runs plans on DuckDB. Read duck.go first.
package duck

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/google/uuid"

	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Backend is an in-memory DuckDB, which starts when it is first needed. The zero value is ready to use.
type Backend struct {
	mu     sync.Mutex
	engine *engine
	closed bool
	memory int64 // in bytes; 0 leaves DuckDB's default
}

// LimitMemory bounds the engine's memory. It must be called before any other method.
func (b *Backend) LimitMemory(bytes int64) { b.memory = bytes }

type engine struct {
	db       *sql.DB
	prober   *files.Prober
	tables   tables
	sink     sink
	held     held
	attached catalog
}

// distrusted lists the optimisers that have given wrong results or errors in releases of DuckDB 1.5, on shapes that the
// analyses make all the time: unions of nearly equal queries, and windows over windows.
const distrusted = "common_subplan,window_self_join"

func (b *Backend) start(ctx context.Context) (*engine, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, errors.New("the session is closed")
	}
	if b.engine != nil {
		return b.engine, nil
	}
	connector, err := duckdb.NewConnector(ducksql.Source, nil)
	if err != nil {
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	db := sql.OpenDB(watching{connector})
	// DuckDB makes the spill folder only if it needs one, and removes it when it closes.
	spill := filepath.Join(os.TempDir(), "wherefore-"+uuid.NewString())
	settings := "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL temp_directory = " + quote.Text(spill) +
		"; SET GLOBAL max_expression_depth = 10000; SET GLOBAL disabled_optimizers = " + quote.Text(distrusted)
	if b.memory > 0 {
		settings += fmt.Sprintf("; SET GLOBAL memory_limit = '%d bytes'", b.memory)
	}
	if _, err := db.ExecContext(ctx, settings); err != nil {
		return nil, errors.Join(fmt.Errorf("starting DuckDB: %w", err), db.Close())
	}
	b.engine = &engine{db: db, sink: sink{connector: connector}}
	b.engine.prober = files.NewProber(db, b.engine.streamTexts)
	return b.engine, nil
}

// Close frees the engine. It can be called again.
func (b *Backend) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.engine == nil {
		return nil
	}
	defer b.engine.prober.Close()
	return b.engine.db.Close()
}

// Probe settles how the files at a path are read.
func (b *Backend) Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error) {
	e, err := b.start(ctx)
	if err != nil {
		return nil, err
	}
	file, err := e.prober.Probe(ctx, path, options)
	if full := outOfMemory(err); full != nil {
		return nil, fmt.Errorf("%s: %w", path, full)
	}
	return file, err
}

// Disk returns this machine's.
func (*Backend) Disk() disk.Disk { return disk.Local{} }

// SQL returns a statement that runs in any DuckDB, though the copy of a file that is not UTF-8 goes with the session.
func (*Backend) SQL(root plan.Node) (string, error) { return gen.Select(ducksql.Dialect{}, root) }

// run gives the plan's statement to do, and explains its failure.
func (b *Backend) run(ctx context.Context, root plan.Node, do func(db *sql.DB, statement string) error) error {
	e, err := b.start(ctx)
	if err != nil {
		return err
	}
	ctx, action, end := backend.Begin(ctx)
	defer end()
	if root, err = action.Unstaged(ctx, b, root); err != nil {
		return err
	}
	dialect := ducksql.Dialect{Loaded: map[*source.Rows]string{}}
	if dialect.Attached, err = e.visit(action).ready(ctx, root); err != nil {
		return explain(ctx, err, nil)
	}
	var scanned []*source.File
	for _, scan := range plan.Scans(root) {
		switch from := scan.Source.(type) {
		case *source.File:
			scanned = append(scanned, from)
		case *source.Kept:
			if err := e.held.fill(ctx, e.db, from); err != nil {
				return explain(ctx, err, nil)
			}
		case *source.Rows:
			if dialect.Loaded[from], err = e.tables.load(ctx, e.db, from); err != nil {
				return explain(ctx, err, nil)
			}
		}
	}
	statement, err := gen.Select(dialect, root)
	if err != nil {
		return err
	}
	err = do(e.db, statement)
	runtime.KeepAlive(root) // a loaded table is dropped once its rows are garbage
	return explain(ctx, err, scanned)
}

// explain leaves out the generated SQL and advice on settings, neither of which the user can change.
func explain(ctx context.Context, err error, scanned []*source.File) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if full := outOfMemory(err); full != nil {
		return full
	}
	err = files.Explain(err, scanned)
	if raw, ok := errors.AsType[*duckdb.Error](err); ok && raw.Error() == err.Error() {
		message, _, _ := strings.Cut(raw.Msg, "\n\nLINE ")
		message, _, _ = strings.Cut(message, "\n\nUse \"SET ")
		return errors.New("the query failed: " + message)
	}
	return err
}

// outOfMemory rewords a failure for want of memory or of room to spill, whose own advice names settings that the user cannot reach. It
// returns nil for any other.
func outOfMemory(err error) error {
	raw, ok := errors.AsType[*duckdb.Error](err)
	if !ok || raw.Type != duckdb.ErrorTypeOutOfMemory {
		return nil
	}
	detail, _, _ := strings.Cut(strings.TrimPrefix(raw.Msg, "Out of Memory Error: "), "\n")
	if strings.Contains(raw.Msg, "max_temp_directory_size") {
		return fmt.Errorf("the disk is full at %s, where the engine puts what does not fit in memory; free some space, "+
			"start with TMPDIR on a larger disk, or filter the rows and select fewer columns first", os.TempDir())
	}
	return fmt.Errorf("the engine ran out of memory: %s; open a session with a larger engine.MemoryLimit, "+
		"or filter the rows and select fewer columns first", strings.TrimSuffix(detail, "."))
}

// Query passes each row of the result to yield.
func (b *Backend) Query(ctx context.Context, root plan.Node, most int, yield func(row []any) error) error {
	return b.run(ctx, root, func(db *sql.DB, statement string) (err error) {
		if most > 0 {
			statement = fmt.Sprintf("SELECT * FROM (%s) LIMIT %d", statement, most)
		}
		var columns []types.Field
		for _, c := range plan.Visible(root.Columns()) {
			columns = append(columns, types.Field{Name: c.Name, Type: c.Type})
		}
		rows, err := db.QueryContext(ctx, cmp.Or(rebuilt(ducksql.Rebuild{ToEntries: true, ToText: true}, columns, "("+statement+")"), statement))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, rows.Close()) }()
		targets := make([]any, len(columns))
		for rows.Next() {
			row := make([]any, len(columns))
			for i := range row {
				targets[i] = &row[i]
			}
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			for i, c := range columns {
				if row[i], err = decode(row[i], c.Type); err != nil {
					return fmt.Errorf("column %q: %w", c.Name, err)
				}
			}
			if err := yield(row); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// Write stores the result in a file.
func (b *Backend) Write(ctx context.Context, root plan.Node, path string, options source.WriteOptions) error {
	columns, err := plan.Result(root)
	if err != nil {
		return err
	}
	target, err := files.NewTarget(b.Disk(), path, options)
	if err != nil {
		return err
	}
	if target.Format == source.Excel {
		rows := func(yield func([]any) error) error { return b.Query(ctx, root, 0, yield) }
		return files.WriteWorkbook(ctx, b.Disk(), target, files.OnlySheet(columns, rows))
	}
	return b.run(ctx, root, func(db *sql.DB, statement string) error {
		return files.Write(ctx, db, statement, columns, target)
	})
}
