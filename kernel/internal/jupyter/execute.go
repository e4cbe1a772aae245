package jupyter

// This file runs cells, and turns away those that wait behind a failure.

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"
)

// settleTime is how long a failed cell waits for requests that were sent behind it and are still on their way.
const settleTime = 30 * time.Millisecond

// Cell is code to run.
type Cell struct {
	Code  string
	Count int // the number that the client shows beside it, or 0 for code that is kept out of the history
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

	asked := execution{StoreHistory: true, StopOnError: true}
	var content object
	var failure *Failure
	if err := json.Unmarshal(r.content, &asked); err != nil {
		failure = malformed(r, err)
	} else {
		content, failure = s.run(r, asked)
	}
	if failure != nil {
		content = failure.content()
		if !asked.Silent {
			s.publish(r, "error", object{"ename": failure.Name, "evalue": failure.Message, "traceback": failure.Traceback})
		}
		if asked.StopOnError && !asked.Silent {
			waiting = s.takeQueue()
		}
	}
	content["execution_count"] = s.count
	s.reply(s.shell, r, content)
	return waiting
}

// execution is the content of an execute_request.
type execution struct {
	Code         string            `json:"code"`
	Silent       bool              `json:"silent"`
	StoreHistory bool              `json:"store_history"`
	StopOnError  bool              `json:"stop_on_error"`
	AllowStdin   bool              `json:"allow_stdin"`
	Expressions  map[string]string `json:"user_expressions"`
}

// run runs a cell and then its user expressions, and returns the content of the reply or the cell's failure.
func (s *Server) run(r *request, asked execution) (object, *Failure) {
	cell := Cell{Code: asked.Code}
	if asked.StoreHistory && !asked.Silent {
		s.count++
		cell.Count = s.count
	}
	out := &Output{server: s, parent: r, count: s.count, silent: asked.Silent, notes: notes{open: true}, pages: []any{}}
	if asked.AllowStdin {
		out.inputEnds = make(chan struct{})
		defer close(out.inputEnds)
	}
	ctx, done := s.interruptible()
	defer done()
	s.cause.Store(r)
	out.publish("execute_input", object{"code": cell.Code, "execution_count": s.count})
	failure := s.guarded(func() *Failure { return s.kernel.Execute(ctx, cell, out) })

	out.mu.Lock()
	out.endNotes()
	result, pages := out.result, out.pages
	out.mu.Unlock()
	if cell.Count > 0 {
		s.history.add(cell, result)
	}
	if failure != nil {
		return nil, failure
	}
	return object{"status": "ok", "payload": pages, "user_expressions": s.evaluate(ctx, asked.Expressions)}, nil
}

func (s *Server) evaluate(ctx context.Context, expressions map[string]string) object {
	results := object{}
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		var value Display
		failure := s.guarded(func() (failure *Failure) {
			value, failure = s.kernel.Evaluate(ctx, expressions[name])
			return failure
		})
		content := value.content()
		if content["status"] = "ok"; failure != nil {
			content = failure.content()
		}
		results[name] = content
	}
	return results
}

// guarded turns a panic of the kernel's own into a failure, since the end of the process would lose the user's variables.
func (s *Server) guarded(work func() *Failure) (failure *Failure) {
	defer func() {
		if fault := recover(); fault != nil {
			s.log.Printf("%v\n%s", fault, debug.Stack())
			failure = newFailure("InternalError", fmt.Sprintf("a fault in the kernel, whose log says more: %v", fault))
		}
	}()
	return work()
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
	s.reply(s.shell, r, object{"status": "aborted", "execution_count": s.count})
	s.status(r, "idle")
}
