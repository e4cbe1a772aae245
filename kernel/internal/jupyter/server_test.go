package jupyter

// These tests are about peers that misbehave. The notebooks package tests the protocol with Jupyter's own client.

import (
	"context"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
	"github.com/stretchr/testify/require"
)

// fixture is a server on sockets in a temporary folder, whose kernel reports each cell, prints "flood" at length and
// panics at "fault".
type fixture struct {
	t     *testing.T
	conn  Connection
	codec *codec
	ran   chan string
}

func serve(t *testing.T) *fixture {
	dir, err := os.MkdirTemp("", "k") // t.TempDir is too long for a socket's name
	require.NoError(t, err)
	f := &fixture{t: t, codec: newCodec("key"), ran: make(chan string, 10), conn: Connection{
		Transport: "ipc", IP: filepath.Join(dir, "s"), Key: "key",
		ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5,
	}}
	server, err := Listen(f.conn, Kernel{Execute: func(_ context.Context, c Cell, out *Output) *Failure {
		if f.ran <- c.Code; c.Code == "flood" {
			out.Stream("stdout", strings.Repeat("x", 2<<20))
		} else if c.Code == "fault" {
			panic("broken")
		}
		return nil
	}}, log.New(io.Discard, "", 0))
	require.NoError(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		server.Serve(t.Context())
	}()
	t.Cleanup(func() {
		<-done
		require.NoError(t, os.RemoveAll(dir))
	})
	return f
}

func (f *fixture) path(port int) string {
	return strings.TrimPrefix(f.conn.endpoint(port), guardedIPC+"://")
}

func (f *fixture) dial(socket zmq4.Socket, port int) zmq4.Socket {
	require.NoError(f.t, socket.Dial("ipc://"+f.path(port)))
	f.t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func (f *fixture) shell() zmq4.Socket { return f.dial(zmq4.NewDealer(f.t.Context()), f.conn.ShellPort) }

func (f *fixture) subscribe() zmq4.Socket {
	socket := f.dial(zmq4.NewSub(f.t.Context()), f.conn.IOPubPort)
	require.NoError(f.t, socket.SetOption(zmq4.OptionSubscribe, ""))
	return socket
}

// raw connects, and sends bytes of the wire protocol.
func (f *fixture) raw(port int, data string) net.Conn {
	conn, err := net.Dial("unix", f.path(port))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, data)
	require.NoError(f.t, err)
	return conn
}

func (f *fixture) request(c *codec, code any) [][]byte {
	frames, err := c.encode(nil, message{kind: "execute_request", content: object{"code": code, "stop_on_error": false}})
	require.NoError(f.t, err)
	return frames
}

func (f *fixture) send(socket zmq4.Socket, frames [][]byte) {
	require.NoError(f.t, socket.SendMulti(zmq4.NewMsgFrom(frames...)))
}

// await returns the next message whose content has some text.
func (f *fixture) await(socket zmq4.Socket, text string) *request {
	for {
		msg, err := socket.Recv()
		require.NoError(f.t, err)
		r, err := newCodec("key").decode(msg.Frames)
		require.NoError(f.t, err)
		if strings.Contains(string(r.content), text) {
			return r
		}
	}
}

var greeting = "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL" + strings.Repeat("\x00", 48)

func ready(socketType string) string {
	body := "\x05READY\x0bSocket-Type\x00\x00\x00" + string(rune(len(socketType))) + socketType
	return "\x04" + string(rune(len(body))) + body
}

func TestOnlyFreshSignedRequestsRun(t *testing.T) {
	f := serve(t)
	f.subscribe()
	shell := f.shell()
	first := f.request(f.codec, "first")
	altered := f.request(f.codec, "honest")
	altered[len(altered)-1] = []byte(`{"code": "altered"}`)
	for _, frames := range [][][]byte{
		first, slices.Clone(first), altered, f.request(newCodec("wrong key"), "forged"), f.request(newCodec(""), "unsigned"),
		first[:3], {[]byte("noise")}, f.request(f.codec, 42), f.request(f.codec, "last"),
	} {
		f.send(shell, frames)
	}
	require.Equal(t, []string{"first", "last"}, []string{<-f.ran, <-f.ran})
	require.Equal(t, "execute_reply", f.await(shell, "MalformedRequest").kind)
}

func TestAFaultOfTheKernelFailsOnlyItsCell(t *testing.T) {
	f := serve(t)
	f.subscribe()
	shell := f.shell()
	f.send(shell, f.request(f.codec, "fault"))
	require.Contains(t, string(f.await(shell, "InternalError").content), "broken")
	f.send(shell, f.request(f.codec, "alive"))
	f.await(shell, `"ok"`)
}

func TestACommThatAClientOpensIsClosed(t *testing.T) {
	f := serve(t)
	iopub := f.subscribe()
	frames, err := f.codec.encode(nil, message{kind: "comm_open", content: object{"comm_id": "mine", "target_name": "page"}})
	require.NoError(t, err)
	f.send(f.shell(), frames)
	require.Equal(t, "comm_close", f.await(iopub, "mine").kind)
}

func TestBadPeerIsDroppedAlone(t *testing.T) {
	for name, data := range map[string]string{
		"another protocol":    "GET / HTTP/1.1\r\n\r\n",
		"half a greeting":     greeting[:10],
		"malformed handshake": greeting + "\x04\x08\x05READY\x7fx",
		"oversized frame":     greeting + ready("DEALER") + "\x02\x00\x00\x7f\xff\xff\xff\xff\xff",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := serve(t)
			f.subscribe()
			f.raw(f.conn.ShellPort, "")                      // one that stays silent holds nobody up
			_, _ = io.ReadAll(f.raw(f.conn.ShellPort, data)) // it returns once the server hangs up
			f.send(f.shell(), f.request(f.codec, "alive"))
			require.Equal(t, "alive", <-f.ran)
		})
	}
}

func TestStalledSubscriberDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	f := serve(t)
	stalled := f.raw(f.conn.IOPubPort, greeting+ready("SUB")+"\x00\x01\x01")
	shell := f.shell()
	f.send(shell, f.request(f.codec, "warm"))
	f.await(shell, `"ok"`)
	healthy := f.subscribe()
	heard := make(chan struct{})
	go func() {
		_, _ = healthy.Recv()
		close(heard)
	}()
	for subscribed := false; !subscribed; {
		f.send(shell, f.request(f.codec, "warm"))
		f.await(shell, `"ok"`)
		<-f.ran
		select {
		case <-heard:
			subscribed = true
		default:
		}
	}

	f.send(shell, f.request(f.codec, "flood"))
	require.Greater(t, len(f.await(healthy, "xxx").content), 2<<20)
	got, _ := io.ReadAll(stalled)
	require.Less(t, len(got), 2<<20, "the stalled subscriber has been dropped")
}

func TestLateSubscriberMissesNothing(t *testing.T) {
	f := serve(t)
	f.send(f.shell(), f.request(f.codec, "early"))
	require.Equal(t, "execute_input", f.await(f.subscribe(), "early").kind)
}
