package cluster_test

import (
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/engine"
)

func listen(t *testing.T) (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, "sc://" + listener.Addr().String()
}

func TestAWrongURLIsExplainedWithoutItsToken(t *testing.T) {
	t.Parallel()
	closed, nobody := listen(t)
	_, silent := listen(t)
	listener, otherService := listen(t)
	server := grpc.NewServer()
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	web := httptest.NewServer(nil)
	defer web.Close()
	require.NoError(t, closed.Close())

	const form = `not of the form "sc://host:port"`
	for url, want := range map[string]string{
		"":                             form,
		"127.0.0.1:1/;token=s3cr3t":    form,
		"http://127.0.0.1:1":           form,
		"sc://":                        form,
		"sc://127.0.0.1:s3cr3t":        form,
		"sc://token=s3cr3t":            form,
		"sc://me:s3cr3t@127.0.0.1":     form,
		nobody + "/token=s3cr3t":       form,
		nobody + "/?token=s3cr3t":      form,
		"spark://127.0.0.1:7077":       "names a master",
		"sc://127.0.0.1:70000":         "port is not between",
		nobody + "/;s3cr3t":            "parameter 1 of the URL",
		nobody + "/;token=s3cr3t%zz":   "parameter 1 of the URL",
		nobody + "/;use_ssl=s3cr3t":    "neither true nor false",
		nobody + "/;session_id=s3cr3t": "cannot have a session_id",

		nobody + "/;token=s3cr3t":                 "cannot reach Spark at " + closed.Addr().String(),
		silent + "/;token=s3cr3t":                 "has not answered for 10s",
		otherService + "/;token=s3cr3t":           "is not a Spark Connect server",
		strings.Replace(web.URL, "http", "sc", 1): "check that this is the port of its Connect server",
	} {
		_, err := cluster.Connect(t.Context(), url)
		if assert.ErrorContains(t, err, want, url) {
			assert.NotContains(t, err.Error(), "s3cr3t")
		}
	}

	db, err := cluster.Open("sc://")
	require.NoError(t, err)
	_, err = db.From([]engine.Row{{"a": 1}}).Count(t.Context())
	assert.ErrorContains(t, err, form)
}
