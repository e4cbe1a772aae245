//go:build unix

package main

// This file runs the steps of the Dockerfile that need no container.

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func instructions(dockerfile, keyword string) (arguments []string) {
	for _, match := range regexp.MustCompile("(?m)^"+keyword+" (.*)$").FindAllStringSubmatch(dockerfile, -1) {
		arguments = append(arguments, match[1])
	}
	return arguments
}

// testImage runs the lines that the image runs as its user, with the archive in the place of /opt/wherefore.
func testImage(t *testing.T, m machine, archive string) {
	succeed(t, exec.Command("tar", "-xzf", archive, "-C", m.root))
	n := m.newcomer(t, m.at("wherefore"))
	_, stage, _ := strings.Cut(read(t, filepath.Join(checkout, "Dockerfile")), "\nUSER ${NB_USER}\n")
	stage, _, _ = strings.Cut(stage, "\nFROM ")
	log := n.run(strings.ReplaceAll("("+strings.Join(instructions(stage, "RUN"), ")\n(")+")", "/opt/wherefore", m.at("wherefore")))
	for _, part := range []string{"kernel", "DuckDB", "JupyterLab", "widgets", "nbconvert", "papermill"} {
		assert.Regexp(t, "(?m)^ok +"+part, log)
	}
	n.run("test -w 01-why-not.ipynb; test -w data")

	var command []string
	require.NoError(t, json.Unmarshal([]byte(instructions(stage, "CMD")[0]), &command))
	server := n.command("exec " + strings.Join(command, " ") + " --port=0 >log 2>&1")
	server.Cancel, server.WaitDelay = func() error { return server.Process.Signal(syscall.SIGTERM) }, 20*time.Second
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // it was told to end, so its status says nothing
		if t.Failed() {
			t.Logf("JupyterLab said:\n%s", n.read("log"))
		}
	})
	var url []string
	require.Eventually(t, func() bool {
		log, _ := os.ReadFile(filepath.Join(n.home, "log")) // the shell may not have made it yet
		url = regexp.MustCompile(`(http://127\.0\.0\.1:[1-9]\d*)/lab(\?token=\w+)\s`).FindStringSubmatch(string(log))
		return url != nil
	}, 2*time.Minute, 100*time.Millisecond)
	for path, want := range map[string]string{
		"/api/kernelspecs": "Go (Wherefore)",
		"/api/contents":    "01-why-not.ipynb",
		"/lab":             "@jupyter-widgets/jupyterlab-manager",
	} {
		response, err := http.Get(url[1] + path + url[2])
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Contains(t, string(body), want)
	}
}

func TestDockerfileAgreesWithTheBuild(t *testing.T) {
	dockerfile, makefile := read(t, filepath.Join(checkout, "Dockerfile")), read(t, filepath.Join(checkout, "Makefile"))
	stages := instructions(dockerfile, "FROM")
	for _, from := range stages {
		assert.Regexp(t, `^(lab|\S+:\d+\.\d+\.\d+\S*) AS \w+$`, from, "Binder needs a pinned tag")
	}
	assert.Equal(t, "lab AS binder", stages[len(stages)-1])
	assert.Contains(t, dockerfile, "FROM golang:"+instructions(read(t, filepath.Join(checkout, "go.mod")), "go")[0]+"-")
	assert.Contains(t, dockerfile, " /src/"+instructions(makefile, "DIST :=")[0]+"/wherefore /opt/wherefore\n")
	spark := regexp.MustCompile(`--override-channels -c conda-forge pyspark=\S+ openjdk=\d+`).FindString(dockerfile)
	require.NotEmpty(t, spark)
	assert.Contains(t, makefile, spark)
}
