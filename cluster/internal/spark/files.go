package spark

import (
	"context"
	"errors"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/sqlgen"
)

var errNoFiles = errors.New("a cluster cannot read or write files")

// Probe settles how the files at a path are read.
func (b *Backend) Probe(context.Context, string, source.ReadOptions) (*source.File, error) {
	return nil, errNoFiles
}

// fileTable returns a table expression for the rows of a file, and defines in the session the views that it reads.
func (b *Backend) fileTable(context.Context, *connect.Session, *source.File) (string, error) {
	return "", errNoFiles
}

// describeFile is fileTable for a statement that users read.
func (b *Backend) describeFile(f *source.File) string { return sqlgen.SparkName(f.Name) }

// Write stores the result in a file.
func (b *Backend) Write(context.Context, plan.Node, string, source.WriteOptions) error {
	return errNoFiles
}
