// Package backend says what an engine must do to run plans. Nothing above it knows which engine that is.
package backend

import (
	"context"
	"errors"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Backend runs plans. It is safe for concurrent use, and stops its work when a context ends.
type Backend interface {
	Vectors
	// Probe settles how the files at a path are read. It returns the same *source.File until they change.
	Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error)
	// SQL returns the statement that the engine would run.
	SQL(root plan.Node) (string, error)
	// Query passes each row of the result to yield, which may keep it: the visible columns, in the forms of package
	// types. With a positive most, it stops after that many rows of the engine's own order.
	Query(ctx context.Context, root plan.Node, most int, yield func(row []any) error) error
	// Keep holds the result in the engine. Unless number is empty, a last column of that name counts the rows from 0 in
	// the canonical order.
	Keep(ctx context.Context, root plan.Node, number string) (*source.Kept, error)
	// Write stores the result in a file, which it replaces only on success.
	Write(ctx context.Context, root plan.Node, path string, options source.WriteOptions) error
	// Disk is where the engine's paths lead.
	Disk() disk.Disk
	Close() error
}

// Catalog is a Backend that reads the tables of databases. Within an Action its answers are about one state of each.
type Catalog interface {
	// Attach gives a database a name, in place of any that had it.
	Attach(ctx context.Context, name, target string) error
	// Find describes the table or the view whose name ends in these parts. It returns nil if there is none, and fails if there are several.
	Find(ctx context.Context, name []string) (*source.Attached, error)
	// Knows reports whether a name meant a table when its database was last seen. It asks no database.
	Knows(name []string) bool
	// Names lists the tables and the views, for hints and completion. It leaves out a database that cannot be read.
	Names(ctx context.Context) []source.Listed
	// Unchanged reports whether what was read of a table in an earlier action is still the same.
	Unchanged(ctx context.Context, earlier *source.Attached) (bool, error)
}

// Remote is a Backend that runs on other machines. A query costs it tens of milliseconds however little it reads. It gathers a
// result however slowly that is read, so Stream is for those that are known to fit in memory.
type Remote interface {
	// StreamWithin is Stream for a grouping of unknown size. It gives up with ErrTooLarge, perhaps after some batches, rather than
	// gather much more than so many bytes. The batches come one at a time.
	StreamWithin(ctx context.Context, root plan.Node, bytes int64, yield func(Batch) error) error
}

// ErrTooLarge is the error of StreamWithin.
var ErrTooLarge = errors.New("the result is too large to fetch")

// MemoryLimiter is a Backend whose memory a session can bound.
type MemoryLimiter interface {
	// LimitMemory must be called before any other method.
	LimitMemory(bytes int64)
}
