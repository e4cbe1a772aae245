package cell

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestCases runs cells that the interpreter alone gets wrong.
func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/go-cells.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var c struct {
			Name, Want string
			Cells      []string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		t.Run(c.Name, func(t *testing.T) {
			n := newNotebook(t)
			var outputs []string
			for _, code := range c.Cells {
				if text := strings.TrimSpace(n.must(code)); text != "" {
					outputs = append(outputs, text)
				}
			}
			require.Equal(t, c.Want, strings.Join(outputs, " | "))
		})
	}
}
