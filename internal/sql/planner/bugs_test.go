package planner_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// queriesWithBugs returns the distinct wrong and right queries of a file of cases, by the name of their database. Under -short it
// takes a sample of the cases.
func queriesWithBugs(t *testing.T, path string, cases int) map[string][]string {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(file)), "\n")
	require.Len(t, lines, cases)
	queries, seen := map[string][]string{}, map[[2]string]bool{}
	for _, n := range spread(cases, testengine.Cases(cases)) {
		var bug struct{ DB, Wrong, Right string }
		require.NoError(t, json.Unmarshal([]byte(lines[n-1]), &bug))
		for _, text := range []string{bug.Wrong, bug.Right} {
			if key := [2]string{bug.DB, text}; !seen[key] {
				seen[key], queries[bug.DB] = true, append(queries[bug.DB], text)
			}
		}
	}
	return queries
}

// spread returns n of the numbers from 1 to all, evenly spaced.
func spread(all, n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, 1+i*all/n)
	}
	return numbers
}

func TestTextToSQLQueriesAgreeWithDuckDB(t *testing.T) {
	dir := publicdata.Path(t, "real-bugs")
	for name, queries := range queriesWithBugs(t, filepath.Join(dir, "cases.jsonl"), 291) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := folder(t, filepath.Join(dir, "db", name, "*.parquet"))
			for _, text := range queries {
				p.agreeOnText(t, text)
			}
		})
	}
}

func TestShopQueriesAgreeWithDuckDB(t *testing.T) {
	dir := publicdata.Path(t, "../cases/shop")
	p := folder(t, filepath.Join(dir, "*.csv"))
	for _, text := range queriesWithBugs(t, filepath.Join(dir, "bugs.jsonl"), 18)[""] {
		p.agreeOnText(t, text)
	}
}
