// Package storage reads and writes the files that a cluster sees, whether or not this machine sees them. Read storage.go
// first.
//
// Spark Connect cannot list, rename or seek in a file. Spark's readers of CSV and JSON pass over some faults and differ
// from DuckDB's on some files, and its writers leave a folder of parts. So each session is sent a small jar, whose
// sources are in java/: disk.go calls it on the driver, and scan.go, passes.go and write.go use it as a data source.
// It judges nothing, and does what a request (request.go) says. Parquet is left to Spark's own reader.
package storage

//go:generate go run ./generate

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
)

//go:embed storage.jar
var jar []byte

const jarName = "jars/wherefore-storage.jar"

// Limits are the sizes at which reading changes its way. Tests lower them, to take small files the way of large ones.
type Limits struct {
	// A CSV or JSON table within both of these is fetched to be probed.
	SmallBytes int64
	SmallFiles int
	// PieceBytes is what one task reads of such a table, or 0 to follow Spark's settings.
	PieceBytes int64
}

// Storage is the files of one cluster. It is a files.Cluster, and is safe for concurrent use.
type Storage struct {
	Limits Limits

	client *connect.Client
	views  *sync.Map // a *fileViews for each weak pointer to a source.File

	mu     sync.Mutex
	db     *sql.DB // DuckDB, for the probe
	prober *files.Prober
	closed bool
}

// New returns the storage that a client's server sees.
func New(client *connect.Client) *Storage {
	return &Storage{Limits: Limits{SmallBytes: 4 << 20, SmallFiles: 256}, client: client, views: &sync.Map{}}
}

// Close frees what the storage holds on this machine. It can be called again.
func (st *Storage) Close() error {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.closed = true; st.db == nil {
		return nil
	}
	defer st.prober.Close()
	return st.db.Close()
}

func (st *Storage) start() (*files.Prober, error) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.closed {
		return nil, errors.New("the session is closed")
	}
	if st.prober == nil {
		db, err := sql.Open("duckdb", ducksql.Source)
		if err != nil {
			return nil, fmt.Errorf("starting DuckDB: %w", err)
		}
		st.db, st.prober = db, files.NewClusterProber(db, st)
	}
	return st.prober, nil
}

// Probe settles how the files at a path are read. While they stay as they are, it starts no job.
func (st *Storage) Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error) {
	prober, err := st.start()
	if err != nil {
		return nil, err
	}
	f, err := prober.Probe(ctx, path, options)
	if errors.Is(err, os.ErrNotExist) && !disk.IsURL(path) {
		if _, here := os.Stat(path); here == nil {
			return nil, fmt.Errorf("%s: %w on the cluster, though it does on this machine; put it where the cluster can read it",
				path, os.ErrNotExist)
		}
	}
	if err != nil {
		return nil, err
	}
	// A relative path speaks of this machine's working folder, which on another machine may hold something else.
	if !filepath.IsAbs(path) && !disk.IsURL(f.Parts[0].Paths[0]) {
		for _, file := range f.Paths() {
			if here, err := os.Stat(file); err == nil && here.Size() != f.Sizes[file] {
				return nil, fmt.Errorf("the cluster's %s is not the file of that name on this machine; "+
					"give an absolute path or a URL to read the cluster's", file)
			}
		}
	}
	return f, checkReadable(f)
}

// do runs work in a session that has the jar.
func (st *Storage) do(ctx context.Context, work func(*connect.Session) error) error {
	return st.client.Do(ctx, func(s *connect.Session) error {
		if err := equip(ctx, s); err != nil {
			return err
		}
		return Explain(work(s))
	})
}

func equip(ctx context.Context, s *connect.Session) error {
	err := s.Artifact(ctx, jarName, jar)
	if refused, ok := errors.AsType[*connect.Failure](err); ok {
		return fmt.Errorf("files need a cluster that lets a session add a jar, and this one does not: %s", refused.Message)
	}
	return err
}

var faultInText = regexp.MustCompile(`wherefore-fault:([A-Za-z0-9+/=]+)`)

// Explain turns the failure of a job into the fault that it met in a file, if it met one.
func Explain(err error) error {
	failure, ok := errors.AsType[*connect.Failure](err)
	if !ok {
		return err
	}
	if m := faultInText.FindStringSubmatch(failure.Detail); m != nil {
		var fault files.Fault
		if text, bad := base64.StdEncoding.DecodeString(m[1]); bad == nil && json.Unmarshal(text, &fault) == nil {
			return &fault
		}
	}
	return explainParquet(failure)
}
