package connect

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
)

// Session is one session on the server. Its views and kept results end with it.
type Session struct {
	client   *Client
	id       string
	serverID string // tells this session from one that a restarted server would make under the same id
	life     context.Context
	end      context.CancelFunc

	defined sync.Map   // the names of its views, functions and artifacts
	sending sync.Mutex // held while an artifact is sent
}

const (
	// heartbeat keeps a session through a lunch break. By default Spark ends one that is idle for an hour.
	heartbeat = 5 * time.Minute
	// farewell bounds the wait for a server to take a session back.
	farewell = time.Second
)

func newSession(ctx context.Context, c *Client) (*Session, error) {
	s := &Session{client: c, id: uuid.NewString()}
	s.life, s.end = context.WithCancel(c.life)
	answer, err := s.call(ctx, "Config", setting(c.settings))
	if err == nil {
		s.serverID = answer.get("server_side_session_id").String()
		err = s.checkVersion(ctx)
	}
	if err != nil {
		go s.release()
		return nil, err
	}
	go func() {
		for {
			select {
			case <-s.life.Done():
				return
			case <-time.After(heartbeat):
				_ = s.checkVersion(s.life) // the next query meets whatever is wrong
			}
		}
	}()
	return s, nil
}

func (s *Session) checkVersion(ctx context.Context) error {
	answer, err := s.call(ctx, "AnalyzePlan", Message{"spark_version": Message{}})
	if err != nil {
		return err
	}
	return s.client.supports(answer.part("spark_version").get("version").String())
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
	return reply{answer.ProtoReflect()}, conn.Invoke(s.client.withHeaders(ctx), service+method, request, answer)
}

// call is send for a request that does no harm if it arrives twice, with an error fit for users.
func (s *Session) call(ctx context.Context, method string, fields Message) (reply, error) {
	watched, stop := s.client.watch(ctx)
	defer stop()
	answer, err := s.send(watched, method, fields)
	if broken(err) {
		answer, err = s.send(watched, method, fields) // the connection may have died while it was idle
	}
	return answer, s.client.explain(ctx, watched, err)
}
