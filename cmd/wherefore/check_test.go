//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

// testGuard follows docs/regression.md.
func testGuard(t *testing.T, m machine) {
	n := m.newcomer(t, m.at("go"))
	const page = "docs/regression.md"
	parameters, guard := manual.Example(t, page, "minCount :="), manual.Example(t, page, "func expect(")
	explanation := manual.Example(t, page, "no row matches")
	n.run("cp -R " + m.at("notebooks", "data") + " .")

	// The last cell shows that the kernel's TMPDIR is the user's.
	n.write("mentions.ipynb", manual.Notebook(t, parameters, guard, `!echo "[$TMPDIR]"`))
	n.run(manual.Example(t, page, "wherefore install --papermill"))
	assert.Contains(t, n.read("out.ipynb"), `expected = []string{\"Sue\", \"Jay\"}`)
	assert.Contains(t, n.fail("papermill mentions.ipynb out.ipynb -p minCount 15"), explanation)

	broken := manual.Notebook(t, strings.Replace(parameters, "10", "15", 1), guard)
	n.write("broken.ipynb", broken)
	report := n.fail("TMPDIR=/tmp/. wherefore check --save broken.ipynb mentions.ipynb")
	assert.Regexp(t, `(?s)^FAIL  broken.ipynb\n.*\nsaved mentions.ipynb\nwherefore: 1 of 2 notebooks failed\n$`, report)
	assert.Contains(t, report, explanation)
	assert.NotContains(t, report, "Traceback")
	assert.Equal(t, string(broken), n.read("broken.ipynb"))
	assert.Contains(t, n.read("mentions.ipynb"), `"[/tmp/.]\n"`)

	n.write("sum.ipynb", manual.Notebook(t, "1 + 1"))
	assert.Equal(t, "saved reports/sum.ipynb\nok    reports/sum.ipynb\n",
		n.run("mkdir reports; cp sum.ipynb reports\n"+manual.Example(t, page, "wherefore check --save")))

	n.write("kinds.ipynb", manual.Notebook(t, `
rate := 0.5
text, day, on := "", "", false
var grid [][]float64
var shares whatif.Defaults
var mixed []any
none := []string{"default"}`, `fmt.Printf("%T %v|%+q|%v %v|%v %v|%#v|%v\n", rate, rate, text, day, on, grid, shares, mixed, len(none))`))
	n.write("kinds.yaml", []byte(`{rate: 2, text: "a\"\\\n\0é😀\uFEFF", day: 2025-01-02, "on": true, grid: [[1], [], [2.5]], shares: {p: 1, s: 0.5}, mixed: [1, a, null, [2]], none: []}`))
	n.run("papermill kinds.ipynb out.ipynb -f kinds.yaml --stdout-file printed")
	assert.Equal(t, `float64 2|"a\"\\\n\x00\u00e9\U0001f600\ufeff"|2025-01-02 true|[[1] [] [2.5]] map[p:1 s:0.5]|`+
		`[]interface {}{1, "a", interface {}(nil), []int{2}}|0`+"\n", n.read("printed"))
	assert.Regexp(t, `minCount: .*\(default 10\)\s+the fewest retweets`, n.run("papermill --help-notebook mentions.ipynb"))

	n.run("wherefore uninstall")
	require.NoError(t, filepath.WalkDir(filepath.Join(n.home, ".local"), func(_ string, entry os.DirEntry, err error) error {
		assert.NotContains(t, entry.Name(), "wherefore")
		return err
	}))
}
