package planner_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// aggregations lists the statements that test aggregates, grouping sets and pivots.
func aggregations(t *testing.T) (texts []string) {
	for _, name := range []string{"aggregates", "rollups", "pivots"} {
		file, err := os.ReadFile("testdata/" + name + ".sql")
		require.NoError(t, err)
		for line := range strings.Lines(string(file)) {
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") {
				texts = append(texts, line)
			}
		}
	}
	return texts
}

func TestAggregationsAgreeWithDuckDB(t *testing.T) {
	p := small(t)
	for _, text := range aggregations(t) {
		p.agree(t, p.db.SQL(text, p.tables), text, strings.HasSuffix(text, "-- ordered"))
	}
}

func TestAggregationsOnSpark(t *testing.T) {
	p := small(t).onSpark(t)
	for _, text := range aggregations(t) {
		if strings.HasSuffix(text, "-- spark") {
			p.agree(t, p.db.SQL(text, p.tables), text, false)
		}
	}
}
