// Package connect is a client of Spark Connect: it sends relations and commands, and gives back rows.
//
// Read client.go first, then session.go, execute.go and retry.go. It takes only the message definitions from Spark's Go library,
// whose client cannot interrupt a job, resume a stream, tell a whole result from a cut one, or release a session.
package connect

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/wherefore-kernel/wherefore/internal/localspark"
)

// Client holds one session on a server, and opens another when that one is lost. It is safe for concurrent use.
type Client struct {
	address  address
	mistake  error // in the URL
	settings map[string]string
	tuning   []string        // the settings that a server may reject
	life     context.Context // ends when the client is closed
	end      context.CancelCauseFunc
	opening  chan struct{} // holds a token while a session is opened; unlike a mutex, its wait can be cancelled
	known    atomic.Bool   // a call has reached the server, so the URL is right
	used     atomic.Int64  // when Do last ended, in Unix seconds

	mu      sync.Mutex
	conn    *grpc.ClientConn
	token   string // that conn shows, if the server is this user's built-in cluster
	session *Session
}

var errClosed = errors.New("the session is closed")

// New returns a client that connects when it is first used, and gives each of its sessions these Spark settings. It does
// without those that tuning names if the server rejects them. A mistake in the URL comes back from Do.
func New(url string, settings map[string]string, tuning ...string) *Client {
	c := &Client{settings: settings, tuning: tuning, opening: make(chan struct{}, 1)}
	c.address, c.mistake = parseAddress(url)
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

// Do runs work in the current session. If a request finds that the server has restarted or has let the session expire,
// work runs once more in a new one.
func (c *Client) Do(ctx context.Context, work func(*Session) error) error {
	defer func() { c.used.Store(time.Now().Unix()) }()
	for again := true; ; again = false {
		s, err := c.open(ctx)
		if err != nil {
			return err
		}
		if err = work(s); !errors.Is(err, errSessionLost) {
			return err
		}
		c.forget(s)
		if !again {
			return err
		}
	}
}

func (c *Client) open(ctx context.Context) (*Session, error) {
	if err := cmp.Or(context.Cause(c.life), c.mistake); err != nil {
		return nil, err
	}
	select {
	case c.opening <- struct{}{}:
		defer func() { <-c.opening }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c.mu.Lock()
	s := c.session
	c.mu.Unlock()
	if s != nil {
		return s, nil
	}
	s, err := newSession(ctx, c)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		go s.release()
		return nil, context.Cause(c.life)
	}
	c.session = s
	return s, nil
}

func (c *Client) forget(s *Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session == s {
		c.session = nil
		go s.release()
	}
}

// Abandon makes every call fail with the reason why the server will never answer again.
func (c *Client) Abandon(reason error) { c.end(reason) }

// Close ends the session on the server, with its jobs and all that it holds. It can be called again.
func (c *Client) Close() error {
	c.mu.Lock()
	s := c.session
	c.session = nil
	c.mu.Unlock()
	c.end(errClosed)
	if s != nil {
		s.release()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	conn := c.conn
	if c.conn = nil; conn == nil {
		return nil
	}
	return conn.Close()
}

// connection replaces a channel that has failed, which would refuse every call until its back-off ends.
func (c *Client) connection() (*grpc.ClientConn, error) {
	token, at := "", c.address.hostPort
	if len(c.address.headers.Get("authorization")) == 0 && !c.address.tls {
		token, at = localspark.Token(at)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if token != c.token {
		c.known.Store(false) // the built-in cluster has stopped, and is not worth waiting for
	} else if c.conn != nil && c.conn.GetState() != connectivity.TransientFailure {
		return c.conn, nil
	}
	if c.life.Err() != nil {
		return nil, context.Cause(c.life)
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(c.address.credentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	}
	if token != "" {
		options = append(options, grpc.WithPerRPCCredentials(ownToken(token)))
	}
	conn, err := grpc.NewClient("passthrough:///"+at, options...)
	if err != nil {
		return nil, err
	}
	if c.conn != nil {
		retire(c.conn)
	}
	c.conn, c.token = conn, token
	return conn, nil
}

// retire closes a channel once the calls that have it in hand have had time to end.
func retire(conn *grpc.ClientConn) { time.AfterFunc(pulse+patience, func() { _ = conn.Close() }) }

func (c *Client) withHeaders(ctx context.Context) context.Context {
	return metadata.NewOutgoingContext(ctx, c.address.headers)
}

// A call may take hours, so it has no deadline. While it lasts the server is asked every so often for a sign of life.
const (
	pulse    = 2 * time.Second
	patience = 10 * time.Second
)

// watch runs a call under a context that also ends when the client is closed or the server falls silent. Its error
// then says which.
func (c *Client) watch(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(context.Cause(c.life)) })()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pulse):
			}
			if c.silent(ctx) {
				cancel(status.Errorf(codes.Unavailable, "it has not answered for %v", patience))
			}
		}
	}()
	if err := call(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// silent reports whether the server gives no reply at all. Spark has no health service, but saying so is a reply.
func (c *Client) silent(ctx context.Context) bool {
	conn, err := c.connection()
	if err != nil {
		return false
	}
	bounded, cancel := context.WithTimeout(c.withHeaders(ctx), patience)
	defer cancel()
	deadline, limited := ctx.Deadline()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(bounded, &grpc_health_v1.HealthCheckRequest{})
	if status.Code(err) != codes.DeadlineExceeded || limited && !time.Now().Before(deadline) {
		return false
	}
	// It may be the connection that is dead, as after a laptop's sleep, so the next call makes another.
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == conn {
		c.conn = nil
		retire(conn)
	}
	return true
}
