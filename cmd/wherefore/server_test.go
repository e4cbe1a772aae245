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

// get waits for an answer, since Jupyter prints its address before it listens.
func get(t *testing.T, url, token string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "token "+token)
	var body []byte
	require.Eventually(t, func() bool {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		body, err = io.ReadAll(response.Body)
		return errors.Join(err, response.Body.Close()) == nil
	}, time.Minute, 100*time.Millisecond)
	return string(body)
}

// assertServesTheTutorials runs a command that starts JupyterLab, which has them in a folder.
func assertServesTheTutorials(t *testing.T, lab *exec.Cmd, folder string) {
	t.Helper()
	url := serve(t, lab, `(http://127\.0\.0\.1:[1-9]\d*)/lab\?token=(\w+)\s`)
	for path, want := range map[string]string{
		"/api/kernelspecs":       "Go (Wherefore)",
		"/api/contents" + folder: "01-why-not.ipynb",
		"/lab":                   "@jupyter-widgets/jupyterlab-manager",
	} {
		assert.Contains(t, get(t, url[1]+path, url[2]), want)
	}
}
