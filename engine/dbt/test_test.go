package dbt_test

import (
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// A case is a project's name and that of a test. Lines of "model: SQL" stand in for models. The result has the causes, which must be
// the same when the query is cut into stages.
func TestCauses(t *testing.T) {
	projects := map[string]*dbt.Project{}
	_, projects["shop"] = load(t, shop)
	_, projects["edges"] = load(t, edges)
	usual := lazy.Large
	defer func() { lazy.Large = usual }()
	datadriven.RunTest(t, "testdata/causes", func(t *testing.T, d *datadriven.TestData) string {
		project := projects[d.Cmd]
		for line := range strings.Lines(d.Input) {
			model, sql, _ := strings.Cut(line, ": ")
			project = project.With(model, sql)
		}
		causes := func(large int) string {
			lazy.Large = large
			result, err := project.Test(t.Context(), d.CmdArgs[0].Key)
			require.NoError(t, err)
			return strings.Join(append(lists.Map(result.Causes, dbt.Cause.String), result.Notes...), "\n") + "\n"
		}
		whole := causes(usual)
		if d.Input == "" && !testing.Short() {
			require.Equal(t, whole, causes(0))
		}
		return whole
	})
}

func TestAFailingTestHasItsRowsAndRepairs(t *testing.T) {
	_, project := load(t, shop)
	result, err := project.Test(t.Context(), "revenue_is_at_most_what_was_paid")
	require.NoError(t, err)
	rows, err := result.Rows.Select("month").Collect(t.Context())
	require.NoError(t, err)
	require.Equal(t, "2025-02", rows[0]["month"])
	require.Len(t, result.Findings, 1)
	left, err := result.Findings[0].Repairs[0].Query.Count(t.Context())
	require.NoError(t, err)
	require.Zero(t, left)
	orders, err := result.Lineage.Source("raw_orders").Count(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 3, orders)
}
