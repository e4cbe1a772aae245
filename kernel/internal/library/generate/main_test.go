package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTablesAreCurrent(t *testing.T) {
	files, err := generate()
	require.NoError(t, err)
	require.Len(t, files, 2)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join("..", name))
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, got), "%s is stale; run `go generate ./...`", name)
	}
}

func TestNamesAfterAVersion(t *testing.T) {
	names, err := namesAfter("go1.23.0")
	require.NoError(t, err)
	require.True(t, names["strings.Lines"], "it came with Go 1.24")
	require.False(t, names["strings.Cut"], "it came with Go 1.18")
	require.False(t, names["net/http.Server"], "it only gained fields")
}
