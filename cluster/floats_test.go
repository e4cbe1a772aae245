package cluster_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func TestAGroupKeepsTheSignOfItsZero(t *testing.T) {
	embedded, spark := engines(t)
	for _, db := range []*engine.Session{embedded, spark} {
		zeros := db.From([]engine.Row{{"y": -0.4}, {"y": -0.3}}).With("x", "round(y)")
		for name, q := range map[string]*engine.Frame{
			"a key":      zeros.GroupBy("x").Agg("count(*) AS n"),
			"computed":   zeros.GroupBy("round(y) AS x", "1e0 AS one").Agg("count(*) AS n"),
			"distinct":   zeros.Select("x").Distinct(),
			"in a list":  zeros.Select("[{x: x}] AS l").Distinct().Select("l[1].x AS x"),
			"an extreme": zeros.Agg("max(x) AS x"),
		} {
			rows, err := q.Select("1 / x AS inverse", "x::VARCHAR AS text").Collect(t.Context())
			require.NoError(t, err, name)
			assert.Equal(t, []engine.Row{{"inverse": math.Inf(-1), "text": "-0.0"}}, rows, name)
		}
	}
}

// The tests' Java is recent, so the statement's test of the version is made to hold. The comments give Java 17's text.
func TestAFloatThatAnOldJavaMisspellsIsRefusedThere(t *testing.T) {
	db, client := testengine.Spark(t), connect.New(testengine.Cluster(t).URL, sparksql.Settings)
	defer func() { assert.NoError(t, client.Close()) }()
	for x, want := range map[float64]string{
		3.514791059060856e17: "", // 3.5147910590608563E17
		-0x1p-24:             "", // -5.9604644775390625E-8
		0x1p-1030:            "", // 8.6916947597938E-311
		0.30000000000000004:  "0.30000000000000004", 1.2345678901234568e-9: "1.2345678901234568e-09", 1.5e30: "1.5e+30",
	} {
		statement, err := db.From([]engine.Row{{"x": x}}).Select("x::VARCHAR AS text").SQL(t.Context())
		require.NoError(t, err)
		var got string
		err = client.Do(t.Context(), func(s *connect.Session) error {
			return s.Query(t.Context(), connect.SQL(strings.ReplaceAll(statement, "'2.0E23'", "''")), []*types.Type{types.Text},
				func(row []any) error { got = row[0].(string); return nil })
		})
		if assert.Equal(t, want, got); want == "" {
			assert.ErrorContains(t, err, "cannot be cast to text before Java 21", x)
		}
	}
}
