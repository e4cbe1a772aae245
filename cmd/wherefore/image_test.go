//go:build unix

package main

// This file runs the steps of the Dockerfile that need no container.

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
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

// testImage runs the image's last lines, with the archive in the place of /opt/wherefore, and starts the result in each way.
func testImage(t *testing.T, m machine, archive string) {
	succeed(t, exec.Command("tar", "-xzf", archive, "-C", m.root))
	n := m.newcomer(t, m.at("wherefore"))
	_, stage, _ := strings.Cut(read(t, manual.Checkout("Dockerfile")), "\nCOPY --from=build ")
	stage, _, _ = strings.Cut(stage, "\nFROM ")
	// The tests' Jupyter is shared, so what belongs in it goes into a folder that it is told to look in.
	prefix := m.newcomer(t).home
	inImage := "export PYTHONUSERBASE=" + prefix + " JUPYTER_PATH=" + prefix + "/share/jupyter\n"
	places := strings.NewReplacer("/opt/wherefore", m.at("wherefore"), "/opt/jupyter", prefix)
	log := n.run(inImage + places.Replace("("+strings.Join(instructions(stage, "RUN"), ")\n(")+")"))
	for _, part := range []string{"kernel", "DuckDB", "JupyterLab", "widgets", "nbconvert", "papermill"} {
		assert.Regexp(t, "(?m)^ok +"+part, log)
	}
	n.run("test -w " + manual.BinderPath(t) + "; test -w notebooks/data; test -f docs/install.md")

	var command []string
	require.NoError(t, json.Unmarshal([]byte(instructions(stage, "CMD")[0]), &command))
	assertServesTheTutorials(t, n.command(inImage+"exec "+strings.Join(command, " ")+" --port=0"), "/notebooks")

	// A hub gives its user an empty home, and tells the server who holds a token.
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hub/api/user" && !strings.HasSuffix(r.Header.Get("Authorization"), " sesame") {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, `{"kind": "user", "name": "ada", "scopes": ["access:servers!user=ada"]}`)
	}))
	t.Cleanup(hub.Close)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, errors.Join(err, free.Close()))
	url := "http://" + free.Addr().String() + "/user/ada/"
	serve(t, m.newcomer(t).command(inImage+"JUPYTERHUB_API_URL="+hub.URL+"/hub/api JUPYTERHUB_API_TOKEN=server JUPYTERHUB_USER=ada "+
		"JUPYTERHUB_CLIENT_ID=jupyterhub-user-ada JUPYTERHUB_SERVICE_PREFIX=/user/ada/ JUPYTERHUB_SERVICE_URL="+url+
		` JUPYTERHUB_OAUTH_ACCESS_SCOPES='["access:servers!user=ada"]' exec jupyterhub-singleuser`), "is running at")
	assert.Contains(t, get(t, url+"api/kernelspecs", "sesame"), "Go (Wherefore)")
	assert.Contains(t, get(t, url+"api/kernelspecs", "guess"), "Forbidden")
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
