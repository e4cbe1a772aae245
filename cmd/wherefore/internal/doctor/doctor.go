// Package doctor says what a machine lacks for running notebooks, and how to get it. It changes nothing.
//
// Read doctor.go first; jupyter.go and engines.go hold the checks.
package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// patience bounds the whole examination.
const patience = time.Minute

// check looks for one thing. Its probe says what it found, or gives an error that says what to do.
type check struct {
	name      string
	neededFor string // empty if no notebook runs without it
	probe     func(context.Context) (string, error)
}

// Examine writes a line for each check, and fails if something is missing that every notebook needs.
func Examine(ctx context.Context, report io.Writer) error {
	checks := []check{
		{"Jupyter", "", jupyter},
		{"kernel", "", kernelspec},
		{"DuckDB", "", embedded},
		{"JupyterLab", "editing in a browser", application("lab", "jupyterlab", 4)},
		{"widgets", "sliders", widgets},
		{"nbconvert", "`wherefore check`", application("nbconvert", "nbconvert", 7)},
		{"papermill", "parameters", translator},
		{"Spark", "a cluster on this machine", spark},
	}
	if os.Getenv(remoteVariable) != "" {
		checks = append(checks, check{"cluster", "", remote})
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, faults := make([]string, len(checks)), make([]error, len(checks))
	var probes sync.WaitGroup
	for i, c := range checks {
		probes.Go(func() { found[i], faults[i] = c.probe(ctx) })
	}
	probes.Wait()

	var missing []string
	for i, c := range checks {
		verdict, detail := "ok", found[i]
		switch {
		case faults[i] == nil:
		case c.neededFor == "":
			verdict, detail, missing = "MISSING", faults[i].Error(), append(missing, c.name)
		default:
			verdict, detail = "optional", fmt.Sprintf("for %s: %v", c.neededFor, faults[i])
		}
		fmt.Fprintf(report, "%-9s %-11s %s\n", verdict, c.name, detail)
	}
	if len(missing) > 0 {
		return fmt.Errorf("notebooks cannot run without: %s", strings.Join(missing, ", "))
	}
	return nil
}

// output runs a program. If it fails, the error has the last line of its complaint.
func output(ctx context.Context, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := bytes.TrimSpace(exit.Stderr)
		return nil, fmt.Errorf("`%s %s` failed (%w): %s", program, strings.Join(args, " "), err, said[bytes.LastIndexByte(said, '\n')+1:])
	}
	return bytes.TrimSpace(out), err
}
