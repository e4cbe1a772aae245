//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rates is a module whose package has another name than its folder, and one that the kernel's own code has too.
var rates = fstest.MapFS{
	"my rates/go.mod": {Data: []byte("module example.com/go-rates/v2\ngo 1.26\nrequire (\nexample.com/base v0.0.0\n" + module + " v0.0.0\n)\n" +
		"replace example.com/base => ../base\nreplace " + module + " => ../gone\n")},
	"my rates/rates.go": {Data: []byte(`package table
		import ("reflect"; "example.com/base"; "` + module + `/engine")
		const Euro, Huge, Turn = base.Euro, 1 << 100, 1i
		type Rate float64
		// Of converts an amount.
		func (r Rate) Of(amount float64) int { return int(float64(r) * amount) }
		func Big(db *engine.Session) *engine.Frame { return db.SQL("SELECT * FROM range(3) t(n) WHERE n > 1", nil) }
		func Fill(p any) { if _, ok := p.(interface{ Skip() bool }); !ok { reflect.ValueOf(p).Elem().Field(0).SetInt(7) } }
		func First[T any](list []T) T { return list[0] }`)},
	"my rates/broken/broken.go":   {Data: []byte("package broken\nvar N int = ``")},
	"my rates/driver/driver.go":   {Data: []byte("package driver")},
	"my rates/internal/x/x.go":    {Data: []byte("package x\nconst N = 1")},
	"my rates/cmd/rates/rates.go": {Data: []byte("package main\nfunc main() {}")},
	"base/go.mod":                 {Data: []byte("module example.com/base\n")},
	"base/base.go":                {Data: []byte("package base\nconst Euro = 1.1")},
}

// testBuild has an installed binary make a kernel, which a newcomer then uses.
func testBuild(t *testing.T, m machine, cache string) {
	folder, prefix := t.TempDir(), m.at("built")
	require.NoError(t, os.CopyFS(folder, rates))
	goCache := strings.TrimSpace(succeed(t, exec.Command("go", "env", "GOCACHE")))
	build := func(with ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), m.at("go", "wherefore"), "build", "--prefix", prefix, "--with="+with[0], "--with="+with[1])
		cmd.Dir = folder
		cmd.Env = append(cmd.Environ(), "XDG_CACHE_HOME="+cache, "GOCACHE="+goCache, "GOFLAGS="+cloneFlags)
		return cmd
	}
	log := succeed(t, build("example.com/go-rates/v2=my rates", "gonum.org/v1/gonum/stat@v0.16.0"))
	assert.Contains(t, log, "Added example.com/go-rates/v2, without what is generic: First\n")
	assert.Regexp(t, "Left out example.com/go-rates/v2/broken: .*broken.go:2", log)
	assert.NotRegexp(t, "internal/x|cmd/rates", log)
	assert.Contains(t, fail(t, build("example.com/go-rates/v2/broken=my rates", "fmt")), "the registered kernel is unchanged")

	succeed(t, exec.Command("chmod", "-R", "a+rX", prefix))
	n := m.newcomer(t)
	n.write("added.py", []byte(read(t, "testdata/added.py")))
	n.run("JUPYTER_PATH=" + filepath.Join(prefix, "share", "jupyter") + " python added.py")
	built := filepath.Join(prefix, "share", "jupyter", "kernels", "wherefore", "wherefore")
	assert.Contains(t, n.run(built+" version"), tag)
	assert.Contains(t, n.fail(built+" build --with example.com/other"), "there is no go on PATH")
}
