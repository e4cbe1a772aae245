package cell

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func heap() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestReplacedDeclarationsGiveTheirMemoryBack(t *testing.T) {
	const size = 4 << 20
	for name, code := range map[string]string{
		"variable": "type Big []byte\nbig := make(Big, 4<<20)",
		"method":   "type T struct{ data []byte }\nbig := T{make([]byte, 4<<20)}\nfunc (T) Size() int { return len(big.data) }\nvar x any = T{}",
		"generic":  "type Big []byte\nbig := make(Big, 4<<20)\nfunc size[E any]() int { return len(big) }\nsize[int]()",
		"recover":  "type Big []byte\nbig := make(Big, 4<<20)\nfunc guard() { recover(); big = nil }",
		"knot":     "type Node struct{ next *Node; data []byte }\nbig := Node{data: make([]byte, 4<<20)}\nfunc (Node) Size() int { return len(big.data) }",
	} {
		t.Run(name, func(t *testing.T) {
			n := newNotebook(t)
			n.must(code)
			before := heap()
			for range 10 {
				n.must(code)
			}
			require.Less(t, heap()-before, 3*size)
			runtime.KeepAlive(n)
		})
	}
}

func TestWhatIsStillUsedOutlivesItsName(t *testing.T) {
	n := newNotebook(t)
	n.must(`
		type Unit int
		func (u Unit) String() string { return fmt.Sprint(int(u), suffix) }
		type Node[E any] struct{ next *Node[E]; v E }
		func (n *Node[E]) Last() E { if n.next == nil { return n.v }; return n.next.Last() }
		type Holder struct{ Units []Unit }
		type Maker[E any] interface{ Make() *Node[E] }
		type maker struct{}
		func (maker) Make() *Node[int] { return &Node[int]{next: &Node[int]{v: 5}} }
		func label[E any](e E) string { return fmt.Sprint(e, suffix, Unit(2)) }
		suffix := "kg"
		var boxed any = Holder{[]Unit{1}}
		var source Maker[int] = maker{}
		isHolder := func(x any) bool { _, ok := x.(Holder); return ok }
		later := func() any { return Holder{} }`)
	n.must("type (Unit bool; Node bool; Holder bool; Maker bool; maker bool)\nsuffix := 0")
	for range 3 {
		heap()
		require.Equal(t, "{[1kg]} true true 5 1kg2kg", n.must("fmt.Print(fmt.Sprint(boxed, isHolder(boxed), isHolder(later()), source.Make().Last()), ` `, label(1))"))
	}
}

func TestRunningOutOfMemoryFailsTheCell(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(heap()) + 64<<20))
	n := newNotebook(t)
	n.must("x := 1\nvar kept [][]byte")
	for _, code := range []string{
		"make([]int64, 1<<40)",
		"make(map[int]int, 1<<40)",
		`strings.Repeat("ab", 1<<40)`,
		"{ s := `x`; for range 30 { s += s } }",
		"{ s := []byte{1}; for range 30 { s = append(s, s...) } }",
		"for range 2000 { kept = append(kept, make([]byte, 1<<20)); time.Sleep(time.Millisecond) }",
	} {
		got := n.run(code)
		require.NotNil(t, got.err, code)
		require.Contains(t, got.err.Message, "cell ")
		require.Contains(t, got.err.Message, "out of memory")
		require.Equal(t, "1", n.must("time.Sleep(50 * time.Millisecond)\nx"), "while the memory is still held")
	}
	require.Equal(t, "1048576", n.must("kept = nil\nlen(make([]byte, 1<<20))"))
}
