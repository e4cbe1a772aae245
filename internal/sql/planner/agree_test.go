package planner_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// statementsOf lists the statements in a file of testdata, one a line. One that ends in "-- ordered" has its order compared too, and
// one that ends in "-- spark" also runs on the cluster.
func statementsOf(t testing.TB, name string) []string {
	file, err := os.ReadFile("testdata/" + name + ".sql")
	require.NoError(t, err)
	var texts []string
	for line := range strings.Lines(string(file)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") {
			texts = append(texts, line)
		}
	}
	return texts
}

// agreeOnFile compares a file's statements, or under -short an evenly spaced sample of them.
func (p pair) agreeOnFile(t *testing.T, name string) {
	texts := statementsOf(t, name)
	n := testengine.Cases(len(texts))
	for i := range n {
		text := texts[i*len(texts)/n]
		p.agree(t, p.db.SQL(text, p.tables), text, strings.HasSuffix(text, "-- ordered"))
	}
}

func (p pair) agreeOnFileOnSpark(t *testing.T, name string) {
	p = p.onSpark(t)
	for _, text := range statementsOf(t, name) {
		if strings.HasSuffix(text, "-- spark") {
			p.agree(t, p.db.SQL(text, p.tables), text, false)
		}
	}
}

func TestStatementsAgreeWithDuckDB(t *testing.T) { small(t).agreeOnFile(t, "agree") }
