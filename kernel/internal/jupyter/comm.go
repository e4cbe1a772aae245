package jupyter

// This file keeps the comms: channels that the kernel opens, and on which both sides send.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"
)

// Opening is the first message of a comm that the kernel opens.
type Opening struct {
	ID       string // a random one if empty
	Target   string
	Data     map[string]any
	Metadata map[string]any // of the message
}

// CommEvent is a client's message on a comm.
type CommEvent struct {
	Comm *Comm
	Data json.RawMessage
	Out  *Output // publishes in answer to the message
}

// Receiver handles the events of a comm, between cells. An interrupt cancels ctx.
type Receiver func(ctx context.Context, e CommEvent)

// Comm is an open comm. It is safe for concurrent use.
type Comm struct {
	server     *Server
	id, target string
	receive    Receiver
}

// OpenComm opens a comm to the clients. The cell shows no more notes, since taking one back clears all its outputs, and
// a client need not connect those that come again to their widgets and their updates.
func (o *Output) OpenComm(opening Opening, receive Receiver) (*Comm, error) {
	o.mu.Lock()
	o.endNotes()
	o.mu.Unlock()
	s := o.server
	c := &Comm{server: s, id: cmp.Or(opening.ID, uuid.NewString()), target: opening.Target, receive: receive}
	if _, taken := s.comms.LoadOrStore(c.id, c); taken {
		return nil, fmt.Errorf("the comm %q is open already", c.id)
	}
	content := object{"comm_id": c.id, "target_name": c.target, "data": orEmpty(opening.Data)}
	if err := s.broadcast(message{kind: "comm_open", parent: o.parent, metadata: opening.Metadata, content: content}); err != nil {
		s.comms.Delete(c.id)
		return nil, err
	}
	return c, nil
}

// ID returns the name that both sides know the comm by.
func (c *Comm) ID() string { return c.id }

// Send publishes data, in answer to the latest cell or comm message.
func (c *Comm) Send(data map[string]any) error {
	if open, _ := c.server.comms.Load(c.id); open != c {
		return errors.New("the comm is closed")
	}
	content := object{"comm_id": c.id, "data": orEmpty(data)}
	return c.server.broadcast(message{kind: "comm_msg", parent: c.server.cause.Load(), content: content})
}

// handleComm takes a comm_msg or comm_close. It answers a comm_open by closing, since the kernel has no targets.
func (s *Server) handleComm(r *request) {
	var asked struct {
		ID   string          `json:"comm_id"`
		Data json.RawMessage `json:"data"`
	}
	if err := json.Unmarshal(r.content, &asked); err != nil {
		s.log.Printf("dropped a message: %s", malformed(r, err).Message)
		return
	}
	if r.kind != "comm_msg" {
		if s.comms.Delete(asked.ID); r.kind == "comm_open" {
			s.publish(r, "comm_close", object{"comm_id": asked.ID, "data": object{}})
		}
		return
	}
	found, ok := s.comms.Load(asked.ID)
	if !ok {
		// It is closed, or the kernel has restarted. The client takes away a widget that it would otherwise go on showing.
		s.publish(r, "comm_close", object{"comm_id": asked.ID, "data": object{}})
		return
	}
	defer s.cause.Store(s.cause.Swap(r))
	ctx, done := s.interruptible()
	defer done()
	comm := found.(*Comm)
	comm.receive(ctx, CommEvent{Comm: comm, Data: asked.Data, Out: &Output{server: s, parent: r}})
}

// commInfo lists the open comms of a target, or all of them.
func (s *Server) commInfo(target string) object {
	comms := object{}
	for _, found := range s.comms.Range {
		if c := found.(*Comm); target == "" || c.target == target {
			comms[c.id] = object{"target_name": c.target}
		}
	}
	return comms
}
