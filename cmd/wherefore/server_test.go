//go:build unix

package main

// This file runs the commands that go on until they are stopped.

import (
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serve starts a command, waits until its output matches an expression, and returns the submatches. At the end of the test
// the command and its children are told to end.
func serve(t *testing.T, cmd *exec.Cmd, ready string) (match []string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	piped := struct{ io.Writer }{log} // so that Wait also waits for the children, which hold the pipe
	cmd.SysProcAttr.Setpgid, cmd.Stdout, cmd.Stderr = true, piped, piped
	stop := sync.OnceValue(func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) })
	cmd.Cancel, cmd.WaitDelay = stop, time.Minute
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		assert.NoError(t, stop())
		_ = cmd.Wait() // it was told to end, so its status says nothing
		if t.Failed() {
			t.Logf("%s said:\n%s", cmd, read(t, log.Name()))
		}
		assert.NoError(t, log.Close())
	})
	expression := regexp.MustCompile(ready)
	require.Eventually(t, func() bool {
		match = expression.FindStringSubmatch(read(t, log.Name()))
		return match != nil
	}, 4*time.Minute, 100*time.Millisecond)
	return match
}

// assertServesTheTutorials runs a command that starts JupyterLab.
func assertServesTheTutorials(t *testing.T, lab *exec.Cmd) {
	t.Helper()
	url := serve(t, lab, `(http://127\.0\.0\.1:[1-9]\d*)/lab(\?token=\w+)\s`)
	require.Eventually(t, func() bool { // Jupyter prints its address before it listens
		response, err := http.Get(url[1] + "/api")
		return err == nil && response.Body.Close() == nil
	}, time.Minute, 100*time.Millisecond)
	for path, want := range map[string]string{
		"/api/kernelspecs": "Go (Wherefore)",
		"/api/contents":    "01-why-not.ipynb",
		"/lab":             "@jupyter-widgets/jupyterlab-manager",
	} {
		response, err := http.Get(url[1] + path + url[2])
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.Contains(t, string(body), want)
	}
}
