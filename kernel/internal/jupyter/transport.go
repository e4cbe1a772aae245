package jupyter

// This file keeps one bad peer from harming the others. Left alone, zmq4 shakes hands inside its accept loop, writes
// to subscribers in turn with no deadline, allocates whatever size a frame claims, and panics on a short handshake.

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/transport"
)

const (
	guardedTCP = "guarded-tcp"
	guardedIPC = "guarded-ipc"

	silenceTimeout   = time.Minute     // for a new connection's first byte; nobody waits meanwhile
	handshakeTimeout = 2 * time.Second // for the rest of the handshake, which holds up other new clients
	writeTimeout     = 5 * time.Second
	writeChunk       = 64 << 10 // the deadline is for each chunk, so that a slow peer is not taken for a stalled one
	maxMessageSize   = 64 << 20
	greetingSize     = 64
	frameOverhead    = 32 // counted for each frame, so that endless empty frames reach the limit too
)

var registerTransports = sync.OnceValue(func() error {
	return errors.Join(
		zmq4.RegisterTransport(guardedTCP, guardedTransport{transport.New("tcp")}),
		zmq4.RegisterTransport(guardedIPC, guardedTransport{transport.New("unix")}),
	)
})

// admission is the key, in a socket's context, of the func(net.Conn) bool that says who may connect.
type admission struct{}

// admitting returns a context for the sockets of a connection. Only the first refusal is logged, since clients try again.
func admitting(c Connection, logger *log.Logger) context.Context {
	var first sync.Once
	return context.WithValue(context.Background(), admission{}, func(conn net.Conn) bool {
		err := c.admit(conn)
		if err != nil {
			first.Do(func() { logger.Printf("refused a connection: %v", err) })
		}
		return err == nil
	})
}

type guardedTransport struct{ transport.Transport }

func (t guardedTransport) Listen(ctx context.Context, addr string) (net.Listener, error) {
	inner, err := t.Transport.Listen(ctx, addr)
	if err != nil {
		return nil, err
	}
	if inner.Addr().Network() == "unix" && !strings.HasPrefix(addr, "@") { // an abstract socket has no file
		if err := os.Chmod(addr, 0o600); err != nil {
			return nil, errors.Join(err, inner.Close())
		}
	}
	l := &guardedListener{Listener: inner, ctx: ctx, speaking: make(chan *guardedConn)}
	go l.acceptAll()
	return l, nil
}

// guardedListener hands a connection to zmq4 only once the peer has begun its greeting, and has been admitted.
type guardedListener struct {
	net.Listener
	ctx      context.Context
	speaking chan *guardedConn
}

func (l *guardedListener) acceptAll() {
	for {
		conn, err := l.Listener.Accept()
		switch {
		case err == nil:
			go l.awaitGreeting(&guardedConn{Conn: conn, in: bufio.NewReader(conn), pending: greetingSize})
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(50 * time.Millisecond) // out of descriptors, most likely
		}
	}
}

func (l *guardedListener) awaitGreeting(c *guardedConn) {
	timer := time.AfterFunc(silenceTimeout, c.drop)
	first, err := c.in.Peek(1)
	timer.Stop()
	if err != nil || first[0] != 0xff || !l.ctx.Value(admission{}).(func(net.Conn) bool)(c) {
		c.drop()
		return
	}
	select {
	case l.speaking <- c:
	case <-l.ctx.Done():
		c.drop()
	}
}

func (l *guardedListener) Accept() (net.Conn, error) {
	select {
	case c := <-l.speaking:
		c.handshake = time.AfterFunc(handshakeTimeout, c.drop)
		return c, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

// guardedConn follows the frame headers of what it reads. It closes itself on any fault, which zmq4 sees as an
// ordinary disconnection.
type guardedConn struct {
	net.Conn
	in        *bufio.Reader
	handshake *time.Timer
	frames    int    // how many frames have begun; the first ends the handshake
	pending   uint64 // bytes to pass on before the next frame header
	message   uint64 // the size of the message so far
}

func (c *guardedConn) drop() { _ = c.Close() }

func (c *guardedConn) Read(p []byte) (int, error) {
	if c.pending == 0 {
		if err := c.beginFrame(); err != nil {
			c.drop()
			return 0, io.EOF
		}
	}
	n, err := c.in.Read(p[:min(uint64(len(p)), c.pending)])
	c.pending -= uint64(n)
	if err != nil {
		c.drop()
		return n, net.ErrClosed
	}
	if c.frames == 1 && c.pending == 0 {
		c.handshake.Stop()
	}
	return n, nil
}

func (c *guardedConn) beginFrame() error {
	const more, long = 1, 2
	header, err := c.in.Peek(2)
	if err != nil {
		return err
	}
	size := uint64(header[1])
	if header[0]&long != 0 {
		if header, err = c.in.Peek(9); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	c.message += size + frameOverhead
	if size > maxMessageSize || c.message > maxMessageSize {
		return errors.New("the message is too large")
	}
	if header[0]&more == 0 {
		c.message = 0
	}
	c.frames++
	c.pending = uint64(len(header)) + size
	return nil
}

func (c *guardedConn) Write(p []byte) (int, error) {
	written := 0
	for written < len(p) {
		_ = c.SetWriteDeadline(time.Now().Add(writeTimeout)) // on a closed connection the write fails too
		n, err := c.Conn.Write(p[written:min(len(p), written+writeChunk)])
		written += n
		if err != nil {
			c.drop()
			return written, net.ErrClosed
		}
	}
	return written, nil
}

// guardedHandshake is ZeroMQ's NULL mechanism, with a malformed READY command as an error.
type guardedHandshake struct{}

func (guardedHandshake) Type() zmq4.SecurityType                       { return zmq4.NullSecurity }
func (guardedHandshake) Encrypt(w io.Writer, data []byte) (int, error) { return w.Write(data) }
func (guardedHandshake) Decrypt(w io.Writer, data []byte) (int, error) { return w.Write(data) }

func (guardedHandshake) Handshake(conn *zmq4.Conn, _ bool) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("malformed handshake: %v", fault)
		}
		if err != nil {
			_ = conn.Close()
		}
	}()
	ours, err := conn.Meta.MarshalZMTP()
	if err != nil {
		return err
	}
	if err := conn.SendCmd(zmq4.CmdReady, ours); err != nil {
		return err
	}
	theirs, err := conn.RecvCmd()
	if err != nil {
		return err
	}
	if theirs.Name != zmq4.CmdReady {
		return zmq4.ErrBadCmd
	}
	return conn.Peer.Meta.UnmarshalZMTP(theirs.Body)
}
