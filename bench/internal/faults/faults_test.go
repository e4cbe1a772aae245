package faults_test

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/bench/internal/faults"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/publicdata"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

var cases = flag.Int("cases", 4, "how many faults of each kind to inject")

// These are the first cases of each kind in the benchmark.
func TestNineInTenFaultsAreFound(t *testing.T) {
	db, err := engine.Open()
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	dir := filepath.Join(t.TempDir(), "tpch")
	require.NoError(t, tpch.Ensure(dir, faults.Scale))
	bench := faults.New(db, dir, publicdata.Path(t, "."))
	var asked, found int
	kinds := faults.Kinds
	if testing.Short() {
		kinds = kinds[:1]
	}
	for _, kind := range kinds {
		t.Run(kind.Name, func(t *testing.T) {
			result, err := bench.Run(t.Context(), kind, testengine.Cases(*cases))
			require.NoError(t, err)
			for _, miss := range result.Misses {
				t.Log(miss)
			}
			assert.Positive(t, result.Found)
			asked, found = asked+result.Cases, found+result.Found
		})
	}
	assert.GreaterOrEqual(t, 10*found, 9*asked, "found %d of %d", found, asked)
}
