package cell

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInterrupt(t *testing.T) {
	for name, code := range map[string]string{
		"loop":      `for { started() }`,
		"goto":      `func spin() { again: started(); goto again }; spin()`,
		"recursion": `func fib(n int) int { started(); if n < 2 { return n }; return fib(n-1) + fib(n-2) }; fib(100)`,
		"iterator":  `for range func(yield func() bool) { for yield() {} } { started() }`,
		"sleep":     `started(); time.Sleep(time.Hour)`,
		"receive":   `started(); <-make(chan int)`,
		"send":      `started(); make(chan int) <- 1`,
		"select":    `started(); select {}`,
		"range":     `started(); for range make(chan int) {}`,
		"context":   `started(); <-ctx.Done()`,
		"recover":   `for { func() { defer func() { recover() }(); for { started() } }() }`,
		"callback":  `sort.Slice([]int{1, 2}, func(i, j int) bool { for { started() } })`,
		"goroutine": `var wg sync.WaitGroup; wg.Go(func() { for { started() } }); wg.Wait()`,
	} {
		t.Run(name, func(t *testing.T) {
			n := newNotebook(t)
			ctx, interrupt := context.WithCancel(t.Context())
			Declare[func()](n.Session, "started")(interrupt)
			n.must("x := 1\nnext := func() int { x++; return x }")

			got := n.runUntil(ctx, code+"\nx = 100")
			require.NotNil(t, got.err)
			require.Equal(t, "Interrupt", got.err.Name, got.err.Report())
			require.Equal(t, "2", n.must("next()"))
		})
	}
}

func TestAbandonedCellChangesNothing(t *testing.T) {
	n := newNotebook(t)
	ctx, interrupt := context.WithCancel(t.Context())
	release, ended := make(chan struct{}), make(chan struct{})
	Declare[func() int](n.Session, "block")(func() int {
		interrupt()
		<-release
		return 100
	})
	Declare[func()](n.Session, "ended")(func() { close(ended) })
	n.must("x := 1")

	require.Equal(t, "Interrupt", n.runUntil(ctx, "defer ended()\nx = block()").err.Name)
	require.Equal(t, "2", n.must("x++\nx"))
	close(release)
	<-ended
	require.Equal(t, "2", n.must("x"))
}

func TestInterruptRunsDeferredCalls(t *testing.T) {
	n := newNotebook(t)
	ctx, interrupt := context.WithCancel(t.Context())
	Declare[func()](n.Session, "started")(interrupt)
	n.must("var mu sync.Mutex\nfunc hold() { mu.Lock(); defer func() { mu.Unlock() }(); for { started() } }")
	require.Equal(t, "Interrupt", n.runUntil(ctx, "hold()").err.Name)
	require.Equal(t, "true", n.must("mu.TryLock()"))
}
