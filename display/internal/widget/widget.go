// Package widget is the kernel's side of the ipywidgets protocol, version 2.1, for the few controls that views use.
package widget

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
)

// ViewType is the MIME type of an output that shows a widget.
const ViewType = "application/vnd.jupyter.widget-view+json"

// State is a model's attributes. The front end has a default for those that it lacks.
type State = map[string]any

// Model is one widget. The kernel handles one message at a time, so it needs no lock.
type Model struct {
	// Changed, if set, is given the attributes that the front end has set. It returns their values as they are to be.
	Changed func(ctx context.Context, attributes map[string]json.RawMessage) State
	// Restored, if set, is called when a page that did not see the widget made asks for its state.
	Restored func(ctx context.Context) error

	state State
	comm  sink.Comm
}

// Set makes the models of one view. Their ids follow from its name, which no other view may ever have.
// Once one fails, the others do nothing, and Err says why.
type Set struct {
	Notebook sink.Notebook
	Name     string
	Err      error
	made     []*Model
}

// Control makes a widget of the standard controls, such as a Dropdown.
func (s *Set) Control(kind string, state State) *Model {
	const module = "@jupyter-widgets/controls"
	if strings.HasSuffix(kind, "Style") {
		return s.open(module, kind, "@jupyter-widgets/base", "Style", state)
	}
	return s.open(module, kind, module, kind, state)
}

// Layout makes the CSS of a widget's box.
func (s *Set) Layout(state State) *Model {
	const module = "@jupyter-widgets/base"
	return s.open(module, "Layout", module, "Layout", state)
}

func (s *Set) open(module, kind, viewModule, view string, state State) *Model {
	m := &Model{state: State{
		"_model_module": module, "_model_module_version": "2.0.0", "_model_name": kind + "Model",
		"_view_module": viewModule, "_view_module_version": "2.0.0", "_view_name": view + "View",
	}}
	if maps.Copy(m.state, state); s.Err == nil {
		s.made = append(s.made, m)
		m.comm, s.Err = s.Notebook.OpenComm(sink.Opening{
			ID: fmt.Sprintf("%s-%d", s.Name, len(s.made)), Target: "jupyter.widget",
			Data: map[string]any{"state": m.state, "buffer_paths": []any{}}, Metadata: map[string]any{"version": "2.1.0"},
		}, m.receive)
	}
	return m
}

// Detach lets go of all that the models call.
func (s *Set) Detach() {
	for _, m := range s.made {
		m.Changed, m.Restored = nil, nil
	}
}

// Ref is how another model's state refers to this one.
func (m *Model) Ref() string {
	if m.comm == nil {
		return ""
	}
	return "IPY_MODEL_" + m.comm.ID()
}

// View is the JSON of an output that shows the widget.
func (m *Model) View() string {
	return fmt.Sprintf(`{"model_id": %q, "version_major": 2, "version_minor": 0}`, m.comm.ID())
}

// Update sets some attributes.
func (m *Model) Update(attributes State) error { return m.send("update", attributes) }

func (m *Model) send(method string, attributes State) error {
	maps.Copy(m.state, attributes)
	return m.comm.Send(map[string]any{"method": method, "state": attributes, "buffer_paths": []any{}})
}

func (m *Model) receive(ctx context.Context, _ sink.Comm, data json.RawMessage) error {
	var message struct {
		Method string
		State  map[string]json.RawMessage
	}
	if err := json.Unmarshal(data, &message); err != nil {
		return fmt.Errorf("a widget's message is malformed: %w", err)
	}
	switch {
	case message.Method == "request_state":
		if err := m.Update(m.state); err != nil || m.Restored == nil {
			return err
		}
		return m.Restored(ctx)
	case message.Method == "update" && m.Changed != nil:
		// The echo tells other pages, and puts back a value that was refused.
		return m.send("echo_update", m.Changed(ctx, message.State))
	default:
		return nil
	}
}
