package cell

import (
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

// TestSessions runs each file of testdata/sessions as one notebook. The -rewrite flag saves new outputs.
func TestSessions(t *testing.T) {
	datadriven.Walk(t, "testdata/sessions", func(t *testing.T, path string) {
		n := newNotebook(t)
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			got := n.run(d.Input)
			var parts []string
			for _, text := range []string{got.text, got.warnings} {
				if text != "" {
					parts = append(parts, strings.TrimSuffix(text, "\n"))
				}
			}
			if got.err != nil {
				parts = append(parts, got.err.Name+": "+got.err.Report())
			}
			return strings.Join(parts, "\n")
		})
	})
}
