package notebooks

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestWithJupyterClient(t *testing.T) { python(t, "client.py") }

func TestConformance(t *testing.T) { python(t, "conformance.py") }

var soakCells = flag.Int("soak", 1000, "the cells that TestSoak runs, a multiple of 50")

// TestSoak prints its figures under -v.
func TestSoak(t *testing.T) { t.Log("\n" + python(t, "soak.py", strconv.Itoa(*soakCells))) }

func TestSink(t *testing.T) {
	installProbe(t)
	python(t, "sink.py")
}

// python runs a script of the testdata folder, in Jupyter's environment, and returns what it printed.
func python(t *testing.T, script string, args ...string) string {
	t.Helper()
	for _, name := range []string{script, "driver.py"} {
		_, err := os.ReadFile(filepath.Join("testdata", name)) // so that the test cache sees it change
		require.NoError(t, err)
	}
	// The shell finds the Python that lies beside Jupyter, which is first on this PATH.
	args = append([]string{"-c", `exec python3 -B "$@"`, "sh", filepath.Join("testdata", script)}, args...)
	cmd := exec.CommandContext(t.Context(), "sh", args...)
	cmd.Env = jupyter(t).Env
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestCommandRefusesWhatItCannotServe(t *testing.T) {
	testengine.Installation(t) // so that a skip comes before the archive is built
	require.NoError(t, install())
	partial := filepath.Join(t.TempDir(), "partial.json")
	require.NoError(t, os.WriteFile(partial, []byte(`{"shell_port": 1}`), 0o600))
	for _, c := range []struct {
		sparkHome string
		args      []string
		want      string
	}{
		{"", []string{"kernel", "no-such.json"}, "reading the connection file"},
		{"", []string{"kernel", "doc.go"}, "is not a Jupyter connection file"},
		{"", []string{"kernel", partial}, "must give shell_port, control_port"},
		{"", []string{"cluster", "up", "--workers", "0"}, "a cluster has 1 to 32 workers"},
		{".", []string{"cluster", "up"}, "has no bin/spark-class and jars; unset it, or install it with"},
		{"", []string{"install", "--user", "--prefix", t.TempDir()}, "none of the others"},
	} {
		cmd := exec.Command(filepath.Join(prefix, "wherefore"), c.args...)
		cmd.Env = append(os.Environ(), "SPARK_HOME="+cmp.Or(c.sparkHome, testengine.Installation(t).Home))
		out, err := cmd.CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(out), c.want)
	}
}

func TestInstallForUser(t *testing.T) {
	list := jupyter(t, "kernelspec", "list")
	data := t.TempDir()
	list.Env = append(list.Env, "JUPYTER_PATH=", "JUPYTER_DATA_DIR="+data, "JUPYTER_PREFER_ENV_PATH=0")
	cmd := exec.Command(filepath.Join(prefix, "wherefore"), "install")
	cmd.Env = list.Env
	require.NoError(t, cmd.Run())
	out, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, string(out), filepath.Join(data, "kernels", "wherefore"))
}
