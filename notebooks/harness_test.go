package notebooks

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// output is one output of a cell.
type output struct {
	Type      string          `json:"output_type"` // stream, execute_result, display_data or error
	Stream    string          `json:"name"`        // stdout or stderr
	Text      text            `json:"text"`
	Data      map[string]text `json:"data"` // by MIME type
	ErrorName string          `json:"ename"`
	Error     string          `json:"evalue"`
	Traceback []string        `json:"traceback"`
}

// text is a string that a notebook may store as a list of lines.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*t = text(strings.Join(lines, ""))
		return nil
	}
	if data[0] == '{' { // as a widget's view is
		*t = text(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// outputs is all that one cell gave.
type outputs []output

// Plain returns what a terminal would show of the cell: its streams and the plain text of its values.
func (all outputs) Plain() string {
	var b strings.Builder
	for _, o := range all {
		b.WriteString(string(o.Text))
		if plain, ok := o.Data["text/plain"]; ok {
			b.WriteString(strings.TrimSuffix(string(plain), "\n") + "\n")
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// Failure returns the cell's error with its quoted lines, or nothing if it succeeded.
func (all outputs) Failure() string {
	for _, o := range all {
		if o.Type == "error" {
			return strings.Join(o.Traceback, "\n")
		}
	}
	return ""
}

// runCells runs cells in a new kernel under nbconvert, and returns the outputs of each. A cell that fails does not stop
// the others. The kernel's working directory is this folder.
func runCells(t *testing.T, cells ...string) []outputs {
	t.Helper()
	var list []map[string]any
	for i, source := range cells {
		list = append(list, map[string]any{
			"id": fmt.Sprint("cell", i), "cell_type": "code", "source": source,
			"metadata": map[string]any{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	notebook, err := json.Marshal(map[string]any{"nbformat": 4, "nbformat_minor": 5, "metadata": map[string]any{}, "cells": list})
	require.NoError(t, err)
	var results []outputs
	for _, c := range codeCells(t, execute(t, notebook, "--allow-errors")) {
		results = append(results, c.Outputs)
	}
	return results
}

// execute runs a notebook and returns it with its new outputs.
func execute(t *testing.T, notebook []byte, flags ...string) []byte {
	t.Helper()
	return nbconvert(t, notebook, append(flags, "--to=notebook", "--execute", "--ExecutePreprocessor.kernel_name=wherefore",
		"--ExecutePreprocessor.record_timing=False", "--ExecutePreprocessor.timeout=300")...)
}

func nbconvert(t *testing.T, notebook []byte, flags ...string) []byte {
	t.Helper()
	cmd := jupyter(t, append([]string{"nbconvert", "--stdin", "--stdout"}, flags...)...)
	var log strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(string(notebook)), &log
	converted, err := cmd.Output()
	require.NoError(t, err, "nbconvert said:\n%s", &log)
	return converted
}

type codeCell struct {
	Type    string  `json:"cell_type"`
	Source  text    `json:"source"`
	Outputs outputs `json:"outputs"`
}

// codeCells reads a notebook. It joins neighbouring pieces of a stream, since where they are cut depends on timing.
func codeCells(t *testing.T, notebook []byte) (cells []codeCell) {
	t.Helper()
	var parsed struct{ Cells []codeCell }
	require.NoError(t, json.Unmarshal(notebook, &parsed))
	for _, c := range parsed.Cells {
		var joined outputs
		for _, o := range c.Outputs {
			if last := len(joined) - 1; last >= 0 && o.Type == "stream" && joined[last].Stream == o.Stream {
				joined[last].Text += o.Text
			} else {
				joined = append(joined, o)
			}
		}
		if c.Outputs = joined; c.Type == "code" {
			cells = append(cells, c)
		}
	}
	return cells
}

// jupyter returns a Jupyter command that knows the kernel, and none of the user's settings.
func jupyter(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	program, err := filepath.Abs(filepath.Join("..", ".env", "bin", "jupyter"))
	require.NoError(t, err)
	if _, err = os.Stat(program); err != nil {
		program, err = exec.LookPath("jupyter")
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("Jupyter is missing; `make test` sets it up")
	}
	require.NoError(t, err, "Jupyter is required when CI=true")
	require.NoError(t, install())
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(),
		"PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"JUPYTER_PATH="+filepath.Join(prefix, "share", "jupyter"),
		"JUPYTER_CONFIG_DIR="+filepath.Join(prefix, "config"),
		"JUPYTER_RUNTIME_DIR="+filepath.Join(prefix, "runtime"))
	return cmd
}

// prefix is a temporary folder for what the archive holds, and for the kernelspec.
var prefix string

// install builds the archive, and installs from it as a user would.
var install = sync.OnceValue(func() error {
	dist := filepath.Join(prefix, "dist")
	for _, args := range [][]string{
		{"make", "-C", "..", "dist", "DIST=" + dist},
		{"tar", "-xzf", filepath.Join(dist, "wherefore-"+runtime.GOOS+"-"+runtime.GOARCH+".tar.gz"), "--strip-components=1", "-C", prefix},
		{filepath.Join(prefix, "wherefore"), "install", "--prefix", prefix},
	} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, out)
		}
	}
	return os.RemoveAll(dist)
})

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == probeName {
		if err := serveProbe(os.Args[2]); err != nil {
			panic(err)
		}
		return
	}
	var err error
	if prefix, err = os.MkdirTemp("", "wherefore"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(prefix) }()
	m.Run()
}
