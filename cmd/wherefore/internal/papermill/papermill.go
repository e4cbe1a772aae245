// Package papermill installs the Python module that lets papermill write parameters as Go.
//
// Read wherefore_papermill.py first.
//
// Values are written so:
//
//   - a number, string or boolean: a constant; `-p` reads True and False, and `-r` keeps `007` a string
//   - a date: a string
//   - a list: `[]string`, `[]int`, `[]bool`, `[]float64` if any number has a fraction, a slice of slices or maps, or else
//     `[]any`
//   - a mapping: `map[string]T`, with `T` chosen likewise
//   - null, or an empty list or mapping: `nil`
//   - infinity or NaN: refused
//
// For a `[]float64`, write at least one member as `1.0`. `papermill --help-notebook` lists the variables that are declared one
// to a line, with their comments. papermill warns that any others are unknown, and sets them all the same.
package papermill

import (
	"context"
	_ "embed" // for the module
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

//go:embed wherefore_papermill.py
var source string

const (
	module   = "wherefore_papermill.py"
	metadata = "wherefore_papermill-1.dist-info"
)

var errMissing = errors.New("there is no papermill on PATH; install it with `micromamba install -c conda-forge papermill` or `pip install papermill`")

// Install writes the translator as a Python distribution under a prefix, or, if that is empty, among the user's own
// packages. It returns the module's path.
func Install(ctx context.Context, prefix string) (string, error) {
	site, err := sitePackages(ctx, prefix)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(site, metadata), 0o755); err != nil {
		return "", err
	}
	// The entry point comes last, since papermill cannot start with one whose module is missing.
	files := [][2]string{
		{module, source},
		{metadata + "/METADATA", "Metadata-Version: 2.1\nName: wherefore-papermill\nVersion: 1\n"},
		{metadata + "/RECORD", fmt.Sprintf("%s,,\n%[2]s/METADATA,,\n%[2]s/RECORD,,\n%[2]s/entry_points.txt,,\n", module, metadata)},
		{metadata + "/entry_points.txt", "[papermill.engine]\nwherefore = wherefore_papermill:Engine\n"},
	}
	for _, f := range files {
		if err := atomicwriter.WriteFile(filepath.Join(site, f[0]), []byte(f[1]), 0o644); err != nil {
			return "", err
		}
	}
	return filepath.Join(site, module), nil
}

// Uninstall removes what Install wrote for the same prefix and papermill. It returns the module's path, or nothing if it
// finds none.
func Uninstall(ctx context.Context, prefix string) (string, error) {
	site, err := sitePackages(ctx, prefix)
	if err != nil {
		return "", nil // Install could not have written here either
	}
	file := filepath.Join(site, module)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	compiled, _ := fs.Glob(os.DirFS(site), "__pycache__/wherefore_papermill.*.pyc") // the pattern is valid
	for _, name := range append([]string{metadata, module}, compiled...) {
		if err := os.RemoveAll(filepath.Join(site, name)); err != nil {
			return "", err
		}
	}
	return file, nil
}

// KnowsGo reports whether the papermill on PATH has the translator.
func KnowsGo(ctx context.Context) (bool, error) {
	answer, err := ask(ctx, "import importlib.util as u; print(u.find_spec('wherefore_papermill') is not None)")
	return answer == "True", err
}

func sitePackages(ctx context.Context, prefix string) (string, error) {
	if prefix != "" {
		return ask(ctx, "import os, sysconfig; prefix = os.path.abspath(sys.argv[1]); "+
			"print(sysconfig.get_path('purelib', vars=None if prefix == sys.prefix else {'base': prefix}))", prefix)
	}
	site, err := ask(ctx, "import site; print(site.getusersitepackages() if site.ENABLE_USER_SITE else '')")
	if err == nil && site == "" {
		return "", errors.New("papermill's Python ignores the user's packages; activate its environment, and use --sys-prefix")
	}
	return site, err
}

// ask runs a line in papermill's Python: the one beside it, or else the one on PATH. Nothing is imported from the working
// folder.
func ask(ctx context.Context, code string, args ...string) (string, error) {
	program, err := exec.LookPath("papermill")
	if err != nil {
		return "", errMissing
	}
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return "", err
	}
	python, err := exec.LookPath(filepath.Join(filepath.Dir(program), "python3"))
	if err != nil {
		python = "python3"
	}
	code = "import sys; sys.path[:] = filter(None, sys.path); " + code
	answer, err := exec.CommandContext(ctx, python, append([]string{"-c", code}, args...)...).Output()
	if err != nil {
		return "", fmt.Errorf("papermill's Python, %s: %w", python, err)
	}
	return strings.TrimSpace(string(answer)), nil
}
