package sink

// This file describes comms, the two-way channels that widgets use.

import (
	"context"
	"encoding/json"
)

// Opening is the first message of a comm that the kernel opens.
type Opening struct {
	ID       string // a random one if empty
	Target   string // such as "jupyter.widget"
	Data     map[string]any
	Metadata map[string]any // of the message itself, where ipywidgets looks for {"version": "2.1.0"}
}

// Comm is the kernel's end of a comm. It is safe for concurrent use.
type Comm interface {
	ID() string
	// Send sends a comm_msg. It fails if the comm is closed, or the data do not suit encoding/json.
	Send(data map[string]any) error
}

// Handler receives the "data" of each comm_msg that the client sends on a comm.
//
// Handlers run one at a time and between cells, with the kernel shown as busy. An interrupt cancels ctx, and so does
// the handler's return. What a handler sends, shows or prints answers the client's message, so it appears in no cell:
// use [Notebook.Update] or [Comm.Send] to change the page. An error or a panic goes to the client's log as standard
// error, and the comm stays open.
type Handler func(ctx context.Context, comm Comm, data json.RawMessage) error
