package cluster_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Few rows are written into the statement, more are sent as Arrow, and very many in several pieces.
func TestGoRowsOfEveryTypeArriveInOrder(t *testing.T) {
	embedded, spark := engines(t)
	type inner struct {
		Odd  *string `json:"a.b 'c' ${d}"` //nolint:staticcheck // the name is awkward on purpose
		List []*float64
	}
	type row struct {
		N     int
		Text  string
		Bytes []byte
		At    time.Time
		Price engine.Decimal
		Inner *inner
		Map   map[int][]bool
		None  any
	}
	price, err := engine.ParseDecimal("-12345678901234567890123456789012345.678")
	require.NoError(t, err)
	half, odd := 0.5, "\x00\\u0041'`"
	for _, c := range []struct{ rows, bytes int }{{0, 0}, {2, 1}, {300, 1}, {40, 1 << 19}} {
		rows := make([]row, c.rows)
		for n := range rows {
			rows[n] = row{N: -n, Text: strings.Repeat("é", c.bytes/2), At: time.Date(1500+n, 1, 2, 3, 4, 5, 6000, time.UTC)}
			if n%2 == 0 {
				rows[n].Bytes, rows[n].Price, rows[n].Inner = []byte{0, 255}, price, &inner{&odd, []*float64{nil, &half}}
				rows[n].Map = map[int][]bool{10: {true}, 9: nil, -1: {}}
			}
		}
		query := func(db *engine.Session) *engine.Frame { return db.From(rows).With("Text", "md5(Text)") }
		assert.Equal(t, shownRows(t, query(embedded)), shownRows(t, query(spark)), "%d rows", c.rows)
	}
}

func TestNamesStayNames(t *testing.T) {
	embedded, spark := engines(t)
	requireSameRows(t, embedded, spark, func(db *engine.Session) *engine.Frame {
		return db.From([]engine.Row{{"x": 2, "a`b.c": "${x}", "*": 1}, {"x": 1, "a`b.c": "'); --", "*": 2}}).
			Select(`"a`+"`"+`b.c" AS "select"`, `"*"`, "{x: -x} AS t1", "{x: -x} AS t2", "{x: -x} AS t3", "x").OrderBy("x").Drop("x")
	})
}

func TestALongChainOfStepsThatEachReadTheirColumnTwice(t *testing.T) {
	embedded, spark := engines(t)
	requireSameRows(t, embedded, spark, func(db *engine.Session) *engine.Frame {
		q := testengine.Numbers(db, 5).Distinct()
		for range 60 {
			q = q.With("N", "CASE WHEN N > 3 THEN N - 3 ELSE N + 1 END")
		}
		for range 12 { // here it is the dialect that repeats the column
			q = q.With("N", "round(N * 1.1e0, 2)")
		}
		return q.Where("N > 1").With("deep", strings.Repeat("floor(", 30)+"N / 2"+strings.Repeat(")", 30))
	})
}

func TestAQueryAtTheLimitsOfDepth(t *testing.T) {
	q := testengine.Numbers(testengine.Spark(t), 2).Distinct().With("N", "N"+strings.Repeat(" + 1", 195))
	for range 495 {
		q = q.With("N", "N + 1")
	}
	var got []int
	require.NoError(t, q.Scan(t.Context(), &got))
	assert.ElementsMatch(t, []int{690, 691}, got)
}

func TestKeptRowsAreNumberedAcrossPartitions(t *testing.T) {
	embedded, spark := engines(t)
	var tables [2][][]any
	for i, db := range []*engine.Session{embedded, spark} {
		session := (*lazy.Session)(db)
		// The padding keeps Spark from joining the partitions into one.
		q := testengine.Numbers(db, 20_000).Select("[nullif(N % 7, 3)] AS l", "md5(N::VARCHAR) AS a", "list_transform([1, 2, 3, 4, 5, 6], lambda i: md5(concat(N, i))) AS padding")
		root, err := (*lazy.Frame)(q).Plan(t.Context())
		require.NoError(t, err)
		kept, err := session.Backend().Keep(t.Context(), root, "number")
		require.NoError(t, err)
		require.EqualValues(t, 20_000, kept.Count)
		tables[i], err = session.First(t.Context(), plan.NewScan(plan.Origin{}, kept), 20_000)
		require.NoError(t, err)
		kept.Release()
		_, err = session.Count(t.Context(), plan.NewScan(plan.Origin{}, kept))
		require.Error(t, err)
	}
	require.Equal(t, fmt.Sprint(tables[0]), fmt.Sprint(tables[1]))
}

func TestAStreamStopsAtItsBound(t *testing.T) {
	db := testengine.Spark(t)
	root, err := (*lazy.Frame)(testengine.Numbers(db, 5000).Distinct()).Plan(t.Context())
	require.NoError(t, err)
	remote, sum := (*lazy.Session)(db).Backend().(backend.Remote), int64(0)
	add := func(batch backend.Batch) error {
		for _, n := range batch.Columns[0].Ints {
			sum += n
		}
		return nil
	}
	require.NoError(t, remote.StreamWithin(t.Context(), root, 8*6000, add))
	assert.EqualValues(t, 4999*5000/2, sum)
	assert.ErrorIs(t, remote.StreamWithin(t.Context(), root, 8*4000, add), backend.ErrTooLarge)
}

// Few rows stay on the driver, and more go to the executors.
func TestHeldRowsReachPlans(t *testing.T) {
	session := (*lazy.Session)(testengine.Spark(t))
	for _, count := range []int{0, 25_000} {
		kept, err := session.Backend().Hold(t.Context(), []types.Field{{Name: "n", Type: types.Int}}, count, func() func(backend.Batch) {
			var next int64
			return func(batch backend.Batch) {
				for i := range batch.Rows {
					batch.Columns[0].Ints[i], next = next, next+1
				}
			}
		})
		require.NoError(t, err)
		sum := 0
		require.NoError(t, session.Backend().Query(t.Context(), plan.NewScan(plan.Origin{}, kept), 0, func(row []any) error {
			sum += int(row[0].(int64)) + 1
			return nil
		}))
		assert.Equal(t, count*(count+1)/2, sum)
	}
}

func TestMaxRowsHoldsOnACluster(t *testing.T) {
	_, err := testengine.Numbers(testengine.Spark(t, engine.MaxRows(2)), 3).Collect(t.Context())
	assert.ErrorContains(t, err, "the result has 3 rows, and at most 2 are collected")
}

func TestAQueryThatFailsSaysWhyWithoutSparksAdvice(t *testing.T) {
	db := testengine.Spark(t)
	for expr, want := range map[string]string{
		"CAST('x' || N AS BIGINT)":      `the query failed on Spark: cannot convert "x1" to integer; TRY_CAST gives NULL for such text`,
		"N + 9223372036854775807":       "the query failed on Spark: long overflow",
		"(SELECT N FROM t) + N":         "the query failed on Spark: More than one row returned by a subquery used as an expression",
		"strptime(N || '', '%d/%m/%Y')": `the query failed on Spark: the text "1" does not fit the format "%d/%m/%Y"`,
	} {
		_, err := db.SQL("SELECT "+expr+" FROM t WHERE N = 1", engine.Tables{"t": testengine.Numbers(db, 3).Distinct()}).Collect(t.Context())
		if assert.Error(t, err, expr) {
			assert.True(t, strings.HasSuffix(err.Error(), want), "%s: %v", expr, err)
		}
	}
}

// The answers are worked out by hand, since the engines share the statement's shape and could be wrong together.
func TestStatementsThatTripAnEngine(t *testing.T) {
	embedded, spark := engines(t)
	for _, db := range []*engine.Session{embedded, spark} {
		rows := db.From([]engine.Row{{"k": 1, "s": "3", "user": "ann"}, {"k": 2, "s": "x", "user": "bob"}})
		tables := engine.Tables{
			"c": rows, "t": rows.Distinct(), "p": testengine.Numbers(db, 3).Distinct().Select("(N * 0 + 0.10)::DECIMAL(15,2) AS price"),
			"u": db.From([]engine.Row{{"j": 1, "who": "ann", "f": 0.0}, {"j": 2, "who": "cy", "f": 5.0}}),
		}
		for _, text := range []string{
			"SELECT k FROM t WHERE k NOT IN (SELECT j FROM u WHERE who = t.user)",
			"SELECT k FROM t WHERE round(-0.4e0 * k) NOT IN (SELECT f FROM u)",
			"SELECT count(*) - 1 FROM p WHERE price = (SELECT avg(price) FROM p)",
			"SELECT k FROM t WHERE k > 1 AND ln(k - 1) BETWEEN 0 AND 5",
			"SELECT k FROM c WHERE k > 1 AND round(ln(k - 1)) >= 0",
			"SELECT k + 1 FROM c WHERE user = 'ann' AND CAST(s AS DOUBLE) > 1 AND CAST(s AS DOUBLE) < 5",
			"SELECT k FROM t ORDER BY k OFFSET 1",
		} {
			var got []int
			if assert.NoError(t, db.SQL(text, tables).Scan(t.Context(), &got), text) {
				assert.Equal(t, []int{2}, got, text)
			}
		}
	}
}
