//go:build unix

package main

// This file gives tests a user who has an empty home, no privileges, and no Go on PATH.

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

// nobody is the user and group that a test takes when it runs as root.
const nobody = 65534

// machine is what newcomers share: a folder that all can read, and a Jupyter.
type machine struct {
	root    string
	jupyter string // the folder of its programs
}

func newMachine(t *testing.T) machine {
	parent := ""
	if os.Geteuid() == 0 {
		parent = "/tmp" // root's own TMPDIR may be closed to others
	}
	root, err := os.MkdirTemp(parent, "wherefore-install")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(root)) })
	require.NoError(t, os.Chmod(root, 0o755))
	m := machine{jupyter: filepath.Dir(manual.Tool(t, "jupyter"))}
	m.root, err = filepath.EvalSymlinks(root)
	require.NoError(t, err)
	manual.Tool(t, "papermill")

	require.NoError(t, os.Mkdir(m.at("bin"), 0o755))
	for _, name := range []string{"sh", "cp", "mkdir", "tar", "gzip"} {
		require.NoError(t, os.Symlink(manual.Tool(t, name), m.at("bin", name)))
	}
	// A Jupyter under root's home is closed to others.
	if m.newcomer(t).command("test -x "+filepath.Join(m.jupyter, "jupyter")).Run() != nil {
		succeed(t, exec.Command(manual.Tool(t, "micromamba"), "create", "-y", "-q", "-p", m.at("jupyter"), "-f", manual.Checkout("environment.yml")))
		m.jupyter = m.at("jupyter", "bin")
	}
	return m
}

func (m machine) at(names ...string) string { return filepath.Join(m.root, filepath.Join(names...)) }

type newcomer struct {
	t    *testing.T
	home string
	path []string
}

// newcomer returns a user who has some folders on PATH, and then Jupyter and a few of the system's tools.
func (m machine) newcomer(t *testing.T, path ...string) newcomer {
	home, err := os.MkdirTemp(m.root, "home")
	require.NoError(t, err)
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(home, nobody, nobody))
	}
	return newcomer{t, home, append(path, m.jupyter, m.at("bin"))}
}

// command returns a shell in the user's home that stops at the first failure.
func (n newcomer) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(n.t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir = n.home
	cmd.Env = []string{"HOME=" + n.home, "PATH=" + strings.Join(n.path, ":"), "LANG=C.UTF-8"}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (n newcomer) run(script string) string {
	n.t.Helper()
	return succeed(n.t, n.command(script))
}

func (n newcomer) fail(script string) string {
	n.t.Helper()
	return fail(n.t, n.command(script))
}

func (n newcomer) write(name string, content []byte) {
	n.t.Helper()
	n.run(": >" + name)
	require.NoError(n.t, os.WriteFile(filepath.Join(n.home, name), content, 0))
}

func (n newcomer) read(name string) string { return read(n.t, filepath.Join(n.home, name)) }

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", cmd, out)
	return string(out)
}

func fail(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	require.ErrorAs(t, err, new(*exec.ExitError), "%s\n%s", cmd, out)
	return string(out)
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
