package witness

// This file says what a display needs of the notebook that it is shown in.

import "github.com/wherefore-kernel/wherefore/internal/frame/lazy"

// Notebook is a kernel, which knows the names that its cells have for frames and sessions.
type Notebook interface {
	// Cell writes a cell, in "SQL" or "Go", that gives the rows of a repaired query. Before is that text without the repair.
	Cell(original, repaired *lazy.Frame) (language, before, after string)
	// Asking reports whether a command such as %audit is running.
	Asking() bool
}
