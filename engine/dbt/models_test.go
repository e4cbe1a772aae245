package dbt_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func built(t *testing.T, folder string) (byID map[string][]string) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(read(t, "testdata", filepath.Base(folder)+"-built.json")), &byID))
	require.NotEmpty(t, byID)
	return byID
}

func TestModelsAndTestsGiveWhatDbtBuilt(t *testing.T) {
	for _, folder := range []string{shop, edges} {
		db, project := load(t, folder)
		for id, want := range built(t, folder) {
			if strings.HasPrefix(id, "test.") {
				result, err := project.Test(t.Context(), id)
				require.NoError(t, err)
				if status, _, _ := strings.Cut(want[0], " "); status == "pass" { // dbt reports no number then
					require.Equal(t, status, result.Status, id)
				} else {
					require.Equal(t, want[0], fmt.Sprint(result.Status, " ", result.Failures), id)
				}
				continue
			}
			root, err := (*lazy.Frame)(project.Model(id)).Plan(t.Context())
			require.NoError(t, err)
			columns := lists.Map(plan.Visible(root.Columns()), func(c plan.Column) string { return c.Name + " " + quote.NativeType(c.Type) })
			require.Equal(t, want[0], strings.Join(columns, ", "), id)
			rows, err := db.SQL("SELECT t::VARCHAR AS text FROM t", engine.Tables{"t": project.Model(id)}).Collect(t.Context())
			require.NoError(t, err)
			require.ElementsMatch(t, want[1:], lists.Map(rows, func(row engine.Row) any { return row["text"] }), id)
		}
	}
}

func TestAProjectOnSpark(t *testing.T) {
	project, err := dbt.Load(t.Context(), testengine.Spark(t), shop)
	require.NoError(t, err)
	_, embedded := load(t, shop)
	got, err := project.Model("monthly_revenue").Collect(t.Context())
	require.NoError(t, err)
	want, err := embedded.Model("monthly_revenue").Collect(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestEachOperatorHasItsOwnFileAndLine(t *testing.T) {
	_, project := load(t, edges)
	graph, err := project.Model("members").Plan(t.Context())
	require.NoError(t, err)
	require.Subset(t, lists.Map(plan.Graph(graph).Operators(), func(op plan.Operator) string { return op.Kind + " " + op.Position.String() }), []string{
		"Read seeds/teams.csv", "Select models/all_teams.sql:3", "Select models/all_teams.sql:4", "Where models/active_teams.sql:3",
		"Join models/members.sql:8", "Select models/members.sql:6",
	})
}

func TestNames(t *testing.T) {
	_, project := load(t, edges)
	for name, id := range map[string]string{
		"members": "model.edges.members", "kit.members": "model.kit.members", "all_members": "model.edges.members", "Members": "model.edges.members",
		"people": "model.edges.people.v2", "people.v1": "model.edges.people.v1", "people_v1": "model.edges.people.v1",
		"raw.people": "source.edges.raw.people", "visits": "source.edges.raw.visits", "models/late.sql": "model.edges.late",
	} {
		require.Same(t, project.Model(id), project.Model(name), name)
	}
	for name, message := range map[string]string{
		"membres":   `the project has no model "membres"; did you mean "members"?`,
		"retired":   "the model retired is disabled",
		"snowflake": `models/snowflake.sql:4 (as): syntax error`,
	} {
		_, err := project.Model(name).Count(t.Context())
		require.ErrorContains(t, err, message)
	}
	_, err := project.Test(t.Context(), "copies_by_tie")
	require.ErrorContains(t, err, `did you mean "copies_by_ties"?`)
	_, err = project.Test(t.Context(), "usage")
	require.EqualError(t, err, "usage is a model and no test; its tests are: copies_by_grouping")
}

func TestStoredTablesAreNoted(t *testing.T) {
	_, project := load(t, edges)
	schema, err := project.Model("total").Schema(t.Context())
	require.NoError(t, err)
	findings, err := why.Audit(t.Context(), project.Model("total"))
	require.NoError(t, err)
	traced, err := why.Trace(t.Context(), project.Model("total"), nil)
	require.NoError(t, err)
	for _, notes := range [][]string{schema.Notes, findings.Notes, traced.Notes} {
		require.Contains(t, strings.Join(notes, "\n"), "The incremental model daily is read as its stored table")
		require.Contains(t, strings.Join(notes, "\n"), "The snapshot people_history is read as its stored table")
	}
}

func TestSourcesStandForTables(t *testing.T) {
	db := testengine.Embedded(t)
	open := func(tables engine.Tables) (*dbt.Project, error) {
		return dbt.Load(t.Context(), db, edges, dbt.Sources(tables))
	}
	project, err := open(nil)
	require.NoError(t, err)
	_, err = project.Model("spend").Count(t.Context())
	require.ErrorContains(t, err, "the source raw.visits is read from the table edges.raw.visit_log, which no attached database has; attach")

	project, err = open(engine.Tables{
		"visits":      db.SQL("SELECT 7 AS id, 'post' AS channel, 6 AS minutes", nil),
		"files.rates": db.From([]map[string]any{{"channel": "post", "rate": 9}}),
	})
	require.NoError(t, err)
	rows, err := project.Model("spend").Select("id", "cost").Collect(t.Context())
	require.NoError(t, err)
	require.Equal(t, []engine.Row{{"id": int64(7), "cost": int64(54)}}, rows)

	one := db.SQL("SELECT 1", nil)
	for message, tables := range map[string]engine.Tables{
		`did you mean "visits"?`: {"vists": one},
		`"people" could be model.edges.people.v2 or source.edges.raw.people`: {"people": one},
		"raw.visits is given twice": {"visits": one, "raw.visits": one},
		"is nil":                    {"teams": nil},
	} {
		_, err := open(tables)
		require.ErrorContains(t, err, message)
	}
}

func TestASeedIsReadAsItIsNow(t *testing.T) {
	folder := copied(t, edges)
	_, project := load(t, folder)
	for text, want := range map[string]any{
		"id\n1\n\n3\n": int64(3), "id\r1\r2\r": int64(2), "id,team\n1,a\n\n": int64(1), "id,team\n": int64(0),
		"id,team\n1\n": "wrong number of fields", "id\n\xff\n": "not UTF-8", "": "the file is empty", "id\n5000000000\n": "column_types",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "seeds/teams.csv"), []byte(text), 0o600))
		n, err := project.Model("teams").Count(t.Context())
		if message, refused := want.(string); refused {
			require.ErrorContains(t, err, message)
		} else {
			require.NoError(t, err)
			require.Equal(t, want, n, text)
		}
	}
}

func TestASeedIsItsTableOnlyInTheDatabaseOfDbt(t *testing.T) {
	db, project := load(t, shop)
	path := filepath.Join(t.TempDir(), "other.duckdb")
	bare, err := sql.Open("duckdb", path)
	require.NoError(t, err)
	_, err = bare.Exec("CREATE TABLE raw_orders AS SELECT 1 AS id")
	require.NoError(t, errors.Join(err, bare.Close()))
	for i, name := range []string{"other", "shop"} {
		require.NoError(t, db.Attach(t.Context(), name, path))
		n, err := project.Model("raw_orders").Count(t.Context())
		require.NoError(t, err)
		require.Equal(t, []int64{12, 1}[i], n)
	}
}

func TestAManifestThatCannotBeUsedSaysWhatToDo(t *testing.T) {
	db, whole := testengine.Embedded(t), read(t, shop, "target/manifest.json")
	for message, text := range map[string]string{
		"is not whole JSON":                whole[:len(whole)/2],
		"is no manifest of dbt's":          strings.Replace(whole, "/manifest/", "/run-results/", 1),
		"versions 7 to 12 are read":        strings.Replace(whole, "v12.json", "v13.json", 1),
		"has no compiled SQL, as after":    strings.ReplaceAll(whole, "compiled_code", "other"),
		"does not follow dbt's schema":     strings.Replace(whole, `"name": "orders"`, `"name": 1`, 1),
		"depend on each other in a circle": strings.ReplaceAll(whole, `["seed.shop.raw_orders"]`, `["model.shop.orders"]`),
	} {
		path := filepath.Join(t.TempDir(), "manifest.json")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := dbt.Load(t.Context(), db, path)
		require.ErrorContains(t, err, message)
	}
	_, err := dbt.Load(t.Context(), db, t.TempDir())
	require.ErrorContains(t, err, "run `dbt compile`")

	folder := copied(t, shop)
	replace(t, filepath.Join(folder, "target/manifest.json"), `"compiled_code": "select\n    id as shipment_id`, `"other": "`)
	replace(t, filepath.Join(folder, "target/manifest.json"), `"materialized": "view"`, `"limit": "none", "materialized": "view"`)
	_, project := load(t, folder)
	_, err = project.Model("orders").Count(t.Context())
	require.EqualError(t, err, "models/staging/stg_shipments.sql: the manifest has no compiled SQL for it, since dbt's last command left it out; run `dbt compile`")
	_, err = project.Model("stg_orders").Count(t.Context())
	require.NoError(t, err)
}
