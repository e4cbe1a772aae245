package engine_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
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

// DuckDB's readers take 32 KB and more for each column that a query wants, in each thread that starts before the file is read. How many
// do depends on their timing, so a query that wants all the columns gets the limit for each.
func TestWideFilesFitInLittleMemory(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name         string
		width, taken int
		blank        bool
	}{{"t.csv", 1000, 1000, true}, {"t.csv", 2000, 2000, false}, {"t.csv", 10000, 4, false}, {"t.jsonl", 2000, 2000, false}, {"t.jsonl", 10000, 4, false}}
	for _, c := range cases[:testengine.Cases(len(cases))] {
		var names, cells, members []string
		want := engine.Row{}
		for i := range c.width {
			name, cell := fmt.Sprint("c", i), []string{strconv.Itoa(i), `"x"`, `"2024-01-31"`, "0.5"}[i%4]
			names, cells, members = append(names, name), append(cells, cell), append(members, fmt.Sprintf("%q:%s", name, cell))
			if i >= c.width-c.taken {
				want[name] = []any{int64(i), "x", time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC), 0.5}[i%4]
			}
		}
		text := strings.Join(names, ",") + "\n" + strings.Join(cells, ",") + "\n"
		if c.name == "t.jsonl" {
			text = "{" + strings.Join(members, ",") + "}\n"
		} else if c.blank {
			text += strings.Repeat(",", c.width-1) + "\n"
		}
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			limit := int64(256 << 20)
			if c.taken == c.width {
				limit *= int64(runtime.NumCPU())
			}
			q := open(t, engine.MemoryLimit(limit)).Read(folderOf(t, c.name, text))
			rows, err := q.Select(names[c.width-c.taken:]...).Collect(t.Context())
			require.NoError(t, err)
			require.Equal(t, []engine.Row{want}, rows)
		})
	}
}
