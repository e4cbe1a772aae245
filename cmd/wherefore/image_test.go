//go:build unix

package main

// This file runs the steps of the Dockerfile that need no container.

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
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
	_, stage, _ := strings.Cut(read(t, manual.Checkout("Dockerfile")), "\nUSER ${NB_USER}\n")
	stage, _, _ = strings.Cut(stage, "\nFROM ")
	log := n.run(strings.ReplaceAll("("+strings.Join(instructions(stage, "RUN"), ")\n(")+")", "/opt/wherefore", m.at("wherefore")))
	for _, part := range []string{"kernel", "DuckDB", "JupyterLab", "widgets", "nbconvert", "papermill"} {
		assert.Regexp(t, "(?m)^ok +"+part, log)
	}
	n.run("test -w 01-why-not.ipynb; test -w data")

	var command []string
	require.NoError(t, json.Unmarshal([]byte(instructions(stage, "CMD")[0]), &command))
	assertServesTheTutorials(t, n.command("exec "+strings.Join(command, " ")+" --port=0"))
}

func TestDockerfileAgreesWithTheBuild(t *testing.T) {
	dockerfile, makefile := read(t, manual.Checkout("Dockerfile")), read(t, manual.Checkout("Makefile"))
	stages := instructions(dockerfile, "FROM")
	for _, from := range stages {
		assert.Regexp(t, `^(lab|\S+:\d+\.\d+\.\d+\S*) AS \w+$`, from, "Binder needs a pinned tag")
	}
	assert.Equal(t, "lab AS binder", stages[len(stages)-1])
	assert.Contains(t, dockerfile, "FROM golang:"+instructions(read(t, manual.Checkout("go.mod")), "go")[0]+"-")
	assert.Contains(t, dockerfile, " /src/"+instructions(makefile, "DIST :=")[0]+"/wherefore /opt/wherefore\n")
	spark := regexp.MustCompile(`--override-channels -c conda-forge pyspark=\S+ openjdk=\d+`).FindString(dockerfile)
	require.NotEmpty(t, spark)
	assert.Contains(t, makefile, spark)
}
