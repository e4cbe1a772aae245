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
	delete(files, standardDocsFile) // comments change between minor releases of Go, and between platforms
	require.GreaterOrEqual(t, len(files), 2)
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join("..", name))
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, got), "%s is stale; run `go generate ./...`", name)
	}
}
