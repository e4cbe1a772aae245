package whatif_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

func load(t *testing.T, path string) *whatif.Provenance {
	t.Helper()
	pe, err := whatif.Load(t.Context(), open(t), path)
	require.NoError(t, err)
	return pe
}

func TestLoadedProvenanceNeedsNoData(t *testing.T) {
	eachWay(t, func(t *testing.T, opts ...whatif.Option) {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS("testdata")))
		db := open(t)
		d := telephony{db.Read(folder + "/calls.csv"), db.Read(folder + "/cust.csv"), db.Read(folder + "/plans.csv")}
		pe, path := provision(t, d.revenue(), append(opts, whatif.Using(d.byDuration()))...), filepath.Join(t.TempDir(), "it's [a]*=b")
		require.NoError(t, pe.Save(t.Context(), path))
		require.NoError(t, os.RemoveAll(folder))

		loaded := load(t, path)
		require.NoError(t, os.RemoveAll(path))
		assert.Equal(t, pe.String(), loaded.String())
		requireRows(t, months(26.1, 38.925), eval(t, loaded, whatif.Set("d", 0.75).Where("Dur < 10")))
		_, err := loaded.Eval(t.Context(), whatif.Set("d", 0.75).Where("Mo = 'Jan'"))
		assert.ErrorContains(t, err, "a loaded provenance has no data")
	})
}

func TestEveryTypeIsSaved(t *testing.T) {
	exact, _ := engine.ParseDecimal("-123456789012345678901234567890.25")
	row := engine.Row{
		"id": 1, "none": nil, "b": true, "d": exact, "f": math.Inf(-1), "s": "{\"a\": 1}\x00", "raw": []byte{0, 255},
		"at": time.Date(1, 2, 3, 4, 5, 6, 7000, time.UTC), "m": map[int]string{2: "two"}, "l": []any{engine.Row{"x": nil, "y": []any{}}},
	}
	q := whatif.Optional(open(t).From([]engine.Row{row, {"id": 2}}), "t[id]").With("day", `"at"::DATE`).Limit(5).With("constant", "$1", row)
	path := filepath.Join(t.TempDir(), "saved")
	require.NoError(t, provision(t, q).Save(t.Context(), path))
	requireRows(t, collect(t, q.Where("id = 1")), eval(t, load(t, path), whatif.Set("t[2]", 0)))
}

func TestSaveReplacesOnlyASaveAndOnlyOnSuccess(t *testing.T) {
	db := open(t)
	d, path := read(db), filepath.Join(t.TempDir(), "saved")
	list := func() (names []string) {
		entries, err := os.ReadDir(path)
		require.NoError(t, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	require.NoError(t, provision(t, d.priced().revenue()).Save(t.Context(), path))
	first := list()

	// The last table is gone, so the save fails with the others written.
	broken := provision(t, d.leaving().revenue())
	(*provenance.Provenance)(broken).Model().Monomials.Table.Release()
	require.Error(t, broken.Save(t.Context(), path))
	assert.Equal(t, first, list())
	requireRows(t, months(55, 78.2), eval(t, load(t, path), whatif.Set("p", 2)))
	require.Error(t, broken.Save(t.Context(), path+"2"))
	assert.NoDirExists(t, path+"2")

	pe := provision(t, d.leaving().revenue())
	require.NoError(t, pe.Save(t.Context(), path))
	assert.Len(t, list(), 4, "a manifest, one family, one part and the monomials")
	requireRows(t, months(22.7, 27.3), eval(t, load(t, path), whatif.Set("t[555-465]", 0)))

	assert.ErrorContains(t, pe.Save(t.Context(), filepath.Dir(path)), "is not a saved provenance")
	assert.ErrorContains(t, pe.Save(t.Context(), filepath.Join(path, "manifest.json")), "it is a file")
	assert.ErrorContains(t, pe.Save(t.Context(), filepath.Join(path, "no", "such")), "cannot write in")
}

func TestDamagedSaves(t *testing.T) {
	db, original := open(t), filepath.Join(t.TempDir(), "saved")
	require.NoError(t, provision(t, read(db).priced().revenue().Where("Revenue > 30")).Save(t.Context(), original))
	tables, err := filepath.Glob(filepath.Join(original, "*.parquet"))
	require.NoError(t, err)
	table := filepath.Base(tables[0])
	swap := func(old, with string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(with), 1) }
	}
	for _, c := range []struct {
		file, message string
		change        func([]byte) []byte // nil removes the file
	}{
		{"manifest.json", "it has no manifest.json", nil},
		{"manifest.json", "damaged: manifest.json is not JSON", func(b []byte) []byte { return b[:len(b)/2] }},
		{"manifest.json", "damaged: manifest.json has changed", swap(`"30"`, `"31"`)},
		{"manifest.json", "format version 4, and this Wherefore reads up to version 3", swap(`"version": 3`, `"version": 4`)},
		{"manifest.json", "not that of a provenance", swap("wherefore-provenance", "other")},
		{table, "damaged: " + table + " is missing", nil},
		{table, "has changed since it was written", func(b []byte) []byte { b[len(b)/3] ^= 1; return b }},
	} {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS(original)))
		path := filepath.Join(folder, c.file)
		content, err := os.ReadFile(path)
		require.NoError(t, errors.Join(err, os.Remove(path)))
		if c.change != nil {
			require.NoError(t, os.WriteFile(path, c.change(content), 0o600))
		}
		_, err = whatif.Load(t.Context(), db, folder)
		assert.ErrorContains(t, err, c.message)
	}
	_, err = whatif.Load(t.Context(), db, original+"2")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
