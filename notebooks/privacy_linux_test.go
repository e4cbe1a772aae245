package notebooks

// This file checks that a second user of the machine cannot connect to a kernel.

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

func TestMakeLabKeepsOtherUsersOut(t *testing.T) {
	// With -o, make takes the binary as it is. The home is too deep to hold a socket.
	env, folder := jupyter(t).Env, t.TempDir()
	home := filepath.Join(folder, strings.Repeat("long", 30))
	for _, made := range []string{home, filepath.Join(folder, "notebooks")} {
		require.NoError(t, os.Mkdir(made, 0o755))
	}
	require.NoError(t, os.Symlink(prefix, filepath.Join(folder, "bin")))
	lab := exec.Command("make", "-f", manual.Checkout("Makefile"), "-o", "build", "-o", "need-lab", "lab",
		"LAB_FLAGS=--no-browser --ip=127.0.0.1 --port=0 --debug --LabApp.extension_manager=readonly")
	lab.Dir, lab.Env = folder, append(env, "HOME="+home, "TMPDIR="+home, "JUPYTER_RUNTIME_DIR=")
	logged, _ := background(t, lab)
	url := logged(`(http://127\.0\.0\.1:[1-9]\d*)/lab(\?token=\w+)\s`)
	post := func(path, body string) (id string) {
		response, err := http.Post(url[1]+"/api/"+path+url[2], "application/json", strings.NewReader(body))
		require.NoError(t, err)
		var kernel struct{ ID string }
		require.NoError(t, json.NewDecoder(response.Body).Decode(&kernel))
		require.NoError(t, response.Body.Close())
		require.Less(t, response.StatusCode, 300)
		return kernel.ID
	}
	assertOnlyTutorialsAreListed(t, filepath.Join(folder, "notebooks"), url[1]+"/api/contents"+url[2])
	first, second := post("kernels", `{"name": "wherefore"}`), post("kernels", `{"name": "wherefore"}`)
	post("kernels/"+first+"/restart", "") // which waits for the new kernel to answer
	var file string
	for _, id := range []string{first, second} {
		file = logged(`(/[^'" ]*/kernel-` + id + `\.json)`)[1]
		assertPrivate(t, file, "ipc")
	}
	info, err := os.Stat(filepath.Dir(file))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

	require.NoError(t, lab.Process.Signal(syscall.SIGTERM)) // to make alone, and not to its group
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Dir(file))
		return os.IsNotExist(err)
	}, patience, 100*time.Millisecond)
	logged("Shutting down 2 kernels")
}

// assertOnlyTutorialsAreListed gives the folder that JupyterLab serves the names that this one has, and asks for its listing.
func assertOnlyTutorialsAreListed(t *testing.T, served, url string) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, e := range entries {
		require.NoError(t, os.WriteFile(filepath.Join(served, e.Name()), nil, 0o600))
	}
	response, err := http.Get(url)
	require.NoError(t, err)
	var listing struct{ Content []struct{ Name string } }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&listing))
	require.NoError(t, response.Body.Close())
	require.NotEmpty(t, listing.Content)
	for _, e := range listing.Content {
		assert.Regexp(t, `^data$|\.ipynb$`, e.Name)
	}
}

func TestAnyJupyterKeepsOtherUsersOut(t *testing.T) {
	open, err := os.MkdirTemp("/tmp", "open")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(open)) })
	require.NoError(t, os.Chmod(open, 0o755))
	for _, transport := range []string{"tcp", "ipc"} {
		file := filepath.Join(open, transport+".json")
		kernel := exec.Command("sh", "-c", `umask 0; exec jupyter kernel --kernel=wherefore "$@"`, "sh",
			"--KernelManager.connection_file="+file, "--KernelManager.transport="+transport)
		kernel.Env = jupyter(t).Env
		logged, stop := background(t, kernel)
		logged("Connection file")
		assertPrivate(t, file, transport)
		stop()
	}
}

// assertPrivate greets each socket of a kernel as its owner, and then, if the test is root, as another user.
func assertPrivate(t *testing.T, connectionFile, transport string) {
	t.Helper()
	text, err := os.ReadFile(connectionFile)
	require.NoError(t, err)
	var connection map[string]any
	require.NoError(t, json.Unmarshal(text, &connection))
	require.Equal(t, transport, connection["transport"])
	for _, channel := range []string{"iopub", "shell", "control", "stdin", "hb"} {
		ip, port := connection["ip"].(string), strconv.Itoa(int(connection[channel+"_port"].(float64)))
		network, address, refusal := "tcp", net.JoinHostPort(ip, port), "EOF|reset"
		if transport == "ipc" {
			network, address, refusal = "unix", ip+"-"+port, "permission denied"
		}
		require.Eventually(t, func() bool { return greet(network, address) == nil }, patience, 50*time.Millisecond)
		if os.Geteuid() == 0 {
			assert.Regexp(t, refusal, asNobody(func() error { return greet(network, address) }), channel)
		}
	}
}

// greet begins ZeroMQ's handshake, and waits for the other side to do so.
func greet(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if _, err := conn.Write([]byte{0xff}); err != nil {
		return err
	}
	_, err = io.ReadFull(conn, make([]byte, 1))
	return err
}

// asNobody calls f on a thread that has given up root, and that ends with it. It returns the text of f's error.
func asNobody(f func() error) string {
	const nobody = 65534
	result := make(chan string)
	go func() {
		runtime.LockOSThread()
		for _, call := range []uintptr{syscall.SYS_SETRESGID, syscall.SYS_SETRESUID} {
			if _, _, errno := syscall.RawSyscall(call, nobody, nobody, nobody); errno != 0 {
				result <- errno.Error()
				return
			}
		}
		result <- fmt.Sprint(f())
	}()
	return <-result
}

// background starts a command. Logged waits until its output matches an expression, and returns the submatches. Stop
// tells it and its children to end, and waits for that.
func background(t *testing.T, cmd *exec.Cmd) (logged func(expression string) []string, stop func()) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, cmd.Start())
	require.NoError(t, log.Close())
	said := func() string {
		text, _ := os.ReadFile(log.Name()) // nothing is as good a report
		return string(text)
	}
	stop = func() {
		if cmd.ProcessState == nil {
			assert.NoError(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM))
			_ = cmd.Wait() // it was told to end, so its status says nothing
		}
	}
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("%s said:\n%s", cmd, said())
		}
	})
	return func(expression string) (match []string) {
		require.Eventually(t, func() bool {
			match = regexp.MustCompile(expression).FindStringSubmatch(said())
			return match != nil
		}, patience, 100*time.Millisecond, expression)
		return match
	}, stop
}
