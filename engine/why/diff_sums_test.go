package why_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// The terms of each group nearly cancel, so their sum is far less exact than its size suggests.
func TestDiffAllowsForTheOrderOfSummation(t *testing.T) {
	db := testengine.Embedded(t)
	type term struct {
		K int
		X float64
	}
	r := rand.New(rand.NewPCG(1, 2))
	var terms []term
	for i := range 1000 {
		x := r.Float64() * 1e6
		terms = append(terms, term{i % 100, x}, term{i % 100, r.Float64()*float64(i%2) - x})
	}
	first := db.From(terms)
	r.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
	shuffled := db.From(terms)
	terms[slices.IndexFunc(terms, func(t term) bool { return t.K == 7 })].X += 1e-3
	moved := db.From(terms)
	queries := []string{
		"SELECT k, sum(x) AS s, avg(x) AS mean FROM t GROUP BY k",
		"SELECT k, coalesce(-sum(x) * 2 / count(*), 0) + 1 AS s FROM t GROUP BY k HAVING count(*) > 0 ORDER BY k LIMIT 90",
		"SELECT k, sum(s) AS s FROM (SELECT k, x > 0, sum(x) AS s FROM t GROUP BY ALL) GROUP BY k",
		"SELECT k, s FROM (SELECT k, sum(x) OVER (PARTITION BY k) AS s, x FROM t) QUALIFY x = min(x) OVER (PARTITION BY k)",
		"SELECT k, (SELECT sum(x) FROM t WHERE t.k = u.k) AS s FROM (SELECT DISTINCT k FROM t) u",
		"SELECT k, sum(x) FILTER (x <> 0) AS s FROM t GROUP BY ROLLUP (k) HAVING k IS NOT NULL UNION ALL SELECT -1, 5",
		"SELECT k, s, unnest([1]) AS one FROM (SELECT DISTINCT k, sum(x) AS s FROM t GROUP BY k)",
		"SELECT DISTINCT k, {n: count(*), s: sum(abs(x)) FILTER (x > -1e9)} AS s, stddev(x) AS spread FROM t GROUP BY k",
		"SELECT k, list({s: s} ORDER BY sign) AS s FROM (SELECT k, x > 0 AS sign, sum(x) AS s FROM t GROUP BY ALL) GROUP BY k",
	}
	for _, text := range queries[:max(2, testengine.Cases(len(queries)))] {
		t.Run(text, func(t *testing.T) {
			over := func(rows *engine.Frame) *engine.Frame { return db.SQL(text, engine.Tables{"t": rows}) }
			saved := func(rows *engine.Frame) *engine.Frame {
				path := filepath.Join(t.TempDir(), "saved.parquet")
				require.NoError(t, over(rows).Write(t.Context(), path))
				return db.Read(path)
			}
			file := saved(first)
			exact, _ := diffed(t, file, saved(shuffled), "k")
			require.Positive(t, exact.Changed, "the order must tell")
			for _, before := range []*engine.Frame{over(first), file} {
				for _, keys := range [][]string{nil, {"k"}} {
					d, _ := diffed(t, before, over(shuffled), keys...)
					assert.Equal(t, [3]int64{}, changeCounts(d), keys)
					assert.Contains(t, d.String(), "The order of a summation can move")
					_, rows := diffed(t, over(moved), before, keys...)
					require.Len(t, rows, 2-len(keys))
					assert.EqualValues(t, 7, cmp.Or(rows[0]["k"], rows[0]["K"]))
				}
			}
		})
	}
}

func TestDiffOfManySumsAndLongChains(t *testing.T) {
	db := testengine.Embedded(t)
	query := func(order string, extra float64) *engine.Frame {
		items := []string{"i % 3 AS k", strings.Repeat("sum(x) * 2 / 3 + ", 40) + "1 AS chain"}
		for n := range 30 {
			items = append(items, fmt.Sprintf("sum(x / %d) AS s%[1]d", n+1))
		}
		items = append(items, fmt.Sprintf("sum(x + (i = 1)::INT * %g) AS last", extra))
		return db.SQL("SELECT "+strings.Join(items, ", ")+" FROM (SELECT i, i / 7 AS x FROM range("+order+") t(i)) GROUP BY 1", nil)
	}
	_, rows := diffed(t, query("0, 100", 0), query("99, -1, -1", 1e-6))
	require.Len(t, rows, 2)
	assert.EqualValues(t, 1, rows[0]["k"])
}

func TestDiffHidesNoRealDifference(t *testing.T) {
	db := testengine.Embedded(t)
	for _, text := range []string{
		"SELECT 1 AS k, sum(x) AS v FROM (VALUES (1e11::DOUBLE), (0.5), (0.01 * %d)) t(x)",                   // a cent in a large sum
		"SELECT 1 AS k, sum(1e9::DOUBLE + (i = 0)::INT * %d) AS v FROM range(100000) t(i)",                   // whole numbers add up exactly
		"SELECT 1 AS k, sum(x) AS s, max(x) + 1e-15 * %d AS v FROM (VALUES (0.1::DOUBLE), (0.2)) t(x)",       // another column has the sum
		"SELECT 1 AS k, round(sum(1e6::DOUBLE + 0.1 + (i = 0)::INT * %d / 100), 2) AS v FROM range(10) t(i)", // it was rounded
		"SELECT 1 AS k, sum(x) AS v FROM (VALUES (0.1::DOUBLE), (if(%d = 0, 1, 'inf'::DOUBLE))) t(x)",
		"SELECT 1 AS k, sum(x) AS v FROM (VALUES (if(%d = 0, NULL, 'nan'::DOUBLE))) t(x)",
		"SELECT 1 AS k, [sum(x)] AS v FROM (VALUES (if(%d = 0, 0, 'nan'::DOUBLE))) t(x)",
	} {
		for _, keys := range [][]string{nil, {"k"}} {
			d, _ := diffed(t, db.SQL(fmt.Sprintf(text, 0), nil), db.SQL(fmt.Sprintf(text, 1), nil), keys...)
			assert.EqualValues(t, 1, d.Added+d.Changed, text)
		}
	}
}

// With floats for money, the queries must give what was saved from them, although their plans are rewritten to compute each slack.
func TestDiffOfTPCHWithItsSavedResults(t *testing.T) {
	db, dir, tables := testengine.Embedded(t), tpch.Slice(t), engine.Tables{}
	for name, money := range map[string][]string{
		"lineitem": {"l_extendedprice", "l_discount", "l_tax"}, "orders": {"o_totalprice"}, "customer": {"c_acctbal"}, "partsupp": {"ps_supplycost"},
		"part": nil, "supplier": nil, "nation": nil, "region": nil,
	} {
		tables[name] = db.Read(tpch.Path(dir, name))
		for _, column := range money {
			tables[name] = tables[name].With(column, column+"::DOUBLE")
		}
	}
	queries := []int{1, 3, 8, 11, 14, 15, 17, 18, 20, 22}
	for _, n := range queries[:testengine.Cases(len(queries))] {
		q, path := db.SQL(tpch.Query(n), tables), filepath.Join(t.TempDir(), "saved.parquet")
		require.NoError(t, q.Write(t.Context(), path))
		d, err := why.Diff(t.Context(), db.Read(path), q)
		require.NoError(t, err, n)
		assert.Equal(t, [3]int64{}, changeCounts(d), "query %d: %v", n, d)
	}
}

// Both groups are summed in another order, and the second really changes.
func TestDiffOfSumsOnSpark(t *testing.T) {
	db := testengine.Spark(t)
	const sums = "SELECT k, sum(x) AS s, avg(x) AS mean, [sum(x)] AS l, 0.1::%s AS n FROM (VALUES %s) t(k, x) GROUP BY k"
	before := db.SQL(fmt.Sprintf(sums, "DECIMAL(38, 2)", "(1, 0.1::DOUBLE), (1, 0.2), (1, 0.3), (2, 0.1), (2, 0.2), (2, 0.3)"), nil)
	after := db.SQL(fmt.Sprintf(sums, "DOUBLE", "(1, 0.3::DOUBLE), (1, 0.2), (1, 0.1), (2, 0.3), (2, 0.2), (2, 0.1000000000001)"), nil)
	for want, keys := range map[[3]int64][]string{{1, 1, 0}: nil, {0, 0, 1}: {"k"}} {
		d, rows := diffed(t, before, after, keys...)
		require.Equal(t, want, changeCounts(d))
		assert.EqualValues(t, 2, rows[0]["k"])
	}
}
