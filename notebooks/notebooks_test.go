package notebooks

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	// The tests build the kernel themselves. This import tells the test cache that they depend on it.
	_ "github.com/wherefore-kernel/wherefore/kernel"
)

// TestNotebooks runs each tutorial and compares its outputs with the saved ones.
func TestNotebooks(t *testing.T) {
	paths, err := filepath.Glob("*.ipynb")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(path, ".ipynb"), func(t *testing.T) {
			saved, err := os.ReadFile(path)
			require.NoError(t, err)
			if startsCluster(saved) {
				t.Setenv("SPARK_HOME", testengine.Installation(t).Home)
			}
			checkTutorial(t, path)
		})
	}
}

// checkTutorial runs `wherefore check` on the archive's copy of a tutorial, with no Go on PATH.
func checkTutorial(t *testing.T, name string) {
	t.Helper()
	tool := jupyter(t)
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		_, noGo := os.Stat(filepath.Join(folder, "go"))
		_, noShell := os.Stat(filepath.Join(folder, "sh"))
		return noGo == nil && noShell != nil // Spark's scripts need the system's own folder
	})
	cmd := exec.CommandContext(t.Context(), filepath.Join(prefix, "wherefore"), "check", "--timeout=5m", name)
	cmd.Dir = filepath.Join(prefix, "notebooks")
	cmd.Env = append(tool.Env, "PATH="+strings.Join(slices.Insert(path, 0, filepath.Dir(tool.Path)), string(os.PathListSeparator)))
	report, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\nFor the tutorials, `make save-notebooks` saves new outputs.", report)
}
