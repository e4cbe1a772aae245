package storage

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestJarIsCurrent(t *testing.T) {
	sourcesIn := func(folder fs.FS, pattern string) map[string]string {
		names, err := fs.Glob(folder, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names)
		sources := map[string]string{}
		for _, name := range names {
			text, err := fs.ReadFile(folder, name)
			require.NoError(t, err)
			sources[path.Base(name)] = string(bytes.ReplaceAll(text, []byte("\r"), nil))
		}
		return sources
	}
	packed, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	require.NoError(t, err)
	require.Equal(t, sourcesIn(os.DirFS("java"), "*.java"), sourcesIn(packed, "*/*/*.java"), "storage.jar is stale; run `go generate` here")
}
