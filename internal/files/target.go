package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Target is a file to be written, and the form that it is to have on any engine.
type Target struct {
	Given, Path string // the user's path, and the absolute one
	Format      source.Format
	Separator   string // of CSV
	Array       bool   // JSON records are the members of one array
	Compression source.Compression
	Guard       bool // CSV text that a spreadsheet would run gets an apostrophe in front
}

var targets = map[string]Target{
	".parquet": {Format: source.Parquet},
	".xlsx":    {Format: source.Excel},
	".csv":     {Format: source.CSV, Separator: ","},
	".tsv":     {Format: source.CSV, Separator: "\t"},
	".jsonl":   {Format: source.JSON},
	".ndjson":  {Format: source.JSON},
	".json":    {Format: source.JSON, Array: true},
}

// NewTarget takes the form of a file from its extension.
func NewTarget(d disk.Disk, path string, options source.WriteOptions) (Target, error) {
	abs, err := d.Abs(path)
	if err != nil {
		return Target{}, err
	}
	t, known := targets[extension(path)]
	t.Given, t.Path = path, abs
	_, t.Compression = source.CutCompression(path)
	t.Guard = t.Format == source.CSV && !options.KeepFormulas
	if !known || t.Compression != source.Uncompressed && (t.Format == source.Parquet || t.Format == source.Excel) {
		return t, fmt.Errorf("cannot tell which format to write %q in; end it in .parquet or .xlsx, or in .csv, .tsv, .jsonl or .json "+
			"with or without .gz or .zst", path)
	}
	return t, nil
}

// Replace has fill make the file whole, in a draft, and moves that file to path, which is the target without its
// links. The old file is replaced if and only if there is no error. It is given to fill, or is nil if there is none.
func (t Target) Replace(ctx context.Context, d disk.Disk, path string, fill func(whole string, old fs.FileInfo) error) error {
	old, err := d.View(ctx).Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return CannotWrite(t.Given, err)
	case !old.Mode().IsRegular():
		return CannotWrite(t.Given, errors.New("it is a folder or a device"))
	case old.Mode().Perm()&0o222 == 0:
		return CannotWrite(t.Given, errors.New("it is read-only"))
	}
	draft, discard, err := disk.Draft(ctx, d, disk.Dir(path))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no folder %s", shown(disk.Dir(path)))
	}
	if err != nil {
		return CannotWrite(t.Given, err)
	}
	defer discard()
	whole := disk.Join(draft, "whole")
	if err := fill(whole, old); err != nil {
		return err
	}
	return disk.Finish(ctx, func(ctx context.Context) error { return CannotWrite(t.Given, d.Rename(ctx, whole, path)) })
}

// CannotWrite names the user's path in place of the draft's.
func CannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, disk.Cause(err))
}
