package dbt_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

const (
	shop  = "../../notebooks/data/dbt_shop"
	edges = "testdata/edges"
)

// load reads a project. That of the edges has its sources and its stored tables attached, under another name than dbt's.
func load(t *testing.T, folder string, opts ...dbt.Option) (*engine.Session, *dbt.Project) {
	t.Helper()
	db := testengine.Embedded(t)
	if script, err := os.ReadFile(filepath.Join(folder, "sources.sql")); err == nil {
		path := filepath.Join(t.TempDir(), "copy.duckdb")
		bare, err := sql.Open("duckdb", path)
		require.NoError(t, err)
		_, err = bare.Exec(string(script) + "CREATE TABLE daily AS SELECT day, minutes FROM raw.visit_log; CREATE TABLE people_history AS FROM raw.people")
		require.NoError(t, err)
		require.NoError(t, bare.Close())
		require.NoError(t, db.Attach(t.Context(), "warehouse", path))
	}
	project, err := dbt.Load(t.Context(), db, filepath.Join(folder, "target/manifest.json"), opts...)
	require.NoError(t, err)
	return db, project
}

// copied returns a copy of a project, in a subfolder of a new one.
func copied(t *testing.T, folder string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "analytics")
	require.NoError(t, os.CopyFS(to, os.DirFS(folder)))
	return to
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func replace(t *testing.T, path, old, text string) {
	t.Helper()
	require.Contains(t, read(t, path), old)
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(read(t, path), old, text)), 0o600))
}
