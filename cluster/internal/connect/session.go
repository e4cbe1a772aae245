package connect

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"
	"google.golang.org/protobuf/proto"

	"github.com/wherefore-kernel/wherefore/internal/localspark"
)

// Session is one session on the server. Its views and kept results end with it.
type Session struct {
	client    *Client
	id        string
	serverID  string // tells this session from one that a restarted server would make under the same id
	life      context.Context
	end       context.CancelFunc
	heartbeat time.Duration

	defined sync.Map   // the names of its views, functions and artifacts
	sending sync.Mutex // held while an artifact is sent
}

// farewell bounds the wait for a server to take a session back.
const farewell = time.Second

func newSession(ctx context.Context, c *Client) (*Session, error) {
	s := &Session{client: c, id: uuid.NewString()}
	s.life, s.end = context.WithCancel(c.life)
	err := s.greet(ctx)
	if err == nil {
		err = s.configure(ctx)
	}
	if err != nil {
		go s.release()
		return nil, err
	}
	return s, nil
}

// greet makes the session on the server, and checks the server's version.
func (s *Session) greet(ctx context.Context) error {
	answer, err := s.call(ctx, "AnalyzePlan", Message{"spark_version": Message{}})
	if err != nil {
		return err
	}
	s.serverID = answer.get("server_side_session_id").String()
	if version := answer.part("spark_version").get("version").String(); !localspark.RecentEnough(version) {
		return fmt.Errorf("the server at %s runs Spark %q; version %s or later is needed", s.client.address.hostPort, version, localspark.Oldest)
	}
	return nil
}

func (s *Session) release() {
	s.end()
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	_, _ = s.send(ctx, "ReleaseSession", Message{}) // one that cannot be released expires
}

// request completes a request with what says whose it is.
func (s *Session) request(method string, fields Message) (proto.Message, error) {
	a := s.client.address
	fields = maps.Clone(fields)
	fields["session_id"], fields["user_context"], fields["client_type"] = s.id, Message{"user_id": a.user}, a.agent
	if s.serverID != "" && method != "ReleaseSession" {
		fields["client_observed_server_side_session_id"] = s.serverID
	}
	return encode(method+"Request", fields)
}

// send makes a call that has one reply, and leaves its error as gRPC gives it.
func (s *Session) send(ctx context.Context, method string, fields Message) (reply, error) {
	request, err := s.request(method, fields)
	if err != nil {
		return reply{}, err
	}
	conn, err := s.client.connection()
	if err != nil {
		return reply{}, err
	}
	answer := blank(method + "Response")
	var server peer.Peer
	err = conn.Invoke(s.client.withHeaders(ctx), service+method, request, answer, grpc.Peer(&server))
	if server.Addr != nil {
		s.client.known.Store(true)
	}
	return reply{answer.ProtoReflect()}, err
}

// call is send for a request that does no harm if it arrives twice, with an error fit for users.
func (s *Session) call(ctx context.Context, method string, fields Message) (answer reply, err error) {
	tries := retrier{client: s.client}
	defer tries.reset()
	for {
		err = s.client.watch(ctx, func(ctx context.Context) (err error) {
			answer, err = s.send(ctx, method, fields)
			return err
		})
		if err == nil {
			return answer, nil
		}
		if err := tries.wait(ctx, err); err != nil {
			return reply{}, err
		}
	}
}
