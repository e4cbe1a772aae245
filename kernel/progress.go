package kernel

// This file words the progress of long work.

import (
	"cmp"
	"fmt"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/progress"
)

// renderProgress returns, by MIME type, what a cell shows for work that has lasted for elapsed. It is called a few
// times a second, and nothing of it stays in the notebook.
func renderProgress(state progress.State, elapsed time.Duration) map[string]string {
	text := cmp.Or(state.Step, "Running a query")
	if state.Fraction != progress.Unknown {
		text += fmt.Sprintf(", %.0f%%", 100*state.Fraction)
	}
	return map[string]string{"text/plain": fmt.Sprintf("%s (%d s)", text, int(elapsed.Seconds()))}
}
