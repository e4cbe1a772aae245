package cell

// Each mistake here would end a compiled program with no way to recover.

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRaceOnAMapFailsTheCell(t *testing.T) {
	n := newNotebook(t)
	n.must("m := map[string]int{}\nkey := strings.Repeat(`k`, 1<<20)\nfor i := range 20 { m[fmt.Sprint(i)] = i }")
	for _, other := range []string{"m[key]++", "_ = m[key]", "for range m {}", "delete(m, key)"} {
		got := n.run("go func() { for { " + other + " } }()\nfor { m[key] = 1 }")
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
