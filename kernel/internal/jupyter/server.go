// Package jupyter speaks the kernel's side of the Jupyter messaging protocol over ZeroMQ. It knows nothing of the
// language that it serves.
//
// Read server.go first, then execute.go.
package jupyter

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"
)

const (
	// subscriberWait bounds the wait for a first IOPub subscriber, before which published messages are lost.
	subscriberWait = 2 * time.Second
	// shutdownWait bounds the wait for a running cell to end at shutdown.
	shutdownWait = 2 * time.Second
	// lingerTime lets the IOPub queue empty before the sockets close; zmq4 has no flush.
	lingerTime = 50 * time.Millisecond
	queueSize  = 4096
)

// Kernel is the language behind the protocol. Its functions are called one at a time.
type Kernel struct {
	// Info holds the kernel's own fields of kernel_info_reply.
	Info map[string]any
	// Execute runs one cell at a time. An interrupt cancels ctx. The output stays usable after the call returns.
	Execute func(ctx context.Context, cell Cell, out *Output) *Failure
	// Evaluate returns the value of an expression, after a cell that has succeeded.
	Evaluate func(ctx context.Context, expression string) (Display, *Failure)
	// Complete and Inspect take the cursor as a byte offset. Inspect returns text by MIME type, or nothing.
	Complete func(code string, cursor int) Completion
	Inspect  func(code string, cursor int, detailed bool) map[string]string
	// IsComplete returns "complete", "invalid", "unknown", or "incomplete" with the indent of the next line.
	IsComplete func(code string) (status, indent string)
	// Ending, if set, is called at shutdown, while clients can still be told.
	Ending func()
}

// Server serves one kernel to any number of clients.
type Server struct {
	kernel Kernel
	codec  *codec
	log    *log.Logger

	shell, control, stdin, iopub, heartbeat zmq4.Socket

	queue      chan *request // shell requests that wait their turn
	subscribed sync.Once
	shutdown   context.CancelFunc
	count      int     // the execution counter; only the shell's goroutine uses it
	history    history // likewise
	prompt     atomic.Pointer[prompt]

	comms sync.Map                // the open *Comm of each id
	cause atomic.Pointer[request] // the comm message that is being handled, or else the latest cell

	mu        sync.Mutex
	interrupt context.CancelFunc // of the running cell, or nil
}

// Listen binds the five sockets of a connection. The caller must go on to Serve, which closes them.
func Listen(conn Connection, kernel Kernel, logger *log.Logger) (*Server, error) {
	if err := registerTransports(); err != nil {
		return nil, err
	}
	options := []zmq4.Option{zmq4.WithLogger(logger), zmq4.WithSecurity(guardedHandshake{})}
	ctx := admitting(conn, logger)
	router := func() zmq4.Socket { return zmq4.NewRouter(ctx, options...) }
	s := &Server{
		kernel: kernel, codec: newCodec(conn.Key), log: logger, queue: make(chan *request, queueSize),
		shell: router(), control: router(), stdin: router(), heartbeat: router(),
		iopub: zmq4.NewPub(ctx, options...),
	}
	ports := []int{conn.ShellPort, conn.ControlPort, conn.StdinPort, conn.IOPubPort, conn.HeartbeatPort}
	for i, socket := range s.sockets() {
		if err := socket.Listen(conn.endpoint(ports[i])); err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Server) sockets() []zmq4.Socket {
	return []zmq4.Socket{s.shell, s.control, s.stdin, s.iopub, s.heartbeat}
}

func (s *Server) close() {
	for _, socket := range s.sockets() {
		_ = socket.Close() // it fails only for peers that have already gone
	}
}

// Serve answers requests until a client asks for a shutdown or ctx ends.
func (s *Server) Serve(ctx context.Context) {
	ctx, s.shutdown = context.WithCancel(ctx)
	defer s.close()

	go s.echoHeartbeats()
	go s.receive(s.stdin, s.takeInput)
	go s.receive(s.control, func(r *request) { s.handle(s.control, r) })
	go s.receive(s.shell, func(r *request) { s.queue <- r })
	idle := make(chan struct{})
	go func() {
		defer close(idle)
		if s.serveShell(ctx); s.kernel.Ending != nil {
			s.kernel.Ending()
		}
	}()

	<-ctx.Done()
	s.Interrupt()
	select {
	case <-idle:
	case <-time.After(shutdownWait):
	}
	time.Sleep(lingerTime)
}

// Interrupt cancels the running cell, if there is one.
func (s *Server) Interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.interrupt != nil {
		s.interrupt()
	}
}

func (s *Server) echoHeartbeats() {
	for {
		ping, err := s.heartbeat.Recv()
		if err != nil || len(ping.Frames) == 0 {
			return
		}
		_ = s.heartbeat.SendMulti(ping) // a client that has gone needs no echo
	}
}

// receive passes on the valid requests of a socket until it closes.
func (s *Server) receive(socket zmq4.Socket, deliver func(*request)) {
	for {
		msg, err := socket.Recv()
		if err != nil || len(msg.Frames) == 0 {
			return
		}
		r, err := s.codec.decode(msg.Frames)
		if err != nil {
			s.log.Printf("dropped a message: %v", err)
			continue
		}
		deliver(r)
	}
}

func (s *Server) serveShell(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case r := <-s.queue:
			if r.kind != "execute_request" {
				s.handle(s.shell, r)
				continue
			}
			for _, waiting := range s.execute(r) {
				s.abort(waiting)
			}
		}
	}
}

// handle answers any request but an execution.
func (s *Server) handle(socket zmq4.Socket, r *request) {
	s.status(r, "busy")
	if strings.HasSuffix(r.kind, "_request") {
		s.reply(socket, r, s.answer(socket, r))
	} else if socket == s.shell && (r.kind == "comm_open" || r.kind == "comm_msg" || r.kind == "comm_close") {
		s.handleComm(r)
	}
	s.status(r, "idle")
	if r.kind == "shutdown_request" {
		s.shutdown()
	}
}

func (s *Server) answer(socket zmq4.Socket, r *request) object {
	if socket == s.shell { // these read what a running cell changes
		switch r.kind {
		case "complete_request", "inspect_request", "is_complete_request":
			var content object
			if failure := s.guarded(func() *Failure { content = s.answerQuery(r); return nil }); failure != nil {
				return failure.content()
			}
			return content
		case "history_request":
			return s.history.answer(r)
		}
	}
	var asked struct {
		Restart bool   `json:"restart"`
		Target  string `json:"target_name"`
	}
	if err := json.Unmarshal(r.content, &asked); err != nil {
		return malformed(r, err).content()
	}
	content := object{"status": "ok"}
	switch r.kind {
	case "kernel_info_request":
		content["protocol_version"] = protocolVersion
		for field, value := range s.kernel.Info {
			content[field] = value
		}
	case "interrupt_request":
		s.Interrupt()
	case "shutdown_request":
		content["restart"] = asked.Restart
	case "comm_info_request":
		content["comms"] = s.commInfo(asked.Target)
	default:
		return newFailure("UnsupportedRequest", "this kernel does not answer "+r.kind+" here").content()
	}
	return content
}

func malformed(r *request, err error) *Failure {
	return newFailure("MalformedRequest", fmt.Sprintf("the content of %s is malformed: %v", r.kind, err))
}

func (s *Server) status(parent *request, state string) {
	s.publish(parent, "status", object{"execution_state": state})
}

func (s *Server) publish(parent *request, kind string, content object) {
	if err := s.broadcast(message{kind: kind, parent: parent, content: content}); err != nil {
		s.log.Print(err)
	}
}

func (s *Server) broadcast(m message) error {
	s.subscribed.Do(func() {
		deadline := time.Now().Add(subscriberWait)
		for len(s.iopub.(zmq4.Topics).Topics()) == 0 && time.Now().Before(deadline) {
			time.Sleep(2 * time.Millisecond)
		}
	})
	return s.send(s.iopub, [][]byte{[]byte(m.kind)}, m)
}

func (s *Server) reply(socket zmq4.Socket, r *request, content object) {
	kind := strings.TrimSuffix(r.kind, "_request") + "_reply"
	if err := s.send(socket, r.route, message{kind: kind, parent: r, content: content}); err != nil {
		s.log.Print(err)
	}
}

func (s *Server) send(socket zmq4.Socket, route [][]byte, m message) error {
	frames, err := s.codec.encode(route, m)
	if err == nil {
		err = socket.SendMulti(zmq4.NewMsgFrom(frames...))
	}
	if err != nil {
		return fmt.Errorf("could not send %s: %w", m.kind, err)
	}
	return nil
}
