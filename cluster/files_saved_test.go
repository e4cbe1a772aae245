package cluster_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func TestSavesOpenOnEitherEngine(t *testing.T) {
	r, dir := openReaders(t), t.TempDir()
	provision := func(db *engine.Session) *whatif.Provenance {
		calls := whatif.Optional(db.Read("../engine/whatif/testdata/calls.csv"), "t[Num]")
		p, err := whatif.Provision(t.Context(), calls.GroupBy("Mo").Agg("sum(Dur) AS minutes"))
		require.NoError(t, err)
		return p
	}
	outcome := func(p *whatif.Provenance, scenario ...whatif.Assignment) []engine.Row {
		o, err := p.Eval(t.Context(), scenario...)
		require.NoError(t, err)
		rows, err := o.Collect(t.Context())
		require.NoError(t, err)
		return rows
	}
	load := func(db *engine.Session, path string) *whatif.Provenance {
		p, err := whatif.Load(t.Context(), db, path)
		require.NoError(t, err)
		return p
	}
	original, path := provision(r.embedded), filepath.Join(dir, "it's [a]*=b")
	leaving := whatif.Set("t[555-465]", 0)
	want := outcome(original, leaving)
	require.NotEqual(t, outcome(original), want)

	// The cluster loads DuckDB's save, and then replaces it with its own.
	require.NoError(t, original.Save(t.Context(), path))
	loaded := load(r.cluster, mounted(path))
	require.Equal(t, want, outcome(loaded, leaving))
	before := namesIn(t, path)
	require.NoError(t, loaded.Save(t.Context(), mounted(path)))
	tables, err := filepath.Glob(filepath.Join(dir, "*", "[0-9a-f]*.parquet"))
	require.NoError(t, err)
	require.Len(t, tables, len(before)-1, "the old tables are gone")
	require.NotContains(t, before, filepath.Base(tables[0]))
	require.Equal(t, want, outcome(load(r.embedded, path), leaving))

	fresh := filepath.Join(dir, "fresh")
	require.NoError(t, provision(r.cluster).Save(t.Context(), fresh))
	require.Len(t, namesIn(t, fresh), len(before))
	require.Equal(t, want, outcome(load(r.embedded, fresh), leaving))
	require.Equal(t, []string{"fresh", "it's [a]*=b"}, namesIn(t, dir))

	require.ErrorContains(t, loaded.Save(t.Context(), dir), "is not a saved provenance")
	require.ErrorContains(t, loaded.Save(t.Context(), filepath.Join(dir, "no", "such")), "cannot write in")
	for _, name := range namesIn(t, fresh)[:len(before)-1] {
		require.NoError(t, os.WriteFile(filepath.Join(fresh, name), []byte("other"), 0o644))
	}
	_, err = whatif.Load(t.Context(), r.cluster, fresh)
	require.ErrorContains(t, err, "has changed since it was written")

	fixtures, err := filepath.Glob("../engine/whatif/testdata/saved/v1-*")
	require.NoError(t, err)
	require.Len(t, fixtures, 3)
	for _, fixture := range selection(fixtures, 1, 5) {
		there, here := load(r.cluster, fixture), load(r.embedded, fixture)
		require.Equal(t, here.String(), there.String())
		require.Equal(t, outcome(here), outcome(there))
	}
}
