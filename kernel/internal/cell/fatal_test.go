package cell

// Each mistake here would end a compiled program with no way to recover.

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/kernel/internal/capture"
)

func TestRaceOnAMapFailsTheCell(t *testing.T) {
	n := newNotebook(t)
	n.must("m := map[string]int{}\nkey := strings.Repeat(`k`, 1<<20)\nfor i := range 20 { m[fmt.Sprint(i)] = i }")
	for _, other := range []string{"m[key]++", "_ = m[key]", "for range m {}", "delete(m, key)"} {
		got := n.run("go func() { for { " + other + " } }()\nfor { m[key] = 1 }")
		require.NotNil(t, got.err)
		require.Contains(t, got.err.Message, "concurrent map")
	}
	n.must("type Stats struct{ Counts map[string]int }\ntype Named map[string]int")
	for _, reader := range []string{"fmt.Sprint(m)", "fmt.Sprint(Stats{m})", "fmt.Sprintf(`%v`, []any{Named(m)})", "json.Marshal(&Stats{m})"} {
		got := n.run("go func() { for { m[key] = 1 } }()\nfor { " + reader + " }")
		require.NotNil(t, got.err)
		require.Contains(t, got.err.Message, "concurrent map")
	}
	require.Equal(t, "4000", n.must(`
		var wg sync.WaitGroup
		var mu sync.Mutex
		sums := map[int]int{}
		for range 4 { wg.Go(func() { for range 1000 { one := m["1"]; mu.Lock(); sums[0] += one; mu.Unlock() } }) }
		wg.Wait()
		sums[0]`))
}

func TestPrintingAValueThatContainsItself(t *testing.T) {
	n := newNotebook(t)
	n.must("m := map[string]any{}\nm[`self`] = []any{m}")
	for _, code := range []string{"m", "fmt.Println(m)", "log.Printf(`%v`, &m)", "display.Show(m)", "panic(m)", "println(m)", "type T struct{ M any }\nfmt.Sprint(T{m})"} {
		got := n.run(code)
		require.NotNil(t, got.err, code)
		require.Contains(t, got.err.Message, "contains itself")
	}
}

func TestCompiledFunctionPanicsOnItsOwnGoroutine(t *testing.T) {
	n := newNotebook(t)
	for _, code := range []string{"time.AfterFunc(0, nil)", "var wg sync.WaitGroup; wg.Go(wg.Done)"} {
		got := n.run(code + "; select {}")
		require.NotNil(t, got.err, code)
		require.Contains(t, got.err.Message, "panic in a goroutine")
	}
}

func TestAStopBetweenCellsIsReported(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(heap()) + 64<<20))
	for code, want := range map[string]string{
		"os.Exit(3)":                "os.Exit(3)",
		"make([]int64, 1<<40)[0]++": "out of memory",
		"var kept [][]byte; for range 500 { kept = append(kept, make([]byte, 1<<20)); time.Sleep(time.Millisecond) }; os.Exit(1)": "out of memory",
	} {
		n, begin := newNotebook(t), make(chan struct{})
		Declare[chan struct{}](n.Session, "begin")(begin)
		n.must("x, started := 1, make(chan bool)\ngo func() { close(started); <-begin; " + code + " }()\n<-started")

		reported := make(chan string, 1)
		streams, err := capture.Start(func(_, text string) { reported <- text })
		require.NoError(t, err)
		close(begin)
		text := <-reported
		streams.Stop()
		require.Contains(t, text, want)
		require.Contains(t, text, "the goroutines of all cells have ended")
		require.Equal(t, "1", n.must("x"))
		heap()
	}
}

func TestATimerThatFillsMemoryIsStopped(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(heap()) + 64<<20))
	n := newNotebook(t)
	n.must(`var kept [][]byte
		time.AfterFunc(time.Second, func() {
			for range 1000 { kept = append(kept, make([]byte, 1<<20)); time.Sleep(2 * time.Millisecond) }
			os.Exit(1)
		})`)
	reported := make(chan string, 1)
	streams, err := capture.Start(func(_, text string) { reported <- text })
	require.NoError(t, err)
	text := <-reported
	streams.Stop()
	require.Contains(t, text, "out of memory")
	n.must("kept = nil")
	heap()
}
