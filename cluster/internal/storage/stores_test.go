package storage_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func TestJarOnAFakeStore(t *testing.T) {
	spark, classes, dir := testengine.Installation(t), t.TempDir(), t.TempDir()
	path := strings.Join([]string{classes, "storage.jar", filepath.Join(spark.Home, "jars", "*")}, string(filepath.ListSeparator))
	run := func(tool string, args ...string) string {
		var said strings.Builder
		command := exec.Command(filepath.Join(spark.JavaHome, "bin", tool), append([]string{"-cp", path}, args...)...)
		command.Stderr = &said
		out, err := command.Output()
		require.NoError(t, err, said.String())
		return string(out)
	}
	run("javac", "-proc:none", "-sourcepath", "", "-d", classes, "testdata/Stores.java")
	require.Equal(t, "after a failure: old\nafter a success: new\ntold apart: true\n", run("java", "wherefore.storage.Stores", dir))
	left, err := os.ReadDir(filepath.Join(dir, "prefix"))
	require.NoError(t, err)
	require.Len(t, left, 2, "the target, and the file that could not be moved")
}
