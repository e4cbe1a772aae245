// Package files works out how to read a user's files, and writes results to files. Read probe.go first.
//
// DuckDB reads the data. Left alone it guesses from a sample, and some wrong guesses raise no error, so a probe looks
// at every value once and hands on a source.File that leaves nothing to guess. It goes in three steps: paths.go lists
// the files; csv.go, json.go or parquet.go finds their layout; survey.go and choose.go find what their text spells.
// On large files digest.go and json_skeletons.go spare those steps most of the values.
// Whatever was a judgement becomes a note, and whatever stays ambiguous an error that names the option to settle it.
//
// The judgements are the same for the sheets of workbooks, as workbook.go says, and for a cluster's files. Only the passes over the data differ, as reader.go says.
package files

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"runtime"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// remembered is the number of tables whose descriptions a Prober keeps.
const remembered = 256

// Prober settles the layout and types of files, once for each version of them. It is safe for concurrent use.
type Prober struct {
	db      *sql.DB
	stream  Stream
	disk    disk.Disk
	cluster Cluster // nil for this machine's files
	tables  *lru.Cache[string, *table]
	copies  copies
}

// table is what is known of one path read with one set of options.
type table struct {
	turn    chan struct{} // holds a token while a caller uses the other fields; unlike a mutex, its wait can be cancelled
	version version
	file    *source.File
}

// NewProber returns a Prober that reads with db, a DuckDB database. A stream of that makes it quicker on large files, and may be nil.
func NewProber(db *sql.DB, stream Stream) *Prober {
	tables, _ := lru.New[string, *table](remembered) // fails only for a size below 1
	return &Prober{db: db, stream: stream, disk: disk.Local{}, tables: tables}
}

// Close removes the copies that were made of files, after which the descriptions of those are void.
func (p *Prober) Close() { p.copies.remove() }

// Probe describes the table at path, which is a file, a folder or a pattern. While the files stay as they are it opens
// none of them, and returns the same File.
func (p *Prober) Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error) {
	if file, sheet := source.CutSheet(path); sheet != "" && options.Sheet == "" && !p.exists(ctx, path) {
		path, options.Sheet = file, sheet
	}
	asked, err := newRequest(options)
	if err != nil {
		return nil, err
	}
	found, err := list(ctx, p.disk, path, asked.format)
	if err != nil {
		return nil, err
	}
	optionsKey, _ := json.Marshal(options) // plain data always marshals
	key := found.path + "\x00" + string(optionsKey)
	t, ok := p.tables.Get(key)
	if !ok {
		t = &table{turn: make(chan struct{}, 1)}
		if earlier, raced, _ := p.tables.PeekOrAdd(key, t); raced {
			t = earlier
		}
	}
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	const attempts = 3
	for range attempts {
		if t.file != nil && t.version == found.version {
			return t.file, nil
		}
		file, err := (&probe{db: p.db, stream: p.stream, asked: asked, found: found, copies: &p.copies}).run(ctx, p.cluster)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		// A probe makes several passes, and its outcome means nothing if they saw different versions.
		after, listErr := list(ctx, p.disk, path, asked.format)
		if listErr != nil {
			return nil, listErr
		}
		if after.version == found.version {
			t.version, t.file = found.version, file
			return file, err
		}
		found = after
	}
	return nil, fmt.Errorf("%s keeps changing while it is read; wait until it is complete, or read a copy", shown(found.path))
}

func (p *Prober) exists(ctx context.Context, path string) bool {
	abs, err := p.disk.Abs(path)
	if err == nil {
		_, err = p.disk.View(ctx).Stat(abs)
	}
	return err == nil
}

// probe is one look at one version of a table.
type probe struct {
	db     *sql.DB
	stream Stream
	reader reader
	asked  request
	found  listing
	notes  notes

	sheets  *sheets // the reader, if the files are workbooks
	copies  *copies
	decoded string // this probe's folder among them, if it has one
}

func (p *probe) run(ctx context.Context, cluster Cluster) (file *source.File, err error) {
	defer func() {
		remove := func(folder string) { _ = os.RemoveAll(folder) } // Close tries again
		if file != nil && cluster == nil && p.decoded != "" {
			runtime.AddCleanup(file, remove, p.decoded)
		} else {
			remove(p.decoded)
		}
	}()
	if err := p.asked.suits(p.found.format); err != nil {
		return nil, fmt.Errorf("%s: %w", shown(p.found.path), err)
	}
	if len(p.found.ignored) > 0 {
		p.notes.add("passed over files that are not %s: %s", formatNames[p.found.format], some(p.found.ignored))
	}
	if len(p.found.again) > 0 {
		p.notes.add("passed over files that are read under another name, since a link gives them two: %s", some(p.found.again))
	}
	var parts []source.Part
	switch excel := p.found.format == source.Excel; {
	case excel && cluster != nil:
		err = faultAt(p.found.path, 0, "a cluster cannot read workbooks; read it in a session without one, and Write it as Parquet")
	case excel:
		parts, err = p.workbooks(ctx)
	case cluster == nil:
		parts, err = p.parts(ctx, embedded{p})
	default:
		parts, err = p.partsOn(ctx, cluster)
	}
	if err != nil {
		return nil, err
	}
	if err := p.addFolderColumns(parts); err != nil {
		return nil, err
	}
	columns, err := p.unite(parts)
	if err != nil {
		return nil, err
	}
	return &source.File{
		Name: p.found.stem, Format: p.found.format, Columns: columns, Parts: parts, Sizes: p.found.sizes,
		Notes: p.notes.list(),
	}, nil
}

// parts finds the layout and the types of the files, with a reader that can reach them.
func (p *probe) parts(ctx context.Context, r reader) ([]source.Part, error) {
	p.reader = r
	switch p.found.format {
	case source.CSV:
		return p.csv(ctx)
	case source.JSON:
		return p.json(ctx)
	default:
		return p.parquet(ctx)
	}
}

// each runs a query in DuckDB, and calls visit after it has scanned each row into dst.
func (p *probe) each(ctx context.Context, query string, dst []any, visit func() error) error {
	rows, err := p.db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // rows.Err reports what went wrong
	for rows.Next() {
		if err := rows.Scan(dst...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}
