// Package testpostgres starts a PostgreSQL server for a test, on loopback. There is one file.
package testpostgres

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

// Server has the database postgres, and the superuser of that name.
type Server struct {
	Port     int
	Password string
	Log      string // the file in which it lists every statement
}

// URL returns the address of the database, with the password.
func (s Server) URL() string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres", s.Password, s.Port)
}

// nobody runs the server if the tests run as root, whom it refuses.
const nobody = 65534

func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	if cmd.Dir = os.TempDir(); os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// Start returns a server that ends with the test. Without PostgreSQL the test is skipped, or fails if CI=true.
func Start(t testing.TB) Server {
	t.Helper()
	manual.SkipIfShort(t, "PostgreSQL")
	home := manual.Checkout(".postgres")
	if _, err := os.Stat(home); err != nil {
		program, err := filepath.EvalSymlinks(manual.Tool(t, "initdb"))
		require.NoError(t, err)
		home = filepath.Dir(filepath.Dir(program))
	}
	folder, err := os.MkdirTemp("", "wherefore-postgres-") // only root could enter the test's own
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(folder, nobody, nobody))
		// The checkout may be in a folder that is closed to others. A copy would not do, since the programs know their own path.
		if command(filepath.Join(home, "bin", "initdb"), "--version").Run() != nil {
			home = filepath.Join(folder, ".postgres")
			run(t, exec.Command("make", "-C", folder, "-f", manual.Checkout("Makefile"), "need-postgres"))
			run(t, exec.Command("chmod", "-R", "a+rX", home))
		}
	}

	s, data, secret := Server{Password: rand.Text(), Log: filepath.Join(folder, "log")}, filepath.Join(folder, "data"), filepath.Join(folder, "password")
	require.NoError(t, os.WriteFile(secret, []byte(s.Password), 0o600))
	require.NoError(t, os.Chmod(secret, 0o644)) // the folder is private
	run(t, command(filepath.Join(home, "bin", "initdb"), "-D", data, "-U", "postgres", "--pwfile", secret, "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s.Port = listener.Addr().(*net.TCPAddr).Port
	require.NoError(t, listener.Close())
	log, err := os.Create(s.Log)
	require.NoError(t, err)
	// The shell ends the server with its own input, and so even if the test is killed.
	server := command("sh", "-c", `"$@" & read line; kill -QUIT $!; wait`, "sh", filepath.Join(home, "bin", "postgres"), "-D", data, "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", "", "-F",
		"-c", "log_statement=all", "-c", "dynamic_shared_memory_type=mmap")
	server.Stdout, server.Stderr = log, log
	input, err := server.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		require.NoError(t, input.Close())
		require.NoError(t, server.Wait())
		require.NoError(t, log.Close())
	})
	ready := func() bool {
		return exec.Command(filepath.Join(home, "bin", "pg_isready"), "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-U", "postgres").Run() == nil
	}
	require.Eventually(t, ready, time.Minute, 50*time.Millisecond, "the server does not start")
	return s
}
