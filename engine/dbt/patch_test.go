package dbt_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
)

func git(t *testing.T, folder, input string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Env = folder, strings.NewReader(input), []string{"GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", output, input)
}

func explained(t *testing.T, q *engine.Frame, pattern string) whynot.Repair {
	t.Helper()
	report, err := whynot.Explain(t.Context(), q, whynot.Pattern(pattern))
	require.NoError(t, err)
	require.NotEmpty(t, report.Explanations, report)
	return report.Explanations[0].Repairs[0]
}

func TestGitAppliesTheRepairOfAModel(t *testing.T) {
	folder := copied(t, edges)
	_, project := load(t, folder)
	top := filepath.Dir(folder)
	for _, place := range []string{"no repository", top, folder} {
		if place == top {
			git(t, top, "", "init", "-q")
		} else if place != folder {
			place = folder
		}
		for model, want := range map[string]struct{ position, old, text string }{
			"crlf":        {"models/saved on windows/crlf.sql:5", "'Web'", "'web'"},
			"plain":       {"models/plain.sql:5", "'Web'", "'web'"},
			"kit.members": {"vendored/kit/models/members.sql:3", "'Red'", "'red'"},
		} {
			findings, err := why.Audit(t.Context(), project.Model(model))
			require.NoError(t, err)
			at, repair := findings.List[0].Operator.Position, findings.List[0].Repairs[0]
			require.Equal(t, want.position, at.String())
			before, diff := read(t, folder, at.File), repair.Diff()
			require.Equal(t, strings.Replace(before, want.old, want.text, 1), repair.Source())
			require.Equal(t, model == "kit.members", strings.Contains(diff, "`dbt deps` will undo"))
			git(t, place, diff, "apply")
			require.Equal(t, strings.Replace(before, want.old, want.text, 1), read(t, folder, at.File))
			git(t, place, diff, "apply", "-R")
		}
	}
}

func TestARepairOfTwoModelsIsOnePatch(t *testing.T) {
	folder := copied(t, edges)
	_, project := load(t, folder)
	repair := explained(t, project.Model("late"), "{id: 1}")
	git(t, folder, repair.Diff(), "apply")
	require.Contains(t, read(t, folder, "models/saved on windows/crlf.sql"), "'web'\r\n")
	require.NotContains(t, read(t, folder, "models/late.sql"), "v.id > 1")

	// The files are now not what dbt compiled.
	require.NotContains(t, repair.Diff(), "diff --git")
	require.Contains(t, repair.Diff(), "# models/late.sql has no patch: the file has changed since dbt compiled it")
	findings, err := why.Audit(t.Context(), project.Model("late"))
	require.NoError(t, err)
	require.Equal(t, "models/saved on windows/crlf.sql", findings.List[0].Operator.Position.String())
	require.Contains(t, findings.String(), "models/late.sql has changed since dbt compiled it")
}

func TestTextFromJinjaHasNoPatch(t *testing.T) {
	_, project := load(t, edges)
	for model, line := range map[string]string{"by_macro": "# -    minutes > 35\n", "by_var": "# -where minutes > 25\n"} {
		diff := explained(t, project.Model(model), "{id: 1}").Diff()
		require.Contains(t, diff, "# models/"+model+".sql:3 has no patch: the text that changes comes from Jinja")
		require.Contains(t, diff, line)
		require.NotContains(t, diff, "diff --git")
	}
}

func TestAMartIsRepairedUpstream(t *testing.T) {
	folder := copied(t, shop)
	_, project := load(t, folder)
	repair := explained(t, project.Model("orders").Where("amount > 0"), "{order_id: 110}")
	require.Equal(t, "models/staging/stg_orders.sql:10", repair.Changes[0].Operator.Position.String())
	git(t, folder, repair.Diff(), "apply")
	require.Contains(t, read(t, folder, "models/staging/stg_orders.sql"), "\n  and placed_at < '2025-04-01'\n")

	// Its code names the one model that has changed, and gives the same rows.
	var changed string
	for _, call := range (*lazy.Frame)(repair.Query).Calls() {
		if m := call.Call().Model; m != nil && m.Name == "stg_orders" {
			changed = call.Call().Texts[0]
		}
	}
	require.Equal(t, `project.With("stg_orders", `+lazy.GoString(changed)+`).Model("orders").`+"\n\t"+`Where("amount > 0")`, (*lazy.Frame)(repair.Query).Code())
	want, err := repair.Query.Collect(t.Context())
	require.NoError(t, err)
	got, err := project.With("stg_orders", changed).Model("orders").Where("amount > 0").Collect(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestATableThatARepairAddsIsARef(t *testing.T) {
	if testing.Short() {
		t.Skip("the search is long")
	}
	folder := copied(t, shop)
	db, project := load(t, folder)
	expected := db.SQL("SELECT s.* FROM s JOIN p USING (order_id)", engine.Tables{"s": project.Model("stg_shipments"), "p": project.Model("raw_payments")})
	report, err := why.Differs(t.Context(), project.Model("stg_shipments"), expected)
	require.NoError(t, err)
	require.NotEmpty(t, report.Explanations, report)
	diff := report.Explanations[0].Repairs[0].Diff()
	require.Regexp(t, `(?m)^\+.*join \{\{ ref\('raw_payments'\) \}\} on `, diff)
	git(t, folder, diff, "apply")
}

func TestAManifestAwayFromItsProjectHasNoLines(t *testing.T) {
	folder := copied(t, edges)
	require.NoError(t, os.Remove(filepath.Join(folder, "dbt_project.yml")))
	_, project := load(t, folder)
	findings, err := why.Audit(t.Context(), project.Model("plain"))
	require.NoError(t, err)
	require.Equal(t, "models/plain.sql", findings.List[0].Operator.Position.String())
	require.Contains(t, findings.Notes[0], "no dbt_project.yml lies above the manifest")
	require.Contains(t, findings.List[0].Repairs[0].Diff(), "# +where c = 'web'\n")
}
