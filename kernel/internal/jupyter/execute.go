package jupyter

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// settleTime is how long a failed cell waits for requests that were sent behind it and are still on their way.
	settleTime = 30 * time.Millisecond
	// The most that one cell may print, and display, in bytes. Beyond these a browser stops responding.
	maxStreamed  = 4 << 20
	maxDisplayed = 64 << 20
)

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
	out := &Output{server: s, parent: r}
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
	// The context outlives a cell that ends by itself, since the cell's goroutines may hold it.
	ctx, cancel := context.WithCancel(context.Background())
	s.setInterrupt(cancel)
	defer s.setInterrupt(nil)
	out.publish("execute_input", object{"code": cell.Code, "execution_count": cell.Count})
	return s.kernel.Execute(ctx, cell, out)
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

// Output publishes what one cell prints and shows. It is safe for concurrent use.
type Output struct {
	server *Server
	parent *request
	count  int
	silent bool

	streamed, displayed atomic.Int64
}

// Stream publishes text on "stdout" or "stderr".
func (o *Output) Stream(name, text string) {
	if o.admit(&o.streamed, len(text), maxStreamed, "printed") {
		o.publish("stream", object{"name": name, "text": text})
	}
}

// Display publishes a value, given as text by MIME type.
func (o *Output) Display(bundle map[string]string) {
	size := 1 << 10 // every message has a cost, however small its value
	for _, text := range bundle {
		size += len(text)
	}
	if o.admit(&o.displayed, size, maxDisplayed, "displayed") {
		o.publish("display_data", object{"data": bundle, "metadata": object{}, "transient": object{}})
	}
}

// Result publishes the value of the cell.
func (o *Output) Result(bundle map[string]string) {
	o.publish("execute_result", object{"data": bundle, "metadata": object{}, "execution_count": o.count})
}

// admit counts output against a limit, and says so once when it begins to drop it.
func (o *Output) admit(used *atomic.Int64, size int, limit int64, verb string) bool {
	total := used.Add(int64(size))
	if total > limit && total-int64(size) <= limit {
		notice := fmt.Sprintf("\nThis cell has %s more than %d MiB. The rest is not shown.\n", verb, limit>>20)
		o.publish("stream", object{"name": "stderr", "text": notice})
	}
	return total <= limit
}

func (o *Output) publish(kind string, content object) {
	if !o.silent {
		o.server.publish(o.parent, kind, content)
	}
}
