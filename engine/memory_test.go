package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lazy"
)

func TestMemoryLimitBoundsTheEngine(t *testing.T) {
	// One list of 90 MB cannot spill.
	longList := func(db *engine.Session) *engine.Frame {
		numbers := make([]struct{ N int }, 300)
		for i := range numbers {
			numbers[i].N = i
		}
		return db.SQL("SELECT length(list(lpad(CAST(a.N + b.N AS VARCHAR), 1000, 'x'))) AS n FROM t a, t b", engine.Tables{"t": db.From(numbers)})
	}
	requireRows(t, `[{"n": 90000}]`, longList(open(t)))

	db := open(t, engine.MemoryLimit(32<<20))
	_, err := longList(db).Collect(t.Context())
	require.ErrorContains(t, err, "ran out of memory")
	require.ErrorContains(t, err, "a larger engine.MemoryLimit")
	require.NotContains(t, err.Error(), "SET ")
	requireRows(t, `[{"N": 1}]`, db.From([]struct{ N int }{{1}}))
}

func TestMemoryLimitIsRefusedWhereItCannotHold(t *testing.T) {
	for _, bytes := range []int64{-1, 0, 512} {
		_, err := engine.Open(engine.MemoryLimit(bytes))
		require.ErrorContains(t, err, "the limit is in bytes")
	}
	_, err := lazy.Open(nil, []engine.Option{engine.MemoryLimit(1 << 30)})
	require.ErrorContains(t, err, "only to the embedded engine")
}
