package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/readcases"
)

// selection returns a few of the items, the same on each run, or all of them under -every-file.
func selection[T any](all []T, n int, seed uint64) []T {
	if *everyFile {
		return all
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:n]
}

func (r readers) runCases(t *testing.T, n int, seed uint64) {
	all := slices.Concat(readcases.CSVLayouts(), readcases.CSVValues(), readcases.JSON(), readcases.Folders())
	for _, c := range selection(all, n, seed) {
		t.Run(c.Name, func(t *testing.T) {
			r.requireSameRead(t, filepath.Join(readcases.Folder(t, c.Files...), c.Path), c.Options...)
		})
	}
}

func TestFilesThatAreSmall(t *testing.T) { openReaders(t).runCases(t, 40, 1) }

func TestFilesThatAreLarge(t *testing.T) { openLargeReaders(t).runCases(t, 6, 2) }

func TestJSONNumeralsAndEnvelopes(t *testing.T) {
	r := openLargeReaders(t)
	for _, c := range selection(slices.DeleteFunc(readcases.JSON(), func(c readcases.Case) bool {
		return !strings.HasPrefix(c.Name, "numbers as") && !strings.HasPrefix(c.Name, "records ") && c.Name != "empty objects"
	}), 5, 5) {
		t.Run(c.Name, func(t *testing.T) {
			r.requireSameRead(t, filepath.Join(readcases.Folder(t, c.Files...), c.Path), c.Options...)
		})
	}
}

func TestObjectsWithManyKeysAreMaps(t *testing.T) {
	var text strings.Builder
	for i := range 2100 {
		fmt.Fprintf(&text, `{"by":{"user%d":{"n":%[1]d,"on":"31/01/2024"},"all":null},"counts":{"k%[1]d":1}}`+"\n", i)
	}
	path := filepath.Join(readcases.Folder(t, "t.jsonl", text.String()), "t.jsonl")
	r := openLargeReaders(t)
	r.requireSameRead(t, path)
	for _, part := range []string{"e.key", "e.value"} {
		r.requireSame(t, func(db *engine.Session) *engine.Frame { return db.Read(path).Explode("counts", "e").Select(part) })
	}
}

func TestFilesOfThePublic(t *testing.T) {
	var texts []string
	for _, pattern := range []string{"*.csv", "*.ndjson", "csv-spectrum/*.csv", "chinook/*.csv", "twitter/*.ndjson"} {
		paths, err := filepath.Glob(filepath.Join(publicdata.Path(t, "."), pattern))
		require.NoError(t, err)
		texts = append(texts, paths...)
	}
	require.Len(t, texts, 26)
	parquet, err := filepath.Glob(filepath.Join(publicdata.Path(t, "parquet"), "*.parquet"))
	require.NoError(t, err)
	require.Len(t, parquet, 11)

	small, large := openReaders(t), openLargeReaders(t)
	for _, path := range slices.Concat(parquet, selection(slices.Clone(texts), 3, 3)) {
		t.Run(filepath.Base(path), func(t *testing.T) { small.requireSameRead(t, path) })
	}
	for _, path := range selection(texts, 1, 4) {
		t.Run("large "+filepath.Base(path), func(t *testing.T) { large.requireSameRead(t, path) })
	}
}
