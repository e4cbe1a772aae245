// Bench prints the table of speed targets as Markdown. It makes its own data, and checks every result.
//
// Read main.go first; each other file holds some trials.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"syscall"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
)

var (
	runs = flag.Int("runs", 3, "how often each piece of work is timed; the median counts")
	only = flag.String("only", "", "a regular expression for the names of the trials to run")
	step = flag.String("step", "", "prepare or run: do only that, for the trial that -only names, in this process")
)

// memoryLimit is the engine's limit, in bytes, in the trials whose input is larger than that.
const memoryLimit = 1_000_000_000

// trials are in the order of the table.
var trials = slices.Concat(
	queryTrials,
	fileTrials,
	whyNotTrials,
	auditTrials,
	traceTrials,
	diffTrials,
	repairTrials,
	projectTrials,
	whatIfTrials,
	whatIfTPCHTrials,
	kernelTrials,
)

func main() { measure.Main(run) }

func run(ctx context.Context, dir string) error {
	if *runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	setup := measure.Setup{Dir: dir, Runs: *runs}
	if *step != "" {
		return runStep(ctx, setup)
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	var figures []measure.Figure
	for _, t := range trials {
		if wanted.MatchString(t.Name) {
			measured, err := runApart(ctx, t, setup)
			if err != nil {
				return fmt.Errorf("%s: %w", t.Name, err)
			}
			figures = append(figures, measured...)
		}
	}
	if len(figures) == 0 {
		return fmt.Errorf("no trial's name matches %q", *only)
	}
	fmt.Print("\n| Work | Target | Measured | Met | Peak memory |\n|---|---|---|---|--:|\n")
	for _, f := range figures {
		met := map[bool]string{true: "yes", false: "**no**"}[f.Met]
		fmt.Printf("| %s | %s | %s | %s | %d MB |\n", f.Work, f.Target, f.Measured, met, f.Peak/1e6)
	}
	return nil
}

func figuresPath(s measure.Setup, trial string) string { return filepath.Join(s.Dir, trial+".json") }

func runStep(ctx context.Context, s measure.Setup) error {
	i := slices.IndexFunc(trials, func(t measure.Trial) bool { return t.Name == *only })
	switch {
	case i < 0:
		return fmt.Errorf("no trial is named %q", *only)
	case *step == "prepare" && trials[i].Prepare == nil:
		return nil
	case *step == "prepare":
		return trials[i].Prepare(ctx, s)
	}
	figures, err := trials[i].Run(ctx, s)
	if err != nil {
		return err
	}
	text, err := json.Marshal(figures)
	if err != nil {
		return err
	}
	return os.WriteFile(figuresPath(s, *only), text, 0o666)
}

// runApart runs each step of a trial in a new process.
func runApart(ctx context.Context, t measure.Trial, s measure.Setup) ([]measure.Figure, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var child *exec.Cmd
	for _, step := range []string{"prepare", "run"} {
		child = exec.CommandContext(ctx, self, "-work", s.Dir, "-runs", fmt.Sprint(s.Runs), "-only", t.Name, "-step", step)
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		if err := child.Run(); err != nil {
			return nil, err
		}
	}
	text, err := os.ReadFile(figuresPath(s, t.Name))
	if err != nil {
		return nil, err
	}
	var figures []measure.Figure
	if err := json.Unmarshal(text, &figures); err != nil {
		return nil, err
	}
	peak := peakOf(child.ProcessState.SysUsage().(*syscall.Rusage))
	for i := range figures {
		if figures[i].Peak == 0 {
			figures[i].Peak = peak
		}
	}
	return figures, nil
}

// peakOf gives the most resident memory of a process so far, in bytes.
func peakOf(usage *syscall.Rusage) int64 {
	if runtime.GOOS == "darwin" { // which alone counts in bytes
		return usage.Maxrss
	}
	return usage.Maxrss * 1024
}
