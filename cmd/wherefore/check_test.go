//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testGuard follows docs/regression.md.
func testGuard(t *testing.T, m machine) {
	n := m.newcomer(t, m.at("go"))
	cells, explanation := examples(t, "regression.md", "go"), examples(t, "regression.md", "text")[0]
	n.run("cp -R " + m.at("notebooks", "data") + " .")

	// The last cell shows that the kernel's TMPDIR is the user's.
	n.write("mentions.ipynb", notebookOf(t, cells[0], cells[1], `!echo "[$TMPDIR]"`))
	n.run(examples(t, "regression.md", "sh")[1])
	assert.Contains(t, n.read("out.ipynb"), `expected = []string{\"Sue\", \"Jay\"}`)
	assert.Contains(t, n.fail("papermill mentions.ipynb out.ipynb -p minCount 15"), explanation)

	broken := notebookOf(t, strings.Replace(cells[0], "10", "15", 1), cells[1])
	n.write("broken.ipynb", broken)
	report := n.fail("TMPDIR=/tmp/. wherefore check --save broken.ipynb mentions.ipynb")
	assert.Regexp(t, `(?s)^FAIL  broken.ipynb\n.*\nsaved mentions.ipynb\nwherefore: 1 of 2 notebooks failed\n$`, report)
	assert.Contains(t, report, explanation)
	assert.NotContains(t, report, "Traceback")
	assert.Equal(t, broken, n.read("broken.ipynb"))
	assert.Contains(t, n.read("mentions.ipynb"), `"[/tmp/.]\n"`)

	n.write("kinds.ipynb", notebookOf(t, `
rate := 0.5
text, day, on := "", "", false
var grid [][]float64
var shares whatif.Defaults
var mixed []any
none := []string{"default"}`, `fmt.Printf("%T %v|%+q|%v %v|%v %v|%#v|%v\n", rate, rate, text, day, on, grid, shares, mixed, len(none))`))
	n.write("kinds.yaml", `{rate: 2, text: "a\"\\\n\0é😀\uFEFF", day: 2025-01-02, "on": true, grid: [[1], [], [2.5]], shares: {p: 1, s: 0.5}, mixed: [1, a, null, [2]], none: []}`)
	n.run("papermill kinds.ipynb out.ipynb -f kinds.yaml --stdout-file printed")
	assert.Equal(t, `float64 2|"a\"\\\n\x00\u00e9\U0001f600\ufeff"|2025-01-02 true|[[1] [] [2.5]] map[p:1 s:0.5]|`+
		`[]interface {}{1, "a", interface {}(nil), []int{2}}|0`+"\n", n.read("printed"))
	assert.Regexp(t, `minCount: .*\(default 10\)\s+the fewest retweets`, n.run("papermill --help-notebook mentions.ipynb"))

	n.run("wherefore uninstall")
	require.NoError(t, filepath.WalkDir(filepath.Join(n.home, ".local"), func(_ string, entry os.DirEntry, err error) error {
		assert.NotContains(t, entry.Name(), "wherefore")
		return err
	}))
}

// notebookOf tags its first cell as the parameters.
func notebookOf(t *testing.T, sources ...string) string {
	type object = map[string]any
	var cells []object
	for _, source := range sources {
		cells = append(cells, object{"cell_type": "code", "source": source, "metadata": object{}, "outputs": []any{}, "execution_count": nil})
	}
	cells[0]["metadata"] = object{"tags": []string{"parameters"}}
	kernel := object{"kernelspec": object{"name": "wherefore", "display_name": "Go", "language": "go"}}
	notebook, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "metadata": kernel, "cells": cells})
	require.NoError(t, err)
	return string(notebook)
}
