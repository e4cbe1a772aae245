// Package saved writes a provenance to a folder, and reads it back.
//
// Read saved.go first; manifest.go defines the format. The folder has one Parquet file for each table, named by its
// checksum, and a manifest that lists them. New tables are written beside the old ones and the manifest is replaced last,
// in one rename, so the folder always holds either the old provenance or the new.
//
// `manifest.json` has the format's name and version, a checksum of itself, the operators that run after evaluation, and the
// checksum of each table. A folder opens in every later release. A damaged one, or one of a later version, is refused. The
// tables are Parquet files named by their SHA-256, with columns `c0`, `c1` and so on:
//
//   - each family: the key, the default, for a choice the cell's own value and whether its cells differ, a number
//   - each form of guard: the factors of its variables, its constants, a number
//   - each part: the plain columns, a number
//   - monomials, separated: polynomial, coefficient, factors
//   - monomials, combined or hybrid: polynomial, a list of structs of the factors and the coefficient
//
// Factor 0 is the constant 1. The variables and then the guards follow, in the manifest's order and by their numbers.
// Polynomials are numbered part by part, row by row and column by column. A choice's value is its position in the domain from
// 1, or 0 for the cell's own value. Save writes version 3, whose manifest also has the form of each sum, and the named
// scenarios.
package saved

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

const manifestName = "manifest.json"

var tableName = regexp.MustCompile(`^[0-9a-f]{64}\.parquet$`)

// writing keeps one save from removing the tables of another.
var writing sync.Mutex

// Save stores a provenance at a path that is new, an empty folder, or an earlier save. The path is the engine's.
func Save(ctx context.Context, p *provenance.Provenance, path string) (err error) {
	b := p.Session().Backend()
	d := b.Disk()
	if path, err = d.Abs(path); err != nil {
		return err
	}
	writing.Lock()
	defer writing.Unlock()
	exists, err := checkTarget(ctx, d, path)
	if err != nil {
		return err
	}
	parent := path
	if !exists {
		parent = disk.Dir(path)
	}
	hidden, discard, err := disk.Draft(ctx, d, parent)
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", parent, disk.Cause(err))
	}
	defer discard()
	draft := disk.Join(hidden, "save")
	if err := d.Mkdir(ctx, draft); err != nil {
		return err
	}

	files := map[string]bool{}
	text, err := encode(p, func(table *source.Kept) (string, error) {
		sum, err := writeTable(ctx, b, table, draft)
		files[sum+".parquet"] = true
		return sum, err
	})
	if err != nil {
		return err
	}
	if err := d.WriteFile(ctx, disk.Join(draft, manifestName), text); err != nil {
		return err
	}
	return disk.Finish(ctx, func(ctx context.Context) error {
		if !exists {
			return d.Rename(ctx, draft, path)
		}
		return replace(ctx, d, draft, path, files)
	})
}

// replace moves the files of a draft's tables and then its manifest into a folder, and removes the tables that were there.
func replace(ctx context.Context, d disk.Disk, draft, path string, files map[string]bool) error {
	for _, name := range append(slices.Sorted(maps.Keys(files)), manifestName) {
		if err := d.Rename(ctx, disk.Join(draft, name), disk.Join(path, name)); err != nil {
			return err
		}
	}
	entries, _ := d.View(ctx).ReadDir(path, 0)
	for _, entry := range entries {
		if tableName.MatchString(entry.Name()) && !files[entry.Name()] {
			_ = d.RemoveAll(ctx, disk.Join(path, entry.Name())) // the save is done, and an old table does no harm
		}
	}
	return nil
}

// checkTarget refuses a path that holds anything of the user's.
func checkTarget(ctx context.Context, d disk.Disk, path string) (exists bool, err error) {
	view := d.View(ctx)
	info, err := view.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if !info.IsDir() {
		return true, errors.New("it is a file, and a provenance is saved as a folder; choose another path")
	}
	entries, err := view.ReadDir(path, 0)
	if err != nil {
		return true, err
	}
	text, _ := d.ReadFile(ctx, disk.Join(path, manifestName))
	if bytes.Contains(text, []byte(formatName)) {
		return true, nil
	}
	for _, entry := range entries {
		if !tableName.MatchString(entry.Name()) && !strings.HasPrefix(entry.Name(), disk.DraftPrefix) {
			return true, fmt.Errorf("the folder holds %s and is not a saved provenance; choose another path", entry.Name())
		}
	}
	return true, nil
}

// writeTable writes a table's file, and returns its checksum.
func writeTable(ctx context.Context, b backend.Backend, table *source.Kept, folder string) (string, error) {
	scan, columns := compose.Scan(table)
	items := lists.Map(columns, func(c plan.Column) plan.Item { // Parquet would change some values of spelt types
		return plan.Compute(c.Name, compose.Cast(c.Ref(), c.Type.AsText()))
	})
	path := disk.Join(folder, "table.parquet")
	if err := b.Write(ctx, compose.Project(scan, items...), path, source.WriteOptions{}); err != nil {
		return "", err
	}
	sum, err := b.Disk().Checksum(ctx, path)
	if err != nil {
		return "", err
	}
	return sum, b.Disk().Rename(ctx, path, disk.Join(folder, sum+".parquet"))
}
