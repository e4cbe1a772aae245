package jupyter

import (
	"context"
	"encoding/json"
	"time"
)

// settleTime is how long a failed cell waits for requests that were sent behind it and are still on their way.
const settleTime = 30 * time.Millisecond

// Cell is code to run.
type Cell struct {
	Code  string
	Count int // the number that the client shows beside it
}

// Failure is the error of a cell.
type Failure struct {
	Name      string
	Message   string
	Traceback []string // what clients show; it repeats the message
}

func newFailure(name, message string) *Failure {
	return &Failure{Name: name, Message: message, Traceback: []string{message}}
}

func (f *Failure) content() object {
	return object{"status": "error", "ename": f.Name, "evalue": f.Message, "traceback": f.Traceback}
}

// execute runs a cell. If its failure stops the queue, it returns the requests that were waiting. They are gathered
// before the reply goes out, so a request that a client sends after seeing the failure is never among them.
func (s *Server) execute(r *request) (waiting []*request) {
	s.status(r, "busy")
	defer s.status(r, "idle")

	asked := struct {
		Code         string            `json:"code"`
		Silent       bool              `json:"silent"`
		StoreHistory bool              `json:"store_history"`
		StopOnError  bool              `json:"stop_on_error"`
		Expressions  map[string]string `json:"user_expressions"`
	}{StoreHistory: true, StopOnError: true}
	out := &Output{server: s, parent: r, notes: notes{open: true}}
	var failure *Failure
	if err := json.Unmarshal(r.content, &asked); err != nil {
		failure = malformed(r, err)
	} else {
		if asked.StoreHistory && !asked.Silent {
			s.count++
		}
		out.silent, out.count = asked.Silent, s.count
		failure = s.run(Cell{Code: asked.Code, Count: s.count}, out)
	}

	content := object{"status": "ok", "payload": []any{}, "user_expressions": refuseExpressions(asked.Expressions)}
	if failure != nil {
		content = failure.content()
		out.publish("error", object{"ename": failure.Name, "evalue": failure.Message, "traceback": failure.Traceback})
		if asked.StopOnError && !asked.Silent {
			waiting = s.takeQueue()
		}
	}
	content["execution_count"] = s.count
	s.reply(s.shell, r, content)
	return waiting
}

func (s *Server) run(cell Cell, out *Output) *Failure {
	ctx, done := s.interruptible()
	defer done()
	defer out.finish()
	s.cause.Store(out.parent)
	out.publish("execute_input", object{"code": cell.Code, "execution_count": cell.Count})
	return s.kernel.Execute(ctx, cell, out)
}

// interruptible returns a context that an interrupt cancels, until done is called. The context outlives work that ends
// by itself, since a cell's goroutines may hold it.
func (s *Server) interruptible() (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(context.Background())
	s.setInterrupt(cancel)
	return ctx, func() { s.setInterrupt(nil) }
}

func (s *Server) setInterrupt(cancel context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupt = cancel
}

func refuseExpressions(expressions map[string]string) object {
	results := object{}
	for name := range expressions {
		results[name] = newFailure("UnsupportedRequest", "this kernel does not evaluate user_expressions").content()
	}
	return results
}

func (s *Server) takeQueue() (waiting []*request) {
	for len(waiting) < queueSize {
		select {
		case r := <-s.queue:
			waiting = append(waiting, r)
		case <-time.After(settleTime):
			return waiting
		}
	}
	return waiting
}

// abort answers a request that waited behind a failed cell. Only executions are turned away.
func (s *Server) abort(r *request) {
	if r.kind != "execute_request" {
		s.handle(s.shell, r)
		return
	}
	s.status(r, "busy")
	s.reply(s.shell, r, object{"status": "aborted"})
	s.status(r, "idle")
}
