package planner_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var everyValue = flag.Bool("every-value", false, "compare every expression over typed values with DuckDB, and not a sample")

// typedRows has a column of each type that DuckDB tells apart, with values at which the types differ.
const typedRows = `SELECT id, i8::TINYINT AS i8, i16::SMALLINT AS i16, i32::INTEGER AS i32, i64::BIGINT AS i64, u8::UTINYINT AS u8,
	r::FLOAT AS r, f::DOUBLE AS f, m::DECIMAL(15,2) AS m, d::DATE AS d, ts::TIMESTAMP AS ts, tz::TIMESTAMPTZ AS tz, s, w,
	ts::TIME AS clock, to_days(u8) AS span, md5(s)::UUID AS uu, [r::FLOAT, 0.1] AS rs, [i64::BIGINT, 700] AS ns, {x: r::FLOAT} AS o
FROM (VALUES
	(1, 7, 7, 7, 7, 7, '0.7', '0.7', 7.4, '2024-02-29', '2024-02-29 09:00', '2024-02-29 08:00:00+00', '700', '2024-02-29 10:00:00+02:00'),
	(2, 100, 700, 16777217, 16777217, 200, '16777216', '0.30000000000000004', 0.7, '2024-03-01', '2024-02-29 10:00', '2024-02-29 10:00:00+00', '0.7', '2024-02-29'),
	(3, -128, -32768, 2147483647, 9007199254740993, 0, '2.5', '2.5', 2.5, '2024-02-28', '2024-03-01', '2024-03-01 00:00:00+00', '-7.5', '2024-02-29T23:30:00-05'),
	(4, 8, 8, -8, 8, 8, '1.005', '127.4', 9999999999999.99, '1969-12-31', '1969-12-31 23:59:59.5', '1969-12-31 23:59:59.5+00', '1e2', '2024-02-29T10:00:00Z'),
	(5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
) AS v(id, i8, i16, i32, i64, u8, r, f, m, d, ts, tz, s, w)`

// typed has those rows as the table t.
func typed(t testing.TB) pair {
	p, path := newPair(t), filepath.Join(t.TempDir(), "t.parquet")
	_, err := p.bare.Exec("SET GLOBAL TimeZone = 'UTC'; COPY (" + typedRows + ") TO " + quote.Text(path))
	require.NoError(t, err)
	p.add(t, "t", path)
	return p
}

// exactly spells a value so that only the same value looks alike, whatever its type.
func exactly(value any) string {
	switch v := value.(type) {
	case float32:
		return exactly(float64(v))
	case float64:
		if exact := new(big.Rat).SetFloat64(v); exact != nil {
			return exact.RatString()
		}
		return fmt.Sprint(v)
	case []any:
		var members []string
		for _, member := range v {
			members = append(members, exactly(member))
		}
		return fmt.Sprint(members)
	default:
		return spell(value)
	}
}

// values gives a statement's first column in both, where each gives one.
func (p pair) values(t *testing.T, text string) (want, got []string, err error) {
	rows, err := p.bare.Query(text)
	for err == nil && rows.Next() {
		var value any
		require.NoError(t, rows.Scan(&value))
		want = append(want, exactly(value))
	}
	if err != nil || rows.Err() != nil {
		want = nil
	}
	table, err := (*lazy.Frame)(p.db.SQL(text, p.tables)).Collect(t.Context())
	for _, row := range table.Rows {
		got = append(got, exactly(row[0]))
	}
	return want, got, err
}

func TestNativeTypesGiveDuckDBsValues(t *testing.T) {
	p := typed(t)
	for _, e := range []string{
		"TRY_CAST(700 AS TINYINT)", "TRY_CAST(i32 AS SMALLINT)", "TRY_CAST(s AS TINYINT)", "TRY_CAST(ns AS TINYINT[])", "TRY_CAST(i64 AS INTEGER)",
		"r >= 0.7", "r IN (0.7, 1.005)", "r BETWEEN 0.1 AND 0.7", "r = i32", "r = '0.7'", "r::DOUBLE >= 0.7", "o.x = 0.7", "list_contains(rs, 0.1)",
		"r * 3", "r / 3", "r + m", "round(r, 2)", "r::VARCHAR", "concat(r, '')", "rs::VARCHAR", "f::FLOAT", "0.1::REAL * 3", "f = 0.30000000000000004",
		"try(i8 + i8)", "try(i8 * 100)", "try(i8 * 1000)", "try(i32 * i16)", "try(i32::BIGINT * i32)", "try(-i8)", "try(100000 * 100000)", "try(m * i32)",
		"i32 = '7.4'", "i32 IN ('7.5', 0)", "m = '7.404'", "d = '2024-02-29 10:00'", "d < '2024-02-29 10:00:00'", "d BETWEEN '2024-02-29 10:00' AND '2024-03-01'",
		"w::TIMESTAMP", "w::TIMESTAMPTZ", "w::DATE", "TIMESTAMP '2024-02-29 10:00:00+02'", "DATE '2024-02-29 23:00:00-05'",
		"tz = '2024-02-29 10:00:00+02'", "tz + INTERVAL 1 HOUR > '2024-02-29 11:30:00+02'", "tz::VARCHAR", "tz::TIMESTAMP::VARCHAR",
		"clock BETWEEN '8:00' AND '10:00'", "clock > '9:30'", "uu = 'E5841DF2-166D-D424-A571-27423D276BBE'", "span::VARCHAR < '8'",
		"span > '30 days'", "ts = '2024-02-29 10:00:00+02'", "CASE WHEN id > 2 THEN span END > INTERVAL 1 DAY",
		"date_diff('hour', d, '2024-03-01 10:00')", "date_diff('hour', tz, '2024-03-01 10:00:00+02')", "try(coalesce(i8, 0) + 100)", "strftime(tz, '%H %Z')", "-(u8 + i8)",
		"-u8", "try(u8 - 100)", "try(u8 + u8)", "f::HUGEINT", "ceil(i32)::VARCHAR", "i64::HUGEINT % 0.7", "nullif(i64, f)", "nullif(d, ts)::VARCHAR", "nullif(i8, 2.5)::VARCHAR",
	} {
		want, got, err := p.values(t, "SELECT "+e+" FROM t ORDER BY id")
		require.NotEmpty(t, want, "DuckDB: %s", e)
		assert.NoError(t, err, e)
		assert.Equal(t, want, got, e)
	}
	for _, text := range []string{
		"SELECT i64::VARCHAR FROM (SELECT f AS i64 FROM t) RIGHT JOIN t USING (i64) ORDER BY id",
		"SELECT x >= 0.7 FROM (SELECT id, r AS x FROM t UNION ALL SELECT 9, 0.7) ORDER BY id",
		"SELECT x::VARCHAR FROM (SELECT sum(m) AS x FROM t UNION ALL SELECT sum(m * 0.125) FROM t) ORDER BY x",
		"SELECT CASE WHEN false THEN sum(m) ELSE sum(m * 0.125) END FROM t",
		"SELECT try(n * n * 1000) FROM (SELECT sum(i64) AS n FROM t)",
		"SELECT max(r) = 0.7 FROM t WHERE id = 1", "SELECT sum(r) = 0.7 FROM t WHERE id = 1",
	} {
		want, got, err := p.values(t, text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestWhatDuckDBReadsOtherwiseIsRefused(t *testing.T) {
	p := typed(t)
	for text, want := range map[string]string{
		"SELECT CAST(700 AS TINYINT)":                       "out of range",
		"SELECT n FROM t, unnest(ns) AS n":                  "unnest(...) AS t(n)",
		"SELECT count(n) FROM t, unnest(ns) AS n":           "unnest(...) AS t(n)",
		"SELECT id FROM t, unnest(ns) AS n WHERE n IS NULL": "unnest(...) AS t(n)",
	} {
		_, _, err := p.values(t, text)
		assert.ErrorContains(t, err, want, text)
	}
	// DuckDB takes neither, so the member is all that they can mean.
	for text, want := range map[string][]string{
		"SELECT n FROM t, unnest(ns) AS n WHERE n = 8":           {"8"},
		"SELECT count(*) FROM t, unnest(ns) AS n WHERE n < 10":   {"2"},
		"SELECT e.x = 0.7 FROM t, unnest([o]) AS e WHERE id = 1": {"true"},
	} {
		duck, got, err := p.values(t, text)
		require.NoError(t, err, text)
		assert.Empty(t, duck, text)
		assert.Equal(t, want, got, text)
	}
}

func TestAFloat32ArgumentEqualsItsDigitsInEitherWidth(t *testing.T) {
	p := typed(t)
	for _, q := range []*engine.Frame{
		p.tables["t"].Where("r = $1 AND f = $1", float32(0.7)), p.tables["t"].Where("r IN ($1) AND f IN ($1)", []float32{0.7, 9}),
		p.tables["t"].Where("r = " + engine.Lit(float32(0.7))),
	} {
		n, err := q.Count(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, 1, n)
	}
}

// typedExpressions puts every operand, and every pair of them, into every form.
func typedExpressions() (all []string) {
	numbers := strings.Fields("i8 i32 i64 u8 r f m 3 100000 0.7 0.30000000000000004 16777217 0.7e0 '7.5' '0.704' '1e2' i64::HUGEINT m::DECIMAL(38,0) m::DECIMAL(38,20) 0.125")
	moments := []string{"d", "ts", "tz", "'2024-02-29'", "'2024-02-29 10:00'", "'2024-02-29 10:00:00+02'", "'2024-02-29T23:30:00-05:00'", "DATE '2024-02-29'"}
	alike := []string{
		"a = b", "a < b", "a IS DISTINCT FROM b", "a IN (b, b)", "a BETWEEN b AND b", "coalesce(a, b)", "greatest(a, b)", "nullif(a, b)",
		"CASE WHEN id = 1 THEN a ELSE b END", "[a, b]", "list_contains([a], b)", "a - b", "coalesce(a, b)::VARCHAR", "a || b",
	}
	arithmetic := []string{"a + b", "a * b", "a / b", "a % b", "a // b", "pow(a, b)", "try(a + b)", "try(a * b)", "try(a - b)", "try(a * b * a)", "(a * b)::VARCHAR"}
	single := []string{
		"-a", "try(abs(a))", "sign(a)", "round(a)", "round(a, 2)", "round(a, 1)::VARCHAR", "floor(a)", "ceil(a)::VARCHAR", "trunc(a)", "try(sqrt(a))", "list_sum([a, a])",
		"a + 1", "a + INTERVAL 1 DAY", "date_trunc('month', a)::VARCHAR", "last_day(a)", "epoch(a)", "hour(a)", "strftime(a, '%Y %H')", "date_diff('hour', a, tz)",
		"[a]::VARCHAR", "try(to_timestamp(a))::VARCHAR",
	}
	for _, to := range strings.Fields("TINYINT INTEGER BIGINT HUGEINT FLOAT DOUBLE DECIMAL(9,2) DECIMAL(30,12) BOOLEAN VARCHAR DATE TIMESTAMP TIMESTAMPTZ") {
		single = append(single, "TRY_CAST(a AS "+to+")", "TRY_CAST([a] AS "+to+"[])", "TRY_CAST(a AS "+to+")::VARCHAR")
	}
	fill := func(form, a, b string) string {
		return operand.ReplaceAllStringFunc(form, func(hole string) string { return map[string]string{"a": a, "b": b}[hole] })
	}
	for _, group := range []struct{ operands, forms []string }{{numbers, slices.Concat(alike, arithmetic)}, {moments, alike}} {
		for _, form := range group.forms {
			for _, a := range group.operands {
				for _, b := range group.operands {
					all = append(all, fill(form, a, b))
				}
			}
		}
	}
	for _, form := range single {
		for _, a := range slices.Concat(numbers, moments, []string{"s", "w"}) {
			all = append(all, fill(form, a, ""))
		}
	}
	return all
}

var operand = regexp.MustCompile(`\b[ab]\b`)

func TestWhatDuckDBAcceptsHasItsValuesOrIsRefused(t *testing.T) {
	p, all := typed(t), typedExpressions()
	if !*everyValue {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		all = all[:testengine.Cases(600)]
	}
	accepted, refused := 0, 0
	for _, e := range all {
		want, got, err := p.values(t, "SELECT "+e+" FROM t ORDER BY id")
		if want == nil {
			continue
		}
		if accepted++; err != nil {
			refused++
		} else if !slices.Equal(want, got) {
			t.Errorf("%s is %v, and in DuckDB %v", e, got, want)
		}
	}
	t.Logf("DuckDB accepts %d of %d, of which %d are refused", accepted, len(all), refused)
	assert.Less(t, refused, accepted/5)
}
