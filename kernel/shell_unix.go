//go:build unix

package kernel

import (
	"context"
	"os/exec"
	"syscall"
	"time"
)

// shellGrace is how long an interrupted command has to end by itself.
const shellGrace = 300 * time.Millisecond

// shellCommand gives the shell a process group, so that an interrupt reaches all that it has started.
func shellCommand(interrupt context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(interrupt, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		group := -cmd.Process.Pid
		err := syscall.Kill(group, syscall.SIGINT)
		for deadline := time.Now().Add(shellGrace); syscall.Kill(group, 0) == nil; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				return syscall.Kill(group, syscall.SIGKILL)
			}
		}
		return err
	}
	return cmd
}
