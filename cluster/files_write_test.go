package cluster_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/readcases"
)

// awkwardRows writes values of every type, in files that each become a partition.
func awkwardRows(t *testing.T, db *engine.Session) string {
	floats := []float64{0, math.Copysign(0, -1), 1, 0.1, 1e-4, 1e-5, 1e-6, 1e-7, 1e15, 1e16, 1e20, 1e21, 123456789.125, 2e23, 5e-324,
		math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
	texts := []string{"", " ", "a,b", "a\tb", `"q"`, "l\nf", "c\rr", "#1", `\`, "é😀\u2028", "\x01\x1f\x7f\b\f", "=1+1", "-5", "-5\n", "+1.5", " @x", "\v=1",
		"＝1", "NULL", "a/b'"}
	random := rand.New(rand.NewPCG(1, 2))
	dir := t.TempDir()
	for file := range 3 {
		rows := []engine.Row{{"none": nil}}
		for i, text := range texts {
			f := floats[i%len(floats)]
			if file > 0 {
				f = math.Float64frombits(random.Uint64())*float64(file-1) + random.NormFloat64()*math.Pow10(i-8)
			}
			at := time.Date(1+i*500, 2, 3, 4, 5, 6, i%3*i*1000, time.UTC)
			rows = append(rows, engine.Row{
				"n": int64(i-1) * 5e17, "f": f, "=s": text, "raw": []byte{byte(0xf8 + i), 255}, "at": at, "b": i%2 == 0,
				`a "nest", too`: engine.Row{"l": []any{f, nil}, "s": text, "m": map[int][]byte{i: {1}, -1: nil}, "at": at, "e": []any{}},
			})
		}
		q := db.From(rows).With("day", `"at"::DATE`).With("d", "(n / 1e18 - 0.5)::DECIMAL(9,2)").With("wide", "d::DECIMAL(30,4)").
			With("small", "(d / 100)::DECIMAL(4,4)").With("middle", "d::DECIMAL(18,3)").With("all", "{d: d, wide: wide, small: small, middle: middle}")
		require.NoError(t, q.Write(t.Context(), filepath.Join(dir, fmt.Sprint(file, ".parquet"))))
	}
	return dir
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	if strings.HasSuffix(path, ".gz") {
		unzipped, err := gzip.NewReader(bytes.NewReader(content))
		require.NoError(t, err)
		content, err = io.ReadAll(unzipped)
		require.NoError(t, err)
	}
	if strings.HasSuffix(path, ".zst") {
		decoder, err := zstd.NewReader(nil)
		require.NoError(t, err)
		defer decoder.Close()
		content, err = decoder.DecodeAll(content, nil)
		require.NoError(t, err)
	}
	return string(content)
}

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func TestWriteGivesWhatDuckDBGives(t *testing.T) {
	r := openReaders(t)
	input := awkwardRows(t, r.embedded)
	all := func(db *engine.Session) *engine.Frame {
		return db.Read(input + "/0.parquet").Union(db.Read(input + "/1.parquet").Where("n = 7")).Union(db.Read(input + "/[12].parquet"))
	}
	none := func(db *engine.Session) *engine.Frame { return db.Read(input + "/0.parquet").Where("n = 7") }
	sorted := func(db *engine.Session) *engine.Frame { return db.Read(input).Select(`"=s"`).OrderBy(`"=s" DESC`) }
	for _, c := range []struct {
		name  string
		query func(*engine.Session) *engine.Frame
		opts  []engine.WriteOption
	}{
		{"it's [1].csv", all, nil}, {"t.tsv.gz", all, []engine.WriteOption{engine.KeepFormulas()}}, {"t.jsonl", all, nil},
		{"t.json.gz", all, nil}, {"t.json.zst", all, nil}, {"T.PARQUET", all, nil}, {"sorted.csv", sorted, nil},
		{"none.csv", none, nil}, {"none.json", none, nil}, {"none.parquet", none, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			want, got := filepath.Join(t.TempDir(), c.name), filepath.Join(t.TempDir(), c.name)
			require.NoError(t, c.query(r.embedded).Write(t.Context(), want, c.opts...))
			require.NoError(t, c.query(r.cluster).Write(t.Context(), got, c.opts...))
			require.Equal(t, []string{c.name}, namesIn(t, filepath.Dir(got)))
			if !strings.EqualFold(filepath.Ext(got), ".parquet") {
				requireSameLines(t, strings.Split(contentOf(t, want), "\n"), strings.Split(contentOf(t, got), "\n"))
			}
			requireSameOutcome(t, r.embedded.Read(want), r.embedded.Read(got))
			requireSameOutcome(t, r.embedded.Read(want), r.cluster.Read(got))
		})
	}
}

func TestWriteReplacesOnlyOnSuccess(t *testing.T) {
	db := openReaders(t).cluster
	dir := readcases.Folder(t, "out.csv", "n\n1\n", "in.csv", "s\n"+strings.Repeat("1\n", 5000)+"x\n")
	path, link := filepath.Join(dir, "out.csv"), filepath.Join(dir, "link.csv")
	require.NoError(t, os.Chmod(path, 0o600))
	require.NoError(t, os.Symlink(path, link))
	requireOnly := func(want string) {
		t.Helper()
		require.Equal(t, want, contentOf(t, path))
		require.Equal(t, []string{"in.csv", "link.csv", "out.csv"}, namesIn(t, dir))
	}

	in := db.Read(filepath.Join(dir, "in.csv"))
	require.ErrorContains(t, in.Select("s::INT AS n").Write(t.Context(), path), `x`)
	require.ErrorContains(t, in.Write(t.Context(), filepath.Join(dir, "out.xls")), "end it in .parquet")
	require.ErrorContains(t, in.Write(t.Context(), filepath.Join(dir, "absent", "out.csv")), "there is no folder")
	requireOnly("n\n1\n")

	// The interrupt comes once a task has begun to write a hundred million rows.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for pieces := []string(nil); len(pieces) == 0 && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			pieces, _ = filepath.Glob(filepath.Join(dir, ".wherefore-*", "*"))
		}
		cancel()
	}()
	long := in.With("l", "string_split(repeat(s || ',', 20000), ',')").Explode("l", "member").Select("member")
	require.ErrorIs(t, long.Write(ctx, path), context.Canceled)
	requireOnly("n\n1\n")

	require.NoError(t, db.Read(path).Select("n + 1 AS n").Write(t.Context(), link))
	requireOnly("n\n2\n")
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestWriteWhereOnlyTheClusterSees(t *testing.T) {
	r, path := openReaders(t), filepath.Join(t.TempDir(), "t.parquet")
	require.NoError(t, r.cluster.From([]engine.Row{{"n": 1}}).Write(t.Context(), mounted(path)))
	require.NoError(t, r.cluster.Read(mounted(path)).Select("n + 1 AS n").Write(t.Context(), mounted(path)))
	requireSameOutcome(t, r.embedded.From([]engine.Row{{"n": 2}}), r.embedded.Read(path))
}

// Like some object stores, this scheme has no FileContext.
func TestWriteToAStore(t *testing.T) {
	r, dir := openReaders(t), t.TempDir()
	path := strings.Replace(mounted(dir), "viewfs:", store+":", 1) + "/new/prefix/t.csv"
	for n := range 2 {
		require.NoError(t, r.cluster.From([]engine.Row{{"n": n}}).Write(t.Context(), path))
		require.Equal(t, fmt.Sprintf("n\n%d\n", n), contentOf(t, dir+"/new/prefix/t.csv"))
	}
	require.Subset(t, []string{"t.csv", ".t.csv.crc"}, namesIn(t, dir+"/new/prefix"))
}

// interruptedOnceMade returns a context that ends as soon as a path exists.
func interruptedOnceMade(t *testing.T, path string) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for _, err := os.Stat(path); err != nil && ctx.Err() == nil; _, err = os.Stat(path) {
			time.Sleep(100 * time.Microsecond)
		}
	}()
	return ctx
}

func TestLateInterruptIsNoFailure(t *testing.T) {
	r := openReaders(t)
	for _, db := range []*engine.Session{r.embedded, r.cluster} {
		dir := t.TempDir()
		require.NoError(t, db.From([]engine.Row{{"n": 1}}).Write(interruptedOnceMade(t, dir+"/t.csv"), dir+"/t.csv"))
		p, err := whatif.Load(t.Context(), db, "../engine/whatif/testdata/saved/v1-combined")
		require.NoError(t, err)
		require.NoError(t, p.Save(interruptedOnceMade(t, dir+"/saved"), dir+"/saved"))
		require.Equal(t, []string{"saved", "t.csv"}, namesIn(t, dir))
	}
}

func TestWriteClearsWhatAKilledOneLeft(t *testing.T) {
	r := openReaders(t)
	for _, db := range []*engine.Session{r.embedded, r.cluster} {
		dir := readcases.Folder(t, ".wherefore-0123456789abcdef-1-1-"+strings.Repeat("A", 26)+"/whole", "n\n", ".wherefore-mine/a", "")
		require.NoError(t, db.From([]engine.Row{{"n": 1}}).Write(t.Context(), dir+"/t.csv"))
		require.Equal(t, []string{".wherefore-mine", "t.csv"}, namesIn(t, dir))
	}
}

func TestParquetKeepsNativeTypes(t *testing.T) {
	r := openReaders(t)
	for _, db := range []*engine.Session{r.embedded, r.cluster} {
		path := filepath.Join(t.TempDir(), "t.parquet")
		require.NoError(t, db.SQL("SELECT 0.7::FLOAT AS r, [0.7::FLOAT] AS l, TIMESTAMPTZ '2024-01-31 08:00:00' AS seen", nil).Write(t.Context(), path))
		n, err := db.Read(path).Where(`r >= 0.7 AND l[1] = 0.7 AND seen = '2024-01-31 10:00:00+02'`).Count(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, 1, n)
	}
}

func TestWorkbooksAreWrittenButNotRead(t *testing.T) {
	r, path := openReaders(t), filepath.Join(t.TempDir(), "a.xlsx")
	const query = `SELECT 9007199254740993 AS n, 1.5::DOUBLE AS f, '=1' AS s, DATE '2024-02-29' AS d`
	require.NoError(t, r.cluster.SQL(query, nil).Write(t.Context(), path))
	requireSameOutcome(t, r.embedded.SQL(query, nil), r.embedded.Read(path))
	_, err := r.cluster.Read(path).Count(t.Context())
	require.ErrorContains(t, err, "a cluster cannot read workbooks; read it in a session without one")
}
