package connect

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
)

var errStarting = status.Error(codes.Unavailable, "the cluster is starting")

func busy(t *testing.T, delay time.Duration) error {
	s, err := status.New(codes.ResourceExhausted, "too many queries").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(delay)})
	require.NoError(t, err)
	return s.Err()
}

func query(ctx context.Context, c *Client) error {
	return c.Do(ctx, func(s *Session) error { return s.Query(ctx, SQL("SELECT 1"), nil, nil) })
}

func TestAServerThatIsNotReadyIsAskedAgain(t *testing.T) {
	for name, fault := range map[string]error{"unavailable": errStarting, "busy": busy(t, time.Millisecond)} {
		for _, method := range []string{"AnalyzePlan", "Config", "ExecutePlan"} {
			t.Run(name+" for "+method, func(t *testing.T) {
				t.Parallel()
				f := &fake{fault: failing(method, fault)}
				require.NoError(t, query(t.Context(), f.serve(t).client(t, nil)))
				assert.Greater(t, f.count(method), 4)
				assert.Len(t, f.started, 1)
			})
		}
	}
}

func TestAQueryThatFailsIsNotRunAgain(t *testing.T) {
	f := &fake{fault: failing("ExecutePlan", status.Error(codes.ResourceExhausted, "no room"))}
	require.ErrorContains(t, query(t.Context(), f.serve(t).client(t, nil)), "no room")
	assert.Equal(t, 1, f.count("ExecutePlan")+f.count("ReattachExecute"))
}

func TestTheWaitForAServerThatHasGoneIsShownAndCanBeEnded(t *testing.T) {
	f := new(fake).serve(t)
	c := f.client(t, nil)
	require.NoError(t, query(t.Context(), c))
	waiting := func(ctx context.Context) <-chan error {
		ctx, tracker := progress.Track(ctx)
		result := make(chan error, 1)
		go func() { result <- query(ctx, c) }()
		require.Eventually(t, func() bool {
			state, _ := tracker.Now()
			return strings.HasPrefix(state.Step, "Waiting for Spark at "+f.address)
		}, time.Minute, time.Millisecond)
		return result
	}

	f.server.Stop()
	assert.ErrorContains(t, query(t.Context(), f.client(t, nil)), "cannot reach Spark", "to a new client, the URL is wrong")
	ctx, interrupt := context.WithCancel(t.Context())
	result := waiting(ctx)
	interrupt()
	assert.ErrorIs(t, <-result, context.Canceled)

	result = waiting(t.Context())
	f.serve(t)
	assert.NoError(t, <-result)

	f.server.Stop()
	result = waiting(t.Context())
	c.Abandon(assert.AnError)
	assert.ErrorIs(t, <-result, assert.AnError)
}

// The clock is the test's own, so nothing really waits.
func TestThePaceOfTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := retrier{client: New("sc://127.0.0.1", nil)}
		tries.client.known.Store(true)
		began := time.Now()
		require.NoError(t, tries.wait(t.Context(), busy(t, 3*time.Minute)))
		assert.WithinRange(t, time.Now(), began.Add(3*time.Minute), began.Add(3*time.Minute+time.Second))
		assert.ErrorContains(t, tries.wait(t.Context(), busy(t, time.Hour)), "too many queries; the server asks to try again in 1h")

		tries.reset()
		began = time.Now()
		var err error
		for n := 0; err == nil; n++ {
			require.Less(t, n, 80)
			err = tries.wait(t.Context(), errStarting)
		}
		assert.ErrorContains(t, err, "gave up after 10m0s: cannot reach Spark at 127.0.0.1:15002 (the cluster is starting)")
		assert.WithinRange(t, time.Now(), began.Add(10*time.Minute), began.Add(11*time.Minute))
	})
}
