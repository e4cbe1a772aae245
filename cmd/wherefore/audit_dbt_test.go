package main

import (
	"database/sql"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/sqlaudit"
	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

func inProject(t *testing.T, folder string) {
	files := os.DirFS(manual.Checkout(folder))
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", files))
}

func TestTheManualsAuditOfAProject(t *testing.T) {
	const page = "docs/dbt.md"
	want, args := manual.Example(t, page, "models/marts/orders.sql:"), strings.TrimPrefix(manual.Example(t, page, "wherefore audit"), "wherefore")
	inProject(t, "notebooks/data/dbt_shop")
	bare, err := sql.Open("duckdb", "shop.duckdb")
	require.NoError(t, err)
	require.NoError(t, bare.Close())
	status, out, remarks := runCommand(args)
	assert.Equal(t, auditFound, status)
	assert.Equal(t, want, out)
	assert.Contains(t, remarks, "Audited 7 models: 2 findings.")

	_, out, _ = runCommand(args + " --select stg_orders --select stg_customers --format json")
	var report sqlaudit.Report
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	require.Len(t, report.Findings, 1)
	assert.Contains(t, report.Findings[0].Repairs[0].Diff, "+++ b/models/staging/stg_orders.sql\n")

	// A Jinja comment leaves the compiled SQL as it is, so the manifest needs only the raw text.
	for _, path := range []string{"target/manifest.json", "models/marts/orders.sql"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		accepted := strings.Replace(string(text), "ref('stg_shipments') }} as shipments", "ref('stg_shipments') }} as shipments{# wherefore:accept fan-out #}", 1)
		require.NoError(t, os.WriteFile(path, []byte(accepted), 0o644))
	}
	_, _, remarks = runCommand(args)
	assert.Contains(t, remarks, "Audited 7 models: 1 finding, 1 accepted.")
}

func TestAuditGoesOnPastAModelThatItCannotRead(t *testing.T) {
	inProject(t, "engine/dbt/testdata/edges")
	require.NoError(t, os.WriteFile("visits.csv", []byte("id,person_id,channel,minutes,day\n2,1,web,40,2025-01-01\n"), 0o644))
	status, out, remarks := runCommand("audit --dbt target/manifest.json --table visits=visits.csv")
	assert.Equal(t, auditFailed, status)
	assert.Equal(t, []string{"models/plain.sql:5:7: near-miss", "models/saved on windows/crlf.sql:5:7: near-miss", "vendored/kit/models/members.sql:3:7: near-miss"},
		regexp.MustCompile(`(?m)^.*?: [a-z]+-[a-z]+`).FindAllString(out, -1))
	assert.Contains(t, remarks, "models/snowflake.sql:4:33: error: syntax error")
	assert.Contains(t, remarks, "models/daily.sql: note: daily is read as a table")
	assert.Equal(t, 1, strings.Count(remarks, "the source raw.people is read from"), remarks)

	for args, message := range map[string]string{
		"--dbt target --select membres":                        `did you mean "members"?`,
		"--dbt target --attach postgres://u:secret@h/d?port=1": "--attach needs a name",
		"--dbt target --attach password=secret":                "--attach needs a name",
		"--dbt nowhere.json":                                   "run `dbt compile`",
		"--select members q.sql":                               "needs --dbt",
	} {
		status, _, remarks := runCommand("audit " + args)
		assert.NotZero(t, status)
		assert.Contains(t, remarks, message)
		assert.NotContains(t, remarks, "secret")
	}
}
