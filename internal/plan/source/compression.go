package source

import (
	"path/filepath"
	"strings"
)

// Compression is the way that a whole CSV or JSON file is compressed, by DuckDB's name for it.
type Compression string

// The compressions.
const (
	Uncompressed Compression = ""
	Gzip         Compression = "gzip"
	Zstd         Compression = "zstd"
)

var compressions = map[string]Compression{".gz": Gzip, ".zst": Zstd}

// CutCompression returns a path without its ".gz" or ".zst", and the compression that this names.
func CutCompression(path string) (string, Compression) {
	ending := filepath.Ext(path)
	if compression, ok := compressions[strings.ToLower(ending)]; ok {
		return strings.TrimSuffix(path, ending), compression
	}
	return path, Uncompressed
}
