package localspark

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// family is processes that end together, and at the latest with this one, even if it is killed.
//
// They share a process group with a shell that waits on a pipe from us. When the pipe closes, the shell kills the group,
// which has the executors that the workers start too. Having their own group also keeps Jupyter's interrupts from them.
type family struct {
	folder   string
	group    int
	lifeline io.Closer
	guards   []*exec.Cmd
	ended    chan *process // each process, once it ends
}

// process is a member of a family.
type process struct {
	name string
	log  string
}

// The first shell leads the group. The second, which is outside it, empties it and then removes the folder, and the
// file that the folder's link "outside" names.
const (
	leader = `read _; kill -KILL 0`
	keeper = `trap '' INT TERM HUP; read _; rm -f "$(readlink "$2/outside")"; kill -KILL -"$1"
		for _ in 1 2 3 4 5; do rm -rf "$2" && break; sleep 1; done`
)

func newFamily(size int) (*family, error) {
	folder, err := os.MkdirTemp("", "wherefore-spark-")
	if err != nil {
		return nil, err
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close() //nolint:errcheck // the shells have their own copies
	f := &family{folder: folder, lifeline: lifeline, ended: make(chan *process, size)}
	for _, script := range []string{leader, keeper} {
		guard := exec.Command("/bin/sh", "-c", script, "wherefore-cluster", fmt.Sprint(f.group), folder)
		guard.Stdin, guard.SysProcAttr = watched, &syscall.SysProcAttr{Setpgid: true}
		if err := guard.Start(); err != nil {
			f.stop()
			return nil, err
		}
		if f.guards = append(f.guards, guard); f.group == 0 {
			f.group = guard.Process.Pid
		}
	}
	return f, nil
}

func (f *family) start(name string, env []string, program string, args ...string) (*process, error) {
	p := &process{name: name, log: filepath.Join(f.folder, strings.ReplaceAll(name, " ", "-")+".log")}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close() //nolint:errcheck // the process has its own copy
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = env, f.folder, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting Spark's %s: %w", name, err)
	}
	go func() {
		_ = cmd.Wait() // any end is a failure or our own doing, and the log says which
		f.ended <- p
	}()
	return p, nil
}

// writeOutside writes the family's one file outside its folder. Only this user can read it, and it is removed with the folder.
func (f *family) writeOutside(path, content string) error {
	_ = os.Remove(path) // one that a power cut left would keep its permissions
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(path, filepath.Join(f.folder, "outside"))); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// stop kills the processes, and returns once the folder is gone.
func (f *family) stop() {
	_ = f.lifeline.Close() // nothing was written to it
	for _, guard := range f.guards {
		_ = guard.Wait() // the leader is killed with its group
	}
	_ = os.RemoveAll(f.folder) // needed only if no keeper started
}

// says returns what the first group of a pattern matches in the process's log, for each match.
func (p *process) says(pattern *regexp.Regexp) []string {
	text, _ := os.ReadFile(p.log) // a log that cannot be read says nothing
	return lists.Map(pattern.FindAllSubmatch(text, -1), func(m [][]byte) string { return string(m[1]) })
}

var complaint = regexp.MustCompile(`(?m)^(?:Caused by: )?([^\t\n].*)$`)

// lastWords is the end of the log, without stack frames.
func (p *process) lastWords() string {
	lines := p.says(complaint)
	return strings.Join(lines[max(0, len(lines)-3):], "\n")
}
