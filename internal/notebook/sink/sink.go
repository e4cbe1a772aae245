// Package sink connects the display package to whatever shows its output. The kernel installs a [Notebook]; a plain Go
// program has none.
//
// Read sink.go first, then comm.go.
package sink

import (
	"context"
	"sync/atomic"
)

// Sink receives the output of display.Show.
type Sink interface {
	// Context is that of the running cell or comm handler, for values that run a query to show themselves.
	Context() context.Context
	// Display shows one value, given in the form of [Output.Data].
	Display(bundle map[string]string)
	// Fail reports that a value could not be shown. It fails the running cell or comm handler, and need not return.
	Fail(err error)
}

// Output is one value as a notebook shows it.
type Output struct {
	// Data holds the value as text, by MIME type. A binary type such as image/png holds base64. The type
	// application/json, and any that ends in +json, holds JSON text, which reaches the client as a JSON value.
	Data map[string]string
	// ID, if not empty, names the output for [Notebook.Update]. Notebooks do not save it.
	ID string
}

// Notebook is the sink of a Jupyter client. Its methods are safe for concurrent use. What they publish follows all that
// has been printed so far, and answers the running cell or comm message, or else the last cell.
type Notebook interface {
	Sink
	// Show adds an output.
	Show(Output)
	// Update replaces every output that has the same ID, in whichever cell it is. It works from a comm handler too.
	Update(Output)
	// OpenComm opens a comm to the client. It fails if the id is in use, or the data or metadata do not suit encoding/json.
	OpenComm(Opening, Handler) (Comm, error)
	// Watch calls review after each cell, and with ending set when the notebook's variables are about to go, until it
	// reports that it is done. Like a [Handler], it never runs beside a cell's own code.
	Watch(review func(ending bool) (done bool))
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

// Live returns the installed sink if it is a notebook, or nil.
func Live() Notebook {
	n, _ := Get().(Notebook)
	return n
}

// Renderer renders the trailing expression of a cell. Package display sets it, and so need not export a way to show live
// values. An Output with no Data shows nothing.
var Renderer func(ctx context.Context, value any) (Output, error)
