//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

const (
	module = "github.com/wherefore-kernel/wherefore"
	tag    = "v0.0.1-test"
	// A clone shares only its dependencies with the build cache, so its own packages are compiled the quick way.
	cloneFlags = "-buildvcs=true -ldflags=-s '-gcflags=" + module + "/...=-N -l -dwarf=false'"
)

// TestFromAClone builds in a clone, deletes it, and gives what was built to newcomers. They run one tutorial each; the
// tests in notebooks run them all from an archive.
func TestFromAClone(t *testing.T) {
	m := newMachine(t)
	// `wherefore build` later unpacks its source in the same place, and so finds most of it compiled.
	cache := t.TempDir()
	clone := filepath.Join(cache, "wherefore", "source")
	cloneCheckout(t, clone)
	inClone := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), manual.Tool(t, args[0]), args[1:]...)
		cmd.Dir = clone
		cmd.Env = append(cmd.Environ(), "GOBIN="+m.at("go"), "GOFLAGS="+cloneFlags, "PATH="+m.jupyter+":"+os.Getenv("PATH"))
		return cmd
	}
	build, register, _ := strings.Cut(manual.Example(t, "docs/install.md", "go install"), "\n")
	assert.Equal(t, words(build+"\n"+register), words(manual.Example(t, "README.md", "go install")))
	succeed(t, inClone("sh", "-ec", build))
	succeed(t, inClone("make", "dist"))
	archive := m.at("wherefore-" + runtime.GOOS + "-" + runtime.GOARCH + ".tar.gz")
	succeed(t, inClone("cp", "-R", filepath.Join("build", "dist", filepath.Base(archive)), "notebooks", m.root))
	succeed(t, inClone("chmod", "-R", "a+rX", archive, m.at("go"), m.at("notebooks")))

	// With -o, make takes the binary and the tools as they are.
	require.NoError(t, os.Symlink(m.at("go"), filepath.Join(clone, "bin")))
	t.Run("make lab", func(t *testing.T) {
		lab := inClone("make", "-o", "build", "lab", "LAB_FLAGS=--no-browser --port=0")
		lab.Env = append(lab.Env, "HOME="+t.TempDir())
		assertServesTheTutorials(t, lab, "")
	})
	t.Run("make cluster", func(t *testing.T) {
		up := inClone("make", "-o", "build", "-o", "need-spark", "cluster", "CLUSTER_FLAGS=--workers 1 --port 0")
		assert.Equal(t, words("make cluster wherefore cluster up --workers 2 --port 15002"), words(manual.Example(t, "docs/cluster.md", "make cluster")))
		testengine.Brief()
		owner := t.TempDir()
		up.Env = append(up.Env, "HOME="+owner, "SPARK_HOME="+testengine.Installation(t).Home, "JAVA_TOOL_OPTIONS="+os.Getenv("JAVA_TOOL_OPTIONS"))
		url := serve(t, up, `(?m)^sc://.*\n`)[0]
		pasted := "wherefore install; export WHEREFORE_REMOTE=" + url + "wherefore doctor"
		assert.Regexp(t, "(?m)^MISSING +cluster .*refused access", m.newcomer(t, m.at("go")).fail(pasted))
		asOwner := m.newcomer(t, m.at("go")).command(pasted)
		asOwner.SysProcAttr, asOwner.Env = nil, append(asOwner.Env, "HOME="+owner)
		assert.Regexp(t, "(?m)^ok +cluster", succeed(t, asOwner))
	})
	t.Run("make notebooks fails on a wrong result", func(t *testing.T) {
		data := filepath.Join(clone, "notebooks", "data", "tweets.jsonl")
		require.NoError(t, os.WriteFile(data, []byte(strings.ReplaceAll(read(t, data), "Sue", "Sam")), 0o644))
		report := fail(t, inClone("make", "-o", "build", "-o", "need-nbconvert", "-o", "need-spark", "notebooks", "NOTEBOOKS=notebooks/01-why-not.ipynb"))
		assert.Contains(t, report, manual.Example(t, "docs/regression.md", "The output of cell"))
		assert.Contains(t, read(t, filepath.Join(clone, "build", "html", "01-why-not.html")), ">Sam<")
	})
	require.NoError(t, os.RemoveAll(clone))

	t.Run("go install", func(t *testing.T) {
		n := m.newcomer(t, m.at("go"))
		assert.Regexp(t, "^wherefore "+tag+" go", n.run("wherefore version"))
		require.NoError(t, os.Mkdir(m.at("closed"), 0o555))
		assert.Contains(t, n.fail("wherefore install --prefix "+m.at("closed")), "permission denied; --user needs no privileges")
		n.run("cp -R " + m.at("notebooks") + " .\n" + register)
		assert.Equal(t, "ok    notebooks/01-why-not.ipynb\n", n.run("wherefore check notebooks/01-why-not.ipynb"))
		n.run("wherefore uninstall")
		assert.Contains(t, n.fail("wherefore check notebooks/01-why-not.ipynb"), "No such kernel named wherefore; `wherefore install`")
	})
	t.Run("archive", func(t *testing.T) {
		n := m.newcomer(t)
		n.run("cp " + archive + " .\n" + manual.Example(t, "docs/install.md", "tar "))
		assert.Equal(t, "ok    07-what-if.ipynb\n", n.run("cd wherefore/notebooks; ../wherefore check 07-what-if.ipynb"))
	})
	t.Run("build", func(t *testing.T) { testBuild(t, m, cache) })
	t.Run("image", func(t *testing.T) { testImage(t, m, archive) })
	t.Run("guard", func(t *testing.T) { testGuard(t, m) })
}

// words splits lines of shell, and leaves out their comments.
func words(script string) []string {
	return strings.Fields(regexp.MustCompile("#.*").ReplaceAllString(script, ""))
}

// cloneCheckout commits the working tree to a repository of its own, and clones that through a URL.
func cloneCheckout(t *testing.T, clone string) {
	origin := t.TempDir()
	for _, args := range [][]string{
		{"init", "-q", "--bare", origin},
		{"--git-dir", origin, "--work-tree", manual.Checkout(), "add", "-A"},
		{"--git-dir", origin, "--work-tree", manual.Checkout(), "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Test"},
		{"--git-dir", origin, "tag", tag},
		{"clone", "-q", "file://" + origin, clone},
	} {
		cmd := exec.Command(manual.Tool(t, "git"), args...)
		cmd.Dir, cmd.Env = manual.Checkout(), []string{"PATH=" + os.Getenv("PATH")} // with none of the user's settings
		succeed(t, cmd)
	}
}

func TestAsALibrary(t *testing.T) {
	manual.SkipIfShort(t, "a module proxy and a second build")
	const page = "docs/install.md"
	folder := filepath.Join(t.TempDir(), "user")
	require.NoError(t, errors.Join(os.Mkdir(folder, 0o755), os.Symlink(manual.Checkout(), filepath.Join(folder, "..", "wherefore"))))
	for name, content := range map[string]string{
		"main.go": manual.Example(t, page, "package main"),
		"go.sum":  read(t, manual.Checkout("go.sum")), // which spares asking for checksums
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
	goCommand := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = folder
		return succeed(t, cmd)
	}
	goCommand("mod", "init", "example.com/user")
	goCommand(words(manual.Example(t, page, "go mod edit"))[1:]...)
	goCommand("mod", "tidy")
	goCommand("build", "-ldflags=-s", "-o", "user")
	assert.Equal(t, manual.Example(t, page, "price > 4"), succeed(t, exec.Command(filepath.Join(folder, "user"))))

	packages := goCommand("list", "-deps")
	assert.Contains(t, packages, "duckdb")
	assert.NotRegexp(t, "yaegi|zeromq|spark|grpc|"+module+"/(cluster|kernel|display)", packages)
}
