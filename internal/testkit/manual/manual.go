// Package manual gives tests what they need to follow the manual as a user would: its examples, the programs that it
// names, and notebooks. There is one file.
package manual

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Checkout returns a path below the root of the repository.
func Checkout(names ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "..", filepath.Join(names...))
}

// SkipIfShort skips, under -short, a test that needs something besides its own binary.
func SkipIfShort(t testing.TB, need string) {
	if testing.Short() {
		t.Skipf("-short leaves out the tests that need %s", need)
	}
}

// Tool finds a program among those that `make test` sets up, or on PATH. Without it the test is skipped, or fails if CI=true.
func Tool(t testing.TB, name string) string {
	t.Helper()
	SkipIfShort(t, name)
	path, err := exec.LookPath(Checkout(".env", "bin", name))
	if err != nil {
		path, err = exec.LookPath(name)
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%s is missing; `make test` sets up Jupyter and papermill", name)
	}
	require.NoError(t, err, "%s is required when CI=true", name)
	return path
}

var fenced = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```")

// Example returns the one fenced block of a page, such as "docs/install.md", that begins with some text.
func Example(t testing.TB, page, beginning string) string {
	t.Helper()
	text, err := os.ReadFile(Checkout(page))
	require.NoError(t, err)
	var blocks []string
	for _, match := range fenced.FindAllStringSubmatch(string(text), -1) {
		if strings.HasPrefix(match[1], beginning) {
			blocks = append(blocks, match[1])
		}
	}
	require.Len(t, blocks, 1, "the blocks of %s that begin with %q", page, beginning)
	return blocks[0]
}

// BinderPath returns the path that the manual's link to Binder opens.
func BinderPath(t testing.TB) string {
	_, path, found := strings.Cut(Example(t, "docs/install.md", "https://mybinder.org/"), "?labpath=")
	require.True(t, found)
	return strings.TrimSpace(path)
}

// Notebook returns a notebook for the kernel with these cells, of which the first has the tag "parameters".
func Notebook(t testing.TB, sources ...string) []byte {
	t.Helper()
	type object = map[string]any
	var cells []object
	for _, source := range sources {
		cells = append(cells, object{"cell_type": "code", "source": source, "metadata": object{}, "outputs": []any{}, "execution_count": nil})
	}
	cells[0]["metadata"] = object{"tags": []string{"parameters"}}
	kernel := object{"kernelspec": object{"name": "wherefore", "display_name": "Go (Wherefore)", "language": "go"}}
	notebook, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "metadata": kernel, "cells": cells})
	require.NoError(t, err)
	return notebook
}
