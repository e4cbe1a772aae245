package jupyter

// This file asks the client that sent a cell for lines of input.

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/google/uuid"
)

// ErrNoInput says that the cell has ended, or that its client takes no input requests.
var ErrNoInput = errors.New("no input can be asked for")

// prompt is an input_request that waits for its reply.
type prompt struct {
	id    string
	reply chan string
}

// Input asks for a line, and waits for it until ctx or the cell ends. Calls must not overlap.
func (o *Output) Input(ctx context.Context) (string, error) {
	if o.inputEnds == nil {
		return "", ErrNoInput
	}
	select {
	case <-o.inputEnds:
		return "", ErrNoInput
	default:
	}
	o.mu.Lock()
	o.endNotes() // clients add the answer to the cell's outputs themselves, so it could not be published again
	o.mu.Unlock()

	s, p := o.server, &prompt{id: uuid.NewString(), reply: make(chan string, 1)}
	s.prompt.Store(p)
	defer s.prompt.CompareAndSwap(p, nil)
	asking := message{id: p.id, kind: "input_request", parent: o.parent, content: object{"prompt": "", "password": false}}
	if err := s.send(s.stdin, o.parent.route, asking); err != nil {
		return "", err
	}
	select {
	case line := <-p.reply:
		return line, nil
	case <-o.inputEnds:
		return "", ErrNoInput
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// takeInput passes a reply to the prompt that waits. It drops one that answers an earlier prompt; some clients do not
// say which they answer.
func (s *Server) takeInput(r *request) {
	var reply struct {
		Value string `json:"value"`
	}
	var parent struct {
		ID   string `json:"msg_id"`
		Kind string `json:"msg_type"`
	}
	p := s.prompt.Load()
	if p == nil || r.kind != "input_reply" || json.Unmarshal(r.content, &reply) != nil {
		return
	}
	if json.Unmarshal(r.parent, &parent) == nil && parent.Kind == "input_request" && parent.ID != p.id {
		return
	}
	select {
	case p.reply <- reply.Value:
	default:
	}
}
