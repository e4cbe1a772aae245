package connect

// This file decides whether a call that failed is made again, and when.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
)

// The pause between tries doubles from the first to the longest. Spark's own clients also give up after ten minutes.
const (
	firstPause   = 50 * time.Millisecond
	longestPause = 10 * time.Second
	longestWait  = 10 * time.Minute
)

// retrier paces the tries of one call.
type retrier struct {
	client  *Client
	since   time.Time     // the first of the failures in a row
	pause   time.Duration // the latest
	endStep func()        // set while the user is told of the wait
}

// wait returns nil when it is time to try again after a failure, and otherwise an error for users. An address at which
// nothing has ever answered is taken to be wrong.
func (r *retrier) wait(ctx context.Context, failure error) error {
	c := r.client
	asked, invited := retryDelay(failure)
	if ctx.Err() != nil || !invited && !broken(failure) || !c.known.Load() {
		return c.explain(ctx, failure)
	}
	if r.since.IsZero() {
		r.since = time.Now()
	}
	r.pause = min(max(firstPause, 2*r.pause), longestPause)
	pause := max(asked, r.pause) + rand.N(r.pause/4) // so that a server's clients do not all come back at once
	if asked > longestWait {
		return fmt.Errorf("%w; the server asks to try again in %v", c.explain(ctx, failure), asked)
	}
	if waited := time.Since(r.since); waited >= longestWait {
		return fmt.Errorf("gave up after %v: %w", waited.Round(time.Minute), c.explain(ctx, failure))
	}
	if r.endStep == nil {
		said := transportFault(c.address.redact(status.Convert(failure).Message()))
		r.endStep = progress.Step(ctx, fmt.Sprintf("Waiting for Spark at %s (%s)", c.address.hostPort, said))
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-c.life.Done():
		return context.Cause(c.life)
	}
}

// reset ends a run of failures.
func (r *retrier) reset() {
	if r.endStep != nil {
		r.endStep()
	}
	r.since, r.pause, r.endStep = time.Time{}, 0, nil
}

// broken reports whether the connection failed, so that the request may or may not have arrived.
func broken(err error) bool {
	s, _ := status.FromError(err)
	return s.Code() == codes.Unavailable || class(s) == "INVALID_CURSOR.DISCONNECTED" ||
		s.Code() == codes.Internal && strings.Contains(s.Message(), "RST_STREAM")
}

// retryDelay returns how long a server that invites another try asks to be left alone.
func retryDelay(err error) (_ time.Duration, invited bool) {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			return info.GetRetryDelay().AsDuration(), true
		}
	}
	return 0, false
}
