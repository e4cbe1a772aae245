package main

// This file measures the kernel as Jupyter runs it. The client's side is kernel.py.

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
)

var kernelTrials = []measure.Trial{
	{Name: "kernel-speed", Prepare: installKernel, Run: raceKernels},
	{Name: "kernel-memory", Prepare: installKernel, Run: weighTutorials},
}

//go:embed kernel.py
var kernelClient string

// installKernel builds the kernel, and registers it in the folder for generated data.
func installKernel(ctx context.Context, s measure.Setup) error {
	binary := filepath.Join(s.Dir, "wherefore")
	if _, err := printed(exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/wherefore-kernel/wherefore/cmd/wherefore")); err != nil {
		return err
	}
	_, err := printed(exec.CommandContext(ctx, binary, "install", "--prefix", s.Dir))
	return err
}

// printed runs a command and returns its standard output. Its standard error is shown only if it fails.
func printed(cmd *exec.Cmd) ([]byte, error) {
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, &log)
	}
	return out, nil
}

// askClient calls a function of kernel.py, with none of the user's settings for Jupyter or IPython.
func askClient(ctx context.Context, s measure.Setup, function, argument string, result any) error {
	cmd := exec.CommandContext(ctx, "python", "-c", kernelClient, function, argument)
	own := filepath.Join(s.Dir, "share", "jupyter")
	cmd.Env = append(os.Environ(), "JUPYTER_PATH="+own, "JUPYTER_DATA_DIR="+own, "IPYTHONDIR="+filepath.Join(s.Dir, "ipython"))
	out, err := printed(cmd)
	if err != nil {
		return fmt.Errorf("%w\nthis trial needs the packages of environment.yml on PATH, which `make bench` sets up", err)
	}
	return json.Unmarshal(out, result)
}

func raceKernels(ctx context.Context, s measure.Setup) ([]measure.Figure, error) {
	var seconds struct{ Python3, Wherefore struct{ Start, Cell float64 } }
	if err := askClient(ctx, s, "race", fmt.Sprint(s.Runs), &seconds); err != nil {
		return nil, err
	}
	theirs, ours := seconds.Python3, seconds.Wherefore
	fmt.Print("\n| Through jupyter_client | ipykernel | Wherefore |\n|---|--:|--:|\n")
	fmt.Printf("| From launch to the first cell's value | %.0f ms | %.0f ms |\n", 1e3*theirs.Start, 1e3*ours.Start)
	fmt.Printf("| A trivial cell | %.2f ms | %.2f ms |\n", 1e3*theirs.Cell, 1e3*ours.Cell)
	return []measure.Figure{
		measure.AtMost("Kernel start, against ipykernel", ours.Start/theirs.Start, 1),
		measure.AtMost("A trivial cell, against ipykernel", ours.Cell/theirs.Cell, 1),
	}, nil
}

// weighTutorials leaves out the cluster's tutorial, whose memory is Spark's.
func weighTutorials(ctx context.Context, s measure.Setup) ([]measure.Figure, error) {
	root, err := printed(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "notebooks", "*.ipynb"))
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "-cluster.ipynb") })
	if err != nil || len(paths) == 0 {
		return nil, errors.Join(errors.New("no tutorials were found"), err)
	}
	fmt.Print("\n| Tutorial | Kernel's peak memory |\n|---|--:|\n")
	worst := measure.Figure{Target: "under 1 GB"}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ipynb")
		var peak int64
		if err := askClient(ctx, s, "peak", path, &peak); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		fmt.Printf("| %s | %d MB |\n", name, peak/1e6)
		if peak > worst.Peak {
			worst.Work, worst.Peak = "The memory of a tutorial: the worst, "+name, peak
		}
	}
	worst.Measured, worst.Met = fmt.Sprintf("%d MB", worst.Peak/1e6), worst.Peak < 1e9
	return []measure.Figure{worst}, nil
}
