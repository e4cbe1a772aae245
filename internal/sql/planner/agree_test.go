package planner_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func statements(t testing.TB) []string {
	file, err := os.ReadFile("testdata/agree.sql")
	require.NoError(t, err)
	var texts []string
	for line := range strings.Lines(string(file)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") {
			texts = append(texts, line)
		}
	}
	return texts
}

func TestStatementsAgreeWithDuckDB(t *testing.T) {
	p := small(t)
	for _, text := range statements(t) {
		p.agree(t, p.db.SQL(text, p.tables), text, strings.HasSuffix(text, "-- ordered"))
	}
}
