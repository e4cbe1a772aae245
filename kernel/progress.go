package kernel

// This file words the progress of long work.

import (
	"cmp"
	"fmt"
	"html"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
)

// renderProgress returns, by MIME type, what a cell shows for work that has lasted for elapsed. It is called a few
// times a second, and nothing of it stays in the notebook.
func renderProgress(state progress.State, elapsed time.Duration) map[string]string {
	const track, runner = 200, 40 // pixels
	step, seconds := cmp.Or(state.Step, "Running a query"), int(elapsed.Seconds())
	// Where the engine cannot say how far it is, a short bar runs to and fro.
	swing := int(elapsed.Milliseconds()/10) % (2 * (track - runner))
	left, width, percent := min(swing, 2*(track-runner)-swing), runner, ""
	if state.Fraction != progress.Unknown {
		left, width, percent = 0, int(track*state.Fraction), fmt.Sprintf(", %d%%", int(100*state.Fraction))
	}
	return map[string]string{
		"text/plain": fmt.Sprintf("%s%s (%d s)", step, percent, seconds),
		"text/html": fmt.Sprintf(`<div class="wherefore-progress" style="display:flex;align-items:center;gap:10px;padding:4px 0;`+
			`font-family:Helvetica,Arial,sans-serif;font-size:13px">`+
			`<div style="flex:none;width:%dpx;border-radius:3px;background-color:rgba(128,128,128,.25)">`+
			`<div style="margin-left:%dpx;width:%dpx;height:6px;border-radius:3px;background-color:#2f7ed8"></div></div>`+
			`<span>%s%s</span><span style="opacity:.7">%d s</span></div>`, track, left, width, html.EscapeString(step), percent, seconds),
	}
}
