package machine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyAnOverflowedStackIsAwaitedWhileItStandsStill(t *testing.T) {
	for name, c := range map[string]struct {
		why     Kind
		calls   int64
		stall   time.Duration
		awaited bool
	}{
		"a deep stack that goes on":         {Overflowed, MaxDepth, 3 * abandonAfter, true},
		"a deep stack that never does":      {Overflowed, MaxDepth, time.Hour, false},
		"an overflow in another goroutine":  {Overflowed, 1, 3 * abandonAfter, false},
		"an interrupt inside compiled code": {Interrupted, MaxDepth, 3 * abandonAfter, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var m Machine
				m.calls.Store(c.calls)
				ended := make(chan *Panic, 1)
				defer time.AfterFunc(c.stall, func() { ended <- &Panic{Kind: stopped} }).Stop()
				require.Equal(t, c.awaited, m.await(ended, c.why) != nil)
			})
		})
	}
}
