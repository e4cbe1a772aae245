package engine

import "github.com/wherefore-kernel/wherefore/internal/plan/source"

// WriteOption changes how Write stores a result.
type WriteOption struct {
	apply func(*source.WriteOptions)
}

// KeepFormulas writes text to CSV as it is. Without it, text that a spreadsheet would run as a formula gets an
// apostrophe in front, which Read removes.
func KeepFormulas() WriteOption {
	return WriteOption{func(o *source.WriteOptions) { o.KeepFormulas = true }}
}
