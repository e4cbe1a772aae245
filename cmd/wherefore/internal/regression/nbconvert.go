package regression

// This file calls nbconvert, and words its failures.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"time"
)

// execute runs a notebook in a folder, and returns it with its new outputs. It stops at a cell that fails.
func execute(ctx context.Context, folder string, content []byte, kernel string, timeout time.Duration) ([]byte, error) {
	seconds := cmp.Or(int(math.Ceil(timeout.Seconds())), -1)
	return nbconvert(ctx, folder, content, "--to=notebook", "--execute",
		"--ExecutePreprocessor.kernel_name="+cmp.Or(kernel, "wherefore"),
		fmt.Sprint("--ExecutePreprocessor.timeout=", seconds),
		"--ExecutePreprocessor.record_timing=False",
		"--CoalesceStreamsPreprocessor.enabled=True", // or timing would decide where the saved streams are cut
		// With the state of its widgets, a notebook's HTML would need the network.
		"--ExecutePreprocessor.store_widget_state=False")
}

func nbconvert(ctx context.Context, folder string, content []byte, flags ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "jupyter", append([]string{"nbconvert", "--stdin", "--stdout"}, flags...)...)
	var log strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = folder, bytes.NewReader(content), &log
	converted, err := cmd.Output()
	if err != nil {
		return nil, failure(err, strings.TrimSpace(log.String()))
	}
	return converted, nil
}

// failure leaves Python's traceback out where the fault lies in the notebook.
func failure(err error, log string) error {
	for _, exception := range []string{"CellExecutionError: ", "CellTimeoutError: "} {
		if _, message, found := strings.Cut(log, exception); found {
			return errors.New(message)
		}
	}
	if _, message, found := strings.Cut(log, "NoSuchKernel: "); found {
		message, _, _ = strings.Cut(message, "\n")
		return fmt.Errorf("%s; `wherefore install` registers the kernel wherefore", message)
	}
	return fmt.Errorf("nbconvert: %w; `wherefore doctor` may say why\n%s", err, log)
}
