package cluster_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/cluster/internal/storage"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// parquetFolder has DuckDB write files, with types that no frame has, from pairs of a name and a query.
func parquetFolder(t *testing.T, pairs ...string) string {
	t.Helper()
	db, err := sql.Open("duckdb", ducksql.Source)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		_, err := db.Exec("COPY (" + pairs[i+1] + ") TO " + quote.Text(path) + " (FORMAT parquet)")
		require.NoError(t, err)
	}
	return dir
}

func TestParquetTypes(t *testing.T) {
	const plain = `255::UTINYINT AS u8, 65535::USMALLINT AS u16, 4294967295::UINTEGER AS u32, 18446744073709551615::UBIGINT AS u64,
		-1::TINYINT AS i8, -2::SMALLINT AS i16, -3 AS i32, 0.1::FLOAT AS f, 1.50::DECIMAL(4,2) AS d4, -1.5::DECIMAL(18,2) AS d18,
		-1.5::DECIMAL(38,9) AS d38, 'b'::ENUM('a', 'b') AS e, '{"a":1}'::JSON AS j, '\x00\xFF'::BLOB AS raw, DATE '0001-01-01' AS old,
		TIMESTAMP '1500-01-01 00:00:00.000001' AS us, TIMESTAMP_MS '2024-01-31 10:00:00.123' AS ms, TIMESTAMP_S '2024-01-31 10:00:00' AS s,
		TIMESTAMP_NS '2024-01-31 10:00:00.123456789' AS ns, TIMESTAMP_NS '1969-12-31 23:59:59.999999400' AS early,
		TIMESTAMPTZ '2024-01-31 10:00:00+02' AS zoned, NULL AS nothing, 1 AS "a.b ` + "`c`" + `", 2 AS _metadata`
	dir := parquetFolder(t, "t.parquet", "SELECT *, [p, NULL] AS l, MAP {2: p, 1: NULL} AS m FROM (SELECT "+plain+") p",
		"refused.parquet", `SELECT 1 AS n, TIME '10:30:00' AS clock, [{id: uuid()}] AS ids, INTERVAL 2 DAY AS span`,
		"nan.parquet", "SELECT unnest(['1', 'nan', '2']::DOUBLE[]) AS f")
	r := openReaders(t)
	r.requireSameRead(t, filepath.Join(dir, "t.parquet"))
	r.requireSameRead(t, "../internal/files/testdata/decimal256.parquet")
	r.requireSame(t, func(db *engine.Session) *engine.Frame {
		return db.Read("../internal/files/testdata/arrow.parquet").Drop("clock")
	})
	r.requireSame(t, func(db *engine.Session) *engine.Frame {
		return db.Read(filepath.Join(dir, "t.parquet")).Select("u8").Union(db.Read(filepath.Join(dir, "t.parquet")).
			Where("u8 > 200 AND u32 > 4000000000 AND i32 > -5000000000 AND f > 0.1 AND ns > TIMESTAMP '2024-01-31' AND d4 = 1.5").Select("u8"))
	}, "filters on columns that are widened")
	r.requireSame(t, func(db *engine.Session) *engine.Frame {
		return db.Read(filepath.Join(dir, "nan.parquet")).Where("f > 5")
	})
	for _, condition := range []string{"f > 5", "s.x <> 1"} {
		r.requireSame(t, func(db *engine.Session) *engine.Frame {
			return db.Read("../internal/files/testdata/nan.parquet").Where(condition)
		}, "statistics that leave NaN out: "+condition)
	}

	_, err := r.cluster.Read("../internal/files/testdata/clashing.parquet").Collect(t.Context())
	require.ErrorContains(t, err, `the Parquet column "s" cannot be read, since it has a name`)
	refused := r.cluster.Read(filepath.Join(dir, "refused.parquet"))
	requireSameOutcome(t, r.embedded.Read(filepath.Join(dir, "refused.parquet")).Select("n"), refused.Select("n"))
	for column, kind := range map[string]string{"clock": "times of day", "ids": "UUIDs", "span": "intervals"} {
		_, err := refused.Select(column).Collect(t.Context())
		require.ErrorContains(t, err, fmt.Sprintf("the Parquet column %q cannot be read, since it has %s", column, kind))
	}
}

func TestParquetFromPandas(t *testing.T) {
	r := openReaders(t)
	const dir = "../internal/files/testdata/"
	for _, name := range []string{"pandas", "indexed", "nested"} {
		r.requireSameRead(t, dir+name+".parquet")
	}
	r.requireSame(t, func(db *engine.Session) *engine.Frame {
		return db.Read(dir+"nested.parquet").Explode("twice", "e").Drop("twice")
	})
}

func TestInfiniteDatesInParquet(t *testing.T) {
	r, dir := openReaders(t), parquetFolder(t, "t.parquet", "SELECT 'infinity'::DATE AS d, ['-infinity'::TIMESTAMP] AS l")
	r.requireSameRead(t, dir)
	both := parquetFolder(t, "t.parquet", "SELECT s::DATE AS d, s::TIMESTAMP AS ts FROM unnest(['infinity', '-infinity']) u(s)")
	r.requireSame(t, func(db *engine.Session) *engine.Frame { return db.Read(both).Select("d::TEXT AS d", "ts::TEXT AS ts") })
	require.NoError(t, r.cluster.Read(dir).Write(t.Context(), dir+"/t.jsonl"))
	require.JSONEq(t, `{"d":"infinity","l":["-infinity"]}`, contentOf(t, dir+"/t.jsonl"))
}

func TestParquetFolders(t *testing.T) {
	r := openReaders(t)
	// Spark would take the largest file first.
	rows := func(from, n int) string {
		return fmt.Sprintf("SELECT %d - i AS n, [i, i] AS l FROM range(%d) r(i)", from, n)
	}
	dir := parquetFolder(t,
		"d=2024-01-31/k=a+b%2Fc é/p-2.parquet", rows(10, 3), "d=2024-01-31/k=a+b%2Fc é/p-10.parquet", rows(9000, 2000),
		"d=2024-02-01/k=__HIVE_DEFAULT_PARTITION__/it's [1]{a,b}*?#%41.parquet", rows(100, 50), "e.parquet", rows(7, 400))
	r.requireSame(t, func(db *engine.Session) *engine.Frame { return db.Read(dir).Where("n % 7 < 5").Explode("l", "member") })
	requireSameOutcome(t, r.embedded.Read(dir), r.cluster.Read(mounted(dir)))

	r.requireSameRead(t, parquetFolder(t,
		"a.parquet", "SELECT 1 AS n, {x: 1, m: MAP {1: 1}} AS s, DATE '2024-01-31' AS day, 1.5 AS d",
		"b.parquet", "SELECT {y: 'p', X: 0.5::DOUBLE} AS s, 2.6::DOUBLE AS N, true AS late, TIMESTAMP '2024-01-31 10:00:00' AS day, 100.25 AS d"))

	for _, name := range []string{"_t.parquet", ".t.parquet", "10:30.parquet"} {
		_, err := r.cluster.Read(filepath.Join(parquetFolder(t, name, "SELECT 1 AS n"), name)).Count(t.Context())
		require.ErrorContains(t, err, "the name of a Parquet file cannot")
	}

	// Only a query that needs the damaged file meets it.
	path := filepath.Join(dir, "e.parquet")
	pages, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(append(pages[:4:4], strings.Repeat("\xff", 100)...), pages[104:]...), 0o644))
	r.requireSame(t, func(db *engine.Session) *engine.Frame { return db.Read(dir).Where("d = DATE '2024-02-01'") })
	_, err = r.cluster.Read(dir).Collect(t.Context())
	require.ErrorContains(t, err, "e.parquet: the cluster cannot read the file: it is damaged")
}

func TestFiltersAndColumnsReachTheReaders(t *testing.T) {
	const query = "SELECT i AS wide, i::INTEGER AS narrow, {label: i::VARCHAR, spare: i} AS s, i * 2 AS unused FROM range(100) r(i)"
	dir := parquetFolder(t, "y=2023/t.parquet", query, "y=2024/t.parquet", query)
	json := filepath.Join(t.TempDir(), "t.jsonl")
	require.NoError(t, os.WriteFile(json, []byte(`{"wide":1,"narrow":1,"s":{"label":"x","spare":1},"unused":1,"y":1}`), 0o644))

	client := connect.New(testengine.Cluster(t).URL, sparksql.Settings)
	st := storage.New(client)
	defer func() { require.NoError(t, st.Close()); require.NoError(t, client.Close()) }()
	plan := func(path string) (plan string) {
		f, err := st.Probe(t.Context(), path, source.ReadOptions{})
		require.NoError(t, err)
		require.NoError(t, client.Do(t.Context(), func(s *connect.Session) error {
			table, err := st.Table(t.Context(), s, f, true)
			require.NoError(t, err)
			query := connect.SQL("EXPLAIN FORMATTED SELECT s.label FROM " + table + " WHERE wide > 7L AND narrow < 50L AND y = 2024L")
			return s.Query(t.Context(), query, []*types.Type{types.Text}, func(row []any) error {
				plan = row[0].(string)
				return nil
			})
		}))
		return plan
	}
	parquet := plan(dir)
	require.Regexp(t, `PushedFilters: .*GreaterThan\(wide,7\), LessThan\(narrow,50\)`, parquet)
	require.Contains(t, parquet, "ReadSchema: struct<wide:bigint,narrow:bigint,s:struct<label:string>")
	scan := plan(json)
	require.Contains(t, scan, "narrow")
	require.NotContains(t, scan, "unused")
}
