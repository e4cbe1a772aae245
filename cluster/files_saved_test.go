package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

// The cluster loads what DuckDB saved in the first version of the format, and saves it again for DuckDB to load.
func TestSavesOpenOnEitherEngine(t *testing.T) {
	r := openReaders(t)
	layouts := []string{"combined"}
	if *everyFile {
		layouts = append(layouts, "separated", "hybrid")
	}
	for _, layout := range layouts {
		t.Run(layout, func(t *testing.T) {
			load := func(db *engine.Session, path string) (*whatif.Provenance, string) {
				p, err := whatif.Load(t.Context(), db, path)
				require.NoError(t, err)
				outcome, err := p.Eval(t.Context())
				require.NoError(t, err)
				rows, err := outcome.Collect(t.Context())
				require.NoError(t, err)
				require.NotEmpty(t, rows)
				return p, fmt.Sprintf("%s %.12v", p, rows)
			}
			dir := t.TempDir()
			path, fresh := filepath.Join(dir, "it's [a]*=b"), filepath.Join(dir, "fresh")
			require.NoError(t, os.CopyFS(path, os.DirFS("../engine/whatif/testdata/saved/v1-"+layout)))
			before := namesIn(t, path)
			_, want := load(r.embedded, path)
			loaded, got := load(r.cluster, mounted(path))
			require.Equal(t, want, got)

			require.NoError(t, loaded.Save(t.Context(), mounted(path)))
			require.NoFileExists(t, filepath.Join(path, before[0]), "the old tables are gone")
			require.NoError(t, loaded.Save(t.Context(), fresh))
			require.Len(t, namesIn(t, fresh), len(before))
			require.Equal(t, []string{"fresh", "it's [a]*=b"}, namesIn(t, dir))
			for _, saved := range []string{path, fresh} {
				_, got := load(r.embedded, saved)
				require.Equal(t, want, got)
			}

			require.ErrorContains(t, loaded.Save(t.Context(), dir), "is not a saved provenance")
			require.ErrorContains(t, loaded.Save(t.Context(), filepath.Join(dir, "no", "such")), "cannot write in")
			for _, name := range namesIn(t, fresh)[:len(before)-1] {
				require.NoError(t, os.WriteFile(filepath.Join(fresh, name), []byte("other"), 0o644))
			}
			_, err := whatif.Load(t.Context(), r.cluster, fresh)
			require.ErrorContains(t, err, "has changed since it was written")
		})
	}
}
