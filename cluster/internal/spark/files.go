package spark

import (
	"context"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Disk returns the cluster's files.
func (b *Backend) Disk() disk.Disk { return b.storage }

// Probe settles how the files at a path are read.
func (b *Backend) Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error) {
	return b.storage.Probe(ctx, path, options)
}

// Write stores the result in a file.
func (b *Backend) Write(ctx context.Context, root plan.Node, path string, options source.WriteOptions) error {
	columns, err := plan.Result(root)
	if err != nil {
		return err
	}
	target, err := files.NewTarget(b.storage, path, options)
	if err != nil {
		return err
	}
	if target.Format == source.Excel {
		rows := func(yield func([]any) error) error { return b.Query(ctx, root, 0, yield) }
		return files.WriteWorkbook(ctx, b.Disk(), target, files.OnlySheet(columns, rows))
	}
	return b.run(ctx, root, func(s *connect.Session, statement string) error {
		return b.storage.Write(ctx, s, statement, columns, target)
	})
}
