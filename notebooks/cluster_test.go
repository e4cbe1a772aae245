package notebooks

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

func startsCluster(notebook []byte) bool {
	return bytes.Contains(notebook, []byte(":= cluster.Start("))
}

// The saved outputs are the embedded engine's, so the engines are held to the same text, HTML and pictures.
func TestNotebooksOnSpark(t *testing.T) {
	spark, user := testengine.Cluster(t), rand.Text()
	t.Setenv("WHEREFORE_REMOTE", spark.URL+"/;user_id="+user)
	paths, err := filepath.Glob("*.ipynb")
	require.NoError(t, err)
	for _, path := range paths {
		saved, err := os.ReadFile(path)
		require.NoError(t, err)
		if !startsCluster(saved) {
			t.Run(path, func(t *testing.T) { checkTutorial(t, path) })
		}
	}
	executors, err := spark.ExecutorsOf(t.Context(), user)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(executors), 2, "only these executors ran tasks: %v", executors)
}

func TestKernelOutlivesItsCluster(t *testing.T) {
	t.Setenv("SPARK_HOME", testengine.Installation(t).Home)
	spare := testengine.Cluster(t)
	t.Setenv("SPARE_CLUSTER", spare.URL)
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", cmp.Or(spare.Token(), rand.Text())) // so that one URL fits both clusters
	t.Setenv("WHEREFORE", filepath.Join(prefix, "wherefore"))
	t.Log(python(t, "cluster.py"))
}

func TestAWrongRemoteFailsTheCellAndNotTheKernel(t *testing.T) {
	t.Setenv("WHEREFORE_REMOTE", "127.0.0.1:1/;token=s3cr3t")
	const count = "db.From([]engine.Row{{\"a\": n}}).Count(ctx)"
	cells := runCells(t, "n := 7\nfmt.Printf(\"%v %+v %#v\", db, db, db)\n"+count, "db, err := cluster.Connect(ctx, `"+testengine.Cluster(t).URL+"`)\n"+count, "n")
	assert.Contains(t, cells[0].Failure(), `the URL is not of the form "sc://host:port"`)
	assert.NotContains(t, cells[0].Plain()+cells[0].Failure(), "s3cr3t")
	assert.Equal(t, "1", cells[1].Plain())
	assert.Equal(t, "7", cells[2].Plain())
}
