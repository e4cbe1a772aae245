package notebooks

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testengine"
	// The tests build the kernel themselves. This import tells the test cache that they depend on it.
	_ "github.com/wherefore-kernel/wherefore/kernel"
)

var (
	save = flag.Bool("save", false, "save each notebook's new outputs instead of comparing them")
	html = flag.String("html", "", "also write each notebook as HTML in this `folder`")
)

// With the state of its widgets, a notebook's HTML would need the network.
const noWidgetState = "--ExecutePreprocessor.store_widget_state=False"

// TestNotebooks runs each notebook and compares its outputs with the saved ones. A cell that is meant to fail needs the
// tag raises-exception.
func TestNotebooks(t *testing.T) {
	paths, err := filepath.Glob("*.ipynb")
	require.NoError(t, err)
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".ipynb")
		t.Run(name, func(t *testing.T) {
			saved, err := os.ReadFile(path)
			require.NoError(t, err)
			if startsCluster(saved) {
				t.Setenv("SPARK_HOME", testengine.Installation(t).Home)
			}
			fresh := execute(t, saved, noWidgetState)
			if *html != "" {
				require.NoError(t, os.MkdirAll(*html, 0o755))
				require.NoError(t, os.WriteFile(filepath.Join(*html, name+".html"), nbconvert(t, fresh, "--to=html"), 0o644))
			}
			if *save {
				require.NoError(t, os.WriteFile(path, fresh, 0o644))
				return
			}
			assertSameOutputs(t, saved, fresh)
		})
	}
}

func assertSameOutputs(t *testing.T, saved, fresh []byte) {
	want := codeCells(t, saved)
	for i, got := range codeCells(t, fresh) {
		const advice = "cell %d differs; if that is right, run `make save-notebooks`:\n%s"
		if assert.Equal(t, want[i].Outputs.Plain(), got.Outputs.Plain(), advice, i+1, got.Source) {
			assert.Equal(t, want[i].Outputs, got.Outputs, advice, i+1, got.Source)
		}
	}
}
