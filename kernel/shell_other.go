//go:build !unix

package kernel

import (
	"context"
	"os/exec"
)

func shellCommand(interrupt context.Context, line string) *exec.Cmd {
	return exec.CommandContext(interrupt, "sh", "-c", line)
}
