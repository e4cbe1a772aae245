package kernel

// This file runs a !command.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// shell runs a line as it stands: no Go value is put into it. Its standard input is empty.
func shell(interrupt context.Context, line string) error {
	cmd := shellCommand(interrupt, line)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("the command ended with %w", exit)
	}
	return err
}
