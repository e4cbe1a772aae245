// Package spark is the cluster's backend: it runs plans on Spark, over Spark Connect. Read spark.go first.
package spark

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/cluster/internal/storage"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Backend is a session on a Spark Connect server. It connects when it is first needed, and again when it must.
type Backend struct {
	client    *connect.Client
	release   func() // what else ends with it
	sent      sentRows
	held      *sync.Map // a *held for the name of each kept table whose rows are in Go
	storage   *storage.Storage
	described sync.Map // the last *source.Attached for each name in the catalog
}

// New returns a backend for the server at an sc:// URL. Closing it also calls release.
func New(url string, release func()) *Backend {
	b := &Backend{client: connect.New(url, sparksql.Settings, sparksql.Tuning...), release: release, held: &sync.Map{}}
	b.storage = storage.New(b.client)
	// A cell that is run again drops its session without closing it.
	client := b.client
	runtime.AddCleanup(b, func(files *storage.Storage) { go func() { _, _ = client.Close(), files.Close(); release() }() }, b.storage)
	return b
}

// Connect returns once the server has answered.
func (b *Backend) Connect(ctx context.Context) error {
	return b.client.Do(ctx, func(*connect.Session) error { return nil })
}

// Abandoner returns a function that fails every action with the reason why the server has gone for good. It does not
// keep the backend from becoming garbage.
func (b *Backend) Abandoner() func(reason error) { return b.client.Abandon }

// Close ends the session, and its jobs. It can be called again.
func (b *Backend) Close() error {
	defer b.release()
	return errors.Join(b.client.Close(), b.storage.Close())
}

// SQL returns the statement that Spark would run.
func (b *Backend) SQL(root plan.Node) (string, error) {
	tables := map[source.Source]string{}
	for _, scan := range plan.Scans(root) {
		switch from := scan.Source.(type) {
		case *source.File:
			tables[from] = sparksql.Name(from.Name) // which stands for its views
		case *source.Attached:
			tables[from] = sparksql.Catalogued(from, false)
		case *source.Kept:
			tables[from] = sparksql.Name(from.Name)
		}
	}
	return sparksql.Select(root, tables, "")
}

// run readies the plan's sources in a session, and gives its statement to do, which may be called twice.
func (b *Backend) run(ctx context.Context, root plan.Node, do func(s *connect.Session, statement string) error) error {
	ctx, action, end := backend.Begin(ctx)
	defer end()
	root, err := action.Unstaged(ctx, b, root)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(b)
	defer runtime.KeepAlive(root) // the view of a source is dropped once that is garbage
	return b.client.Do(ctx, func(s *connect.Session) (err error) {
		tables, inOrder := map[source.Source]string{}, plan.OrderedScans(root)
		if plan.InSourceOrder(root) {
			inOrder = plan.Scans(root)
		}
		for _, scan := range plan.Scans(root) {
			from := scan.Source
			ordered := slices.ContainsFunc(inOrder, func(scan *plan.Scan) bool { return scan.Source == from })
			switch from := from.(type) {
			case *source.File:
				tables[from], err = b.storage.Table(ctx, s, from, ordered)
			case *source.Attached:
				tables[from] = sparksql.Catalogued(from, ordered && from.Shuffled)
			case *source.Kept:
				tables[from], err = b.keptTable(ctx, s, from)
			case *source.Rows:
				if worthSending(from) {
					tables[from], err = b.sent.table(ctx, s, from)
				}
			}
			if err != nil {
				return err
			}
			if !ordered && tiny(from) {
				tables[from] = "(SELECT /*+ COALESCE(1) */ * FROM " + tables[from] + ")"
			}
		}
		var watch string
		if plan.HasNode(root, gen.PairsAll) {
			if watch, err = storage.Watch(ctx, s); err != nil {
				return err
			}
		}
		statement, err := sparksql.Select(root, tables, watch)
		if err != nil {
			return err
		}
		return explainLoss(storage.Explain(do(s, statement)))
	})
}

const tinyRows = 20_000

// tiny reports whether a source is so small that one task should read it. Spark then knows that its rows are all in one
// place, and groups and sorts them with no shuffle, each of which would be a job.
func tiny(from source.Source) bool {
	switch from := from.(type) {
	case *source.Kept:
		return from.Count <= tinyRows && !slices.ContainsFunc(from.Columns, func(c types.Field) bool { return c.Type.Elem != nil })
	case *source.File:
		return len(from.Sizes) == 1 && from.Sizes[from.Parts[0].Paths[0]] <= 256<<10
	default:
		return false
	}
}

// Query passes each row of the result to yield.
func (b *Backend) Query(ctx context.Context, root plan.Node, most int, yield func(row []any) error) error {
	columns := visibleTypes(root)
	return b.run(ctx, root, func(s *connect.Session, statement string) error {
		if most > 0 {
			// A bare LIMIT gathers the partitions in the order in which they arrive.
			place := sparksql.Name("place " + rand.Text())
			statement = fmt.Sprintf("SELECT * EXCEPT (%[1]s) FROM (SELECT *, monotonically_increasing_id() AS %[1]s FROM (%s)) "+
				"ORDER BY %[1]s LIMIT %[3]d", place, statement, most)
		}
		return s.Query(ctx, connect.SQL(statement), columns, yield)
	})
}
