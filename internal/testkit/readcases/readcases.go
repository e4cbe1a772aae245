// Package readcases holds files and what reading them gives, for the tests of both engines. Read readcases.go first.
package readcases

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
)

// Case is some files and what reading them gives.
type Case struct {
	Name    string
	Text    string   // of the only file, from which Files and Path follow
	Files   []string // pairs of a name and a text
	Path    string   // to read, within their folder
	Options []engine.ReadOption

	Columns string   // as "a integer, b text"
	Rows    string   // as JSON, with the values of each row in an array
	Notes   []string // a part of each note, in order
	Err     string   // a part of the error
}

func options(opts ...engine.ReadOption) []engine.ReadOption { return opts }

func inFile(name string, cases []Case) []Case {
	for i, c := range cases {
		cases[i].Files, cases[i].Path = []string{name, c.Text}, name
	}
	return cases
}

// Link starts a text that makes its name a link to the rest.
const Link = "link to "

// Folder makes a folder of files from pairs of a name and a text.
func Folder(t testing.TB, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(pairs[i+1], Link); isLink {
			require.NoError(t, os.Symlink(target, path))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(pairs[i+1]), 0o644))
		}
	}
	return dir
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var units []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		units = order.AppendUint16(units, unit)
	}
	return string(units)
}

// Zstd compresses a text as one frame.
func Zstd(text string) string {
	w, _ := zstd.NewWriter(nil) // fails only for a bad option
	return string(w.EncodeAll([]byte(text), nil))
}

// Gzipped compresses a text.
func Gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text)) // memory cannot fail
	_ = w.Close()
	return b.String()
}
