// Package publicdata finds the public data files that tests read in place. They lie outside the repository, in
// ../shared/data. Read publicdata.go first.
package publicdata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the absolute path of a public file or folder, such as "twitter/tweets.ndjson". Where it is absent the
// test is skipped or, when CI=true, fails.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(repositoryRoot(t), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("public data is required when CI=true: %v", err)
		}
		t.Skipf("public data is absent: %v", err)
	}
	return path
}

// start is the folder of the package under test, noted before any test can leave it.
var start, errStart = os.Getwd()

func repositoryRoot(t testing.TB) string {
	t.Helper()
	if errStart != nil {
		t.Fatal(errStart)
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatalf("no go.mod in %s or above it", start)
		}
	}
}
