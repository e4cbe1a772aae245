package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestJarIsCompiledFromTheSources(t *testing.T) {
	compiled, err := compile(testengine.Installation(t), "../java")
	require.NoError(t, err)
	committed, err := os.ReadFile("../storage.jar")
	require.NoError(t, err)
	require.Equal(t, digests(t, compiled), digests(t, committed),
		"storage.jar is not what its sources compile to; run `make generate`. Both need JDK 21, since another compiles differently")
}

// digests lists the name and the checksum of each entry of a jar.
func digests(t *testing.T, jar []byte) (entries []string) {
	archive, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	require.NoError(t, err)
	for _, file := range archive.File {
		entry, err := file.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(entry)
		require.NoError(t, err)
		entries = append(entries, fmt.Sprintf("%s %x", file.Name, sha256.Sum256(content)))
	}
	require.NotEmpty(t, entries)
	return entries
}
