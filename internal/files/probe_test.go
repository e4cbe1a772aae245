package files

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// openDB opens DuckDB far from UTC, which no reading may depend on.
func openDB(t *testing.T) *sql.DB {
	t.Helper()
	db, err := sql.Open("duckdb", ducksql.Source)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	_, err = db.Exec("SET GLOBAL TimeZone = 'Asia/Tokyo'")
	require.NoError(t, err)
	return db
}

func put(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func putParquet(t *testing.T, db *sql.DB, dir, name, query string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	_, err := db.Exec("COPY (" + query + ") TO " + quote.Text(path))
	require.NoError(t, err)
	return path
}

func mustProbe(t *testing.T, p *Prober, path string) *source.File {
	t.Helper()
	f, err := p.Probe(t.Context(), path, source.ReadOptions{})
	require.NoError(t, err)
	return f
}

// scan returns the rows as JSON, after checking that DuckDB gives each column exactly the promised type.
func scan(t *testing.T, db *sql.DB, f *source.File) string {
	t.Helper()
	for _, c := range f.Columns {
		var got, want string
		query := fmt.Sprintf("SELECT typeof(%s), typeof(CAST(NULL AS %s)) FROM %s", quote.Name(c.Name), quote.Type(c.Type), ducksql.Scan(f))
		require.NoError(t, db.QueryRow(query).Scan(&got, &want))
		require.Equal(t, want, got, c.Name)
	}
	var rows []string
	var row string
	query := "SELECT CAST(to_json(r) AS VARCHAR) FROM " + ducksql.Scan(f) + " r"
	require.NoError(t, (&probe{db: db}).each(t.Context(), query, []any{&row}, func() error {
		rows = append(rows, row)
		return nil
	}))
	return "[" + strings.Join(rows, ",") + "]"
}

func TestProbeIsOncePerVersion(t *testing.T) {
	p, dir := NewProber(openDB(t), nil), t.TempDir()
	path := put(t, dir, "calls.csv", "n\n100\n")
	found := make([]*source.File, 8)
	var wg sync.WaitGroup
	for i := range found {
		wg.Go(func() {
			var err error
			found[i], err = p.Probe(t.Context(), path, source.ReadOptions{})
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	for _, f := range found {
		require.Same(t, found[0], f)
	}
	require.Equal(t, "calls", found[0].Table())

	other, err := p.Probe(t.Context(), path, source.ReadOptions{NullWords: []string{}})
	require.NoError(t, err)
	require.NotSame(t, found[0], other)

	// The size and the modification time stay, as after cp -p.
	info, err := os.Stat(path)
	require.NoError(t, err)
	put(t, dir, "calls.csv", "n\n2.6\n")
	require.NoError(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	require.Equal(t, "float", mustProbe(t, p, path).Columns[0].Type.String())

	require.Len(t, mustProbe(t, p, dir).Paths(), 1)
	put(t, dir, "more.csv", "n\n1\n")
	folder := mustProbe(t, p, dir)
	require.Len(t, folder.Paths(), 2)

	require.NoError(t, p.db.Close())
	require.Same(t, folder, mustProbe(t, p, dir), "a known table needs no query")
}

func TestProbeForgets(t *testing.T) {
	p, dir := NewProber(openDB(t), nil), t.TempDir()
	for i := range remembered + 10 {
		_, err := p.Probe(t.Context(), put(t, dir, fmt.Sprint(i, ".csv"), ""), source.ReadOptions{})
		require.ErrorContains(t, err, "empty")
	}
	require.Equal(t, remembered, p.tables.Len())
}

func TestProbeDoesNotRememberACancellation(t *testing.T) {
	p, path := NewProber(openDB(t), nil), put(t, t.TempDir(), "t.csv", "n\n1\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.Probe(ctx, path, source.ReadOptions{})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, `[{"n":1}]`, scan(t, p.db, mustProbe(t, p, path)))
}

func TestScanOfTextHasThePromisedTypes(t *testing.T) {
	p, dir := NewProber(openDB(t), nil), t.TempDir()
	csv := put(t, dir, "t.csv", "none,t,n\n,2024-01-31 10:00:00+02,NA\n,2024-01-31 10:00:00,1\n")
	require.Equal(t, `[{"none":null,"t":"2024-01-31 08:00:00","n":null},{"none":null,"t":"2024-01-31 10:00:00","n":1}]`,
		scan(t, p.db, mustProbe(t, p, csv)))
	json := put(t, dir, "t.jsonl", `{"l":[],"s":{"d":"2024-01-31","none":null},"k":{"a":1,"A":[]},"m":[1,"x"],"f":1e400,"g":1234567890123456}`)
	require.Equal(t, `[{"l":[],"s":{"d":"2024-01-31","none":null},"k":{"a":1,"A_2":[]},"m":["1","x"],"f":Infinity,"g":1234567890123456}]`,
		scan(t, p.db, mustProbe(t, p, json)))
}

func TestScanOfParquetHasThePromisedTypes(t *testing.T) {
	p := NewProber(openDB(t), nil)
	f := mustProbe(t, p, putParquet(t, p.db, t.TempDir(), "t.parquet", `SELECT
		255::UTINYINT AS small, 18446744073709551615::UBIGINT AS big, 0.5::FLOAT AS f, 1.50::DECIMAL(9,2) AS d,
		TIME '10:30:00' AS clock, '123e4567-e89b-12d3-a456-426614174000'::UUID AS id, 'b'::ENUM('a', 'b') AS e,
		'{"a":1}'::JSON AS j, INTERVAL 2 DAY AS span, TIMESTAMP_NS '2024-01-31 10:00:00.123456001' AS ns,
		[{'at': TIMESTAMPTZ '2024-01-31 10:00:00+02', n: 1::SMALLINT}, NULL] AS l,
		MAP {1: TIMESTAMPTZ '2024-01-31 10:00:00+00'} AS m`))
	require.Equal(t, `[{"small":255,"big":18446744073709551615,"f":0.5,"d":1.5,"clock":"10:30:00",`+
		`"id":"123e4567-e89b-12d3-a456-426614174000","e":"b","j":"{\"a\":1}","span":"2 days","ns":"2024-01-31 10:00:00.123456",`+
		`"l":[{"at":"2024-01-31 08:00:00","n":1},null],"m":{"1":"2024-01-31 10:00:00"}}]`, scan(t, p.db, f))
	require.Len(t, f.Notes, 2)

	_, err := p.Probe(t.Context(), putParquet(t, p.db, t.TempDir(), "t.parquet", "SELECT 1::VARIANT AS v"), source.ReadOptions{})
	require.ErrorContains(t, err, `column "v" has a type that cannot be read`)
}

// PyArrow wrote these files, with types that DuckDB does not write.
func TestParquetFromArrow(t *testing.T) {
	p := NewProber(openDB(t), nil)
	f := mustProbe(t, p, "testdata/arrow.parquet")
	require.Equal(t, "struct<price decimal(9,2), nothing null, n integer, clock time_ns, zoned timestamp>", types.StructOf(f.Columns...).String())
	require.Equal(t, `[{"price":1.5,"nothing":null,"n":7,"clock":"00:00:00.000000001","zoned":"2024-01-31 10:00:00.123456"}]`, scan(t, p.db, f))
	require.Equal(t, []string{"zoned: " + finerThanKept}, f.Notes)

	require.Equal(t, []string{"s.A_1: renamed, since names cannot be empty, be repeated or differ only in case"},
		mustProbe(t, p, "testdata/clashing.parquet").Notes)

	_, err := p.Probe(t.Context(), "testdata/decimal256.parquet", source.ReadOptions{})
	require.ErrorContains(t, err, `column "d" is a decimal of more than 38 digits`)
}

func TestParquetFilesThatDiffer(t *testing.T) {
	p, dir := NewProber(openDB(t), nil), t.TempDir()
	putParquet(t, p.db, dir, "a.parquet", "SELECT 1 AS n, {x: 1} AS s")
	putParquet(t, p.db, dir, "b.parquet", "SELECT {y: 'p'} AS s, 2.6::DOUBLE AS N, true AS late")
	require.Equal(t, `[{"n":1.0,"s":{"x":1,"y":null},"late":null},{"n":2.6,"s":{"x":null,"y":"p"},"late":true}]`,
		scan(t, p.db, mustProbe(t, p, dir)))

	putParquet(t, p.db, dir, "c.parquet", "SELECT 'one' AS n")
	_, err := p.Probe(t.Context(), dir, source.ReadOptions{})
	require.Regexp(t, `column "n" is float in .*a.parquet but text in .*c.parquet`, err)
}

func TestFiltersAndColumnsReachParquet(t *testing.T) {
	p, dir := NewProber(openDB(t), nil), t.TempDir()
	for _, folder := range []string{"y=2023", "y=2024"} {
		putParquet(t, p.db, dir, folder+"/t.parquet",
			"SELECT i AS wide, i::INTEGER AS narrow, i::VARCHAR AS label, i * 2 AS unused FROM range(100) r(i)")
	}
	var kind, plan string
	require.NoError(t, p.db.QueryRow("EXPLAIN (FORMAT json) SELECT label FROM "+ducksql.Scan(mustProbe(t, p, dir))+
		" WHERE wide > 7::BIGINT AND narrow < 50::BIGINT AND y = 2024").Scan(&kind, &plan))
	require.NotContains(t, plan, `"FILTER"`)
	require.Contains(t, plan, "wide>7")
	require.Contains(t, plan, `"Scanning Files": "1/2"`)
	require.NotContains(t, plan, "unused")
}

// Threads start in the middle of a large file, where quoted text can look like rows.
func TestRowsInsideQuotes(t *testing.T) {
	p := NewProber(openDB(t), nil)
	row := `1,"` + strings.Repeat("2,x\n", 2500) + "\"\n"
	f := mustProbe(t, p, put(t, t.TempDir(), "t.csv", "n,s\n"+strings.Repeat(row, 2000)))
	var rows, sum int
	require.NoError(t, p.db.QueryRow("SELECT count(s), sum(n)::INT FROM "+ducksql.Scan(f)).Scan(&rows, &sum))
	require.Equal(t, []int{2000, 2000}, []int{rows, sum})
}

func TestExplain(t *testing.T) {
	p, dir := NewProber(openDB(t), nil), t.TempDir()
	csv, json := put(t, dir, "t.csv", "a,b\n1,2\n"), put(t, dir, "t.jsonl", `{"a":1}`)
	parquet := putParquet(t, p.db, dir, "t.parquet", "SELECT i AS a FROM range(5000) r(i)")
	scanned := []*source.File{mustProbe(t, p, csv), mustProbe(t, p, json), mustProbe(t, p, parquet)}
	failure := func(f *source.File) error {
		_, err := p.db.Exec("SELECT sum(a) FROM " + ducksql.Scan(f))
		require.Error(t, err)
		return Explain(err, scanned)
	}

	put(t, dir, "t.csv", "a,b\n1,\"2\n\"\n3\n")
	require.ErrorContains(t, failure(scanned[0]), `t.csv, line 4: "3" has 1 field`)
	put(t, dir, "t.csv", "a,b\n1,2\nx,2\n")
	require.Regexp(t, `^[^\n]*t.csv, line 3: .*"x"[^\n]*$`, failure(scanned[0]))
	put(t, dir, "t.jsonl", "{\"a\":1}\n\n{\"a\":")
	require.ErrorContains(t, failure(scanned[1]), "t.jsonl, line 3: the JSON ends")

	pages, err := os.ReadFile(parquet)
	require.NoError(t, err)
	for _, at := range []int{4, 40} { // a page's header, and its data
		damaged := string(pages[:at]) + strings.Repeat("\xff", 100) + string(pages[at+100:])
		put(t, dir, "t.parquet", damaged)
		require.Regexp(t, `t.parquet: the .* is damaged`, failure(scanned[2]))
	}
	require.NoError(t, os.Remove(parquet))
	require.ErrorIs(t, failure(scanned[2]), os.ErrNotExist)

	_, overflow := p.db.Exec("SELECT a + 9223372036854775807 FROM " + ducksql.Scan(mustProbe(t, p, put(t, dir, "t.csv", "a\n1\n"))))
	for _, other := range []error{overflow, errors.New("other"), context.Canceled, nil} {
		require.Equal(t, other, Explain(other, scanned))
	}
}
