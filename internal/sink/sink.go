// Package sink connects the display package to whatever shows its output. The kernel installs a Sink; a plain Go
// program has none.
package sink

import (
	"context"
	"sync/atomic"
)

// Sink receives the output of display.Show.
type Sink interface {
	// Context is the running cell's context, for values that run a query to show themselves.
	Context() context.Context
	// Display shows one value, given as text by MIME type.
	Display(bundle map[string]string)
	// Fail reports that a value could not be shown. It fails the running cell, and need not return.
	Fail(err error)
}

var current atomic.Pointer[Sink]

// Set installs the process's sink. A nil sink removes it.
func Set(s Sink) { current.Store(&s) }

// Get returns the installed sink, or nil.
func Get() Sink {
	if s := current.Load(); s != nil {
		return *s
	}
	return nil
}
