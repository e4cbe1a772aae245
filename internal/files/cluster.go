package files

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// Cluster holds files that this machine may not see, and makes passes over them. What is wrong with a file's content it
// reports as a *Fault.
type Cluster interface {
	disk.Disk

	// Small reports whether a CSV or JSON table of this size is to be fetched, which costs less than a job.
	Small(files int, bytes int64) bool
	// Fetch returns the content of each file.
	Fetch(ctx context.Context, paths []string) ([][]byte, error)
	// Schemas returns, for each Parquet file, one with its schema and no rows.
	Schemas(ctx context.Context, paths []string) ([][]byte, error)

	// Ends visits both ends of each file, in order, and checks all of a compressed one.
	Ends(ctx context.Context, paths []string, sizes map[string]int64, visit func(Ends) error) error
	// Skeletons visits JSON records that have the structures of a part's and none of its data: of its first records, in
	// order, if first is positive, and otherwise at least one for each structure.
	Skeletons(ctx context.Context, part source.Part, sizes map[string]int64, first int, visit func(record string) error) error
	// Query runs a SELECT, in the SQL that users can write, in which the values are the table texts.
	Query(ctx context.Context, values []Values, sizes map[string]int64, query string, yield func(row []any) error) error
	// Locate finds the first of the values that is this one without the spaces around it. The line is 0 if none is.
	Locate(ctx context.Context, values Values, sizes map[string]int64, value string) (path string, line int, err error)
}

// NewClusterProber returns a Prober of a cluster's files. It uses db, a DuckDB database, for what comes back from there.
func NewClusterProber(db *sql.DB, cluster Cluster) *Prober {
	p := NewProber(db, nil)
	p.disk, p.cluster = cluster, cluster
	return p
}

// partsOn is parts for a cluster's files. It never opens their paths, where this machine may have other files.
func (p *probe) partsOn(ctx context.Context, cluster Cluster) ([]source.Part, error) {
	scratch, err := os.MkdirTemp("", "wherefore-probe-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // the system clears its temporary files

	var size int64
	for _, n := range p.found.sizes {
		size += n
	}
	fetch := cluster.Fetch
	if p.found.format == source.Parquet {
		fetch = cluster.Schemas
	} else if !cluster.Small(len(p.found.files), size) {
		return p.parts(ctx, distant{p, cluster, scratch})
	}
	contents, err := fetch(ctx, p.found.files)
	if err != nil {
		return nil, err
	}
	return p.partsOfCopies(ctx, scratch, contents)
}

// partsOfCopies has DuckDB look at a copy of each file, and names the originals in the outcome.
func (p *probe) partsOfCopies(ctx context.Context, scratch string, contents [][]byte) ([]source.Part, error) {
	files := p.found.files
	defer func() { p.found.files = files }()
	p.found.files = make([]string, len(files))
	originals := make(map[string]string, len(files))
	for i, path := range files {
		folder := filepath.Join(scratch, strconv.Itoa(i))
		copied := filepath.Join(folder, filepath.Base(path))
		if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(copied, contents[i], 0o600)); err != nil {
			return nil, err
		}
		p.found.files[i], originals[copied] = copied, path
	}

	parts, err := p.parts(ctx, embedded{p})
	if f, ok := errors.AsType[*fault](err); ok && originals[f.path] != "" {
		f.path, f.text = originals[f.path], strings.ReplaceAll(f.text, f.path, originals[f.path])
	}
	for i, part := range parts {
		parts[i].Paths, parts[i].Decoded = slices.Clone(part.Paths), ""
		for j, copied := range part.Paths {
			parts[i].Paths[j] = originals[copied]
		}
		parts[i].CSV.Serial = p.found.format == source.CSV // nothing has shown that no value has a line end
	}
	return parts, err
}
