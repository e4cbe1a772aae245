package cluster_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/cluster/internal/storage"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/testkit/readcases"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestPathsThatOnlyTheClusterSees(t *testing.T) {
	dir := readcases.Folder(t, "y=1/it's é #1%41.csv", "n\n1\n", "y=2/b.csv.gz", readcases.Gzipped("n\n2\n"), "_SUCCESS", "", "bad.txt", "a,b\n1,2\n3\n")
	small, large := openReaders(t), openLargeReaders(t)
	for _, path := range []string{dir, dir + "/*/*.csv", dir + "/bad.txt", dir + "/bat.txt"} {
		requireSameOutcome(t, small.embedded.Read(path), small.cluster.Read(mounted(path)), path)
	}
	requireSameOutcome(t, large.embedded.Read(dir), large.cluster.Read(mounted(dir)))
	for _, start := range []string{"file://", "file:"} {
		requireSameOutcome(t, small.embedded.Read(dir), small.cluster.Read(start+dir))
	}
	_, err := small.cluster.Read(mounted(dir) + "/absent.csv").Count(t.Context())
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = small.cluster.Read("nosuchscheme:///a.csv").Count(t.Context())
	require.ErrorContains(t, err, `No FileSystem for scheme "nosuchscheme"`)
}

func TestLinksGiveEachFileOnce(t *testing.T) {
	r := openReaders(t)
	for _, c := range readcases.Links() {
		t.Run(c.Name, func(t *testing.T) { r.requireSameRead(t, filepath.Join(readcases.Folder(t, c.Files...), c.Path)) })
	}
}

func TestRelativePathsStartFromTheKernel(t *testing.T) {
	r := openReaders(t)
	t.Chdir(readcases.Folder(t, "data/10:30 a\\b.csv", "n\n1\n"))
	r.requireSameRead(t, "data/10:30 a\\b.csv")
	r.requireSameRead(t, "data/../data/*.csv")
}

// The cluster's default file system has other files than this machine, under the same names.
func TestFilesOfOneNameAreNotConfused(t *testing.T) {
	here := readcases.Folder(t, "both.csv", "here\n1\n", "only.csv", "here\n1\n")
	there, table := readcases.Folder(t, "both.csv", "there\n1\n"), strings.ToLower(rand.Text())
	settings := maps.Clone(sparksql.Settings)
	settings["fs.defaultFS"], settings["fs.viewfs.mounttable."+table+".link."+here] = "viewfs://"+table, "file://"+there
	client := connect.New(testengine.Cluster(t).URL, settings)
	st := storage.New(client)
	defer func() { require.NoError(t, errors.Join(st.Close(), client.Close())) }()
	t.Chdir(here)

	f, err := st.Probe(t.Context(), here+"/both.csv", source.ReadOptions{})
	require.NoError(t, err)
	require.Equal(t, "there", f.Columns[0].Name)
	_, err = st.Probe(t.Context(), "both.csv", source.ReadOptions{})
	require.ErrorContains(t, err, "is not the file of that name on this machine")
	_, err = st.Probe(t.Context(), "only.csv", source.ReadOptions{})
	require.ErrorContains(t, err, "only.csv: file does not exist on the cluster, though it does on this machine")
}

func TestCredentialsInPathsAreNotShown(t *testing.T) {
	r := openReaders(t)
	for _, db := range []*engine.Session{r.embedded, r.cluster} {
		for _, path := range []string{"viewfs://KEY:hu/sh@elsewhere/a.csv", "viewfs://elsewhere/a.csv?sig=hu/sh"} {
			_, err := db.Read(path).Count(t.Context())
			for _, err := range []error{err, db.From([]engine.Row{{"n": 1}}).Write(t.Context(), path)} {
				require.ErrorContains(t, err, "…")
				require.NotContains(t, err.Error(), "hu/sh")
			}
		}
	}
}

func TestEachActionSeesTheFilesAsTheyAre(t *testing.T) {
	r, dir := openReaders(t), t.TempDir()
	put := func(name string, n any) {
		require.NoError(t, r.embedded.From([]engine.Row{{"n": n}}).Write(t.Context(), filepath.Join(dir, name)))
	}
	probe := func() *source.File {
		f, err := (*lazy.Session)(r.cluster).Probe(t.Context(), dir+"/*.csv", source.ReadOptions{})
		require.NoError(t, err)
		return f
	}
	for _, extension := range []string{".csv", ".parquet"} {
		pattern := dir + "/*" + extension
		want, got := r.embedded.Read(pattern), r.cluster.Read(pattern)
		put("a"+extension, 100)
		requireSameOutcome(t, want, got)

		// The size and the modification time stay, as after cp -p.
		old, err := os.Stat(filepath.Join(dir, "a"+extension))
		require.NoError(t, err)
		put("a"+extension, 2.6)
		require.NoError(t, os.Chtimes(filepath.Join(dir, "a"+extension), old.ModTime(), old.ModTime()))
		requireSameOutcome(t, want, got)

		put("b"+extension, 3.5)
		requireSameOutcome(t, want, got)
	}
	require.Same(t, probe(), probe())
}

// Each file is many pieces long, and what decides its types or its layout comes late.
func TestFilesInPieces(t *testing.T) {
	var csv, json strings.Builder
	for i := range 15_000 {
		fmt.Fprintf(&csv, "%d,\"é,%d\",%02d/01/2024%s", i, i%7, 1+i%12, []string{"\r\n", "\r\n\r\n"}[i%2])
		fmt.Fprintf(&json, `{"n":%d,"l":[{"d":"2024-01-31"}]}`+"\n", i)
	}
	const header = "n,s,day\r\n"
	r := openLargeReaders(t)
	texts := map[string]string{
		"late.csv":     header + csv.String() + header + "2.6,,31/01/2024\r\n",
		"spanning.csv": header + csv.String() + "1,\"" + strings.Repeat("2,x,y\r\n", 20_000) + "\",31/01/2024\r\n",
		"cut.csv":      header + csv.String() + "1,x\r\n" + csv.String(),
		"late.jsonl":   json.String() + `{"n":2.6,"l":[{"k":1},null],"late":{}}`,
		"cut.jsonl":    json.String() + `{"n":` + "\n" + json.String(),
	}
	names := []string{"late.csv", "spanning.csv", "cut.jsonl"}
	if *everyFile {
		names = slices.Collect(maps.Keys(texts))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { r.requireSameRead(t, filepath.Join(readcases.Folder(t, name, texts[name]), name)) })
	}
}

func TestRowsOfManyPartitionsKeepTheirOrder(t *testing.T) {
	var pairs []string
	for i := range 6 {
		pairs = append(pairs, fmt.Sprintf("p-%d.csv", i*3), "n\n"+strings.Repeat(fmt.Sprintln(9-i), 1+100*i))
	}
	r, dir := openReaders(t), readcases.Folder(t, pairs...)
	r.requireSame(t, func(db *engine.Session) *engine.Frame { return db.Read(dir).Union(db.Read(dir).Where("n > 5")) })
}
