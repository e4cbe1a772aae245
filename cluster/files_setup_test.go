package cluster_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/cluster/internal/storage"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var everyFile = flag.Bool("every-file", false, "read all the files on the cluster, and not a selection")

// mount is a file system that only Spark can resolve. It leads to this machine's temporary folder.
const mount = "viewfs://elsewhere/mounted"

// store is another scheme for the same mount.
const store = "store"

func init() {
	sparksql.Settings["fs."+store+".impl"] = "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme"
	sparksql.Settings["fs.viewfs.mounttable.elsewhere.link./mounted"] = "file://" + os.TempDir()
}

// mounted returns the name by which the cluster alone knows a temporary path.
func mounted(path string) string {
	return mount + strings.TrimPrefix(path, filepath.Clean(os.TempDir()))
}

// readers is a session on each engine.
type readers struct{ embedded, cluster *engine.Session }

func openReaders(t *testing.T) readers {
	t.Helper()
	return readers{testengine.Embedded(t), testengine.Spark(t)}
}

// openLargeReaders has the cluster take every table for a large one, and read it in the smallest pieces.
func openLargeReaders(t *testing.T) readers {
	t.Helper()
	r := openReaders(t)
	(*lazy.Session)(r.cluster).Backend().Disk().(*storage.Storage).Limits = storage.Limits{PieceBytes: 50_001}
	return r
}

// temporary matches the folder of a test, by any of its names.
var temporary = regexp.MustCompile(`\S*/Test[^/]*/\d+`)

// described spells a query's schema, notes and rows, with every digit.
func described(t *testing.T, q *engine.Frame) ([]string, error) {
	schema, err := q.Schema(t.Context())
	if err != nil {
		return nil, err
	}
	table, err := (*lazy.Frame)(q).Collect(t.Context())
	lines := []string{temporary.ReplaceAllString(schema.String(), "")}
	for _, row := range table.Maps() {
		lines = append(lines, types.Format(row, types.StructOf(table.Columns...)))
	}
	return lines, err
}

// theCall matches the start of an error, which may have part of a path.
var theCall = regexp.MustCompile(`^.*?Read\(.*?\): `)

// ownWords matches what each engine's parser says for itself, after what is wrong and where.
var ownWords = regexp.MustCompile(`(malformed JSON|not Parquet|cut short or damaged).*`)

// gzipLine matches the last digits of the line at which gzip fails, since decoders stop a few lines apart.
var gzipLine = regexp.MustCompile(`\d{3}: the compressed`)

// requireSameOutcome compares the schema, the notes and the rows in order, or else the errors.
func requireSameOutcome(t *testing.T, want, got *engine.Frame, context ...any) {
	t.Helper()
	wantLines, wantErr := described(t, want)
	gotLines, gotErr := described(t, got)
	said := func(err error) string {
		text := temporary.ReplaceAllString(theCall.ReplaceAllString(fmt.Sprint(err), ""), "")
		return gzipLine.ReplaceAllString(ownWords.ReplaceAllString(text, "$1"), "…: the compressed")
	}
	require.Equal(t, said(wantErr), said(gotErr), context...)
	requireSameLines(t, wantLines, gotLines, context...)
}

// requireSameLines shows only the first difference.
func requireSameLines(t *testing.T, want, got []string, context ...any) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		require.Equal(t, want[i], got[i], "line %d %v", i, context)
	}
	require.Equal(t, len(want), len(got), context...)
}

func (r readers) requireSameRead(t *testing.T, path string, opts ...engine.ReadOption) {
	t.Helper()
	r.requireSame(t, func(db *engine.Session) *engine.Frame { return db.Read(path, opts...) })
}

func (r readers) requireSame(t *testing.T, query func(*engine.Session) *engine.Frame, context ...any) {
	t.Helper()
	requireSameOutcome(t, query(r.embedded), query(r.cluster), context...)
}
