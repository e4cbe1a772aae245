package engine_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// countdown writes the numbers from n-1 down to 0 as the column i of a folder of Parquet files, of which the first is the smallest.
func countdown(t *testing.T, n int) string {
	db, dir := open(t), t.TempDir()
	thousand := testengine.Numbers(db, 1000)
	all := thousand.As("a").Join(thousand.As("b"), "true").Select("a.N * 1000 + b.N AS i").Where("i < $1", n).OrderBy("i DESC")
	require.NoError(t, all.Where("i >= $1", n-3).Write(t.Context(), filepath.Join(dir, "1.parquet")))
	require.NoError(t, all.Where("i < $1", n-3).Write(t.Context(), filepath.Join(dir, "2.parquet")))
	return dir
}

func checkFirstRows(t *testing.T, db *engine.Session, n int) {
	file := db.Read(countdown(t, n))
	// DuckDB makes a join of a long IN. This one keeps the last digits 0 to 5.
	some := file.Where("i % 10 IN (0, 1, 2, 3, 4, 5)")
	skipping := func(q *engine.Frame, offset int) *engine.Frame {
		return db.SQL("SELECT i FROM q LIMIT 2 OFFSET $1", engine.Tables{"q": q}, offset)
	}
	for name, c := range map[string]struct {
		query *engine.Frame
		want  []int
	}{
		"a file":    {file.Limit(5), []int{n - 1, n - 2, n - 3, n - 4, n - 5}},
		"a long IN": {skipping(some, n/10*6-4), []int{3, 2}},
		"a long IN that few of the first rows pass": {file.Where("i = $1 OR i < $1 - 9", n-1).Where("i % 2 IN (1, 3, 5, 7, 9)").Limit(2), []int{n - 1, n - 11}},
		"a long IN in a column":                     {file.Where("i = $1 OR i < $1 - 9", n-1).With("k", "i % 2 IN (1, 3, 5, 7, 9)").With("l", "[i, 0]").Explode("l", "i").Where("k").Select("i").Limit(3), []int{n - 1, 0, n - 11}},
		"limits in a union":                         {file.Limit(1).Union(file.Limit(2)).Limit(2), []int{n - 1, n - 1}},
		"members":                                   {file.With("l", "[i, 0, 7]").Explode("l", "i").Select("i").Limit(5), []int{n - 1, 0, 7, n - 2, 0}},
		"a union":                                   {skipping(file.Union(file), n-1), []int{0, n - 1}},
		"two limits":                                {file.Limit(n / 2).Where("i % 2 = 0").Limit(2), []int{n - 2, n - 4}},
		"under a join":                              {file.Limit(3).SemiJoin(file.Where("i % 2 = 1").Select("i AS j"), "i = j"), []int{n - 3, n - 1}},
		"under a sort":                              {file.Limit(3).OrderBy("i").Limit(1), []int{n - 3}},
		"after a join":                              {file.SemiJoin(file, "i").Limit(2), []int{0, 1}},
		"rows of Go data":                           {db.From([]engine.Row{{"i": 3}, {"i": 1}, {"i": 2}}).Limit(2), []int{3, 1}},
	} {
		var got []int
		require.NoError(t, c.query.Scan(t.Context(), &got), name)
		assert.Equal(t, c.want, got, name)
	}
	var all []int
	require.NoError(t, some.Scan(t.Context(), &all))
	assert.Len(t, all, n/10*6)
	assert.IsDecreasing(t, all)
}

func TestLimitTakesTheFirstRowsOfItsSources(t *testing.T) { checkFirstRows(t, open(t), 600_000) }

func TestLimitTakesTheFirstRowsOnSpark(t *testing.T) { checkFirstRows(t, testengine.Spark(t), 1000) }
