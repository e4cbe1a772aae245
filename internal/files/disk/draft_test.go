package disk

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// draftIn starts a draft that lasts as long as the test.
func draftIn(t *testing.T, folder string) string {
	path, discard, err := Draft(t.Context(), Local{}, folder)
	require.NoError(t, err)
	t.Cleanup(discard)
	return path
}

func TestDraftOfAKilledWriterIsCleared(t *testing.T) {
	const folderName = "WHEREFORE_TEST_DRAFT_IN"
	if folder := os.Getenv(folderName); folder != "" {
		fmt.Println(draftIn(t, folder))
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	folder := t.TempDir()
	writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), folderName+"="+folder)
	_, err := writer.StdinPipe()
	require.NoError(t, err)
	out, err := writer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, writer.Start())
	theirs, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	theirs = strings.TrimSpace(theirs)
	require.NoError(t, os.WriteFile(filepath.Join(theirs, "half"), nil, 0o644))
	kept := []string{draftIn(t, folder), theirs + " copy", filepath.Join(folder, ".wherefore-notes")}
	require.DirExists(t, theirs, "its writer lives")
	require.NoError(t, os.CopyFS(kept[1], os.DirFS(theirs)))
	require.NoError(t, os.Mkdir(kept[2], 0o755))

	require.NoError(t, writer.Process.Kill())
	require.Error(t, writer.Wait())
	draftIn(t, folder)
	require.NoDirExists(t, theirs)
	for _, path := range kept {
		require.DirExists(t, path)
	}
}

func TestDraftOfAnotherMachineIsClearedOnceSilent(t *testing.T) {
	folder, long := t.TempDir(), time.Now().Add(-2*silence)
	theirs := func(pid int, began time.Time) string {
		path := filepath.Join(folder, fmt.Sprintf(".wherefore-0123456789abcdef-%d-%d-%s", pid, began.Unix(), strings.Repeat("A", 26)))
		require.NoError(t, os.Mkdir(path, 0o755))
		return path
	}
	young, old, pulsing, stopped := theirs(1, time.Now()), theirs(2, long), theirs(3, long), theirs(4, long)
	for _, path := range []string{pulsing, stopped} {
		require.NoError(t, os.WriteFile(filepath.Join(path, pulseName), nil, 0o644))
	}
	require.NoError(t, os.Chtimes(filepath.Join(stopped, pulseName), long, long))
	draftIn(t, folder)
	require.DirExists(t, young)
	require.DirExists(t, pulsing)
	require.NoDirExists(t, old)
	require.NoDirExists(t, stopped)
}

func TestDraftShowsThatItsWriterLives(t *testing.T) {
	folder := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		path := draftIn(t, folder)
		time.Sleep(silence / 2)
		require.FileExists(t, filepath.Join(path, pulseName))
	})
}

func TestFinishOutlastsAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		interrupted := func(takes time.Duration) error {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			return Finish(ctx, func(ctx context.Context) error {
				interrupt()
				time.Sleep(takes)
				return ctx.Err()
			})
		}
		require.NoError(t, interrupted(finishing/2))
		require.ErrorContains(t, interrupted(2*finishing), "may yet take effect")
	})
}
