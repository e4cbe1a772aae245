package whatif_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// checkAgainstARerun deletes the row 9 and doubles the price of the row 4, and compares each query with a rerun, also after a save.
func checkAgainstARerun(t *testing.T, db *engine.Session, queries ...func(*engine.Frame) *engine.Frame) {
	data := db.From([]engine.Row{
		{"k": 9, "price": 5.0, "l": []int{3, 1}}, {"k": 4, "price": 0.7, "l": []int{8, 2, 6}},
		{"k": 7, "price": 4.0, "l": []int{}}, {"k": 1, "price": 300.0, "l": []int{5, 0}},
	})
	declared := whatif.Parameterize(whatif.Optional(data, "t[k]"), "price", "price * p[k]", whatif.Defaults{"p": 1})
	changed := data.Where("k <> 9").With("price", "CASE WHEN k = 4 THEN price * 2 ELSE price END")
	for i, query := range queries {
		pe, path := provision(t, query(declared)), filepath.Join(t.TempDir(), "saved")
		require.NoError(t, pe.Save(t.Context(), path))
		loaded, err := whatif.Load(t.Context(), db, path)
		require.NoError(t, err)
		want := collect(t, query(changed))
		require.NotEmpty(t, want)
		for _, pe := range []*whatif.Provenance{pe, loaded} {
			got := eval(t, pe, whatif.Set("t[9]", 0), whatif.Set("p[4]", 2))
			assert.True(t, len(want) == len(got) && sameRows(want, got, false), "query %d gives %v, and a rerun %v", i, got, want)
		}
	}
}

func firstMembers(f *engine.Frame) *engine.Frame {
	return f.Where("price > 1").ExplodeOuter("l", "m").Select("k", "m").Limit(2)
}

func TestLimitTakesTheFirstRowsInEveryScenario(t *testing.T) {
	checkAgainstARerun(t, open(t), firstMembers,
		func(f *engine.Frame) *engine.Frame { return f.Limit(1).Union(f).Select("k").Limit(3) },
		func(f *engine.Frame) *engine.Frame { return f.Limit(2).Agg("sum(price) AS total") },
		func(f *engine.Frame) *engine.Frame {
			return f.Where("sqrt(price) > 1").Explode("l", "m").Select("m").Limit(4)
		},
		func(f *engine.Frame) *engine.Frame {
			return f.Where("k > 5").Union(f.Where("k < 5")).Select("k").Limit(2)
		},
		func(f *engine.Frame) *engine.Frame {
			return f.Limit(3).Where("price > 1").Explode("l", "m").Select("m").Limit(1)
		},
	)
}

func TestLimitTakesTheFirstRowsOnSpark(t *testing.T) {
	checkAgainstARerun(t, testengine.Spark(t), firstMembers)
}

func TestNarrowTypesHoldInEveryScenario(t *testing.T) {
	checkAgainstARerun(t, open(t),
		func(f *engine.Frame) *engine.Frame { return f.Select("k", "TRY_CAST(price AS TINYINT) AS small") },
		func(f *engine.Frame) *engine.Frame { return f.Where("price::FLOAT = 1.4").Select("k") },
		func(f *engine.Frame) *engine.Frame { return f.Agg("(sum(price::FLOAT * 3) * 1e9)::BIGINT AS n") },
		func(f *engine.Frame) *engine.Frame { return f.Agg("(min(price)::FLOAT / 3)::VARCHAR AS third") },
	)
}
