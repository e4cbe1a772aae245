package notebooks

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/notebook/ipynb"
	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

// outputs is all that one cell gave.
type outputs []ipynb.Output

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
	executed, err := ipynb.Parse(execute(t, manual.Notebook(t, cells...), "--allow-errors"))
	require.NoError(t, err)
	var results []outputs
	for _, c := range executed.Cells {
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

// jupyter returns a Jupyter command that knows the kernel, and none of the user's settings.
func jupyter(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	program := manual.Tool(t, "jupyter")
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
